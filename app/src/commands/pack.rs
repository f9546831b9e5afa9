//! `gleaner pack`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::{PackArgs, Textures};
use crate::output::Outputs;
use crate::terminal;

pub fn pack(PackArgs { output, textures, scene, more_scenes }: &PackArgs) -> Result<()> {
    // Under any other name it could not be opened again.
    let is_gworld = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gworld"));
    ensure!(is_gworld, "{}: a packed world's name must end in .gworld", output.display());
    let mut outputs = Outputs::default();
    outputs.add("--output", output)?;
    // The library protects the files that these lead to.
    outputs.protect(scene.named_files())?;
    outputs.protect(more_scenes)?;

    let scenes: Vec<&PathBuf> = [&scene.path].into_iter().chain(more_scenes).collect();
    let mut options = scene.load_options();
    options.compress_textures = *textures != Textures::Uncompressed;
    for warning in gleaner::pack_all(&scenes, &options, output, terminal::progress_bar())? {
        log::warn!("{warning}");
    }
    Ok(())
}
