//! Reduces the surfaces that an impostor's texels hit to 256, keeping their mean.
//!
//! All surfaces start in one cell. The cell that varies most is split at its mean, until there are 256.

use gleaner_layout::{Surface, words_of};
use rustc_hash::FxHashMap;

const ENTRIES: usize = 256;
/// A cell whose squared deviations sum to no more than this is not split.
const LEAST_SPREAD: f64 = 0.1;
/// The numbers in a surface.
const AXES: usize = words_of::<Surface>();

type Values = [f32; AXES];
/// The square roots of the values, in bytes. They space the steps about as the eye does.
type Key = [u8; AXES];

pub(super) struct Palette {
    pub surfaces: Vec<Surface>,
    /// For each surface that it was built from, the index of the one that stands for it.
    pub entries: Vec<u8>,
}

/// A key, and how many surfaces have it.
struct Tally {
    key: Key,
    count: u32,
}

/// How a cell's keys vary along one axis.
#[derive(Clone, Copy, Default)]
struct Spread {
    axis: usize,
    mean: f64,
    squared_deviations: f64,
}

/// Keys that share an entry.
struct Cell {
    tallies: Vec<Tally>,
    widest: Spread,
}

impl Cell {
    fn new(tallies: Vec<Tally>) -> Self {
        let sum = |term: &dyn Fn(&Key) -> f64| -> f64 {
            tallies.iter().map(|tally| term(&tally.key) * f64::from(tally.count)).sum()
        };
        let total = sum(&|_| 1.0);
        let mut widest = Spread::default();
        for axis in 0..AXES {
            let mean = sum(&|key| key[axis].into()) / total;
            let squared_deviations = sum(&|key| (f64::from(key[axis]) - mean).powi(2));
            if squared_deviations > widest.squared_deviations {
                widest = Spread { axis, mean, squared_deviations };
            }
        }
        Self { tallies, widest }
    }

    fn split(self) -> [Self; 2] {
        let Spread { axis, mean, .. } = self.widest;
        let (low, high) = self.tallies.into_iter().partition(|tally| f64::from(tally.key[axis]) < mean);
        [Self::new(low), Self::new(high)]
    }
}

/// The mean of the surfaces that share an entry.
#[derive(Clone, Default)]
struct Mean {
    sums: [f64; AXES],
    count: f64,
}

impl Mean {
    fn add(&mut self, values: &Values) {
        for (sum, &value) in self.sums.iter_mut().zip(values) {
            *sum += f64::from(value);
        }
        self.count += 1.0;
    }

    fn surface(&self) -> Surface {
        bytemuck::cast(self.sums.map(|sum| (sum / self.count.max(1.0)) as f32))
    }
}

pub(super) fn build(surfaces: &[Surface]) -> Palette {
    let values: &[Values] = bytemuck::cast_slice(surfaces);
    let keys: Vec<Key> = values.iter().map(|values| values.map(|value| (value.sqrt() * 127.0) as u8)).collect();
    let cells = divide(&keys);
    let mut entry_of: FxHashMap<Key, u8> = FxHashMap::default();
    for (entry, cell) in cells.iter().enumerate() {
        entry_of.extend(cell.tallies.iter().map(|tally| (tally.key, entry as u8)));
    }
    let entries: Vec<u8> = keys.iter().map(|key| entry_of[key]).collect();
    let mut means = vec![Mean::default(); cells.len()];
    for (values, &entry) in values.iter().zip(&entries) {
        means[entry as usize].add(values);
    }
    Palette { surfaces: means.iter().map(Mean::surface).collect(), entries }
}

fn divide(keys: &[Key]) -> Vec<Cell> {
    let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
    for &key in keys {
        *counts.entry(key).or_default() += 1;
    }
    let tallies = counts.into_iter().map(|(key, count)| Tally { key, count });
    let mut cells = vec![Cell::new(tallies.collect())];
    while cells.len() < ENTRIES {
        cells.sort_by(|a, b| a.widest.squared_deviations.total_cmp(&b.widest.squared_deviations));
        let Some(widest) = cells.pop_if(|cell| cell.widest.squared_deviations > LEAST_SPREAD) else { break };
        cells.extend(widest.split());
    }
    cells
}
