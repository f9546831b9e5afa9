//! What is plotted of the runs.

use super::plot::{self, Bars};
use super::runs::Run;
use crate::report;

/// A longer run is plotted as the worst frame of each stretch, so that no hitch is lost.
const MOST_POINTS: usize = 1500;

pub struct Chart {
    /// For its file.
    pub name: &'static str,
    pub svg: String,
}

/// Those that the runs have the figures for.
pub fn all(runs: &[Run]) -> Vec<Chart> {
    let charts = [
        ("frames", frames(runs)),
        ("costs", Some(costs(runs))),
        ("passes", passes(runs)),
        ("funnel", Some(funnel(runs))),
        ("scaling", scaling(runs)),
    ];
    charts.into_iter().filter_map(|(name, svg)| Some(Chart { name, svg: svg? })).collect()
}

fn labels(runs: &[Run]) -> Vec<&str> {
    runs.iter().map(|run| run.label.as_str()).collect()
}

fn frames(runs: &[Run]) -> Option<String> {
    let points = |run: &Run| {
        let stretch = run.samples.len().div_ceil(MOST_POINTS).max(1);
        let worst =
            run.samples.chunks(stretch).map(|frames| frames.iter().map(|frame| frame.frame_ms).fold(0.0, f64::max));
        worst.enumerate().map(|(index, ms)| [(index * stretch) as f64, ms]).collect()
    };
    let series: Vec<(&str, Vec<[f64; 2]>)> = labels(runs).into_iter().zip(runs.iter().map(points)).collect();
    runs.iter()
        .any(|run| run.samples.len() > 1)
        .then(|| plot::lines(["Frame time along the path", "frame", "ms"], &series, false))
}

fn costs(runs: &[Run]) -> String {
    let row = |value: fn(&Run) -> f64| runs.iter().map(|run| Some(value(run))).collect();
    let rows = [
        ("frame, ms", row(|run| run.frame_ms.median)),
        ("main thread, ms", row(|run| run.cpu_ms.median)),
        ("draw calls", row(|run| run.draw_calls as f64)),
    ];
    plot::bars(["What a frame costs", "median, on a logarithmic scale"], &labels(runs), &rows, Bars::Grouped)
}

fn passes(runs: &[Run]) -> Option<String> {
    let names = report::pass_names(runs.iter().map(|run| &run.passes));
    let medians = |run: &Run| names.iter().map(|&name| run.passes.get(name)?["median"].as_f64()).collect();
    let rows: Vec<(&str, Vec<Option<f64>>)> = labels(runs).into_iter().zip(runs.iter().map(medians)).collect();
    (!names.is_empty()).then(|| plot::bars(["GPU passes", "median ms"], &names, &rows, Bars::Stacked))
}

fn funnel(runs: &[Run]) -> String {
    let counted = |key: &str| runs.iter().map(|run| run.funnel.get(key)?.as_f64()).collect::<Vec<_>>();
    let known = |count: fn(&Run) -> u64| runs.iter().map(|run| Some(count(run) as f64)).collect::<Vec<_>>();
    let mut rows = vec![
        ("instances loaded", known(|run| run.instances.resident)),
        ("in kept chunks", counted("in_kept_chunks")),
        ("in the frustum", counted("in_frustum")),
        ("large enough", counted("large_enough")),
        ("instances drawn", known(|run| run.instances.drawn)),
        ("triangles in the scene", known(|run| run.triangles.total)),
        ("of kept instances, after LOD", counted("selected_triangles")),
        ("triangles drawn", known(|run| run.triangles.drawn)),
    ];
    rows.retain(|(_, values)| values.iter().any(Option::is_some));
    plot::bars(["The culling funnel", "in the last frame, on a logarithmic scale"], &labels(runs), &rows, Bars::Grouped)
}

fn scaling(runs: &[Run]) -> Option<String> {
    let mut series: Vec<(&str, Vec<[f64; 2]>)> = Vec::new();
    for run in runs {
        let point = [run.instances.total as f64, run.frame_ms.median];
        match series.iter_mut().find(|(name, _)| *name == run.series) {
            Some((_, points)) => points.insert(points.partition_point(|other| other[0] < point[0]), point),
            None => series.push((&run.series, vec![point])),
        }
    }
    let varies = runs.iter().any(|run| run.instances.total != runs[0].instances.total);
    varies.then(|| plot::lines(["Scaling", "instances in the scene", "median ms"], &series, true))
}
