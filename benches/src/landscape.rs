//! A landscape of a billion plants, or a packed world, seen to its horizon.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use glam::DVec3;
use gleaner::measure::{Cue, Pacing, Run, TIME_STEP};
use gleaner::{Camera, LoadOptions, Renderer, Scene, Settings, Streaming};

use crate::map::{Map, MapArgs};
use crate::meters::process_peak_during;
use crate::table::{heading, mebibytes, ms, row};

const RULES: &str = r#"
[[scatter]]
model = "demo:fir"
per_hectare = 400

[[scatter]]
model = "demo:grass"
per_hectare = 15000
"#;
const EYE_HEIGHT: f64 = 1.75;
const ALOFT_METRES: f64 = 2000.0;
/// From the eye aloft to its target. The horizon is just in the picture.
const ALOFT_VIEW: DVec3 = DVec3::new(4000.0, -2000.0, 0.0);
/// The ground is looked at from the middle of each of so many squares along a side, towards the scene's own middle.
const STANDPOINTS_A_SIDE: u32 = 3;
const METRES_PER_SECOND: f64 = 100.0;
/// Above the ground. Grass is still drawn singly from there.
const FLIGHT_HEIGHT: f64 = 40.0;
const FLIGHT_VIEW: DVec3 = DVec3::new(200.0, -30.0, 0.0);

#[derive(Args)]
pub struct LandscapeArgs {
    /// A heightmap, which gets 400 firs and 15,000 tufts of grass a hectare; or a .toml or .gworld scene, as it is
    scene: PathBuf,
    #[command(flatten)]
    map: MapArgs,
    /// The flight's frames, of a sixtieth of a second each
    #[arg(long, default_value = "600")]
    flight_frames: usize,
    /// The height of the flight's picture; it is 16:9, and the detail is that of 1080 rows
    #[arg(long, default_value = "1080")]
    flight_height: u32,
}

/// The scene, and where its ground is.
struct Site {
    scene: Scene,
    streaming: Streaming,
}

impl Site {
    /// So high above the ground at an x and a z, or above the scene's lowest point where there is none.
    fn above_ground(&self, x: f64, z: f64, metres: f64) -> Result<DVec3> {
        let [min, max] = self.scene.bounds();
        let top = DVec3::new(x, max.y + 1.0, z);
        let depth = self.scene.collider().cast(top, DVec3::NEG_Y, max.y - min.y + 2.0)?;
        Ok(top.with_y(depth.map_or(min.y, |depth| top.y - depth) + metres))
    }

    fn standpoints(&self) -> Result<Vec<Camera>> {
        let [min, max] = self.scene.bounds();
        let standpoint = |index: u32| {
            let square = DVec3::new((index % STANDPOINTS_A_SIDE).into(), 0.0, (index / STANDPOINTS_A_SIDE).into());
            let place = min + (square + 0.5) / f64::from(STANDPOINTS_A_SIDE) * (max - min);
            let eye = self.above_ground(place.x, place.z, EYE_HEIGHT)?;
            let inwards = ((min + max) / 2.0 - place).with_y(0.0);
            Ok(Camera::look_at(eye, eye + if inwards.length() > 1.0 { inwards } else { DVec3::X * 100.0 }))
        };
        (0..STANDPOINTS_A_SIDE.pow(2)).map(standpoint).collect()
    }

    fn time(&mut self, renderer: &mut Renderer, camera: &Camera, settings: &Settings, frames: usize) -> Result<f64> {
        self.scene.settle(camera.eye, &self.streaming, |_| {})?;
        let run = Run::still(renderer, &mut self.scene.world, camera, settings, frames)?;
        ensure!(!run.overflowed() && self.scene.memory_horizon().is_none(), "a frame was not whole");
        Ok(run.frame().median)
    }
}

/// `started` is when the process did.
pub fn table(renderer: &mut Renderer, args: LandscapeArgs, started: Instant) -> Result<()> {
    let LandscapeArgs { scene, map, flight_frames, flight_height } = args;
    let map = Map::open(map)?;
    let frames = map.frames(renderer) as usize;
    let folder = tempfile::tempdir()?;
    let path = with_rules(&scene, folder.path())?;
    let mut times = Vec::new();
    let peak = process_peak_during(|| {
        let mut site = first_pictures(renderer, &path, started)?;
        for settings in [Settings::default(), with_effects()] {
            times.push(frame_times(renderer, &mut site, &settings, frames)?);
        }
        fly(renderer, &mut site, flight_frames, flight_height)
    })?;
    row("Device memory at most", [mebibytes(renderer.peak_gpu_bytes())]);
    row("Host memory at most, with a software driver's device memory", [mebibytes(peak)]);

    println!();
    let mut world = map.load(1)?;
    let field = map.views.cameras.first().context("the map has no camera")?.camera();
    heading(["Frame", "The map's field", "From the ground: median; slowest", "From 2 km up"]);
    for ((name, settings), times) in
        [("`--plain`", Settings::default()), ("Everything on", Settings::full())].iter().zip(times)
    {
        let baseline = Run::still(renderer, &mut world, &field, settings, frames)?.frame().median;
        let cell = |time: f64| format!("{} ({:.1}×)", ms(time), time / baseline);
        let FrameTimes { on_ground, aloft } = times;
        let ground = format!("{}; {}", cell(on_ground[on_ground.len() / 2]), cell(on_ground[on_ground.len() - 1]));
        row(name, [ms(baseline), ground, cell(aloft)]);
    }
    Ok(())
}

/// As the program has them for a vast scene.
fn with_effects() -> Settings {
    let mut settings = Settings::full();
    settings.shadow_distance = 1000.0;
    settings
}

/// The scene to open: a config in `folder`, if `scene` is a bare heightmap.
fn with_rules(scene: &Path, folder: &Path) -> Result<PathBuf> {
    if scene.extension().is_some_and(|extension| extension == "toml" || extension == "gworld") {
        return Ok(scene.into());
    }
    let config = folder.join("landscape.toml");
    let heightmap = serde_json::to_string(&std::path::absolute(scene)?)?;
    std::fs::write(&config, format!("[terrain]\nheightmap = {heightmap}\n{RULES}"))?;
    Ok(config)
}

/// From the ground in the middle, with nothing in the model cache.
fn first_pictures(renderer: &mut Renderer, path: &Path, started: Instant) -> Result<Site> {
    let seconds = || format!("{:.1} s", started.elapsed().as_secs_f64());
    let mut options = LoadOptions::default();
    options.cache = None;
    options.compress_textures = renderer.device().kind != "software";
    let mut site = Site { scene: Scene::open(path, &options, |_| {})?, streaming: Streaming::default() };
    let eye = site.above_ground(0.0, 0.0, EYE_HEIGHT)?;
    let camera = Camera::look_at(eye, eye + DVec3::X * 100.0);
    site.scene.settle(eye, &site.streaming, |_| {})?;
    let loaded = seconds();
    renderer.draw(&site.scene.world, &camera, &Settings::default())?;
    renderer.finish()?;
    let first = seconds();
    renderer.settle(&site.scene.world, &camera, &with_effects())?;
    heading([format!("{} instances", site.scene.instance_count()), String::new()]);
    row("All loaded; first picture; settled with every effect", [format!("{loaded}; {first}; {}", seconds())]);
    row("Single instances loaded", [site.scene.world.instance_count().to_string()]);
    Ok(site)
}

struct FrameTimes {
    /// From the fastest.
    on_ground: Vec<f64>,
    aloft: f64,
}

fn frame_times(renderer: &mut Renderer, site: &mut Site, settings: &Settings, frames: usize) -> Result<FrameTimes> {
    let standpoints = site.standpoints()?;
    let on_ground = standpoints.iter().map(|camera| site.time(renderer, camera, settings, frames));
    let mut on_ground: Vec<f64> = on_ground.collect::<Result<_>>()?;
    on_ground.sort_by(f64::total_cmp);
    let eye = site.above_ground(0.0, 0.0, ALOFT_METRES)?;
    let aloft = site.time(renderer, &Camera::look_at(eye, eye + ALOFT_VIEW), settings, frames)?;
    Ok(FrameTimes { on_ground, aloft })
}

/// Eastwards from the middle, following the ground. No frame waits for streaming.
fn fly(renderer: &mut Renderer, site: &mut Site, frames: usize, height: u32) -> Result<()> {
    let mut settings = Settings::default();
    settings.size = [height * 16 / 9, height];
    let eye_at = |frame: usize| site.above_ground(frame as f64 * TIME_STEP * METRES_PER_SECOND, 0.0, FLIGHT_HEIGHT);
    let eyes: Vec<DVec3> = (0..=frames).map(eye_at).collect::<Result<_>>()?;
    let camera = |frame: usize| Camera::look_at(eyes[frame], eyes[frame] + FLIGHT_VIEW);
    site.scene.settle(eyes[0], &site.streaming, |_| {})?;
    renderer.settle(&site.scene.world, &camera(0), &settings)?;
    let mut most_missing = 0;
    let run = Run::of(renderer, site, frames, Pacing::Live, |site, frame| {
        site.scene.stream(eyes[frame], &site.streaming)?;
        most_missing = most_missing.max(site.scene.missing_parcels());
        anyhow::Ok(Cue::new(&site.scene.world, camera(frame), settings.clone()))
    })?;
    let main_thread = format!("{}; {}", ms(run.cpu().median), ms(run.cpu().p99));
    row("Main thread in flight: median; 99th percentile", [main_thread]);
    row("Most parcels and tiles on their way", [most_missing.to_string()]);
    Ok(())
}
