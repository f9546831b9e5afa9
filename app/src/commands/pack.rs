//! `gleaner pack`

use anyhow::{Result, ensure};

use crate::cli::PackArgs;
use crate::output::Outputs;
use crate::terminal;

pub fn pack(PackArgs { output, scene }: &PackArgs) -> Result<()> {
    // Under any other name it could not be opened again.
    let is_gworld = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gworld"));
    ensure!(is_gworld, "{}: a packed world's name must end in .gworld", output.display());
    let mut outputs = Outputs::default();
    outputs.add("--output", output)?;
    // The library protects the files that these lead to.
    outputs.protect(scene.named_files())?;

    for warning in gleaner::pack(&scene.path, &scene.load_options(), output, terminal::progress_bar())? {
        log::warn!("{warning}");
    }
    Ok(())
}
