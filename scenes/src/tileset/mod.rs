//! OGC 3D Tiles 1.0 and 1.1, from local files.
//!
//! `tree` is the [`Hierarchy`], which reads `format`'s files and `implicit` tiling's subtrees as their tiles are asked
//! for. `content` turns a tile's files into meshes, and `survey` measures a tileset when it is opened.

mod container;
mod content;
mod feature_table;
mod files;
mod format;
mod globe;
mod ids;
mod implicit;
mod instances;
mod recognise;
mod subtree;
mod survey;
#[cfg(test)]
mod tests;
mod tile;
mod tree;
mod volume;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use gleaner_assets::{Cause, FileError};

use crate::hierarchy::Hierarchy;
pub(crate) use recognise::is_tileset;
use survey::Survey;
use tree::Tileset;

type Result<T> = std::result::Result<T, Cause>;

/// A tileset that is ready to be streamed.
#[derive(Clone, Debug)]
pub(crate) struct Opened {
    pub hierarchy: Arc<dyn Hierarchy>,
    /// The index of the scene's model that its tiles count as.
    pub model: usize,
    /// The lowest and the highest corner: of full detail if it is counted whole, and else of its root's volume.
    pub bounds: [DVec3; 2],
    /// Copies of meshes: at full detail if it is counted whole, and else in the tiles that were read.
    pub instances: u64,
    /// Likewise, with those of each copy.
    pub triangles: u64,
    /// Whether it is small enough to have been read to the end.
    pub is_counted_whole: bool,
}

/// What opening a tileset tells.
pub(crate) struct Findings {
    pub opened: Opened,
    /// Of the tiles that were read. Each names its file.
    pub warnings: Vec<String>,
    /// Those that were read or looked for.
    pub files: Vec<PathBuf>,
}

/// Reads a tileset's file, and a bounded part of what that leads to. Its URIs may lead into its own folder, and into
/// the `allowed_folders`. A tile that cannot be read is a warning, unless no other has anything to draw.
pub(crate) fn open(path: &Path, allowed_folders: &[PathBuf], model: usize) -> std::result::Result<Findings, FileError> {
    let tileset = Tileset::open(path, allowed_folders, model).map_err(|cause| FileError::new(path, cause))?;
    let Survey { bounds, instances, triangles, is_whole, has_drawn, faults, mut warnings } = Survey::of(&tileset);
    if is_whole && !has_drawn {
        if let Some(fault) = faults.first() {
            return Err(FileError::new(path, fault.clone()));
        }
        warnings.push(format!("{}: no tile is drawn", path.display()));
    }
    warnings.extend(faults.iter().map(|fault| format!("{fault}; its tile is left out")));
    let files = tileset.files.end_record();
    let bounds = bounds.filter(|_| is_whole).unwrap_or(tileset.root().bounds);
    let opened =
        Opened { hierarchy: Arc::new(tileset), model, bounds, instances, triangles, is_counted_whole: is_whole };
    Ok(Findings { opened, warnings, files })
}
