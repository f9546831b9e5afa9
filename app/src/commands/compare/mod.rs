//! `gleaner compare`

mod charts;
mod gate;
mod noise;
mod page;
mod runs;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cli::{CompareArgs, Gate};
use crate::output::{self, Outputs};
use crate::{input, terminal};
use charts::Chart;
use runs::Run;

pub fn compare(args: &CompareArgs) -> Result<()> {
    let mut runs = read_runs(args)?;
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
    if let Some(gate) = args.gate.or(args.fail_above.map(|_| Gate::Times)) {
        gate::apply(gate, &runs, args.fail_above)?;
    }
    let first = args.reports[0].display();
    ensure!(
        !args.strict || warnings.is_empty(),
        "{first}: the runs differ as the warnings say, and --strict allows none"
    );
    Ok(())
}

fn read_runs(args: &CompareArgs) -> Result<Vec<Run>> {
    let repeats = args.repeats as usize;
    let count = args.reports.len();
    ensure!(count.is_multiple_of(repeats), "{count} reports do not make groups of {repeats}, as --repeats asks");
    let mut runs = Vec::new();
    for (index, files) in args.reports.chunks(repeats).enumerate() {
        let read = |file: &PathBuf| {
            let name = file.display().to_string();
            runs::read(&input::read_json(file)?, &name, index).context(name)
        };
        runs.extend(runs::pool(files.iter().map(read).collect::<Result<_>>()?)?);
    }
    Ok(runs)
}

/// One for each chart, if `--plots` names a folder, which is then made.
fn plot_files(args: &CompareArgs, charts: &[Chart]) -> Result<Vec<PathBuf>> {
    let Some(folder) = &args.plots else { return Ok(Vec::new()) };
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    Ok(charts.iter().map(|chart| folder.join(format!("{}.svg", chart.name))).collect())
}

/// The table of one report's runs.
pub(super) fn summary(report: &Value) -> Result<String> {
    Ok(table::text(&runs_of(report)?))
}

/// Their page.
pub(super) fn page_of(report: &Value) -> Result<String> {
    let runs = runs_of(report)?;
    Ok(page::html(&runs, &runs::warnings(&runs), &charts::all(&runs)))
}

fn runs_of(report: &Value) -> Result<Vec<Run>> {
    let mut runs = runs::read(report, "", 0)?;
    runs::relate(&mut runs);
    Ok(runs)
}
