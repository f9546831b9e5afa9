//! `gleaner compare`

mod charts;
mod noise;
mod page;
mod plot;
mod runs;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cli::CompareArgs;
use crate::output::{self, grouped};
use crate::terminal::printable;
use runs::Run;

const COLUMNS: [&str; 9] =
    ["run", "frame ms", "p99", "GPU ms", "main ms", "draws", "instances", "triangles", "against the baseline"];

pub fn compare(args: &CompareArgs) -> Result<()> {
    let mut runs = Vec::new();
    for file in &args.reports {
        let name = file.display().to_string();
        runs.extend(runs::read(&output::read_json(file)?, &name, runs.len()).context(name)?);
    }
    runs::relate(&mut runs);
    let warnings = runs::warnings(&runs);
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    output::print(&table(&runs)?)?;
    let charts = charts::all(&runs);
    args.html.iter().try_for_each(|file| output::write(file, page::html(&runs, &warnings, &charts).as_bytes()))?;
    if let Some(folder) = &args.plots {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        charts
            .iter()
            .try_for_each(|chart| output::write(&folder.join(format!("{}.svg", chart.name)), chart.svg.as_bytes()))?;
    }
    let Some(allowed) = args.fail_above.map(f64::from) else { return Ok(()) };
    ensure!(runs.len() > 1, "{}: --fail-above needs a second run to compare", runs[0].file);
    // Beside other reports, the first is only a baseline.
    let judged = runs.iter().filter(|run| args.reports.len() == 1 || run.first_of_file > 0);
    for (run, base) in judged.filter_map(|run| Some((run, &runs[run.baseline?]))) {
        let percent = 100.0 * (run.frame_ms.median - base.frame_ms.median) / base.frame_ms.median.max(1e-9);
        ensure!(
            percent <= allowed + 1e-9,
            "{}: {} is {percent:.1}% slower than {}; {allowed}% is allowed",
            run.file,
            run.label,
            base.label
        );
    }
    Ok(())
}

/// The table of one report's runs.
pub(super) fn summary(report: &Value) -> Result<String> {
    let mut runs = runs::read(report, "", 0)?;
    runs::relate(&mut runs);
    table(&runs)
}

fn cells(run: &Run, runs: &[Run]) -> [String; 9] {
    let [frame, p99, gpu, cpu] =
        [run.frame_ms.median, run.frame_ms.p99, run.gpu_ms.median, run.cpu_ms.median].map(plot::figure);
    let [draws, instances, triangles] = [run.draw_calls, run.instances.drawn, run.triangles.drawn].map(grouped);
    let verdict = match run.baseline {
        None => "baseline".into(),
        Some(0) if runs.iter().all(|other| other.baseline.unwrap_or(0) == 0) => noise::verdict(run, &runs[0]),
        Some(base) => format!("{}; against {}", noise::verdict(run, &runs[base]), runs[base].label),
    };
    [run.label.clone(), frame, p99, gpu, cpu, draws, instances, triangles, verdict]
}

fn table(runs: &[Run]) -> Result<String> {
    let rows = runs.iter().map(|run| cells(run, runs).map(|cell| printable(&cell)));
    let rows: Vec<[String; 9]> = [COLUMNS.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        write!(text, "{:1$}", row[0], widths[0])?;
        (1..8).try_for_each(|column| write!(text, "  {:>1$}", row[column], widths[column]))?;
        writeln!(text, "  {}", row[8])?;
    }
    Ok(text)
}
