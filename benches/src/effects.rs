//! What shadows and the other effects cost.

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{LoadOptions, Renderer, Scene, Settings};

use crate::map::Map;
use crate::meters::pass_ms;
use crate::table::{frame_times, frame_times_against, heading, percent, row};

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
    row("`--plain`", frame_times(&plain));
    row("Everything on", frame_times_against(&full, &plain));
    // The valley, which is last, runs every pass.
    for (pass, _) in full.last().map(Run::passes).unwrap_or_default() {
        let share = |run: &Run| percent(pass_ms(run, pass) / run.gpu().median, 0);
        row(&format!("of which {pass}"), full.iter().map(share));
    }
    Ok(())
}
