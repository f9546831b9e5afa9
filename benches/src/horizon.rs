//! A forest's cover and colour from up to 20 km away.

use anyhow::Result;
use clap::Args;
use gleaner::Renderer;
use gleaner_benches::{Forest, Outlook};

use crate::table::{heading, percent, row};

const DISTANCES: [f64; 4] = [1000.0, 2000.0, 5000.0, 20_000.0];
/// A forest is this many times narrower than it is far away, and so about 120 pixels wide.
const DISTANCE_OVER_SIDE: f64 = 8.0;
const OUTLOOKS: [(&str, f64); 3] = [("From above", 89.0), ("At 30°", 30.0), ("At 5°", 5.0)];
/// Each frame of the approach is this much nearer than the last.
const APPROACH_STEP: f64 = 0.02;
const APPROACH_END_METRES: f64 = 500.0;
const APPROACHED_SIDE_METRES: f64 = 2500.0;

#[derive(Args)]
pub struct ForestArgs {
    /// As a scatter rule names it
    #[arg(long, default_value = "demo:fir")]
    model: String,
    #[arg(long, default_value = "400")]
    per_hectare: f64,
    /// Of the truth, along each side of a pixel
    #[arg(long, default_value = "4")]
    samples: u32,
}

/// Each distance's cell has the coverage, the error of the mean colour, and the share that proxies drew.
pub fn table(renderer: &mut Renderer, args: &ForestArgs) -> Result<()> {
    let forest = |side_metres: f64| Forest { model: args.model.clone(), per_hectare: args.per_hectare, side_metres };
    let distances = DISTANCES.map(|metres| format!("{} km", metres / 1000.0));
    heading([args.model.clone()].into_iter().chain(distances).chain(["Largest step".into()]));
    for (name, elevation_degrees) in OUTLOOKS {
        let mut cells = Vec::new();
        for metres in DISTANCES {
            let outlook = Outlook { metres, elevation_degrees };
            let found = forest(metres / DISTANCE_OVER_SIDE).fidelity(renderer, outlook, args.samples)?;
            let by_proxies = percent(found.by_proxies, 0);
            cells.push(format!("{}, {}, {by_proxies}", percent(found.coverage, 0), percent(found.color_error, 1)));
        }
        let from = Outlook { metres: DISTANCES[DISTANCES.len() - 1], elevation_degrees };
        let step = forest(APPROACHED_SIDE_METRES).largest_step(renderer, from, APPROACH_END_METRES, APPROACH_STEP)?;
        cells.push(percent(step, 1));
        row(name, cells);
    }
    Ok(())
}
