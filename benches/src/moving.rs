//! Bytes uploaded and main-thread time as more of a world's instances move.

use anyhow::Result;
use gleaner::measure::{Cue, Movers, Pacing, Run};
use gleaner::{Renderer, Settings};

use crate::map::Map;
use crate::table::{heading, ms, percent, row};

/// It makes a million instances of La-Fabrik.
const TILE: u32 = 20;
const MOVING_PERCENTS: [f32; 4] = [0.0, 0.1, 1.0, 10.0];

pub fn table(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let mut world = map.load(TILE)?;
    let camera = map.views.far_camera.camera();
    let settings = Settings::default();
    let frames = map.frames(renderer) as usize;
    renderer.settle(&world, &camera, &settings)?;
    let full_upload_bytes: u64 = renderer.take_stats().iter().map(|stats| stats.instance_upload_bytes).sum();
    let title = format!("Moving, of {} instances", world.instance_count());
    heading([&title, "Bytes a frame", "Of a full upload", "Main thread"]);
    for moving_percent in MOVING_PERCENTS {
        let mut movers = Movers::choose(&world, moving_percent / 100.0)?;
        let run = Run::of(renderer, &mut world, frames, Pacing::Live, |world, _| {
            movers.step(world)?;
            anyhow::Ok(Cue::new(world, camera, settings.clone()))
        })?;
        let bytes = run.stats.iter().map(|stats| stats.instance_upload_bytes).max().unwrap_or(0);
        let share = bytes as f64 / full_upload_bytes as f64;
        row(&format!("{moving_percent}%"), [bytes.to_string(), percent(share, 2), ms(run.cpu().median)]);
    }
    Ok(())
}
