//! `gleaner verify`: draws each frame with the strategy and with the reference, and compares them.

mod loss;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use anyhow::{Result, ensure};
use gleaner::difference::Difference;
use gleaner::measure::TIME_STEP;
use gleaner::{CullTests, Draws, FrameStats, Picture, Raster, Renderer, Strategy};
use serde::Serialize;
use serde_json::{Value, json};

use crate::camera_path::CameraPath;
use crate::cli::{DrawArgs, VerifyArgs};
use crate::output::{self, grouped};
use crate::quality::Effect;
use crate::report;
use crate::stage::Stage;
use crate::terminal::{self, printable};
use loss::{Loss, Sample};

const BUILT_IN_PATH_FRAMES: usize = 12;
/// On the terminal. The report has all.
const LISTED: usize = 10;

/// An instance that the reference shows where the strategy does not, in the frame where it loses most.
#[derive(Serialize)]
struct Lost {
    id: u32,
    model: String,
    frame: usize,
    camera: Vec<f64>,
    fov: f32,
    time: f64,
    pixels: u64,
    /// In which it loses any.
    frames: u64,
}

/// Sums over the frames.
#[derive(Default, Serialize)]
struct Waste {
    instances_drawn: u64,
    instances_seen: u64,
    triangles_drawn: u64,
    triangles_seen: u64,
}

#[derive(Default)]
struct Findings {
    /// For each frame.
    wrong_pixels: Vec<u64>,
    lost: BTreeMap<u32, Lost>,
    waste: Waste,
    redrawn_frames: u64,
}

pub fn verify(args: &VerifyArgs) -> Result<()> {
    if args.draw.look.render_scale.is_some() || args.draw.look.show.is_some() {
        log::warn!("verify compares the picture itself, at --size, so --render-scale and --show have no effect");
    }
    let mut reports = Vec::new();
    let mut worst = None;
    for draw in args.draw.variants() {
        reports.push(verify_one(args, draw, &mut worst)?);
    }
    let wrong: u64 = reports.iter().filter_map(|report| report["wrong_pixels"].as_u64()).sum();
    let mut report = report::of_runs(reports);
    if let Some((_, picture)) = &worst {
        output::write_png(&args.difference, picture)?;
        report["difference"] = args.difference.to_string_lossy().into();
    }
    args.json.iter().try_for_each(|file| output::write_json(file, &report))?;
    let scene = args.draw.scene.path.display();
    let picture = args.difference.display();
    ensure!(wrong == 0, "{scene}: {} wrong pixels; {picture} marks those of the worst frame", grouped(wrong));
    Ok(())
}

/// `worst` is the most wrong pixels of any frame yet, and its picture.
fn verify_one(args: &VerifyArgs, mut draw: DrawArgs, worst: &mut Option<(u64, Picture)>) -> Result<Value> {
    // These spread a pixel's colour to others, or move its centre.
    draw.look.off.extend([Effect::Shadows, Effect::AmbientOcclusion, Effect::Antialiasing, Effect::Bloom]);
    draw.look.render_scale = None;
    draw.look.show = None;
    let (mut stage, mut renderer) = Stage::offscreen(&draw)?;
    let path = CameraPath::choose(&args.camera_path, &stage)?;
    let usual = if path.is_recorded() { path.frames() } else { BUILT_IN_PATH_FRAMES };
    let frames = args.frames.map_or(usual, |frames| frames as usize);
    let heading = report::heading(&stage, &renderer);
    let mut findings = Findings::default();
    let mut samples = Vec::<Sample>::new();
    let bar = terminal::bar("frames", frames);
    for frame in bar.wrap_iter(0..frames) {
        stage.camera = path.camera(frame, frames);
        stage.settings.time = f64::from(draw.time) + frame as f64 * TIME_STEP;
        stage.settle(|_| {})?;
        let (picture, stats) = findings.draw(&mut stage, &mut renderer)?;
        let mut same = stage.settings.clone();
        same.strategy = Strategy::None;
        same.cull_tests = CullTests::ALL;
        same.lod_error_pixels = stats.lod_error_pixels;
        same.raster = if stats.draws == Draws::Indirect { same.raster } else { Raster::Hardware };
        let (reference, _) = renderer.capture_aside(&mut stage.scene.world, &stage.camera, &same)?;
        let difference = Difference::between(&picture, &reference);
        findings.note(&stage, &difference)?;
        if difference.count() > worst.as_ref().map_or(0, |worst| worst.0) {
            *worst = Some((difference.count(), difference.marked(&reference)));
        }
        if [0, frames / 2, frames - 1].contains(&frame) && samples.iter().all(|sample| sample.camera != stage.camera) {
            samples.push(Sample { camera: stage.camera, time: stage.settings.time, picture: reference });
        }
    }
    let name = stage.settings.strategy.name().to_owned();
    let loss = Loss::measure(&mut stage, &mut renderer, &samples)?;
    bar.finish_and_clear();
    output::print(&format!("{}{loss}\n", findings.describe(&name)?))?;
    let figures = json!({
        "frames": frames,
        "wrong_pixels": findings.wrong_pixels.iter().sum::<u64>(),
        "wrong_pixels_by_frame": findings.wrong_pixels,
        "wrongly_culled": findings.lost.values().collect::<Vec<_>>(),
        "redrawn_frames": findings.redrawn_frames,
        "waste": findings.waste,
        "given_up": loss,
    });
    let mut report = report::joined(heading, figures);
    report["settings"]["path"] = args.camera_path.to_string_lossy().into();
    Ok(report)
}

impl Findings {
    /// One frame, as a player would get it after the last. Only a full list has it drawn again.
    fn draw(
        &mut self,
        Stage { scene, camera, settings, .. }: &mut Stage,
        renderer: &mut Renderer,
    ) -> Result<(Picture, FrameStats)> {
        if self.wrong_pixels.is_empty() {
            renderer.settle(&mut scene.world, camera, settings)?;
        }
        renderer.draw(&mut scene.world, camera, settings)?;
        renderer.finish()?;
        let mut stats = renderer.take_stats().pop().unwrap_or_default();
        if stats.overflow {
            renderer.settle(&mut scene.world, camera, settings)?;
            stats = renderer.take_stats().pop().unwrap_or_default();
            self.redrawn_frames = self.redrawn_frames + 1;
        }
        let picture = renderer.last_picture(&scene.world)?;
        self.waste.instances_drawn += stats.instances;
        self.waste.instances_seen += picture.ids.iter().filter(|&&id| id != 0).collect::<HashSet<_>>().len() as u64;
        self.waste.triangles_drawn += stats.triangles;
        self.waste.triangles_seen += renderer.triangles_seen()?;
        Ok((picture, stats))
    }

    fn note(&mut self, Stage { scene, camera, settings, .. }: &Stage, difference: &Difference) -> Result<()> {
        let frame = self.wrong_pixels.len();
        let fov = camera.fov_degrees;
        let time = settings.time;
        self.wrong_pixels.push(difference.count());
        if difference.missing.is_empty() {
            return Ok(());
        }
        let models = models_by_id(&scene.world)?;
        for (&id, &pixels) in &difference.missing {
            let frames = self.lost.get(&id).map_or(1, |lost| lost.frames + 1);
            let model = models.get(&id).copied().unwrap_or_default().into();
            let camera = report::eye_and_target(camera);
            let worse = self.lost.remove(&id).filter(|lost| lost.pixels >= pixels);
            self.lost.insert(
                id,
                Lost { frames, ..worse.unwrap_or(Lost { id, model, frame, camera, fov, time, pixels, frames }) },
            );
        }
        Ok(())
    }

    fn describe(&self, strategy: &str) -> Result<String> {
        let wrong = self.wrong_pixels.iter().sum::<u64>();
        let frames = self.wrong_pixels.len();
        let mut text = format!("{}: {} wrong pixels in {frames} frames\n", printable(strategy), grouped(wrong));
        let mut lost: Vec<&Lost> = self.lost.values().collect();
        lost.sort_by_key(|lost| std::cmp::Reverse(lost.pixels));
        for Lost { id, model, frame, camera, fov, time, pixels, .. } in lost.iter().take(LISTED) {
            let camera = camera.iter().map(|value| (*value as f32).to_string()).collect::<Vec<_>>().join(",");
            writeln!(
                text,
                "  wrongly culled: id {id}, model \"{}\", {pixels} pixels in frame {frame}, \
                 --camera {camera} --fov {fov} --time {}",
                printable(model),
                *time as f32
            )?;
        }
        if lost.len() > LISTED {
            writeln!(text, "  and {} more, which --json lists", lost.len() - LISTED)?;
        }
        if self.redrawn_frames > 0 {
            writeln!(text, "  {} frames overflowed a list, and were drawn again", self.redrawn_frames)?;
        }
        let Waste { instances_drawn, instances_seen, triangles_drawn, triangles_seen } = self.waste;
        for (kind, drawn, seen) in
            [("instances", instances_drawn, instances_seen), ("triangles", triangles_drawn, triangles_seen)]
        {
            let wasted = 100.0 * drawn.saturating_sub(seen) as f64 / drawn.max(1) as f64;
            let [drawn, seen] = [drawn, seen].map(|sum| grouped(sum / frames as u64));
            writeln!(text, "waste: {drawn} {kind} drawn a frame, of which {seen} reach a pixel ({wasted:.1}% wasted)")?;
        }
        Ok(text)
    }
}

fn models_by_id(world: &gleaner::World) -> Result<HashMap<u32, &str>> {
    let entry = |handle| world.get(handle).and_then(|instance| Ok((instance.id, world.model_name(instance.model)?)));
    Ok(world.handles().map(entry).collect::<Result<_, _>>()?)
}
