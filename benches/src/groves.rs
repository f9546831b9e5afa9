//! Single kinds of plant, against the sky.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use gleaner::Renderer;
use gleaner_benches::{FlyAway, Species};

use crate::table::{heading, percent, row};

const DISTANCES: [f64; 4] = [10.0, 50.0, 200.0, 800.0];
/// Pixels that the plants' boxes add up to. A smaller grove shows too few views of its plant for a steady mean.
const GROVE_AREA: f64 = 60_000.0;
const PICTURE_SIZE: [u32; 2] = [960, 540];

const FROM_ONE_PLANT: FlyAway = FlyAway { rows: 1, first_pixels: 500.0, last_pixels: 24.0, step: 0.02 };
const FROM_A_GROVE: FlyAway = FlyAway { rows: 5, first_pixels: 100.0, last_pixels: 8.0, step: 0.02 };

#[derive(Args)]
pub struct Plants {
    /// glTF files, each with its plant's height in metres
    #[arg(value_name = "FILE=HEIGHT", required = true)]
    plants: Vec<String>,
}

struct Plant {
    /// The name of its folder, and its height.
    label: String,
    species: Species,
}

impl Plant {
    fn load(argument: &str) -> Result<Self> {
        let (file, height) = argument.rsplit_once('=').with_context(|| format!("{argument}: expected FILE=HEIGHT"))?;
        let height = height.parse().ok().filter(|height| (0.01..1e4).contains(height));
        let height = height.with_context(|| format!("{argument}: not a height"))?;
        let path = Path::new(file);
        let mesh = gleaner_assets::gltf::load(path, &[])?.flatten().map_err(|cause| anyhow!("{file}: {cause}"))?;
        let name = path.parent().and_then(Path::file_name).unwrap_or(path.as_os_str());
        Ok(Self { label: format!("{} ({height} m)", name.display()), species: Species::new(&mesh, Some(height)) })
    }
}

/// Each distance's cell has the coverage, then the error of the mean colour.
pub fn fidelity_table(renderer: &mut Renderer, plants: &Plants) -> Result<()> {
    let mut columns = vec!["Plant".to_owned()];
    columns.extend(DISTANCES.map(|metres| format!("{metres} m")));
    columns.extend(["Worst channel".into(), "Fewest pixels".into()]);
    heading(columns);
    for argument in &plants.plants {
        let plant = Plant::load(argument)?;
        let mut cells = Vec::new();
        let mut worst_channel = 0.0f64;
        let mut fewest_pixels = f64::MAX;
        for distance in DISTANCES {
            let grove = plant.species.fidelity(renderer, distance, GROVE_AREA, PICTURE_SIZE)?;
            cells.push(format!("{}, {}", percent(grove.coverage, 0), percent(grove.color_error, 1)));
            worst_channel = worst_channel.max(grove.channel_error);
            fewest_pixels = fewest_pixels.min(grove.pixels);
        }
        cells.push(percent(worst_channel, 1));
        cells.push(format!("{fewest_pixels:.0}"));
        row(&plant.label, cells);
    }
    Ok(())
}

pub fn fly_away_table(renderer: &mut Renderer, plants: &Plants) -> Result<()> {
    heading(["Plant", "One plant, 500 to 24 pixels", "25 plants, 100 to 8 pixels"]);
    for argument in &plants.plants {
        let plant = Plant::load(argument)?;
        let of_one = plant.species.largest_pop(renderer, FROM_ONE_PLANT)?;
        let of_grove = plant.species.largest_pop(renderer, FROM_A_GROVE)?;
        row(&plant.label, [percent(of_one, 1), percent(of_grove, 1)]);
    }
    Ok(())
}
