//! Finds and reads a tileset's files, within the folders that are allowed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use gleaner_assets::{AllowedFolders, Cause, paths};

use super::Result;

#[derive(Debug)]
pub(super) struct Files {
    pub allowed: AllowedFolders,
    /// It is kept only while the tileset is opened.
    record: Mutex<Option<Record>>,
}

/// The files that were read or looked for.
#[derive(Debug, Default)]
struct Record {
    paths: BTreeSet<PathBuf>,
    bytes: u64,
}

impl Files {
    pub fn new(allowed: AllowedFolders) -> Self {
        Self { allowed, record: Mutex::new(Some(Record::default())) }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.note(path);
        self.allowed.read(path)
    }

    /// Adds a file to the record.
    pub fn note(&self, path: &Path) {
        if let Some(record) = &mut *lock(&self.record)
            && record.paths.insert(path.into())
        {
            record.bytes += size_of_file(path);
        }
    }

    /// Of the files in the record together.
    pub fn recorded_bytes(&self) -> u64 {
        lock(&self.record).as_ref().map_or(0, |record| record.bytes)
    }

    pub fn end_record(&self) -> Vec<PathBuf> {
        Vec::from_iter(lock(&self.record).take().unwrap_or_default().paths)
    }
}

/// Zero if it is not there.
pub(super) fn size_of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// The file that a URI in the file `from` names.
pub(super) fn locate(from: &Path, uri: &str) -> Result<PathBuf> {
    if uri.starts_with("data:") {
        return Err(Cause::unsupported("a tile's content must be a file, and not a data URI"));
    }
    paths::of_uri(paths::folder_of(from), without_query(uri))
}

/// A query is for a server, and no part of a file's name.
pub(super) fn without_query(uri: &str) -> &str {
    uri.split(['?', '#']).next().unwrap_or(uri)
}

/// All that a tileset shares among threads is whole between any two statements, so a panic spoils none of it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
