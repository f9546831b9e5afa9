//! A flight over a packed world that does not fit in memory.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use glam::DVec3;
use gleaner::measure::{Cue, Pacing, Run, TIME_STEP};
use gleaner::{Camera, LoadOptions, Renderer, Scene, Settings, Streaming};

use crate::meters::host_bytes;
use crate::table::{heading, mebibytes, ms, row};

/// The flight is straight and level, and the origin lies below its middle.
const COURSE: DVec3 = DVec3::new(0.8, 0.0, 0.6);
const FLIGHT_METRES: f64 = 5000.0;
const ALTITUDE_METRES: f64 = 60.0;
const METRES_PER_SECOND: f64 = 100.0;
/// From the eye to its target.
const METRES_AHEAD: f64 = 200.0;
const METRES_DOWN: f64 = 40.0;
const VIEW_DISTANCE: f32 = 1000.0;
/// Asking for the host's memory takes time, which would count as the main thread's.
const FRAMES_PER_MEMORY_READING: usize = 200;

#[derive(Args)]
pub struct FlightArgs {
    /// The packed world
    path: PathBuf,
    /// The picture's height; it is 16:9
    #[arg(long, default_value = "1080")]
    height: u32,
}

/// The most that any frame had.
#[derive(Default)]
struct Peaks {
    host_bytes: u64,
    instances: u64,
    busy_frames_in_a_row: u32,
}

fn camera(frame: usize) -> Camera {
    let flown_metres = frame as f64 * TIME_STEP * METRES_PER_SECOND;
    let eye = DVec3::Y * ALTITUDE_METRES + COURSE * (flown_metres - FLIGHT_METRES / 2.0);
    Camera::look_at(eye, eye + COURSE * METRES_AHEAD - DVec3::Y * METRES_DOWN)
}

pub fn table(renderer: &mut Renderer, args: &FlightArgs) -> Result<()> {
    let mut settings = Settings::default();
    settings.size = [args.height * 16 / 9, args.height];
    settings.view_distance = VIEW_DISTANCE;
    let streaming = Streaming::within(VIEW_DISTANCE);

    let started = Instant::now();
    let mut scene = Scene::open(&args.path, &LoadOptions::default(), |_| {})?;
    let opened_ms = started.elapsed().as_secs_f64() * 1e3;
    scene.settle(camera(0).eye, &streaming, |_| {})?;
    let loaded_ms = started.elapsed().as_secs_f64() * 1e3;

    let frames = (FLIGHT_METRES / METRES_PER_SECOND / TIME_STEP) as usize;
    let mut peaks = Peaks::default();
    let mut busy_frames = 0;
    let run = Run::of(renderer, &mut scene, frames, Pacing::Live, |scene, frame| {
        let camera = camera(frame);
        let is_idle = scene.stream(camera.eye, &streaming)?;
        busy_frames = if is_idle { 0 } else { busy_frames + 1 };
        peaks.busy_frames_in_a_row = peaks.busy_frames_in_a_row.max(busy_frames);
        peaks.instances = peaks.instances.max(scene.world.instance_count());
        if frame % FRAMES_PER_MEMORY_READING == 0 {
            peaks.host_bytes = peaks.host_bytes.max(host_bytes());
        }
        anyhow::Ok(Cue::new(&scene.world, camera, settings.clone()))
    })?;
    ensure!(scene.warnings.is_empty() && !run.overflowed(), "the flight was not whole: {:?}", scene.warnings);

    heading([format!("{} instances, {frames} frames", scene.instance_count()), String::new()]);
    let pair = |first: String, second: String| [format!("{first}; {second}")];
    row("Opened; all in range loaded", pair(ms(opened_ms), ms(loaded_ms)));
    row("Most instances loaded", [peaks.instances.to_string()]);
    row("Most frames in a row that streaming was busy", [peaks.busy_frames_in_a_row.to_string()]);
    let memory = pair(mebibytes(peaks.host_bytes), mebibytes(renderer.gpu_bytes()));
    row("Host memory at most; GPU memory at the end", memory);
    row("Main thread: median; 99th percentile", pair(ms(run.cpu().median), ms(run.cpu().p99)));
    row("Frame: median", [ms(run.frame().median)]);
    Ok(())
}
