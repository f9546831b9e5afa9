//! Single kinds of plant, against the sky.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use gleaner::Renderer;
use gleaner_benches::{Fidelity, Species};

use crate::{heading, row};

const DISTANCES: [f64; 4] = [10.0, 50.0, 200.0, 800.0];
/// Pixels that the plants' boxes add up to. A smaller grove shows too few views of its plant for a steady mean.
const GROVE_AREA: f64 = 60_000.0;

#[derive(Args)]
pub struct Plants {
    /// glTF files, each with its plant's height in metres
    #[arg(value_name = "FILE=HEIGHT", required = true)]
    plants: Vec<String>,
}

impl Plants {
    /// Each is named after its folder.
    fn each(&self, mut cells: impl FnMut(&Species) -> Result<Vec<String>>) -> Result<()> {
        for plant in &self.plants {
            let (path, height) = plant.rsplit_once('=').context(format!("{plant}: expected FILE=HEIGHT"))?;
            let height = height
                .parse()
                .ok()
                .filter(|height| (0.01..1e4).contains(height))
                .context(format!("{plant}: not a height"))?;
            let species = Species::new(
                &gleaner_assets::gltf::load(path.as_ref(), &[])?.flatten().map_err(anyhow::Error::msg)?,
                Some(height),
            );
            let name = Path::new(path).parent().and_then(Path::file_name).unwrap_or(path.as_ref());
            row(&format!("{} ({height} m)", name.display()), cells(&species)?);
        }
        Ok(())
    }
}

/// Each cell has the coverage, then the error of the mean colour.
pub fn fidelity(renderer: &mut Renderer, plants: &Plants) -> Result<()> {
    heading(
        ["Plant".into()]
            .into_iter()
            .chain(DISTANCES.map(|metres| format!("{metres} m")))
            .chain(["Worst channel".into(), "Fewest pixels".into()]),
    );
    plants.each(|species| {
        let measure = |&distance: &f64| species.fidelity(renderer, distance, GROVE_AREA, [960, 540]);
        let groves: Vec<Fidelity> = DISTANCES.iter().map(measure).collect::<Result<_, _>>()?;
        let cell = |grove: &Fidelity| format!("{:.0}%, {:.1}%", 100.0 * grove.coverage, 100.0 * grove.color_error);
        let worst = groves.iter().map(|grove| grove.channel_error).fold(0.0, f64::max);
        let fewest = groves.iter().map(|grove| grove.pixels).fold(f64::MAX, f64::min);
        Ok(groves.iter().map(cell).chain([format!("{:.1}%", 100.0 * worst), format!("{fewest:.0}")]).collect())
    })
}

pub fn fly_away(renderer: &mut Renderer, plants: &Plants) -> Result<()> {
    heading(["Plant", "One plant, 500 to 24 pixels", "25 plants, 100 to 8 pixels"]);
    plants.each(|species| {
        let pops = [
            species.largest_pop(renderer, 1, [500.0, 24.0], 0.02)?,
            species.largest_pop(renderer, 5, [100.0, 8.0], 0.02)?,
        ];
        Ok(pops.iter().map(|pop| format!("{:.1}%", 100.0 * pop)).collect())
    })
}
