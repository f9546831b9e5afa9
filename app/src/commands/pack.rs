//! `gleaner pack`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gleaner_scenes::Catalog;

use crate::cli::{PackArgs, SceneArgs, Textures};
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
    if scene.strict {
        // Before anything is written.
        for path in &scenes {
            report(scene, &Catalog::open(path, &options, &mut terminal::progress_bar())?.manifest.warnings)?;
        }
    }
    report(scene, &gleaner::pack_all(&scenes, &options, output, terminal::progress_bar())?)
}

fn report(scene: &SceneArgs, warnings: &[String]) -> Result<()> {
    for warning in warnings {
        log::warn!("{warning}");
    }
    scene.allow_warnings(warnings.len())
}
