//! A flight through a city of distinct buildings that is many times the size of the memory budget.

mod buildings;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use glam::DVec3;
use gleaner::measure::{Cue, Pacing, Run};
use gleaner::{Camera, LoadOptions, Picture, Renderer, Scene, Settings, Streaming};
use gleaner_scenes::Catalog;

use crate::meters::process_peak_during;
use crate::table::{heading, mebibytes, ms, row};
use buildings::{BLOCK_METRES, TALLEST_METRES};

/// The flight goes along the middle street, from the roofs of the tallest buildings down to this height and up again.
const LOWEST_METRES: f64 = 12.0;
const FLIGHT_METRES: f64 = 1000.0;
/// From the eye to its target.
const AHEAD: DVec3 = DVec3::new(100.0, -15.0, 12.0);

#[derive(Args)]
pub struct PackArgs {
    /// Where to write the packed world
    path: PathBuf,
    /// Each has 10,000 triangles and a texture of 640 × 640 texels
    #[arg(long, default_value = "10000")]
    buildings: u32,
}

#[derive(Args)]
pub struct FlightArgs {
    /// What pack-city wrote
    path: PathBuf,
    /// In MiB
    #[arg(long, default_value = "512")]
    memory_budget: u64,
    /// Slow the flight's reads to so many MB a second
    #[arg(long)]
    read_rate: Option<u64>,
    /// The picture's height; it is 16:9
    #[arg(long, default_value = "1080")]
    height: u32,
    /// With 600, it flies 100 m/s at 60 frames a second
    #[arg(long, default_value = "600")]
    frames: usize,
    /// Read every frame back and look for cracks, instead of timing it
    #[arg(long)]
    cracks: bool,
}

pub fn pack(args: &PackArgs) -> Result<()> {
    let started = Instant::now();
    let catalog = Catalog::of(buildings::blueprint(args.buildings), Path::new("city"), 1)?;
    let peak = process_peak_during(|| Ok(catalog.pack(&LoadOptions::default(), &args.path, &mut |_| {}).map(drop)?))?;
    heading([format!("{} triangles", catalog.manifest.triangles()), String::new()]);
    row("Generated and packed", [format!("{:.0} s", started.elapsed().as_secs_f64())]);
    row("Host memory at most", [mebibytes(peak)]);
    row("File", [mebibytes(std::fs::metadata(&args.path)?.len())]);
    Ok(())
}

struct Flight {
    scene: Scene,
    streaming: Streaming,
    settings: Settings,
    frames: usize,
}

impl Flight {
    fn camera(&self, frame: usize) -> Camera {
        let along = frame as f64 / self.frames as f64 * 2.0 - 1.0;
        let height = LOWEST_METRES + (f64::from(TALLEST_METRES) + 20.0 - LOWEST_METRES) * along * along;
        let street = self.scene.bounds()[0].z.rem_euclid(BLOCK_METRES);
        let eye = DVec3::new(along * FLIGHT_METRES / 2.0, height, street);
        Camera::look_at(eye, eye + AHEAD)
    }

    fn cue(&mut self, frame: usize) -> Result<Cue<'_>> {
        let camera = self.camera(frame);
        self.scene.stream(camera.eye, &self.streaming)?;
        Ok(Cue::new(&self.scene.world, camera, self.settings.clone()))
    }
}

/// `started` is when the process did.
pub fn fly(renderer: &mut Renderer, args: &FlightArgs, started: Instant) -> Result<()> {
    let peak = process_peak_during(|| {
        let mut flight = first_pictures(renderer, args, started)?;
        if args.cracks { look_for_cracks(renderer, &mut flight) } else { time(renderer, &mut flight) }
    })?;
    row("Host memory at most, with a software driver's device memory", [mebibytes(peak)]);
    Ok(())
}

fn first_pictures(renderer: &mut Renderer, args: &FlightArgs, started: Instant) -> Result<Flight> {
    let seconds = || format!("{:.2} s", started.elapsed().as_secs_f64());
    let mut options = LoadOptions::default();
    options.compress_textures = renderer.device().kind != "software";
    options.read_bytes_per_second = args.read_rate.map(|megabytes| megabytes * 1_000_000);
    let mut settings = Settings::default();
    settings.size = [args.height * 16 / 9, args.height];
    let mut streaming = Streaming::default();
    streaming.memory_bytes = args.memory_budget << 20;
    let mut flight =
        Flight { scene: Scene::open(&args.path, &options, |_| {})?, streaming, settings, frames: args.frames };
    let camera = flight.camera(0);
    flight.scene.settle(camera.eye, &flight.streaming, |_| {})?;
    let loaded = seconds();
    renderer.draw(&flight.scene.world, &camera, &flight.settings)?;
    renderer.finish()?;
    let first = seconds();
    renderer.settle(&flight.scene.world, &camera, &flight.settings)?;
    heading([format!("{} distinct triangles", flight.scene.triangle_count()), String::new()]);
    row("Every model loaded; first picture; settled picture", [format!("{loaded}; {first}; {}", seconds())]);
    Ok(flight)
}

fn time(renderer: &mut Renderer, flight: &mut Flight) -> Result<()> {
    let mut gpu_bytes = 0;
    let frames = flight.frames;
    let run = Run::of(renderer, flight, frames, Pacing::Live, Flight::cue)?;
    ensure!(flight.scene.warnings.is_empty() && !run.overflowed(), "the flight was not whole");
    for held in run.stats.iter().map(|stats| stats.residency) {
        gpu_bytes = gpu_bytes.max(held.instance_bytes + held.pool_bytes + held.texture_bytes);
    }
    let short = run.stats.iter().filter(|stats| stats.residency.is_short()).count();
    row(
        "Of the budget, at most; all GPU memory at the end",
        [format!("{}; {}", mebibytes(gpu_bytes), mebibytes(renderer.gpu_bytes()))],
    );
    row(
        "Frames whose detail the budget lowered; most requests unmet",
        [format!("{short} of {frames}; {}", run.missing())],
    );
    row("Main thread: median; 99th percentile", [format!("{}; {}", ms(run.cpu().median), ms(run.cpu().p99))]);
    row("Frame: median", [ms(run.frame().median)]);
    Ok(())
}

fn look_for_cracks(renderer: &mut Renderer, flight: &mut Flight) -> Result<()> {
    let mut cracks = 0;
    let mut behind = 0;
    for frame in 0..flight.frames {
        let Cue { world, shot, .. } = flight.cue(frame)?;
        renderer.draw(world, &shot.camera, &shot.settings)?;
        cracks += cracks_in(&renderer.last_picture(world)?);
        behind += renderer.take_stats().last().map_or(0, |stats| usize::from(stats.missing > 0));
    }
    row(
        "Frames that lacked pages; pixels seen through a building",
        [format!("{behind} of {}; {cracks}", flight.frames)],
    );
    Ok(())
}

/// Pixels that show something farther, amid a building that is two pixels away on every side.
fn cracks_in(picture: &Picture) -> usize {
    const REACH: usize = 2;
    let [width, height] = picture.size.map(|side| side as usize);
    let is_crack = |&at: &usize| {
        let ring = [at - REACH, at + REACH, at - REACH * width, at + REACH * width];
        let id = picture.ids[ring[0]];
        let is_through = |&other: &usize| picture.ids[other] == id && picture.depths[other] < picture.depths[at];
        id != picture.ids[at] && ring.iter().all(is_through)
    };
    (REACH..height - REACH).flat_map(|y| y * width + REACH..(y + 1) * width - REACH).filter(is_crack).count()
}
