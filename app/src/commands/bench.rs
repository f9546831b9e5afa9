//! `gleaner bench`

use std::fmt::Write;
use std::ops::Range;

use anyhow::Result;
use gleaner::measure::{Movers, Run, TIME_STEP, Timing};
use gleaner::{PlumeCounts, Renderer};
use serde_json::{Value, json};

use crate::camera_path::CameraPath;
use crate::cli::{BenchArgs, DrawArgs};
use crate::output::{self, grouped};
use crate::report;
use crate::stage::Stage;
use crate::terminal::printable;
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
    movers: Movers,
    run: Run,
}

pub fn bench(args: &BenchArgs) -> Result<()> {
    let trace = args.trace.as_ref().map(|file| (file, Trace::start()));
    let mut variants: Vec<Variant> =
        args.draw.variants().iter().map(|draw| Variant::new(args, draw)).collect::<Result<_>>()?;
    let frames = variants[0].frames;
    let turns = if variants.len() > 1 { (frames / LEAST_TURN_FRAMES).clamp(1, TURNS) } else { 1 };
    for turn in 0..turns {
        variants.iter_mut().try_for_each(|variant| variant.time(turn * frames / turns..(turn + 1) * frames / turns))?;
    }
    if let Some((file, mut trace)) = trace {
        variants.iter().for_each(|variant| trace.add_frames(&variant.name(), &variant.run.stats));
        output::write(file, trace.finish().to_string().as_bytes())?;
    }
    let tables: Vec<String> = variants.iter().map(Variant::table).collect::<Result<_>>()?;
    output::print(&tables.join("\n"))?;
    let reports: Vec<Value> = variants.iter_mut().map(|variant| variant.report(args)).collect::<Result<_>>()?;
    args.csv.iter().try_for_each(|file| output::write(file, &csv(&reports)?))?;
    let report = report::of_runs(reports);
    args.json.iter().try_for_each(|file| output::write_json(file, &report))?;
    if variants.len() > 1 {
        output::print(&format!("\n{}", super::compare::summary(&report)?))?;
    }
    Ok(())
}

impl Variant {
    fn new(args: &BenchArgs, draw: &DrawArgs) -> Result<Self> {
        let (mut stage, renderer) = Stage::offscreen(draw)?;
        let path = CameraPath::choose(&args.camera_path, &stage)?;
        let frames = args.frames.map_or(path.frames(), |frames| frames as usize);
        stage.camera = path.camera(0, frames);
        stage.settle(|_| {})?;
        let movers = Movers::choose(&stage.scene.world, args.moving)?;
        Ok(Self { stage, renderer, path, frames, movers, run: Run::default() })
    }

    fn name(&self) -> String {
        format!("{}, tile {}", self.stage.settings.strategy.name(), self.stage.args.scene.tile[0])
    }

    fn time(&mut self, turn: Range<usize>) -> Result<()> {
        let Self { stage, renderer, path, frames, movers, run } = self;
        let part = Run::of(renderer, stage, turn.len(), |stage, frame| {
            stage.camera = path.camera((turn.start + frame).saturating_sub(1), *frames);
            stage.settings.time = f64::from(stage.args.time) + (turn.start + frame) as f64 * TIME_STEP;
            stage.advance()?;
            movers.step(&mut stage.scene.world)?;
            anyhow::Ok((&mut stage.scene.world, stage.camera, stage.settings.clone()))
        })?;
        super::warn_of_overflow(part.stats.iter().rfind(|stats| stats.overflow));
        run.frame_ms.extend(part.frame_ms);
        run.stats.extend(part.stats);
        Ok(())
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
        let totals = [("frame", run.frame()), ("main thread", run.cpu()), ("GPU", run.gpu())];
        let passes = run.passes().into_iter().map(|(name, timing)| (format!("  {name}"), timing));
        for (name, Timing { median, p90, p99, max }) in
            totals.map(|(name, timing)| (name.into(), timing)).into_iter().chain(passes)
        {
            writeln!(text, "{name:20}{median:10.3}{p90:10.3}{p99:10.3}{max:10.3}")?;
        }
        let counts = [last.instances, scene.instance_count(), last.impostors, last.triangles, scene.triangle_count()];
        let [instances, all_instances, impostors, triangles, all_triangles] = counts.map(grouped);
        writeln!(text, "\ndrew {instances} of {all_instances} instances ({impostors} as impostors)")?;
        writeln!(text, "drew {triangles} of {all_triangles} triangles, in {} draw calls", last.draw_calls)?;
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
        settings["path"] = args.camera_path.to_string_lossy().into();
        settings["camera"] = report::eye_and_target(&first).into();
        report["samples"] = report::samples(run).into();
        // Counting costs a little, so the last frame is drawn again for it.
        stage.settings.count_funnel = true;
        renderer.draw(&mut stage.scene.world, &stage.camera, &stage.settings)?;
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

/// A row for each frame of each report.
fn csv(reports: &[Value]) -> Result<Vec<u8>> {
    const FIGURES: [&str; 8] =
        ["frame_ms", "gpu_ms", "cpu_ms", "instances", "triangles", "draw_calls", "instance_upload_bytes", "overflow"];
    fn samples(report: &Value) -> &[Value] {
        report["samples"].as_array().map_or(&[], Vec::as_slice)
    }
    let passes = report::pass_names(reports.iter().flat_map(samples).filter_map(|sample| sample["passes"].as_object()));
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let mut table = csv::Writer::from_writer(Vec::new());
    let names = ["scene", "strategy", "tile", "frame"].into_iter().chain(FIGURES).map(String::from);
    table.write_record(names.chain(passes.iter().map(|name| format!("{}_ms", name.replace([' ', '-'], "_")))))?;
    for report in reports {
        for (frame, sample) in samples(report).iter().enumerate() {
            let keys = [&report["scene"], &report["settings"]["strategy"], &report["settings"]["tile"], &json!(frame)]
                .map(cell);
            let figures =
                FIGURES.iter().map(|key| &sample[key]).chain(passes.iter().map(|name| &sample["passes"][name]));
            table.write_record(keys.into_iter().chain(figures.map(cell)))?;
        }
    }
    Ok(table.into_inner()?)
}
