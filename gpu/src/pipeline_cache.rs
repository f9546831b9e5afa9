//! The drivers' compiled pipelines, kept in a file between runs.
//!
//! The file is a checksum, and then an entry for each device that has used it, the latest first. An entry is its length
//! and then the driver's own bytes. All numbers are 64 bits, little-endian.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use xxhash_rust::xxh3::xxh3_64;

use crate::device::{Device, Owned};
use crate::error::Result;

/// Every driver's bytes start with its vendor, its device and its own version, in this many bytes.
const HEADER_BYTES: usize = size_of::<vk::PipelineCacheHeaderVersionOne>();
/// Older entries are dropped, such as those of a driver that has since been updated.
const MOST_ENTRIES: usize = 4;

pub(crate) struct PipelineCache {
    pub handle: Owned<vk::PipelineCache>,
    path: Option<PathBuf>,
}

impl PipelineCache {
    /// A file that is missing or damaged, or has no entry for this device, gives an empty cache.
    pub fn open(device: &Arc<Device>, path: Option<PathBuf>) -> Result<Self> {
        let mut handle = create(device, &[])?;
        if let Some(path) = &path {
            let header = contents(&handle)?;
            let file = std::fs::read(path).unwrap_or_default();
            if let Some(entry) = entries(&file).into_iter().find(|entry| is_same_device(entry, &header)) {
                handle = create(device, entry)?;
            }
        }
        Ok(Self { handle, path })
    }

    fn save(&self, path: &Path) -> std::io::Result<()> {
        let own = contents(&self.handle).map_err(std::io::Error::other)?;
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&with_entry(&std::fs::read(path).unwrap_or_default(), &own))?;
        Ok(file.persist(path).map(drop)?)
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        if let Some(path) = &self.path
            && let Err(error) = self.save(path)
        {
            log::warn!("{}: pipelines are not cached: {error}", path.display());
        }
    }
}

fn create(device: &Arc<Device>, entry: &[u8]) -> Result<Owned<vk::PipelineCache>> {
    let info = vk::PipelineCacheCreateInfo::default().initial_data(entry);
    // SAFETY: the entry is empty, or is what this driver wrote for this device.
    let created = unsafe { device.raw.create_pipeline_cache(&info, None) };
    Owned::new(device, created, ash::Device::destroy_pipeline_cache)
}

fn contents(cache: &Owned<vk::PipelineCache>) -> Result<Vec<u8>> {
    // SAFETY: the cache is this device's.
    Ok(unsafe { cache.device.raw.get_pipeline_cache_data(cache.raw) }?)
}

fn is_same_device(entry: &[u8], other: &[u8]) -> bool {
    entry.get(..HEADER_BYTES) == other.get(..HEADER_BYTES)
}

/// None if the file is damaged.
fn entries(file: &[u8]) -> Vec<&[u8]> {
    let mut rest = match file.split_first_chunk() {
        Some((checksum, rest)) if *checksum == xxh3_64(rest).to_le_bytes() => rest,
        _ => &[],
    };
    let mut found = Vec::new();
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((entry, after)) = after.split_at_checked(u64::from_le_bytes(*length) as usize)
    {
        found.push(entry);
        rest = after;
    }
    found
}

/// The file with `own` in place of that device's older entry.
fn with_entry(file: &[u8], own: &[u8]) -> Vec<u8> {
    let others = entries(file).into_iter().filter(|entry| !is_same_device(entry, own));
    let mut body = Vec::new();
    for entry in std::iter::once(own).chain(others).take(MOST_ENTRIES) {
        body.extend((entry.len() as u64).to_le_bytes());
        body.extend(entry);
    }
    [&xxh3_64(&body).to_le_bytes()[..], &body].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(device: u8, pipelines: &str) -> Vec<u8> {
        [&[device; HEADER_BYTES][..], pipelines.as_bytes()].concat()
    }

    #[test]
    fn each_device_keeps_its_own_pipelines_until_four_others_have_come() {
        let mut file = Vec::new();
        for saved in [entry(1, "old"), entry(2, "other"), entry(1, "new")] {
            file = with_entry(&file, &saved);
        }
        assert_eq!(entries(&file), [entry(1, "new"), entry(2, "other")]);
        for device in 3..=5 {
            file = with_entry(&file, &entry(device, ""));
        }
        assert_eq!(entries(&file), [entry(5, ""), entry(4, ""), entry(3, ""), entry(1, "new")]);
    }

    #[test]
    fn a_damaged_file_has_no_entries() {
        let mut file = with_entry(&[], &entry(1, "pipelines"));
        assert!(entries(&file[..file.len() - 1]).is_empty());
        file[20] ^= 1;
        assert!(entries(&file).is_empty());
    }
}
