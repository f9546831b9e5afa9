//! Reads the program's own files: reports, camera paths, saved settings and culling shaders.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use gleaner_assets::limits;
use serde::de::DeserializeOwned;

/// JSON as an editor may have saved it.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path, limits::FILE_BYTES)?;
    serde_json::from_str(&text).with_context(|| path.display().to_string())
}

pub fn read_shader(path: &Path) -> Result<String> {
    read_text(path, limits::TEXT_BYTES)
}

fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    limits::read_text(path, most_bytes).map_err(|cause| anyhow!("{}: {cause}", path.display()))
}
