//! The page of a comparison.

use super::charts::Chart;
use super::runs::Run;
use super::table;
use crate::costs::PathCosts;
use crate::plot::page::Page;

/// The report has them all.
const LISTED_MODELS: usize = 100;

pub fn html(runs: &[Run], warnings: &[String], charts: &[Chart]) -> String {
    let mut page = Page::new("Gleaner comparison");
    let Run { scene, device, driver, .. } = &runs[0];
    page.paragraph(&format!("{scene} on {device} ({driver})"));
    for warning in warnings {
        page.warning(warning);
    }
    page.table(table::COLUMNS, runs.iter().map(|run| table::row(run, runs)));
    page.paragraph("Times are medians. The noise is measured, and is at least 2%.");
    for chart in charts {
        page.plot(&chart.svg);
    }
    for run in runs {
        page.heading(&run.label);
        for warning in run.warnings.iter().flatten().chain(&run.over_budget) {
            page.warning(warning);
        }
        if let Some(counts) = &run.counts {
            page.paragraph("What each model costs in the mean frame, from the dearest:");
            page.table(PathCosts::COLUMNS, counts.rows().take(LISTED_MODELS));
        }
        page.folded("Settings", |page| page.table(["setting", "value"], settings(run)));
    }
    page.finish()
}

fn settings(run: &Run) -> Vec<[String; 2]> {
    let facts = [("file", &run.file), ("scene", &run.scene), ("device", &run.device), ("driver", &run.driver)];
    let facts = facts.into_iter().map(|(name, value)| [name.into(), value.clone()]);
    facts.chain(run.settings.keys().map(|key| [key.clone(), run.setting(key)])).collect()
}
