//! The table that `bench --csv` writes.

use anyhow::Result;
use serde_json::{Value, json};

use crate::report;

/// The keys of a sample that are columns. A column for each pass follows them.
const FIGURES: [&str; 8] =
    ["frame_ms", "gpu_ms", "cpu_ms", "instances", "triangles", "draw_calls", "instance_upload_bytes", "overflow"];

/// A row for each frame of each report.
pub fn table(reports: &[Value]) -> Result<Vec<u8>> {
    let all_samples = reports.iter().flat_map(samples);
    let passes = report::pass_names(all_samples.filter_map(|sample| sample["passes"].as_object()));
    let mut heading = ["scene", "strategy", "tile", "frame"].map(String::from).to_vec();
    heading.extend(FIGURES.map(String::from));
    heading.extend(passes.iter().map(|name| format!("{}_ms", name.replace([' ', '-'], "_"))));

    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(heading)?;
    for report in reports {
        let settings = &report["settings"];
        for (frame, sample) in samples(report).iter().enumerate() {
            let mut row =
                [&report["scene"], &settings["strategy"], &settings["tile"], &json!(frame)].map(cell).to_vec();
            row.extend(FIGURES.map(|key| cell(&sample[key])));
            row.extend(passes.iter().map(|name| cell(&sample["passes"][name])));
            table.write_record(row)?;
        }
    }
    Ok(table.into_inner()?)
}

fn samples(report: &Value) -> &[Value] {
    report["samples"].as_array().map_or(&[], Vec::as_slice)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
