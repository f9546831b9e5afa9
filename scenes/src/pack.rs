//! Packing a scene into one file.

use std::path::Path;

use gleaner_assets::{Cause, LoadErrorKind};

use crate::catalog::Catalog;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};
use crate::packed::{self, unwritable};

/// Stores a scene, with its models, its rules applied and every tile, as one `.gworld` file. Returns the warnings.
///
/// It needs little memory however many tiles there are. An old `output` stays whole until the new one is. It may
/// not be one of the scene's own files.
pub fn pack(
    scene: impl AsRef<Path>,
    options: &LoadOptions,
    output: impl AsRef<Path>,
    mut progress: impl FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    let catalog = Catalog::open(scene.as_ref(), options, &mut progress)?;
    check_output(output.as_ref(), &catalog)?;
    packed::write(&catalog, output.as_ref(), &mut progress)
}

fn check_output(output: &Path, catalog: &Catalog) -> Result<(), LoadError> {
    if !output.exists() {
        return Ok(());
    } else if !output.is_file() {
        return Err(unwritable(output, "a packed world can only be written to a regular file"));
    }
    let output_id = file_id::get_file_id(output).map_err(|error| unwritable(output, error))?;
    match catalog.files.iter().find(|input| file_id::get_file_id(input).is_ok_and(|id| id == output_id)) {
        Some(input) => {
            let message = format!("packing would write over the input {}", input.display());
            Err(LoadError::new(output, Cause::new(LoadErrorKind::InvalidOptions, message)))
        }
        None => Ok(()),
    }
}
