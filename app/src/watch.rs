//! Notices when files are saved.
//!
//! It polls their paths, because the system's notifications miss the target of a link, and a folder that is replaced or
//! made later. `docs/development.md` has the comparison.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// A round, in which every file is looked at once, lasts at least this long.
const ROUND: Duration = Duration::from_millis(400);
/// So that a map with thousands of models makes no hitch.
const FILES_PER_FRAME: usize = 64;

pub struct Watch {
    files: Vec<WatchedFile>,
    /// The first file that this round has not looked at.
    next: usize,
    round_began: Instant,
    changed_in_this_round: bool,
    changed_in_last_round: bool,
}

struct WatchedFile {
    path: PathBuf,
    /// None while there is no such file.
    stamp: Option<Stamp>,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    bytes: u64,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, bytes: metadata.len() })
    }
}

impl Watch {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self {
            files: paths.iter().map(|path| WatchedFile { path: path.clone(), stamp: Stamp::of(path) }).collect(),
            next: 0,
            round_began: Instant::now(),
            changed_in_this_round: false,
            changed_in_last_round: false,
        }
    }

    /// True once, when files have changed and then rested for a round, so that none is read half written.
    pub fn was_saved(&mut self) -> bool {
        for file in self.files.iter_mut().skip(self.next).take(FILES_PER_FRAME) {
            let stamp = Stamp::of(&file.path);
            self.changed_in_this_round |= stamp != file.stamp;
            file.stamp = stamp;
        }
        self.next = self.next.saturating_add(FILES_PER_FRAME);
        if self.next < self.files.len() || self.round_began.elapsed() < ROUND {
            return false;
        }
        let has_come_to_rest = self.changed_in_last_round && !self.changed_in_this_round;
        self.next = 0;
        self.round_began = Instant::now();
        self.changed_in_last_round = self.changed_in_this_round;
        self.changed_in_this_round = false;
        has_come_to_rest
    }
}
