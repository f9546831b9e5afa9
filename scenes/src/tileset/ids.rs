//! Numbers for the copies in tiles that arrive in any order.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// All ids are below this, and above 0.
const END: u32 = 1 << 31;
/// Runs that are stepped over in search of room, before a tile shares ids with another.
const MOST_STEPS: usize = 1024;

/// Gives each tile a run of ids. It starts at a place that follows from the tile's key, so that it is the same in
/// each visit, unless another tile has taken that place.
#[derive(Debug, Default)]
pub(super) struct Ids {
    of_tile: FxHashMap<u64, Range<u32>>,
    /// The end of each run, by its start.
    taken: BTreeMap<u32, u32>,
}

impl Ids {
    /// `count` is within the limit of instances.
    pub fn of(&mut self, key: u64, count: u32) -> Range<u32> {
        if let Some(run) = self.of_tile.get(&key).filter(|run| run.len() == count as usize) {
            return run.clone();
        }
        let wanted = 1 + (key % u64::from(END - 1 - count)) as u32;
        let start = self.room_from(wanted, count).unwrap_or(wanted);
        self.taken.entry(start).or_insert(start + count);
        self.of_tile.insert(key, start..start + count);
        start..start + count
    }

    fn room_from(&self, mut start: u32, count: u32) -> Option<u32> {
        for _ in 0..MOST_STEPS {
            match self.taken.range(..start + count).next_back() {
                Some((_, &end)) if end > start => start = if end + count < END { end } else { 1 },
                _ => return Some(start),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_keeps_its_run_and_one_that_would_overlap_moves_on() {
        let mut ids = Ids::default();
        assert_eq!([ids.of(10, 5), ids.of(12, 5), ids.of(8, 5), ids.of(0, 5)], [11..16, 16..21, 21..26, 1..6]);
        assert_eq!(ids.of(12, 5), 16..21);
    }
}
