//! An array that knows which of its ranges have changed.

use std::ops::Range;

/// One array of a structure-of-arrays.
#[derive(Debug, Default)]
pub struct Column<T> {
    values: Vec<T>,
    /// In no order, and may overlap.
    changed: Vec<Range<u32>>,
}

impl<T: Copy + PartialEq> Column<T> {
    /// The whole array.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// What has changed since the world last forgot its changes: ascending, with neighbours merged.
    pub fn changed(&self) -> Vec<Range<u32>> {
        let mut ranges = self.changed.clone();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        ranges
    }

    /// Makes the present values the baseline.
    pub fn forget_changes(&mut self) {
        self.changed.clear();
    }

    /// Setting the value that is already there is no change.
    pub fn set(&mut self, index: u32, value: T) {
        if std::mem::replace(&mut self.values[index as usize], value) != value {
            self.mark(index..index + 1);
        }
    }

    /// New values count as changed.
    pub fn grow_to(&mut self, length: usize, value: T) {
        let start = self.values.len();
        if length > start {
            self.values.resize(length, value);
            self.mark(start as u32..length as u32);
        }
    }

    fn mark(&mut self, range: Range<u32>) {
        match self.changed.last_mut() {
            Some(last) if (last.start..=last.end).contains(&range.start) => last.end = last.end.max(range.end),
            _ => self.changed.push(range),
        }
        // Merged, there is at most one range for two values. This bounds the list when nobody reads it.
        if self.changed.len() > self.values.len() {
            self.changed = self.changed();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_ranges_are_exactly_what_was_written() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut column = Column::default();
        column.grow_to(200, 0);
        assert_eq!(column.changed(), vec![0..200]);
        for round in 1..300 {
            column.forget_changes();
            let written: Vec<u32> = (0..random.usize(..round * 3)).map(|_| random.u32(..200)).collect();
            written.iter().for_each(|&index| column.set(index, random.u64(..)));
            column.set(7, column.values()[7]);
            let ranges = column.changed();
            assert!(ranges.windows(2).all(|pair| pair[0].end < pair[1].start));
            assert!(ranges.into_iter().flatten().eq((0..200).filter(|index| written.contains(index))));
        }
    }
}
