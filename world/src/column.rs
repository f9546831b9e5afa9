//! An array that logs which of its ranges are written, for any number of readers.
//!
//! The log is cut into steps. A step gathers writes until someone asks for the column's revision, and the next write
//! then starts a new one. A revision is thus a count of steps, and the column need know nothing of its readers.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use bytemuck::Pod;

use crate::bit_set::BitSet;
use crate::patch::Patch;

/// The log keeps no more older steps than this. A reader that is further behind copies everything.
const MAX_OLDER_STEPS: usize = 1024;

/// With a range for every so many values, a bit for each value puts them in order sooner than sorting does.
const DENSE_SPACING: usize = 512;

/// A write of fewer values than this is not worth a patch.
const FEWEST_IN_A_PATCH: usize = 1024;
/// Nor is one whose ranges have this many values on average. Those are as quick to copy, and need no index each.
const LONG_RANGE: usize = 8;

/// The state of one column at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    column: u64,
    steps: u64,
}

/// What was written after some revision. No value is in both parts.
#[derive(Debug, PartialEq)]
pub struct Changes<'a> {
    /// For each of some values, its index and then its words.
    pub records: &'a [u32],
    /// The others, in ascending order and with neighbours merged.
    pub ranges: Vec<Range<u32>>,
}

/// One array of a structure of arrays.
#[derive(Debug)]
pub struct Column<T> {
    values: Vec<T>,
    log: Log,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { values: Vec::new(), log: Log::new() }
    }
}

/// A copy is another column, to which the original's revisions do not apply.
impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), log: Log::new() }
    }
}

impl<T> Column<T> {
    /// The whole array.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Names the present values. It stays the same until one of them changes.
    pub fn revision(&self) -> Revision {
        self.log.is_closed.store(true, Ordering::Relaxed);
        Revision { column: self.log.column, steps: self.log.steps }
    }

    /// Exactly what was written after `revision`, in ascending order and with neighbours merged.
    ///
    /// `None` means that everything must be copied: the revision is another column's, or is older than the log.
    pub fn changed_since(&self, revision: Revision) -> Option<Vec<Range<u32>>> {
        if revision.column != self.log.column {
            return None;
        }
        self.log.steps_after(revision.steps, None, self.values.len())
    }

    /// The same as [`changed_since`](Self::changed_since), but what was written in bulk may come with its values.
    pub fn changes_since(&self, revision: Revision) -> Option<Changes<'_>> {
        if let Some(PatchedStep { step, patch }) = &self.log.patched
            && revision.column == self.log.column
            && revision.steps < *step
            && let Some(ranges) = self.log.steps_after(revision.steps, Some(*step), self.values.len())
            && !patch.overlaps(&ranges)
        {
            return Some(Changes { records: &patch.records, ranges });
        }
        Some(Changes { records: &[], ranges: self.changed_since(revision)? })
    }
}

impl<T: Copy + PartialEq> Column<T> {
    /// Setting the value that is already there is no change.
    #[inline]
    pub fn set(&mut self, index: u32, value: T) {
        let old = std::mem::replace(&mut self.values[index as usize], value);
        if old != value {
            self.log.record(index..index + 1, self.values.len());
        }
    }

    /// New values count as changed.
    pub fn grow_to(&mut self, length: usize, value: T) {
        let start = self.values.len();
        if length > start {
            self.values.resize(length, value);
            self.log.record(start as u32..length as u32, length);
        }
    }
}

impl<T: Pod + PartialEq> Column<T> {
    /// Sets values by their indices, in order. There are about `count` of them. Each must be whole words.
    pub(crate) fn set_all(&mut self, count: usize, values: impl Iterator<Item = (u32, T)>) {
        let length = self.values.len();
        if !(FEWEST_IN_A_PATCH..=length / 2).contains(&count) {
            return values.for_each(|(index, value)| self.set(index, value));
        }
        let mut patch = Patch::new(length, self.log.patched.take().map(|old| old.patch));
        values.for_each(|(index, value)| {
            if std::mem::replace(&mut self.values[index as usize], value) != value {
                patch.push(index, value);
            }
        });
        self.log.record_patch(patch, 1 + gleaner_layout::words_of::<T>(), length);
    }
}

/// The ranges that were written in one step. They are in no order, and may overlap.
type Step = Vec<Range<u32>>;

/// A step that is one write in bulk.
#[derive(Debug)]
struct PatchedStep {
    /// How many steps there had been, with this one.
    step: u64,
    patch: Patch,
}

#[derive(Debug)]
struct Log {
    /// No two columns have the same.
    column: u64,
    /// How many steps there have ever been, the newest included.
    steps: u64,
    newest: Step,
    /// Whether a revision names the end of the newest step, so that nothing may be added to it.
    is_closed: AtomicBool,
    /// The oldest is first.
    older: VecDeque<Step>,
    /// In all the older steps together.
    older_ranges: usize,
    /// The last such step, if its patch is of use.
    patched: Option<PatchedStep>,
}

impl Log {
    fn new() -> Self {
        static NEXT_COLUMN: AtomicU64 = AtomicU64::new(0);
        Self {
            column: NEXT_COLUMN.fetch_add(1, Ordering::Relaxed),
            steps: 0,
            newest: Step::new(),
            is_closed: AtomicBool::new(false),
            older: VecDeque::new(),
            older_ranges: 0,
            patched: None,
        }
    }

    /// `length` is the column's.
    #[inline]
    fn record(&mut self, range: Range<u32>, length: usize) {
        if *self.is_closed.get_mut() {
            self.start_step(length);
        }
        match self.newest.last_mut() {
            Some(last) if (last.start..=last.end).contains(&range.start) => last.end = last.end.max(range.end),
            _ => self.newest.push(range),
        }
        // Merged, there is at most one range for two values. This bounds a step when nobody reads the column.
        if self.newest.len() > length {
            self.newest = merged(&[&self.newest], length);
        }
    }

    /// Makes a step of its own for a patch.
    fn record_patch(&mut self, patch: Patch, record_words: usize, length: usize) {
        let count = patch.records.len() / record_words;
        if count == 0 {
            return;
        }
        self.start_step(length);
        self.newest.reserve(count);
        for record in patch.records.chunks_exact(record_words) {
            match self.newest.last_mut() {
                Some(last) if last.end == record[0] => last.end += 1,
                _ => self.newest.push(record[0]..record[0] + 1),
            }
        }
        *self.is_closed.get_mut() = true;
        if !patch.has_repeats && count < LONG_RANGE * self.newest.len() {
            self.patched = Some(PatchedStep { step: self.steps, patch });
        }
    }

    #[cold]
    fn start_step(&mut self, length: usize) {
        *self.is_closed.get_mut() = false;
        self.steps += 1;
        self.older_ranges += self.newest.len();
        self.older.push_back(std::mem::take(&mut self.newest));
        // With a range for every second value, a copy of everything costs no more than the changes would.
        let max_ranges = (length / 2).max(MAX_OLDER_STEPS);
        while self.older.len() > MAX_OLDER_STEPS || self.older_ranges > max_ranges {
            let Some(mut oldest) = self.older.pop_front() else { break };
            self.older_ranges -= oldest.len();
            // Its memory is used again, unless most of that was idle.
            if oldest.capacity() <= 4 * oldest.len() {
                oldest.clear();
                self.newest = oldest;
            }
        }
    }

    /// What the steps after the first `seen` wrote, if they are all still there. One of them may be `left_out`.
    fn steps_after(&self, seen: u64, left_out: Option<u64>, length: usize) -> Option<Vec<Range<u32>>> {
        let Some(older_count) = (self.steps - seen).checked_sub(1) else { return Some(Vec::new()) };
        let first = self.older.len().checked_sub(usize::try_from(older_count).ok()?)?;
        let numbered = (seen + 1..).zip(self.older.range(first..).chain([&self.newest]));
        let wanted = numbered.filter(|&(number, _)| Some(number) != left_out);
        Some(merged(&Vec::from_iter(wanted.map(|(_, step)| step.as_slice())), length))
    }
}

/// The ranges of some steps in ascending order, with those that overlap or touch joined. None goes beyond `length`.
fn merged(steps: &[&[Range<u32>]], length: usize) -> Vec<Range<u32>> {
    let count: usize = steps.iter().map(|step| step.len()).sum();
    if count * DENSE_SPACING > length {
        let mut written = BitSet::new(length);
        for range in steps.iter().copied().flatten() {
            written.insert(range.clone());
        }
        return written.runs(count);
    }
    let mut ranges = steps.concat();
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn zeros(length: usize) -> Column<u64> {
        let mut column = Column::default();
        column.grow_to(length, 0);
        column
    }

    #[test]
    fn each_reader_hears_exactly_what_was_written_since_it_last_looked() {
        struct Reader {
            period: usize,
            revision: Revision,
            written: BTreeSet<u32>,
        }
        let mut random = fastrand::Rng::with_seed(2);
        let mut column = zeros(200);
        let mut readers = [1, 2, 5].map(|period| Reader { period, revision: column.revision(), written: [].into() });
        for round in 1..300 {
            for _ in 0..random.usize(..round * 3) {
                let index = random.u32(..200);
                column.set(index, random.u64(..));
                for reader in &mut readers {
                    reader.written.insert(index);
                }
            }
            column.set(7, column.values()[7]);
            for reader in readers.iter_mut().filter(|reader| round % reader.period == 0) {
                let ranges = column.changed_since(reader.revision).unwrap();
                assert!(ranges.windows(2).all(|pair| pair[0].end < pair[1].start));
                assert!(ranges.into_iter().flatten().eq(std::mem::take(&mut reader.written)));
                reader.revision = column.revision();
            }
        }
    }

    #[test]
    fn a_write_in_bulk_comes_with_its_values_unless_another_write_meets_it() {
        const COUNT: u32 = FEWEST_IN_A_PATCH as u32;
        let mut column = Column::default();
        column.grow_to(4 * COUNT as usize, 0u32);
        let write = |column: &mut Column<u32>, indices: &[u32], value: u32| {
            let revision = column.revision();
            column.set_all(indices.len(), indices.iter().map(|&index| (index, value)));
            revision
        };
        let ranges_only = |column: &Column<u32>, revision: Revision| {
            let ranges = column.changed_since(revision).unwrap();
            assert_eq!(column.changes_since(revision), Some(Changes { records: &[], ranges }));
        };
        let spread = Vec::from_iter((0..COUNT).map(|step| 3 * step));
        let before = write(&mut column, &spread, 7);
        let after = column.revision();
        column.set(1, 8);
        let changes = column.changes_since(before).unwrap();
        assert_eq!(changes.records, Vec::from_iter(spread.iter().flat_map(|&index| [index, 7])));
        assert_eq!(Vec::from_iter(changes.ranges.into_iter().flatten()), [1]);
        assert_eq!(column.changed_since(before).unwrap().into_iter().flatten().count(), spread.len() + 1);
        ranges_only(&column, after);

        column.set(3, 9);
        ranges_only(&column, before);
        let before_repeats = write(&mut column, &spread, 1);
        column.set_all(2 * spread.len(), [2, 3].iter().flat_map(|&value| spread.iter().map(move |&at| (at, value))));
        ranges_only(&column, before_repeats);
        let before_neighbours = write(&mut column, &Vec::from_iter(0..COUNT), 4);
        ranges_only(&column, before_neighbours);
    }

    #[test]
    fn few_ranges_and_many_are_merged_alike() {
        let steps: [&[Range<u32>]; 2] = [&[300..301, 60..200, 0..1, 255..256], &[1..2, 190..210, 256..257, 319..320]];
        for length in [320, 1 << 20] {
            assert_eq!(merged(&steps, length), [0..2, 60..210, 255..257, 300..301, 319..320]);
        }
    }

    #[test]
    fn a_write_beside_an_earlier_one_is_reported_alone_and_growth_counts() {
        let mut column = zeros(10);
        column.set(5, 1);
        let revision = column.revision();
        assert_eq!(column.revision(), revision);
        column.set(6, 1);
        column.grow_to(12, 0);
        assert_ne!(column.revision(), revision);
        assert_eq!(column.changed_since(revision), Some(vec![6..7, 10..12]));
    }

    #[test]
    fn a_revision_of_another_column_or_of_long_ago_asks_for_everything() {
        let mut column = zeros(10);
        let first = column.revision();
        assert_eq!(zeros(10).changed_since(first), None);
        assert_eq!(column.clone().changed_since(first), None);
        for value in 1..5000 {
            let last = column.revision();
            column.set(3, value);
            assert!(column.changed_since(last).unwrap().into_iter().flatten().eq([3]));
        }
        assert_eq!(column.changed_since(first), None);
        assert_eq!(column.log.older.len(), MAX_OLDER_STEPS);
    }

    #[test]
    fn the_log_stays_short_whether_or_not_anyone_reads_it() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut column = zeros(10_000);
        for write in 0..200_000 {
            column.set(random.u32(..10_000), random.u64(..));
            if write > 100_000 && write % 1000 == 0 {
                column.revision();
            }
            assert!(column.log.newest.len() <= 10_000 && column.log.older_ranges <= 5000);
        }
    }
}
