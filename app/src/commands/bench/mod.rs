//! `gleaner bench`

mod csv;

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use gleaner::measure::{Cue, Movers, Pacing, Run, TIME_STEP, Timing};
use gleaner::{PlumeCounts, Renderer};
use serde_json::{Value, json};

use crate::camera_path::CameraPath;
use crate::cli::{BenchArgs, DrawArgs};
use crate::output::{self, Outputs};
use crate::report;
use crate::stage::Stage;
use crate::terminal::{self, grouped, printable};
use crate::trace::Trace;

/// Variants take up to this many turns each, so that a machine's drift falls on all alike.
const TURNS: usize = 4;
/// A turn warms up afresh, so it is not cut shorter than this.
const LEAST_TURN_FRAMES: usize = 8;

/// One strategy at one tile count.
struct Variant {
    stage: Stage,
    renderer: Renderer,
    path: CameraPath,
    frames: usize,
    pacing: Pacing,
    movers: Movers,
    run: Run,
}

pub fn bench(args: &BenchArgs) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add("--json", &args.json)?;
    outputs.add("--csv", &args.csv)?;
    outputs.add("--trace", &args.trace)?;
    outputs.protect(args.draw.named_files())?;
    outputs.protect(CameraPath::file(&args.camera_path))?;

    let trace = args.trace.is_some().then(Trace::start);
    let mut variants = Vec::new();
    for draw in args.draw.variants() {
        variants.push(Variant::new(args, &draw, &outputs)?);
    }
    time_in_turns(&mut variants)?;
    for variant in &variants {
        variant.warn_of_streaming();
    }
    if let (Some(path), Some(mut trace)) = (&args.trace, trace) {
        for variant in &variants {
            trace.add_frames(&variant.name(), &variant.run.stats);
        }
        output::write(path, trace.finish().to_string().as_bytes())?;
    }
    let tables: Vec<String> = variants.iter().map(Variant::table).collect::<Result<_>>()?;
    terminal::print(&tables.join("\n"))?;
    let reports: Vec<Value> = variants.iter_mut().map(|variant| variant.report(args)).collect::<Result<_>>()?;
    if let Some(path) = &args.csv {
        output::write(path, &csv::table(&reports)?)?;
    }
    let report = report::of_runs(reports);
    if let Some(path) = &args.json {
        output::write_json(path, &report)?;
    }
    if variants.len() > 1 {
        terminal::print(&format!("\n{}", super::compare::summary(&report)?))?;
    }
    Ok(())
}

fn time_in_turns(variants: &mut [Variant]) -> Result<()> {
    let frames = variants[0].frames;
    let turns = if variants.len() > 1 { (frames / LEAST_TURN_FRAMES).clamp(1, TURNS) } else { 1 };
    for turn in 0..turns {
        for variant in variants.iter_mut() {
            variant.time(turn * frames / turns..(turn + 1) * frames / turns)?;
        }
    }
    Ok(())
}

impl Variant {
    fn new(args: &BenchArgs, draw: &DrawArgs, outputs: &Outputs) -> Result<Self> {
        let (mut stage, renderer) = Stage::offscreen(draw, outputs)?;
        let path = CameraPath::choose(&args.camera_path, &stage)?;
        let frames = args.frames.map_or(path.frames(), |frames| frames as usize);
        stage.camera = path.camera(0, frames);
        stage.settle(|_| {})?;
        let movers = Movers::choose(&stage.scene.world, args.moving)?;
        Ok(Self { stage, renderer, path, frames, pacing: args.streaming, movers, run: Run::default() })
    }

    fn name(&self) -> String {
        format!("{}, tile {}", self.stage.settings.strategy.name(), self.stage.args.scene.tile[0])
    }

    fn time(&mut self, turn: Range<usize>) -> Result<()> {
        let Self { stage, renderer, path, frames, pacing, movers, run } = self;
        let part = Run::of(renderer, stage, turn.len(), *pacing, |stage, frame| {
            stage.camera = path.camera((turn.start + frame).saturating_sub(1), *frames);
            stage.settings.time = f64::from(stage.args.time) + (turn.start + frame) as f64 * TIME_STEP;
            let mut waited = Duration::ZERO;
            // A turn may start far from where the last one ended.
            if !stage.advance()? && (*pacing == Pacing::Settled || frame == 0) {
                let began = Instant::now();
                stage.settle(|_| {})?;
                waited = began.elapsed();
            }
            movers.step(&mut stage.scene.world)?;
            anyhow::Ok(Cue { waited, ..stage.cue() })
        })?;
        super::warn_of_overflow(part.stats.iter().rfind(|stats| stats.overflow));
        run.frame_ms.extend(part.frame_ms);
        run.stats.extend(part.stats);
        Ok(())
    }

    fn warn_of_streaming(&self) {
        super::warn_of_shortfall(&self.run.stats);
        let behind = self.run.stats.iter().filter(|stats| stats.missing > 0).count();
        if behind > 0 && self.pacing == Pacing::Live {
            let most = grouped(self.run.missing());
            log::warn!("streaming was behind in {behind} of {} frames, by up to {most} requests", self.frames);
        }
    }

    fn table(&self) -> Result<String> {
        let Self { stage: Stage { scene, settings, .. }, run, frames, .. } = self;
        let [width, height] = settings.size;
        let device = self.renderer.device();
        let last = run.last();
        let mut text = format!(
            "{} ({}), {width}x{height}, {frames} frames\n{}\n\n",
            device.name,
            device.driver,
            printable(&self.name())
        );
        writeln!(text, "{:20}{:>10}{:>10}{:>10}{:>10}", "milliseconds", "median", "p90", "p99", "max")?;
        text += &timing_line("frame", run.frame());
        text += &timing_line("main thread", run.cpu());
        text += &timing_line("GPU", run.gpu());
        for (pass, timing) in run.passes() {
            text += &timing_line(&format!("  {pass}"), timing);
        }
        let instances = format!("{} of {}", grouped(last.instances), grouped(scene.instance_count()));
        let triangles = format!("{} of {}", grouped(last.triangles), grouped(scene.triangle_count()));
        writeln!(text, "\ndrew {instances} instances ({} as impostors)", grouped(last.impostors))?;
        writeln!(text, "drew {triangles} triangles, in {} draw calls", last.draw_calls)?;
        writeln!(text, "uploaded {} bytes of instances", grouped(last.instance_upload_bytes))?;
        let PlumeCounts { near, mid, far, culled, .. } = last.plumes;
        if near + mid + far + culled > 0 {
            writeln!(text, "plumes: {near} near, {mid} mid, {far} far, {culled} culled")?;
        }
        Ok(text)
    }

    fn report(&mut self, args: &BenchArgs) -> Result<Value> {
        let Self { stage, renderer, path, frames, run, .. } = self;
        let mut report = report::frames(stage, renderer, run);
        let first = path.camera(0, *frames);
        let settings = &mut report["settings"];
        settings["moving"] = report::as_typed(args.moving);
        settings["streaming"] = json!(args.streaming);
        settings["path"] = args.camera_path.to_string_lossy().into();
        settings["camera"] = report::eye_and_target(&first).into();
        report["samples"] = report::samples(run).into();
        // Counting costs a little, so the last frame is drawn again for it.
        stage.settings.count_funnel = true;
        renderer.draw(&stage.scene.world, &stage.camera, &stage.settings)?;
        renderer.finish()?;
        if let Some(funnel) = renderer.take_stats().pop().and_then(|stats| stats.funnel) {
            report["funnel"] = json!({
                "in_kept_chunks": funnel.in_kept_chunks,
                "in_range": funnel.in_range,
                "in_frustum": funnel.in_frustum,
                "large_enough": funnel.large_enough,
                "selected_triangles": funnel.selected_triangles,
                "framed_triangles": funnel.framed_triangles,
            });
        }
        Ok(report)
    }
}

fn timing_line(name: &str, Timing { median, p90, p99, max }: Timing) -> String {
    format!("{name:20}{median:10.3}{p90:10.3}{p99:10.3}{max:10.3}\n")
}
