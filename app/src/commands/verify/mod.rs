//! `gleaner verify`: draws each frame with the strategy and with the reference, and compares them.

mod findings;
mod loss;

use std::path::Path;

use anyhow::{Result, ensure};
use gleaner::difference::Difference;
use gleaner::{CullTests, Draws, FrameStats, Picture, Raster, Renderer, Strategy};
use serde_json::{Value, json};

use crate::camera_path::CameraPath;
use crate::cli::{DEFAULT_DIFFERENCE, VerifyArgs};
use crate::output::{self, Outputs};
use crate::quality::Effect;
use crate::report;
use crate::stage::Stage;
use crate::terminal::{self, grouped};
use findings::{Findings, VisibleSet};
use loss::{Loss, Sample};

const BUILT_IN_PATH_FRAMES: usize = 12;

/// The frame with the most wrong pixels so far.
#[derive(Default)]
struct WorstFrame {
    wrong_pixels: u64,
    /// With those pixels marked. None while there are none.
    picture: Option<Picture>,
}

pub fn verify(args: &VerifyArgs) -> Result<()> {
    let outputs = checked_outputs(args)?;
    if args.draw.look.render_scale.is_some() || args.draw.look.show.is_some() {
        log::warn!("verify compares the picture itself, at --size, so --render-scale and --show have no effect");
    }
    let mut reports = Vec::new();
    let mut worst = WorstFrame::default();
    for draw in args.draw.variants() {
        let (mut stage, mut renderer) = Stage::offscreen(&draw, &outputs)?;
        let Verdict { report, text } = check(args, &mut stage, &mut renderer, &mut worst)?;
        terminal::print(&text)?;
        reports.push(report);
    }
    if let Some(path) = &args.csv {
        output::write(path, &table(&reports)?)?;
    }
    let wrong: u64 = reports.iter().filter_map(|report| report["wrong_pixels"].as_u64()).sum();
    let mut report = report::of_runs(reports);
    if let Some(picture) = &worst.picture {
        output::write_png(&args.difference, picture)?;
        report["difference"] = args.difference.to_string_lossy().into();
    }
    if let Some(path) = &args.json {
        output::write_json(path, &report)?;
    }
    let scene = args.draw.scene.path.display();
    let picture = args.difference.display();
    ensure!(wrong == 0, "{scene}: {} wrong pixels; {picture} marks those of the worst frame", grouped(wrong));
    Ok(())
}

fn checked_outputs(args: &VerifyArgs) -> Result<Outputs> {
    let mut outputs = Outputs::default();
    outputs.add("--json", &args.json)?;
    outputs.add("--csv", &args.csv)?;
    if args.difference == Path::new(DEFAULT_DIFFERENCE) {
        // A check that passes writes no picture, and so may run in a folder that is read-only.
        outputs.reserve("--difference", &args.difference)?;
    } else {
        outputs.add("--difference", &args.difference)?;
    }
    outputs.protect(args.draw.named_files())?;
    outputs.protect(CameraPath::file(&args.camera_path))?;
    Ok(outputs)
}

/// The report on one strategy, for a scene that is open already.
pub fn verify_stage(args: &VerifyArgs, stage: &mut Stage, renderer: &mut Renderer) -> Result<Value> {
    Ok(check(args, stage, renderer, &mut WorstFrame::default())?.report)
}

/// A row for each frame of each report.
fn table(reports: &[Value]) -> Result<Vec<u8>> {
    const FIGURES: [&str; 5] = ["wrong_pixels", "drawn", "visible", "false_positives", "false_negatives"];
    let mut rows = Vec::new();
    for report in reports {
        let settings = &report["settings"];
        for (frame, sample) in report["samples"].as_array().into_iter().flatten().enumerate() {
            let place = [report["scene"].clone(), settings["strategy"].clone(), settings["tile"].clone(), frame.into()];
            rows.push(place.into_iter().chain(FIGURES.map(|key| sample[key].clone())).collect());
        }
    }
    output::csv(["scene", "strategy", "tile", "frame"].into_iter().chain(FIGURES), rows)
}

/// What was found of one strategy at one tile count.
struct Verdict {
    report: Value,
    /// For the terminal.
    text: String,
}

fn check(args: &VerifyArgs, stage: &mut Stage, renderer: &mut Renderer, worst: &mut WorstFrame) -> Result<Verdict> {
    // These spread a pixel's colour to others, or move its centre.
    stage.quality.off.extend([Effect::Shadows, Effect::AmbientOcclusion, Effect::Antialiasing, Effect::Bloom]);
    stage.quality.render_scale = 1.0;
    stage.args.look.show = None;
    stage.settle(|_| {})?;
    let path = CameraPath::choose(&args.camera_path, stage)?;
    let default_frames = if path.is_recorded() { path.frames() } else { BUILT_IN_PATH_FRAMES };
    let frames = args.frames.map_or(default_frames, |frames| frames as usize);
    let heading = report::heading(stage, renderer);
    let mut findings = Findings::default();
    let mut samples = Vec::<Sample>::new();
    let mut shows_anything = false;
    let bar = terminal::bar("frames", frames);
    for frame in bar.wrap_iter(0..frames) {
        path.go_to(stage, frame, frames);
        stage.settle(|_| {})?;
        if frame == 0 {
            renderer.settle(&stage.scene.world, &stage.camera, &stage.settings)?;
        }
        if renderer.is_paging() {
            // The reference wants every page that the strategy can, and it is culling that is checked, not streaming.
            let mut asked = FrameStats::default();
            asked.lod_error_pixels = stage.settings.lod_error_pixels;
            draw_reference(stage, renderer, &asked)?;
        }
        let stats = draw_as_played(stage, renderer, &mut findings)?;
        let picture = renderer.last_picture(&stage.scene.world)?;
        let seen = renderer.slots_seen(false)?;
        findings.waste.add_frame(&stats, seen.len() as u64, renderer.triangles_seen()?);
        let reference = draw_reference(stage, renderer, &stats)?;
        let difference = Difference::between(&picture, &reference);
        let visible_set = VisibleSet::of(&stats, &seen, &renderer.slots_seen(true)?, &difference);
        findings.add_frame(stage, &difference, visible_set)?;
        shows_anything |= reference.depths.iter().any(|depth| depth.is_finite());
        if difference.count() > worst.wrong_pixels {
            *worst = WorstFrame { wrong_pixels: difference.count(), picture: Some(difference.marked(&reference)) };
        }
        let is_sampled = [0, frames / 2, frames - 1].contains(&frame);
        if is_sampled && samples.iter().all(|sample| sample.camera != stage.camera) {
            samples.push(Sample { camera: stage.camera, time: stage.settings.time, picture });
        }
    }
    ensure!(
        shows_anything,
        "{}: even with nothing culled, no frame shows anything, so nothing was checked; try --camera or --view-distance",
        stage.args.scene.path.display()
    );
    let strategy = stage.settings.strategy.name().to_owned();
    let loss = Loss::measure(stage, renderer, &samples)?;
    bar.finish_and_clear();
    let figures = json!({
        "frames": frames,
        "wrong_pixels": findings.wrong_pixels(),
        "wrong_pixels_by_frame": findings.frames.iter().map(|frame| frame.wrong_pixels).collect::<Vec<_>>(),
        "wrongly_culled": findings.lost.values().collect::<Vec<_>>(),
        "redrawn_frames": findings.redrawn_frames,
        "waste": findings.waste,
        "visible_set": findings.visible_set(),
        "samples": findings.frames,
        "given_up": loss,
        "warnings": stage.warnings,
    });
    let mut report = report::joined(heading, figures);
    report["settings"]["path"] = args.camera_path.to_string_lossy().into();
    Ok(Verdict { report, text: format!("{}{loss}\n", findings.describe(&strategy)?) })
}

/// One frame, as a player would get it after the last. Only a full list has it drawn again.
fn draw_as_played(stage: &mut Stage, renderer: &mut Renderer, findings: &mut Findings) -> Result<FrameStats> {
    renderer.draw(&stage.scene.world, &stage.camera, &stage.settings)?;
    renderer.finish()?;
    let stats = renderer.take_stats().pop().unwrap_or_default();
    if !stats.overflow {
        return Ok(stats);
    }
    findings.redrawn_frames += 1;
    renderer.settle(&stage.scene.world, &stage.camera, &stage.settings)?;
    Ok(renderer.take_stats().pop().unwrap_or_default())
}

/// The frame that `stats` describes, with the same detail and rasteriser, but with nothing culled.
fn draw_reference(stage: &mut Stage, renderer: &mut Renderer, stats: &FrameStats) -> Result<Picture> {
    let mut settings = stage.settings.clone();
    settings.strategy = Strategy::None;
    settings.cull_tests = CullTests::ALL;
    settings.borrows_detail = stats.chose_detail;
    settings.lod_error_pixels = stats.lod_error_pixels;
    if stats.draws != Draws::Indirect {
        settings.raster = Raster::Hardware;
    }
    let (reference, figures) = renderer.capture_aside(&stage.scene.world, &stage.camera, &settings)?;
    ensure!(
        !figures.residency.is_short(),
        "{}: with nothing culled, the view does not fit the memory budget, so it cannot be checked; \
         raise --memory-budget or lower --view-distance",
        stage.args.scene.path.display()
    );
    Ok(reference)
}
