//! `gleaner bench`

mod budget;
mod csv;
mod summary;
mod trial;

use anyhow::{Result, ensure};
use gleaner::Renderer;
use serde_json::Value;

use super::compare;
use crate::camera_path::CameraPath;
use crate::cli::BenchArgs;
use crate::output::{self, Outputs};
use crate::stage::Stage;
use crate::trace::Trace;
use crate::{report, terminal};
use trial::Trial;

/// One strategy on one scene, at one tile count and one value of the sweep.
struct Variant<'a> {
    args: &'a BenchArgs,
    stage: Stage,
    renderer: Renderer,
}

/// There are options for each value of the sweep, and they all name the same outputs.
pub fn bench(swept: &[BenchArgs]) -> Result<()> {
    let args = &swept[0];
    let outputs = checked_outputs(args)?;
    let trace = args.trace.is_some().then(Trace::start);
    let mut variants = load_variants(swept, &outputs)?;
    let mut trials = Vec::new();
    for Variant { args, stage, renderer } in &mut variants {
        trials.push(Trial::new(args, stage, renderer)?);
    }
    trial::time_in_turns(&mut trials)?;
    if let (Some(path), Some(mut trace)) = (&args.trace, trace) {
        for trial in &trials {
            trace.add_frames(&trial.name(), &trial.run.stats);
        }
        output::write(path, trace.finish().to_string().as_bytes())?;
    }
    let is_reported = args.json.is_some() || args.html.is_some() || args.models_csv.is_some();
    let reports: Vec<Value> = trials.iter_mut().map(|trial| trial.conclude(is_reported)).collect::<Result<_>>()?;
    let tables: Vec<String> = trials.iter().map(summary::text).collect::<Result<_>>()?;
    terminal::print(&tables.join("\n"))?;

    if let Some(path) = &args.csv {
        output::write(path, &csv::frames(&reports)?)?;
    }
    if let Some(path) = &args.models_csv {
        output::write(path, &csv::models(&reports, &trials)?)?;
    }
    let report = report::of_runs(reports);
    if let Some(path) = &args.json {
        output::write_json(path, &report)?;
    }
    if let Some(path) = &args.html {
        output::write(path, compare::page_of(&report)?.as_bytes())?;
    }
    if trials.len() > 1 {
        terminal::print(&format!("\n{}", compare::summary(&report)?))?;
    }
    for trial in &trials {
        let scene = trial.stage.args.scene.path.display();
        ensure!(trial.excesses.is_empty(), "{scene}: over its budget: {}", trial.excesses.join("; "));
    }
    Ok(())
}

/// The report of one run on a scene that is open already.
pub fn bench_stage(args: &BenchArgs, stage: &mut Stage, renderer: &mut Renderer) -> Result<Value> {
    let mut trials = [Trial::new(args, stage, renderer)?];
    trial::time_in_turns(&mut trials)?;
    trials[0].conclude(true)
}

fn checked_outputs(args: &BenchArgs) -> Result<Outputs> {
    let mut outputs = Outputs::default();
    outputs.add("--json", &args.json)?;
    outputs.add("--html", &args.html)?;
    outputs.add("--csv", &args.csv)?;
    outputs.add("--models-csv", &args.models_csv)?;
    outputs.add("--trace", &args.trace)?;
    outputs.protect(args.draw.named_files())?;
    outputs.protect(&args.against)?;
    outputs.protect(CameraPath::file(&args.camera_path))?;
    Ok(outputs)
}

/// Each scene comes after the one that it is set against, and starts from that one's camera.
fn load_variants<'a>(swept: &'a [BenchArgs], outputs: &Outputs) -> Result<Vec<Variant<'a>>> {
    let mut variants = Vec::new();
    for args in swept {
        for draw in args.draw.variants() {
            let mut baseline_camera = None;
            for scene in args.against.iter().chain([&draw.scene.path]) {
                let mut draw = draw.clone();
                draw.scene.path.clone_from(scene);
                let (mut stage, renderer) = Stage::offscreen(&draw, outputs)?;
                stage.camera = *baseline_camera.get_or_insert(stage.camera);
                variants.push(Variant { args, stage, renderer });
            }
        }
    }
    Ok(variants)
}
