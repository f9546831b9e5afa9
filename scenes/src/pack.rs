//! Packing a scene into one file.

use std::path::Path;

use gleaner_assets::{Cause, LoadErrorKind};

use crate::catalog::Catalog;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};
use crate::packed::{self, unwritable};

/// Stores a scene, with its models cooked, its rules applied and every tile, as one `.gworld` file. Returns the warnings.
///
/// It needs little memory however many tiles there are. An old `output` stays whole until the new one is. It may
/// not be one of the scene's own files.
pub fn pack(
    scene: impl AsRef<Path>,
    options: &LoadOptions,
    output: impl AsRef<Path>,
    progress: impl FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    pack_all(&[scene], options, output, progress)
}

/// Likewise for several scenes, each where it stands. Their ids follow each other, and tiles repeat them together.
/// The first scene that has a wind, a fog, a sun or a player gives the packed world its own.
pub fn pack_all(
    scenes: &[impl AsRef<Path>],
    options: &LoadOptions,
    output: impl AsRef<Path>,
    mut progress: impl FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    let output = output.as_ref();
    let catalog = match scenes {
        [] => {
            return Err(LoadError::new(output, Cause::new(LoadErrorKind::InvalidOptions, "there is no scene to pack")));
        }
        [scene] => Catalog::open(scene.as_ref(), options, &mut progress)?,
        _ => {
            let untiled = LoadOptions { tile: 1, ..options.clone() };
            let catalogs = scenes.iter().map(|scene| Catalog::open(scene.as_ref(), &untiled, &mut progress));
            let catalogs: Vec<Catalog> = catalogs.collect::<Result<_, _>>()?;
            catalogs.iter().try_for_each(check_packable)?;
            Catalog::combined(catalogs, output, options.tile)?
        }
    };
    check_output(output, &catalog)?;
    catalog.pack(options, output, &mut progress)
}

impl Catalog {
    /// Writes it as a packed world, and returns the warnings.
    pub fn pack(
        &self,
        options: &LoadOptions,
        output: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<String>, LoadError> {
        check_packable(self)?;
        // The cache would only hold a second copy of it all, in place of what the user keeps there.
        let cooker = LoadOptions { cache: None, max_texture_size: None, ..options.clone() }.cooker();
        packed::write(self, &cooker, output, progress)
    }
}

fn check_packable(catalog: &Catalog) -> Result<(), LoadError> {
    let message = "a terrain, a scatter rule or a tileset streams from its own files, and cannot be packed";
    if catalog.generated.is_empty() { Ok(()) } else { Err(catalog.error(Cause::unsupported(message))) }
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
