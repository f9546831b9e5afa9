//! Fails a run that is worse than its baseline.

use anyhow::{Context, Result, bail, ensure};

use super::noise::Change;
use super::runs::Run;
use crate::cli::Gate;
use crate::costs::{Cost, PathCosts};
use crate::terminal::{self, grouped};

/// These follow from the scene or the device, or say only where a file lies.
const INCIDENTAL_SETTINGS: [&str; 6] = ["camera", "shadow_distance", "config", "memory_budget", "textures", "validate"];
/// A model that keeps less of its pixels is no longer drawn as it was. Fewer pixels than `LEAST_PIXELS` say too little.
const LEAST_PIXEL_SHARE: f64 = 0.75;
const LEAST_PIXELS: u64 = 100;
/// Faults that one message names.
const LISTED: usize = 8;

/// `allowed_percent` is how much worse a run may be.
pub fn apply(gate: Gate, runs: &[Run], allowed_percent: Option<f32>) -> Result<()> {
    ensure!(runs.len() > 1, "{}: a gate, as with --fail-above, needs a second run to compare", runs[0].file);
    // Beside other reports, the first is only a baseline.
    let is_one_report = runs.iter().all(|run| run.report == 0);
    for run in runs.iter().filter(|run| is_one_report || run.report > 0) {
        let Some(base) = run.baseline.map(|index| &runs[index]) else { continue };
        let mut faults = Vec::new();
        if gate == Gate::Counts {
            faults = greater_counts(run, base, allowed_percent.map_or(1.0, f64::from))?;
        }
        faults.extend(lost_content(run, base));
        if !faults.is_empty() {
            let more = faults.len().checked_sub(LISTED).filter(|&more| more > 0);
            faults.truncate(LISTED);
            faults.extend(more.map(|more| format!("and {more} more")));
            bail!("{}: over its path, it does not draw what {} did: {}", run.label, base.label, faults.join("; "));
        }
        if gate == Gate::Times {
            fail_if_slower(run, base, allowed_percent.map_or(5.0, f64::from))?;
        }
    }
    terminal::print("The gate is passed.\n")
}

fn fail_if_slower(run: &Run, base: &Run, allowed_percent: f64) -> Result<()> {
    let change = Change::of(run, base);
    let percent = 100.0 * (change.ratio - 1.0);
    if percent <= allowed_percent + 1e-9 {
        return Ok(());
    }
    let slower = format!("{} is {percent:.1}% slower than {}", run.label, base.label);
    if change.is_within_noise() {
        log::warn!("{slower}, but that is within the noise; more --frames or --repeats would tell");
        return Ok(());
    }
    let were_apart = run.report != base.report && run.repeats_ms.len() < 2;
    let doubt = if were_apart { "; a machine drifts between processes, and --repeats measures that" } else { "" };
    bail!("{}: {slower}; {allowed_percent}% is allowed{doubt}", run.file)
}

/// A run that has lost part of its scene is never the better for it.
fn lost_content(run: &Run, base: &Run) -> Vec<String> {
    let mut faults: Vec<String> = run.warnings_beyond(base).iter().map(|it| format!("a new warning, {it}")).collect();
    let is_same_view = run.setting("tile") == base.setting("tile") && run.swept_value() == base.swept_value();
    let (Some(own), Some(before)) = (&run.counts, &base.counts) else { return faults };
    if is_same_view && own.frames == before.frames && meaningful_differences(run, base).is_empty() {
        for model in before.models.iter().filter(|model| model.counts.sum.pixels >= LEAST_PIXELS) {
            let share = sum_of(own, &model.name).pixels as f64 / model.counts.sum.pixels as f64;
            if share < LEAST_PIXEL_SHARE {
                faults.push(format!("\"{}\" has {:.0}% of its pixels", model.name, 100.0 * share));
            }
        }
    }
    faults
}

fn meaningful_differences<'a>(run: &'a Run, base: &Run) -> Vec<&'a str> {
    run.other_settings(base).into_iter().filter(|key| !INCIDENTAL_SETTINGS.contains(key)).collect()
}

fn greater_counts(run: &Run, base: &Run, allowed_percent: f64) -> Result<Vec<String>> {
    let own = counts_of(run)?;
    let before = counts_of(base)?;
    let mut differences = meaningful_differences(run, base);
    differences.extend((own.frames != before.frames).then_some("frames"));
    let differences = differences.join(", ");
    ensure!(
        differences.is_empty(),
        "{}: its counts cannot be set against those of {}, because these differ: {differences}",
        run.label,
        base.label
    );
    ensure!(before.total.sum.pixels > 0, "{}: no frame shows anything, so its counts check nothing", base.file);

    let mut faults = Vec::new();
    for model in &own.models {
        let now = model.counts.sum;
        let then = sum_of(before, &model.name);
        let mut check = |kind: &str, now: u64, then: u64| {
            let percent = 100.0 * (now as f64 / then as f64 - 1.0);
            if now > then && percent > allowed_percent {
                let rise = if then == 0 { "it had none".into() } else { format!("{percent:.1}% more") };
                faults.push(format!("\"{}\" has {} {kind}, {rise}", model.name, grouped(now)));
            }
        };
        check("instances", now.instances, then.instances);
        check("triangles", now.triangles, then.triangles);
        check("shadow triangles", now.shadow_triangles, then.shadow_triangles);
    }
    Ok(faults)
}

fn counts_of(run: &Run) -> Result<&PathCosts> {
    run.counts.as_ref().with_context(|| format!("{}: it has no counts; `gleaner bench --json` writes them", run.file))
}

fn sum_of(counts: &PathCosts, model: &str) -> Cost {
    counts.model(model).map(|model| model.counts.sum).unwrap_or_default()
}
