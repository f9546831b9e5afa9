//! The table of runs, with a row for each.

use super::noise;
use super::runs::Run;
use crate::plot::figure;
use crate::terminal::{columns, grouped};

pub const COLUMNS: [&str; 9] =
    ["run", "frame ms", "p99", "GPU ms", "main ms", "draws", "instances", "triangles", "against the baseline"];

pub type Row = [String; COLUMNS.len()];

/// Of one of `runs`.
pub fn row(run: &Run, runs: &[Run]) -> Row {
    let all_have_one_baseline = runs.iter().all(|other| other.baseline.unwrap_or(0) == 0);
    let verdict = match run.baseline.map(|index| &runs[index]) {
        None => "baseline".into(),
        Some(base) if all_have_one_baseline => noise::verdict(run, base),
        Some(base) => format!("{}; against {}", noise::verdict(run, base), base.label),
    };
    [
        run.label.clone(),
        figure(run.frame_ms.median),
        figure(run.frame_ms.p99),
        figure(run.gpu_ms.median),
        figure(run.cpu_ms.median),
        grouped(run.draw_calls),
        grouped(run.mean_instances().round() as u64),
        grouped(run.mean_triangles().round() as u64),
        verdict,
    ]
}

/// For a terminal.
pub fn text(runs: &[Run]) -> String {
    columns([COLUMNS.map(String::from)].into_iter().chain(runs.iter().map(|run| row(run, runs))))
}
