//! `gleaner compare`

mod charts;
mod noise;
mod page;
mod plot;
mod runs;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cli::CompareArgs;
use crate::output::{self, Outputs};
use crate::{input, terminal};
use charts::Chart;
use runs::Run;

pub fn compare(args: &CompareArgs) -> Result<()> {
    let mut runs = Vec::new();
    for file in &args.reports {
        let name = file.display().to_string();
        runs.extend(runs::read(&input::read_json(file)?, &name, runs.is_empty()).context(name)?);
    }
    runs::relate(&mut runs);
    // Which plots there are, and so which files will be written, depends on the reports.
    let charts = charts::all(&runs);
    let plot_files = plot_files(args, &charts)?;
    let mut outputs = Outputs::default();
    outputs.add("--html", &args.html)?;
    for path in &plot_files {
        outputs.add("--plots", path)?;
    }
    outputs.protect(&args.reports)?;

    let warnings = runs::warnings(&runs);
    for warning in &warnings {
        log::warn!("{warning}");
    }
    terminal::print(&table::text(&runs))?;
    if let Some(path) = &args.html {
        output::write(path, page::html(&runs, &warnings, &charts).as_bytes())?;
    }
    for (path, chart) in plot_files.iter().zip(&charts) {
        output::write(path, chart.svg.as_bytes())?;
    }
    match args.fail_above {
        Some(allowed_percent) => fail_if_slower(&runs, args.reports.len(), allowed_percent.into()),
        None => Ok(()),
    }
}

/// One for each chart, if `--plots` names a folder, which is then made.
fn plot_files(args: &CompareArgs, charts: &[Chart]) -> Result<Vec<PathBuf>> {
    let Some(folder) = &args.plots else { return Ok(Vec::new()) };
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    Ok(charts.iter().map(|chart| folder.join(format!("{}.svg", chart.name))).collect())
}

fn fail_if_slower(runs: &[Run], report_count: usize, allowed_percent: f64) -> Result<()> {
    ensure!(runs.len() > 1, "{}: --fail-above needs a second run to compare", runs[0].file);
    // Beside other reports, the first is only a baseline.
    for run in runs.iter().filter(|run| report_count == 1 || !run.is_of_first_file) {
        let Some(base) = run.baseline.map(|index| &runs[index]) else { continue };
        let percent = 100.0 * (run.frame_ms.median - base.frame_ms.median) / base.frame_ms.median.max(1e-9);
        ensure!(
            percent <= allowed_percent + 1e-9,
            "{}: {} is {percent:.1}% slower than {}; {allowed_percent}% is allowed",
            run.file,
            run.label,
            base.label
        );
    }
    Ok(())
}

/// The table of one report's runs.
pub(super) fn summary(report: &Value) -> Result<String> {
    let mut runs = runs::read(report, "", true)?;
    runs::relate(&mut runs);
    Ok(table::text(&runs))
}
