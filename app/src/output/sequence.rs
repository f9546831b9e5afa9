//! The names of a sequence's files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A path whose file's name has `%d` or `%04d` in it.
pub struct Numbered {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    pub fn new(option: &str, path: &Path) -> Result<Self> {
        let split = || {
            let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
            let (digits, after) = rest.split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|&digits| digits <= 20)? };
            Some(Self { path: path.into(), before: before.into(), digits, after: after.into() })
        };
        let name = path.display();
        split()
            .with_context(|| format!("{name}: in a sequence, {option} needs a place for the number, as in frame-%04d"))
    }

    pub fn of(&self, frame: usize) -> PathBuf {
        let Self { path, before, digits, after } = self;
        path.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }
}
