//! `gleaner pack`

use anyhow::{Result, ensure};

use crate::cli::PackArgs;
use crate::terminal;

pub fn pack(PackArgs { output, scene }: &PackArgs) -> Result<()> {
    // Any other name could not be opened again, and might be the scene's own.
    let named = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gworld"));
    ensure!(named, "{}: a packed world's name must end in .gworld", output.display());
    let warnings = gleaner::pack(&scene.path, &scene.load_options(), output, terminal::progress_bar())?;
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    Ok(())
}
