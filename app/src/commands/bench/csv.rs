//! The tables that `bench` writes.

use anyhow::Result;
use serde_json::{Value, json};

use super::trial::Trial;
use crate::costs::NamedCost;
use crate::{output, report};

/// Every row starts with these.
const PLACE: [&str; 4] = ["scene", "strategy", "tile", "frame"];
/// The keys of a sample that are columns. A column for each pass follows them.
const FIGURES: [&str; 8] =
    ["frame_ms", "gpu_ms", "cpu_ms", "instances", "triangles", "draw_calls", "instance_upload_bytes", "overflow"];
/// These follow the passes.
const LATER_FIGURES: [&str; 2] = ["shadow_triangles", "missing"];

/// A row for each frame of each report.
pub fn frames(reports: &[Value]) -> Result<Vec<u8>> {
    let all_samples = reports.iter().flat_map(samples);
    let passes = report::pass_names(all_samples.filter_map(|sample| sample["passes"].as_object()));
    let mut heading: Vec<String> = PLACE.into_iter().chain(FIGURES).map(String::from).collect();
    heading.extend(passes.iter().map(|name| format!("{}_ms", name.replace([' ', '-'], "_"))));
    heading.extend(LATER_FIGURES.into_iter().chain(swept_option(reports)).map(String::from));

    let mut rows = Vec::new();
    for report in reports {
        for (frame, sample) in samples(report).iter().enumerate() {
            let mut row = place(report, frame);
            row.extend(FIGURES.map(|key| sample[key].clone()));
            row.extend(passes.iter().map(|name| sample["passes"][name].clone()));
            row.extend(LATER_FIGURES.map(|key| sample[key].clone()));
            row.extend(swept_value(report));
            rows.push(row);
        }
    }
    output::csv(heading, rows)
}

/// A row for each model in each frame of each run.
pub fn models(reports: &[Value], trials: &[Trial]) -> Result<Vec<u8>> {
    let figures = ["model", "instances", "triangles", "pixels", "shadow_triangles"];
    let mut rows = Vec::new();
    for (report, trial) in reports.iter().zip(trials) {
        for (frame, costs) in trial.costs_by_frame.iter().enumerate() {
            for NamedCost { name, cost } in &costs.0 {
                let mut row = place(report, frame);
                row.push(json!(name));
                row.extend([cost.instances, cost.triangles, cost.pixels, cost.shadow_triangles].map(Value::from));
                row.extend(swept_value(report));
                rows.push(row);
            }
        }
    }
    output::csv(PLACE.into_iter().chain(figures).chain(swept_option(reports)), rows)
}

fn place(report: &Value, frame: usize) -> Vec<Value> {
    let settings = &report["settings"];
    vec![report["scene"].clone(), settings["strategy"].clone(), settings["tile"].clone(), frame.into()]
}

fn swept_option(reports: &[Value]) -> Option<&str> {
    reports[0]["settings"]["sweep"]["option"].as_str()
}

fn swept_value(report: &Value) -> Option<Value> {
    report["settings"]["sweep"].get("value").cloned()
}

fn samples(report: &Value) -> &[Value] {
    report["samples"].as_array().map_or(&[], Vec::as_slice)
}
