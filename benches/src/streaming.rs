//! What change costs: instances that move, and a flight over a world that does not fit in memory.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use glam::DVec3;
use gleaner::measure::{Movers, Run, TIME_STEP};
use gleaner::{Camera, LoadOptions, Renderer, Scene, Settings, Streaming};

use crate::map::Map;
use crate::{heading, ms, row};

const FLIGHT_METRES: f64 = 5000.0;
const METRES_PER_SECOND: f64 = 100.0;
const VIEW_DISTANCE: f32 = 1000.0;

pub fn moving(renderer: &mut Renderer, map: &Map) -> Result<()> {
    let mut world = map.load(20)?;
    let camera = map.views.far_camera.camera();
    let settings = Settings::default();
    renderer.settle(&mut world, &camera, &settings)?;
    let full: u64 = renderer.take_stats().iter().map(|stats| stats.instance_upload_bytes).sum();
    heading([
        &format!("Moving, of {} instances", world.instance_count()),
        "Bytes a frame",
        "Of a full upload",
        "Main thread",
    ]);
    for percent in [0.0, 0.1, 1.0, 10.0] {
        let mut movers = Movers::choose(&world, percent / 100.0)?;
        let run = Run::of(renderer, &mut world, map.frames(renderer) as usize, |world, _| {
            movers.step(world)?;
            anyhow::Ok((world, camera, settings.clone()))
        })?;
        let bytes = run.stats.iter().map(|stats| stats.instance_upload_bytes).max().unwrap_or(0);
        row(
            &format!("{percent}%"),
            [bytes.to_string(), format!("{:.2}%", 100.0 * bytes as f64 / full as f64), ms(run.cpu().median)],
        );
    }
    Ok(())
}

#[derive(Args)]
pub struct FlightArgs {
    /// The packed world
    path: PathBuf,
    /// The picture's height; it is 16:9
    #[arg(long, default_value = "1080")]
    height: u32,
}

pub fn flight(renderer: &mut Renderer, args: &FlightArgs) -> Result<()> {
    let mut settings = Settings::default();
    let streaming = Streaming::within(VIEW_DISTANCE);
    settings.size = [args.height * 16 / 9, args.height];
    settings.view_distance = VIEW_DISTANCE;
    let heading_to = DVec3::new(0.8, 0.0, 0.6);
    let eye = |frame: usize| {
        DVec3::Y * 60.0 + heading_to * (frame as f64 * TIME_STEP * METRES_PER_SECOND - FLIGHT_METRES / 2.0)
    };
    let started = Instant::now();
    let mut scene = Scene::open(&args.path, &LoadOptions::default(), |_| {})?;
    let opened = started.elapsed();
    scene.settle(eye(0), &streaming, |_| {})?;
    let loaded = started.elapsed();

    let frames = (FLIGHT_METRES / METRES_PER_SECOND / TIME_STEP) as usize;
    let mut host_bytes = 0;
    let mut resident = 0;
    let mut behind = 0;
    let mut most_behind = 0;
    let run = Run::of(renderer, &mut scene, frames, |scene, frame| {
        behind = if scene.stream(eye(frame), &streaming)? { 0 } else { behind + 1 };
        most_behind = most_behind.max(behind);
        resident = resident.max(scene.world.instance_count());
        if frame % 200 == 0 {
            host_bytes = host_bytes.max(memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem));
        }
        let camera = Camera::look_at(eye(frame), eye(frame) + heading_to * 200.0 - DVec3::Y * 40.0);
        anyhow::Ok((&mut scene.world, camera, settings.clone()))
    })?;
    ensure!(scene.warnings.is_empty() && !run.overflowed(), "the flight was not whole: {:?}", scene.warnings);
    let mebibytes = |bytes: u64| format!("{} MiB", bytes >> 20);
    heading([format!("{} instances, {frames} frames", scene.instance_count()), "".into()]);
    for (name, value) in [
        (
            "Opened; all in range loaded",
            format!("{}; {}", ms(opened.as_secs_f64() * 1e3), ms(loaded.as_secs_f64() * 1e3)),
        ),
        ("Most instances loaded", resident.to_string()),
        ("Most frames in a row that streaming was busy", most_behind.to_string()),
        (
            "Host memory at most; GPU memory at the end",
            format!("{}; {}", mebibytes(host_bytes as u64), mebibytes(renderer.gpu_bytes())),
        ),
        ("Main thread: median; 99th percentile", format!("{}; {}", ms(run.cpu().median), ms(run.cpu().p99))),
        ("Frame: median", ms(run.frame().median)),
    ] {
        row(name, [value]);
    }
    Ok(())
}
