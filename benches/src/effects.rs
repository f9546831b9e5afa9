//! What shadows and the other effects cost.

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{LoadOptions, Renderer, Scene, Settings};

use crate::map::Map;
use crate::{heading, ms, row};

/// From the map's cameras and the valley's.
pub fn table(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let mut world = map.load(1)?;
    let mut valley = Scene::load("demo:valley", &LoadOptions::default(), |_| {})?;
    let camera = valley.camera(None, 16.0 / 9.0);
    let frames = map.frames(renderer) as usize;
    let mut time = |settings: &Settings| -> Result<Vec<Run>> {
        let mut runs = map.time(renderer, &mut world, settings)?;
        runs.push(Run::still(renderer, &mut valley.world, &camera, settings, frames)?);
        Ok(runs)
    };
    let plain = time(&Settings::default())?;
    let full = time(&Settings::full())?;
    heading(map.columns("Frame").chain(["valley"]));
    row("`--plain`", plain.iter().map(|run| ms(run.frame().median)));
    row("Everything on", crate::speed::against(&full, &plain));
    for (name, _) in full.iter().rev().take(1).flat_map(Run::passes) {
        let share = |run: &Run| format!("{:.0}%", 100.0 * crate::pass_ms(run, name) / run.gpu().median);
        row(&format!("of which {name}"), full.iter().map(share));
    }
    Ok(())
}
