//! Cooked models and compressed textures on disk, one file each. Beyond a size, those used longest ago are deleted.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};
use std::time::SystemTime;

use crate::error::Cause;

/// A folder that is over its limit is cut down to this share of it, so that it is not listed again for each entry.
const KEPT_SHARE: f64 = 0.8;

/// A folder of cooked models, named by their content. Any number of processes may share it, and it may be deleted.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    /// What the folder held when it was last listed, with all that this process has added since.
    bytes: Mutex<Option<u64>>,
    warned_unwritable: Once,
}

/// What an entry holds.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Model,
    Texture,
}

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Texture => "texture",
        }
    }
}

/// Names an entry.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    /// A hash of all that the entry's bytes depend on, the code that makes them included.
    pub hash: u128,
    pub kind: Kind,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Cache {
    /// The folder is made when it is first written to.
    pub fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes, bytes: Mutex::default(), warned_unwritable: Once::new() }
    }

    /// What `read` makes of an entry's file, if there is one. One that it refuses gets a warning.
    pub(crate) fn get<T>(&self, key: Key, read: impl FnOnce(&Path) -> Result<T, Cause>) -> Option<T> {
        let path = self.path_of(key);
        match read(&path) {
            Ok(value) => {
                // In a folder that is read-only, nothing is deleted either.
                _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
                Some(value)
            }
            Err(_) if !path.is_file() => None,
            Err(_) => {
                log::warn!("{}: this cache entry is damaged, so it is cooked again", path.display());
                None
            }
        }
    }

    /// Stores `parts`, one after another, as an entry. A failure gets a warning.
    pub(crate) fn insert(&self, key: Key, parts: &[&[u8]]) {
        let bytes: u64 = parts.iter().map(|part| part.len() as u64).sum();
        if bytes > self.most_bytes {
            return;
        }
        match self.write(&self.path_of(key), parts) {
            Ok(()) => self.count(bytes),
            Err(error) => {
                let warn = || log::warn!("{}: models are not cached: {error}", self.folder.display());
                self.warned_unwritable.call_once(warn);
            }
        }
    }

    fn path_of(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:032x}.{}", key.hash, key.kind.extension()))
    }

    /// Readers see the whole file or none of it.
    fn write(&self, path: &Path, parts: &[&[u8]]) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        for part in parts {
            file.write_all(part)?;
        }
        file.persist(path)?;
        Ok(())
    }

    /// Notes a new entry, and deletes old ones if the folder is then too large.
    fn count(&self, added: u64) {
        let mut known = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        *known = known.map(|bytes| bytes + added).filter(|&bytes| bytes <= self.most_bytes);
        if known.is_some() {
            return;
        }
        let mut entries = self.entries();
        let mut bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
        let allowed = if bytes > self.most_bytes { (self.most_bytes as f64 * KEPT_SHARE) as u64 } else { bytes };
        entries.sort_unstable_by_key(|entry| entry.used);
        for entry in entries {
            if bytes > allowed && std::fs::remove_file(entry.path).is_ok() {
                bytes -= entry.bytes;
            }
        }
        *known = Some(bytes);
    }

    /// The user may have named a folder that holds other files too, so only names of the cache's own form count.
    fn entries(&self) -> Vec<Entry> {
        let entry = |file: std::fs::DirEntry| {
            let path = file.path();
            let hash = u128::from_str_radix(path.file_stem()?.to_str()?, 16).ok()?;
            let is_own = [Kind::Model, Kind::Texture].iter().any(|&kind| self.path_of(Key { hash, kind }) == path);
            let metadata = file.metadata().ok().filter(|_| is_own)?;
            Some(Entry { path, bytes: metadata.len(), used: metadata.modified().ok()? })
        };
        self.folder.read_dir().into_iter().flatten().flatten().filter_map(entry).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn key(hash: u128) -> Key {
        Key { hash, kind: Kind::Model }
    }

    fn get(cache: &Cache, hash: u128) -> Option<Vec<u8>> {
        cache.get(key(hash), |path| Ok(std::fs::read(path)?))
    }

    #[test]
    fn a_full_cache_deletes_the_entries_used_longest_ago_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let foreign = folder.path().join("abc.model");
        std::fs::write(&foreign, [0; 5000]).unwrap();
        let cache = Cache::new(folder.path().into(), 1000);
        for hash in 0..10 {
            cache.insert(key(hash), &[&[1; 60], &[2; 40]]);
            let file = File::options().write(true).open(cache.path_of(key(hash))).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(100 - hash as u64)).unwrap();
        }
        assert_eq!(get(&cache, 0).unwrap().len(), 100);
        cache.insert(key(10), &[&[3; 100]]);
        cache.insert(key(11), &[&[3; 1001]]);
        let kept: Vec<u128> = (0..12).filter(|&hash| get(&cache, hash).is_some()).collect();
        assert_eq!(kept, [0, 4, 5, 6, 7, 8, 9, 10]);
        assert!(foreign.exists());
    }

    #[test]
    fn a_cache_that_cannot_be_written_stays_empty() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::new(file.path().join("below"), 1000);
        cache.insert(key(1), &[&[5]]);
        assert_eq!(get(&cache, 1), None);
    }
}
