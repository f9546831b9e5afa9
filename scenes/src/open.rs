//! Chooses how to read a scene by its name.

use std::path::Path;

use gleaner_assets::{Cause, LoadErrorKind};

use crate::blueprint::Blueprint;
use crate::catalog::Catalog;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};
use crate::packed::PackedFile;

impl Catalog {
    /// Reads a packed world's manifest, or all of any other scene's files.
    pub fn open(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        if !scene.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gworld")) {
            return Self::of(Blueprint::read(scene, options, progress)?, scene, options.tile);
        }
        if options.config.is_some() || options.models.is_some() {
            let message = "a packed world holds its own models and rules, and takes no others";
            return Err(LoadError::new(scene, Cause::new(LoadErrorKind::InvalidOptions, message)));
        }
        let (file, manifest) =
            PackedFile::open(scene, options.read_bytes_per_second).map_err(|cause| LoadError::new(scene, cause))?;
        Self::new(scene, Box::new(file), manifest, options.tile)
    }
}
