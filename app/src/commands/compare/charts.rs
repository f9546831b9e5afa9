//! What is plotted of the runs.

use glam::DVec2;

use super::runs::Run;
use crate::plot::{BarPlot, BarRow, BarStyle, LinePlot, Series};
use crate::report;

/// A longer run is plotted as the worst frame of each stretch, so that no hitch is lost.
const MOST_POINTS: usize = 1500;
const PLOTTED_MODELS: usize = 10;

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
        ("models", models(runs)),
        ("scaling", scaling(runs)),
        ("sweep", sweep(runs, "Frame time over the sweep", "median ms", |run| run.frame_ms.median)),
        ("sweep-triangles", sweep(runs, "Triangles over the sweep", "in the mean frame", Run::mean_triangles)),
    ];
    charts.into_iter().filter_map(|(name, svg)| Some(Chart { name, svg: svg? })).collect()
}

fn labels(runs: &[Run]) -> Vec<&str> {
    runs.iter().map(|run| run.label.as_str()).collect()
}

fn frames(runs: &[Run]) -> Option<String> {
    let plot = LinePlot {
        title: "Frame time along the path",
        x_title: "frame",
        y_title: "ms",
        is_x_logarithmic: false,
        series: runs.iter().map(frame_times).collect(),
    };
    runs.iter().any(|run| run.samples.len() > 1).then(|| plot.svg())
}

fn frame_times(run: &Run) -> Series<'_> {
    let stretch_frames = run.samples.len().div_ceil(MOST_POINTS).max(1);
    let mut points = Vec::new();
    for (index, stretch) in run.samples.chunks(stretch_frames).enumerate() {
        let worst_ms = stretch.iter().map(|sample| sample.frame_ms).fold(0.0, f64::max);
        points.push(DVec2::new((index * stretch_frames) as f64, worst_ms));
    }
    Series { name: &run.label, points }
}

fn costs(runs: &[Run]) -> String {
    let row = |label, value: fn(&Run) -> f64| BarRow { label, values: runs.iter().map(value).map(Some).collect() };
    let plot = BarPlot {
        title: "What a frame costs",
        axis_title: "median, on a logarithmic scale",
        style: BarStyle::Grouped,
        series_names: labels(runs),
        rows: vec![
            row("frame, ms", |run| run.frame_ms.median),
            row("main thread, ms", |run| run.cpu_ms.median),
            row("draw calls", |run| run.draw_calls as f64),
        ],
    };
    plot.svg()
}

fn passes(runs: &[Run]) -> Option<String> {
    let names = report::pass_names(runs.iter().map(|run| &run.passes));
    if names.is_empty() {
        return None;
    }
    let medians = |run: &Run| names.iter().map(|&name| run.passes.get(name)?["median"].as_f64()).collect();
    let rows = runs.iter().map(|run| BarRow { label: &run.label, values: medians(run) }).collect();
    let plot =
        BarPlot { title: "GPU passes", axis_title: "median ms", style: BarStyle::Stacked, series_names: names, rows };
    Some(plot.svg())
}

fn funnel(runs: &[Run]) -> String {
    // Only some reports have a funnel, but all have these counts.
    let count_row = |label, count: fn(&Run) -> u64| {
        let values = runs.iter().map(|run| Some(count(run) as f64)).collect();
        BarRow { label, values }
    };
    let funnel_row = |label, key: &str| {
        let values = runs.iter().map(|run| run.funnel.get(key)?.as_f64()).collect();
        BarRow { label, values }
    };
    let mut rows = vec![
        count_row("instances loaded", |run| run.instances.resident),
        funnel_row("in kept chunks", "in_kept_chunks"),
        funnel_row("in the frustum", "in_frustum"),
        funnel_row("large enough", "large_enough"),
        count_row("instances drawn", |run| run.instances.drawn),
        count_row("triangles in the scene", |run| run.triangles.total),
        funnel_row("of kept instances, after LOD", "selected_triangles"),
        count_row("triangles drawn", |run| run.triangles.drawn),
    ];
    rows.retain(|row| row.values.iter().any(Option::is_some));
    let plot = BarPlot {
        title: "The culling funnel",
        axis_title: "in the last frame, on a logarithmic scale",
        style: BarStyle::Grouped,
        series_names: labels(runs),
        rows,
    };
    plot.svg()
}

fn scaling(runs: &[Run]) -> Option<String> {
    if runs.iter().all(|run| run.instances.total == runs[0].instances.total) {
        return None;
    }
    let series = lines(runs, |run| DVec2::new(run.instances.total as f64, run.frame_ms.median));
    let plot = LinePlot {
        title: "Scaling",
        x_title: "instances in the scene",
        y_title: "median ms",
        is_x_logarithmic: true,
        series,
    };
    Some(plot.svg())
}

fn sweep(runs: &[Run], title: &str, y_title: &str, value: fn(&Run) -> f64) -> Option<String> {
    let swept: Vec<f64> = runs.iter().map(Run::swept_value).collect::<Option<_>>()?;
    let least = swept.iter().copied().fold(f64::INFINITY, f64::min);
    let plot = LinePlot {
        title,
        x_title: runs[0].settings["sweep"]["option"].as_str()?,
        y_title,
        is_x_logarithmic: least >= 1.0 && swept.iter().any(|&value| value > 30.0 * least),
        series: lines(runs, |run| DVec2::new(run.swept_value().unwrap_or_default(), value(run))),
    };
    Some(plot.svg())
}

/// A line for each series, from left to right.
fn lines(runs: &[Run], point_of: impl Fn(&Run) -> DVec2) -> Vec<Series<'_>> {
    let mut series: Vec<Series> = Vec::new();
    for run in runs {
        let point = point_of(run);
        match series.iter_mut().find(|series| series.name == run.series) {
            Some(Series { points, .. }) => points.insert(points.partition_point(|other| other.x < point.x), point),
            None => series.push(Series { name: &run.series, points: vec![point] }),
        }
    }
    series
}

/// Those that are dearest in the first run that has counts.
fn models(runs: &[Run]) -> Option<String> {
    let dearest = runs.iter().find_map(|run| run.counts.as_ref())?.models.iter().take(PLOTTED_MODELS);
    let triangles = |run: &Run, name: &str| {
        let counts = run.counts.as_ref()?;
        Some(counts.per_frame(counts.model(name).map_or(0, |model| model.counts.sum.triangles)))
    };
    let row = |name| BarRow { label: name, values: runs.iter().map(|run| triangles(run, name)).collect() };
    let plot = BarPlot {
        title: "The dearest models",
        axis_title: "triangles in the mean frame, on a logarithmic scale",
        style: BarStyle::Grouped,
        series_names: labels(runs),
        rows: dearest.map(|model| row(model.name.as_str())).collect(),
    };
    (!plot.rows.is_empty()).then(|| plot.svg())
}
