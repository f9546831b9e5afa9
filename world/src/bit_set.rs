//! A set of indices, with a bit for each.

use std::ops::Range;

#[derive(Debug)]
pub(crate) struct BitSet {
    /// The last bit is never set, so that every run ends.
    words: Vec<u64>,
}

impl BitSet {
    /// For indices below `length`.
    pub fn new(length: usize) -> Self {
        Self { words: vec![0; length / u64::BITS as usize + 1] }
    }

    #[inline]
    pub fn insert(&mut self, mut range: Range<u32>) {
        while !range.is_empty() {
            let first_bit = range.start % u64::BITS;
            let count = (range.end - range.start).min(u64::BITS - first_bit);
            self.words[(range.start / u64::BITS) as usize] |= u64::MAX >> (u64::BITS - count) << first_bit;
            range.start += count;
        }
    }

    /// Inserts one index, and says whether it was there already.
    #[inline]
    pub fn replace(&mut self, index: u32) -> bool {
        let word = &mut self.words[(index / u64::BITS) as usize];
        let bit = 1 << (index % u64::BITS);
        std::mem::replace(word, *word | bit) & bit != 0
    }

    /// It may be asked about any index.
    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        self.words.get((index / u64::BITS) as usize).is_some_and(|word| word >> (index % u64::BITS) & 1 != 0)
    }

    /// Each run of consecutive indices, in ascending order. Room is taken for `most_runs`.
    pub fn runs(&self, most_runs: usize) -> Vec<Range<u32>> {
        let mut runs = Vec::with_capacity(most_runs);
        let mut ended = 0;
        let mut bit_before = 0;
        for (index, &word) in self.words.iter().enumerate() {
            let first = index as u32 * u64::BITS;
            let predecessors = word << 1 | bit_before;
            bit_before = word >> (u64::BITS - 1);
            runs.extend(set_bits(word & !predecessors).map(|bit| first + bit..first + bit));
            for bit in set_bits(!word & predecessors) {
                runs[ended].end = first + bit;
                ended += 1;
            }
        }
        runs
    }
}

/// From the lowest.
fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    (0..word.count_ones()).map(move |_| {
        let bit = word.trailing_zeros();
        word &= word - 1;
        bit
    })
}
