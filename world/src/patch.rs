//! A copy of the values that one write in bulk changed. They lie far apart in their array, so reading them from there
//! again would miss the cache for each.

use std::ops::Range;

use bytemuck::Pod;

use crate::bit_set::BitSet;

#[derive(Debug)]
pub(crate) struct Patch {
    /// For each value, its index and then its words.
    pub records: Vec<u32>,
    /// Whether an index was given twice, so that the order of the records matters.
    pub has_repeats: bool,
    indices: BitSet,
}

impl Patch {
    /// For an array of this `length`. It takes over the memory of an `old` one.
    pub fn new(length: usize, old: Option<Self>) -> Self {
        let mut records = old.map(|old| old.records).unwrap_or_default();
        records.clear();
        Self { records, has_repeats: false, indices: BitSet::new(length) }
    }

    #[inline]
    pub fn push<T: Pod>(&mut self, index: u32, value: T) {
        self.has_repeats |= self.indices.replace(index);
        self.records.push(index);
        self.records.extend_from_slice(bytemuck::cast_slice(&[value]));
    }

    /// Whether it has a value for any index in these ranges.
    pub fn overlaps(&self, ranges: &[Range<u32>]) -> bool {
        ranges.iter().cloned().flatten().any(|index| self.indices.contains(index))
    }
}
