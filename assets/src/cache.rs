//! Cooked models and compressed textures on disk, one file each: a 128-bit checksum, then the words.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Once;

use xxhash_rust::xxh3::xxh3_128_with_seed;

const CHECKSUM_BYTES: usize = 16;

/// A folder of cooked models, named by their content. Any number of processes may share it, and it may be deleted.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    warned_unwritable: Once,
}

/// Names an entry.
pub(crate) struct Key {
    /// A hash of all that the entry's words depend on, the code that makes them included.
    pub hash: u128,
    pub extension: &'static str,
}

impl Cache {
    /// The folder is made when it is first written to.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, warned_unwritable: Once::new() }
    }

    /// The stored words, or else those that `make` gives, which are then stored.
    ///
    /// A checksum shows only that a file is as somebody wrote it, so `is_sound` must accept the words too.
    pub(crate) fn get_or_insert(
        &self,
        key: Key,
        is_sound: impl FnOnce(&[u32]) -> bool,
        make: impl FnOnce() -> Vec<u32>,
    ) -> Vec<u32> {
        let path = self.folder.join(format!("{:032x}.{}", key.hash, key.extension));
        if let Ok(bytes) = crate::limits::read(&path, u32::MAX.into()) {
            match words_of(&bytes, &key) {
                Some(words) if is_sound(&words) => return words,
                _ => log::warn!("{}: this cache entry is damaged, so it is cooked again", path.display()),
            }
        }
        let words = make();
        if let Err(error) = self.write(&path, &key, bytemuck::cast_slice(&words)) {
            let warn = || log::warn!("{}: models are not cached: {error}", self.folder.display());
            self.warned_unwritable.call_once(warn);
        }
        words
    }

    /// Readers see the whole file or none of it.
    fn write(&self, path: &Path, key: &Key, payload: &[u8]) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&checksum(payload, key))?;
        file.write_all(payload)?;
        file.persist(path)?;
        Ok(())
    }
}

/// Seeded with the key, so that an entry under another's name counts as damaged.
fn checksum(payload: &[u8], key: &Key) -> [u8; CHECKSUM_BYTES] {
    xxh3_128_with_seed(payload, key.hash as u64).to_le_bytes()
}

fn words_of(file: &[u8], key: &Key) -> Option<Vec<u32>> {
    let (stored, payload) = file.split_first_chunk()?;
    let is_whole = payload.len().is_multiple_of(4) && *stored == checksum(payload, key);
    is_whole.then(|| bytemuck::pod_collect_to_vec(payload))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(cache: &Cache, hash: u128, make: impl FnOnce() -> Vec<u32>) -> Vec<u32> {
        cache.get_or_insert(Key { hash, extension: "model" }, |_| true, make)
    }

    #[test]
    fn entries_are_found_by_key_and_damaged_or_unsound_ones_rebuilt() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into());
        assert_eq!(get(&cache, 1, || vec![1, 2]), [1, 2]);
        assert_eq!(get(&cache, 1, || unreachable!()), [1, 2]);
        let entries: Vec<_> = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        let [entry] = &entries[..] else { panic!("{entries:?}") };
        let good = std::fs::read(entry).unwrap();
        for damaged in [Vec::new(), good[..20].to_vec(), [&good[..23], &[9]].concat()] {
            std::fs::write(entry, damaged).unwrap();
            assert_eq!(get(&cache, 1, || vec![1, 2]), [1, 2]);
            assert_eq!(std::fs::read(entry).unwrap(), good);
        }
        assert_eq!(get(&cache, 2, || vec![3]), [3]);
        assert_eq!(cache.get_or_insert(Key { hash: 2, extension: "model" }, |_| false, || vec![4]), [4]);
    }

    #[test]
    fn a_cache_that_cannot_be_written_still_cooks() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(get(&Cache::new(file.path().join("below")), 1, || vec![5]), [5]);
    }
}
