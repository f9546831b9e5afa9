//! Gleaner beside Bevy: the same map, cameras and device, one after the other.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gleaner::{ModelId, Renderer, Settings};
use gleaner_benches::full_detail;
use serde::Deserialize;

use crate::map::{Map, Viewpoint};
use crate::table::{heading, ms, percent, row};

#[derive(Deserialize)]
struct Report {
    renderer: String,
    device: String,
    cameras: Vec<Figures>,
}

#[derive(Deserialize)]
struct Figures {
    frame_ms: f64,
    /// The pixels that change when the plants are hidden.
    plant_pixels: usize,
}

pub fn table(renderer: &mut Renderer, map: &Map, bevy: Option<PathBuf>) -> Result<()> {
    let bevy = bevy.map_or_else(build_bevy, Ok)?;
    let standard = run_bevy(&bevy, "standard", renderer, map)?;
    let meshlet = run_bevy(&bevy, "meshlet", renderer, map)?;
    let ours = run_gleaner(renderer, map)?;
    let our_full_detail = plant_pixels(renderer, map, &full_detail(&Settings::default()))?;
    let their_full_detail: Vec<usize> = standard.cameras.iter().map(|figures| figures.plant_pixels).collect();

    heading(map.columns("Renderer"));
    row("Gleaner", cells(&ours, &our_full_detail, &ours));
    row(&format!("{}, meshlets", meshlet.renderer), cells(&meshlet.cameras, &their_full_detail, &ours));
    row(&format!("{}, standard meshes", standard.renderer), cells(&standard.cameras, &their_full_detail, &ours));
    Ok(())
}

/// For each camera: the frame time, that as a multiple of Gleaner's, and the plants' pixels as a share of the same
/// renderer's at full detail.
fn cells(cameras: &[Figures], full_detail_pixels: &[usize], ours: &[Figures]) -> Vec<String> {
    let mut cells = Vec::new();
    for (camera, figures) in cameras.iter().enumerate() {
        let multiple = figures.frame_ms / ours[camera].frame_ms;
        let share = figures.plant_pixels as f64 / full_detail_pixels[camera] as f64;
        cells.push(format!("{} ({multiple:.1}×), {} of plants", ms(figures.frame_ms), percent(share, 0)));
    }
    cells
}

fn run_gleaner(renderer: &mut Renderer, map: &Map) -> Result<Vec<Figures>> {
    let runs = map.time(renderer, &mut map.load(1)?, &Settings::default())?;
    let pixels = plant_pixels(renderer, map, &Settings::default())?;
    let cameras = runs.iter().zip(pixels);
    Ok(cameras.map(|(run, plant_pixels)| Figures { frame_ms: run.frame().median, plant_pixels }).collect())
}

fn plant_pixels(renderer: &mut Renderer, map: &Map, settings: &Settings) -> Result<Vec<usize>> {
    let whole = map.load(1)?;
    let mut bare = map.load(1)?;
    let plants = bare.models().filter(|(_, name)| map.views.plants.iter().any(|plant| plant == name));
    for model in plants.map(|(model, _)| model).collect::<Vec<ModelId>>() {
        bare.set_model_hidden(model, true)?;
    }
    let count = |view: &Viewpoint| {
        let with = renderer.capture(&whole, &view.camera(), settings)?;
        let without = renderer.capture(&bare, &view.camera(), settings)?;
        Ok(with.colors.iter().zip(&without.colors).filter(|(with, without)| with != without).count())
    };
    map.views.cameras.iter().map(count).collect()
}

fn build_bevy() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/bevy");
    let mut cargo = Command::new("cargo");
    cargo.current_dir(&folder).args(["build", "--release", "--locked", "--target-dir", "target"]);
    ensure!(cargo.status().context("cargo")?.success(), "{}: the build failed", folder.display());
    Ok(folder.join("target/release/bevy-peer"))
}

fn run_bevy(program: &Path, mode: &str, renderer: &Renderer, map: &Map) -> Result<Report> {
    let folder = tempfile::tempdir()?;
    let json = folder.path().join("report.json");
    let mut command = Command::new(program);
    command.arg(&map.path).args(["--mode", mode, "--plants", &map.views.plants.join(",")]).arg("--json").arg(&json);
    command.arg(format!("--frames={}", map.frames(renderer)));
    for view in &map.views.cameras {
        let numbers: Vec<String> = view.eye.iter().chain(&view.target).map(f64::to_string).collect();
        command.arg(format!("--camera={}", numbers.join(",")));
    }
    ensure!(command.status().with_context(|| program.display().to_string())?.success(), "Bevy's {mode} mode failed");
    let report: Report = serde_json::from_slice(&std::fs::read(json)?)?;
    ensure!(report.device.contains(&renderer.device().name), "Bevy chose another device: {}", report.device);
    Ok(report)
}
