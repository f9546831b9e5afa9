//! Reduces the surfaces that an impostor's texels hit to 256, keeping their mean.

use gleaner_layout::Surface;
use rustc_hash::FxHashMap;

const ENTRIES: usize = 256;

type Values = [f32; 12];
/// The square roots of the values, in bytes. They space the steps about as the eye does.
type Key = [u8; 12];

/// Keys that share an entry, each with how many surfaces have it.
struct Cell {
    keys: Vec<(Key, u32)>,
    /// The value that varies most, its mean, and its sum of squared deviations.
    widest: (usize, f64, f64),
}

impl Cell {
    fn new(keys: Vec<(Key, u32)>) -> Self {
        let sum =
            |term: &dyn Fn(&Key) -> f64| keys.iter().map(|(key, count)| term(key) * f64::from(*count)).sum::<f64>();
        let total = sum(&|_| 1.0);
        let spread = |axis: usize| {
            let mean = sum(&|key| key[axis].into()) / total;
            (axis, mean, sum(&|key| (f64::from(key[axis]) - mean).powi(2)))
        };
        let widest = (0..size_of::<Key>()).map(spread).fold((0, 0.0, 0.0), |a, b| if b.2 > a.2 { b } else { a });
        Self { keys, widest }
    }
}

/// The palette, and each surface's entry in it.
pub(super) fn build(surfaces: &[Surface]) -> (Vec<Surface>, Vec<u8>) {
    let values: &[Values] = bytemuck::cast_slice(surfaces);
    let keys: Vec<Key> = values.iter().map(|values| values.map(|value| (value.sqrt() * 127.0) as u8)).collect();
    let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
    keys.iter().for_each(|&key| *counts.entry(key).or_default() += 1);
    let mut cells = vec![Cell::new(counts.into_iter().collect())];
    while cells.len() < ENTRIES {
        cells.sort_by(|a, b| a.widest.2.total_cmp(&b.widest.2));
        let Some(Cell { keys, widest: (axis, mean, _) }) = cells.pop_if(|cell| cell.widest.2 > 0.1) else { break };
        let (low, high) = keys.into_iter().partition(|(key, _)| f64::from(key[axis]) < mean);
        cells.extend([low, high].map(Cell::new));
    }
    let of_cell =
        |(entry, cell): (usize, &Cell)| cell.keys.iter().map(|(key, _)| (*key, entry as u8)).collect::<Vec<_>>();
    let entry_of: FxHashMap<Key, u8> = cells.iter().enumerate().flat_map(of_cell).collect();
    let entries: Vec<u8> = keys.iter().map(|key| entry_of[key]).collect();
    let mut sums = vec![([0.0f64; 12], 0.0f64); cells.len()];
    for (values, &entry) in values.iter().zip(&entries) {
        let (sum, count) = &mut sums[entry as usize];
        sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
        *count += 1.0;
    }
    let mean = |(sum, count): &([f64; 12], f64)| sum.map(|sum| (sum / count.max(1.0)) as f32);
    (sums.iter().map(mean).map(bytemuck::cast::<Values, Surface>).collect(), entries)
}
