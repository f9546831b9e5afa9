//! Reduces the surfaces that an impostor's texels hit to 256, keeping their mean.

use gleaner_layout::Surface;
use rustc_hash::FxHashMap;

const ENTRIES: usize = 256;

type Values = [f32; 12];

/// The palette, and each surface's entry in it.
pub(super) fn build(surfaces: &[Surface]) -> (Vec<Surface>, Vec<u8>) {
    let values: &[Values] = bytemuck::cast_slice(surfaces);
    // Square roots space the steps about as the eye does.
    let fine = |values: &Values| values.map(|value| (value.sqrt() * 127.0) as u8);
    let (keys, fine_entries) = number(values.iter().map(fine));
    // Coarsen the grid until few enough of its cells are in use. In the end all keys are equal.
    let mut step: f32 = 1.0;
    let (cells, coarse_entries) = loop {
        let (cells, entries) = number(keys.iter().map(|key| key.map(|byte| (f32::from(byte) / step) as u8)));
        if cells.len() <= ENTRIES {
            break (cells, entries);
        }
        step *= 1.25;
    };
    let entries: Vec<u8> = fine_entries.iter().map(|&entry| coarse_entries[entry] as u8).collect();
    let mut sums = vec![([0.0f64; 12], 0.0f64); cells.len()];
    for (values, &entry) in values.iter().zip(&entries) {
        let (sum, count) = &mut sums[entry as usize];
        sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
        *count += 1.0;
    }
    let mean = |(sum, count): &([f64; 12], f64)| bytemuck::cast::<Values, Surface>(sum.map(|sum| (sum / count) as f32));
    (sums.iter().map(mean).collect(), entries)
}

/// The distinct keys in order of appearance, and each key's index among them.
fn number(keys: impl Iterator<Item = [u8; 12]>) -> (Vec<[u8; 12]>, Vec<usize>) {
    let (mut distinct, mut indices) = (Vec::new(), FxHashMap::default());
    let index = |key: [u8; 12]| {
        *indices.entry(key).or_insert_with(|| {
            distinct.push(key);
            distinct.len() - 1
        })
    };
    let numbered = keys.map(index).collect();
    (distinct, numbered)
}
