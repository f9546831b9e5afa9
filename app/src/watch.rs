//! Notices when files are saved.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const PERIOD: Duration = Duration::from_millis(400);
/// Files that are looked at in one frame, so that a map with thousands of models makes no hitch.
const BATCH: usize = 64;

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &PathBuf) -> Stamp {
    std::fs::metadata(path).and_then(|facts| Ok((facts.modified()?, facts.len()))).ok()
}

pub struct Watch {
    files: Vec<(PathBuf, Stamp)>,
    next: usize,
    round_began: Instant,
    /// Whether a file changed in this round, and in the one before.
    changed: [bool; 2],
}

impl Watch {
    pub fn new(files: &[PathBuf]) -> Self {
        let files = files.iter().map(|path| (path.clone(), stamp(path))).collect();
        Self { files, next: 0, round_began: Instant::now(), changed: [false; 2] }
    }

    /// True once, when files have changed and then rested for a round, so that none is read half written.
    pub fn was_saved(&mut self) -> bool {
        for (path, old) in self.files.iter_mut().skip(self.next).take(BATCH) {
            self.changed[0] |= std::mem::replace(old, stamp(path)) != *old;
        }
        self.next = self.next.saturating_add(BATCH);
        if self.next < self.files.len() || self.round_began.elapsed() < PERIOD {
            return false;
        }
        let [now, before] = self.changed;
        self.next = 0;
        self.round_began = Instant::now();
        self.changed = [false, now];
        before && !now
    }
}
