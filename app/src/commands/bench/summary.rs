//! What `bench` prints of one run.

use std::fmt::Write;

use anyhow::Result;
use gleaner::PlumeCounts;
use gleaner::measure::Timing;

use super::trial::Trial;
use crate::costs::PathCosts;
use crate::stage::Stage;
use crate::terminal::{columns, grouped, printable};

/// The report has them all.
const LISTED_MODELS: usize = 8;

pub fn text(trial: &Trial) -> Result<String> {
    let Stage { scene, settings, .. } = &*trial.stage;
    let run = &trial.run;
    let frames = run.frame_ms.len();
    let [width, height] = settings.size;
    let device = trial.renderer.device();
    let last = run.last();
    let mut text = format!(
        "{} ({}), {width}x{height}, {frames} frames\n{}\n\n",
        device.name,
        device.driver,
        printable(&trial.name())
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
    writeln!(text, "\nthe last frame\ndrew {instances} instances ({} as impostors)", grouped(last.impostors))?;
    writeln!(text, "drew {triangles} triangles, in {} draw calls", last.draw_calls)?;
    writeln!(text, "uploaded {} bytes of instances", grouped(last.instance_upload_bytes))?;
    let PlumeCounts { near, mid, far, culled, .. } = last.plumes;
    if near + mid + far + culled > 0 {
        writeln!(text, "plumes: {near} near, {mid} mid, {far} far, {culled} culled")?;
    }
    if let Some(counts) = &trial.counts {
        let timed = counts.models.iter().filter(|model| model.hiding_saves_ms.is_some()).count();
        let mut heading = PathCosts::COLUMNS.map(String::from);
        if timed == 0 {
            heading[PathCosts::COLUMNS.len() - 1].clear();
        }
        let rows = [heading].into_iter().chain(counts.rows().take(timed.max(LISTED_MODELS)));
        write!(text, "\nthe dearest models, in the mean frame\n{}", columns(rows))?;
    }
    Ok(text)
}

fn timing_line(name: &str, Timing { median, p90, p99, max }: Timing) -> String {
    format!("{name:20}{median:10.3}{p90:10.3}{p99:10.3}{max:10.3}\n")
}
