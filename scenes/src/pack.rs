//! Packing a scene into one file.

use std::path::Path;

use crate::catalog::Catalog;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};
use crate::packed;

/// Stores a scene, with its models, its rules applied and every tile, as one `.gworld` file. Returns the warnings.
///
/// It needs little memory however many tiles there are. An old `output` stays whole until the new one is.
pub fn pack(
    scene: impl AsRef<Path>,
    options: &LoadOptions,
    output: impl AsRef<Path>,
    mut progress: impl FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    let catalog = Catalog::open(scene.as_ref(), options, &mut progress)?;
    packed::write(&catalog, output.as_ref(), &mut progress)
}
