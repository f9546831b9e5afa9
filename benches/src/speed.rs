//! One frame, pass by pass, and against frames without Gleaner's techniques.

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{Raster, Renderer, Settings, Strategy};

use crate::map::Map;
use crate::meters::pass_ms;
use crate::table::{frame_times, frame_times_against, heading, ms, row};

pub fn table(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let mut world = map.load(1)?;
    let mut settings = Settings::default();
    let default = map.time(renderer, &mut world, &settings)?;
    heading(map.columns("Frame"));
    row("Default", frame_times(&default));
    for (pass, _) in default.first().map(Run::passes).unwrap_or_default() {
        row(&format!("of which {pass}"), default.iter().map(|run| ms(pass_ms(run, pass))));
    }

    settings.raster = Raster::Hardware;
    let in_hardware = map.time(renderer, &mut world, &settings)?;
    row("`--raster hardware`", frame_times_against(&in_hardware, &default));

    settings.strategy = Strategy::None;
    settings.lod_error_pixels = 0.0;
    let brute_force = map.time(renderer, &mut world, &settings)?;
    row("and `--strategy none --lod-error 0`", frame_times_against(&brute_force, &default));
    Ok(())
}
