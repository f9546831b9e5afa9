//! The driver's compiled pipelines, kept in a file between runs: a checksum, then the driver's own bytes.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;
use xxhash_rust::xxh3::xxh3_64;

use crate::device::{Device, Owned};
use crate::error::Result;

pub(crate) struct PipelineCache {
    pub handle: Owned<vk::PipelineCache>,
    path: Option<PathBuf>,
}

impl PipelineCache {
    /// A file that is missing, damaged or another driver's gives an empty cache.
    pub fn open(device: &Arc<Device>, path: Option<PathBuf>) -> Result<Self> {
        let file = path.as_ref().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let data = match file.split_first_chunk() {
            Some((checksum, data)) if *checksum == xxh3_64(data).to_le_bytes() => data,
            _ => &[],
        };
        // SAFETY: the data is what a driver wrote, and a driver ignores another's.
        let created = unsafe {
            device.raw.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None)
        };
        Ok(Self { handle: Owned::new(device, created, ash::Device::destroy_pipeline_cache)?, path })
    }

    fn save(&self, path: &Path) -> std::io::Result<()> {
        // SAFETY: the cache is this device's.
        let data = unsafe { self.handle.device.raw.get_pipeline_cache_data(self.handle.raw) }
            .map_err(std::io::Error::other)?;
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[&xxh3_64(&data).to_le_bytes()[..], &data].concat())?;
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
