//! Reports, as far as comparing needs them: what each run is called, and which it is set against.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The settings that are compared on purpose.
const VARIED: [&str; 2] = ["strategy", "tile"];
/// The settings that follow from the scene's size, unless they are given.
const FOLLOW_TILE: [&str; 2] = ["camera", "shadow_distance"];

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Timing {
    pub median: f64,
    #[serde(default)]
    pub p99: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub total: u64,
    pub resident: u64,
    pub drawn: u64,
}

#[derive(Deserialize)]
pub struct Sample {
    pub frame_ms: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Run {
    pub device: String,
    pub driver: String,
    pub scene: String,
    pub settings: Map<String, Value>,
    pub frame_ms: Timing,
    pub gpu_ms: Timing,
    pub cpu_ms: Timing,
    pub passes: Map<String, Value>,
    pub instances: Counts,
    pub triangles: Counts,
    pub draw_calls: u64,
    pub overflow: bool,
    pub funnel: Map<String, Value>,
    pub samples: Vec<Sample>,
    #[serde(skip)]
    pub file: String,
    #[serde(skip)]
    pub is_of_first_file: bool,
    /// It tells the runs apart.
    #[serde(skip)]
    pub label: String,
    /// The label without the tile count.
    #[serde(skip)]
    pub series: String,
    /// The index of the run that it is set against.
    #[serde(skip)]
    pub baseline: Option<usize>,
}

impl Run {
    pub fn setting(&self, key: &str) -> String {
        match self.settings.get(key) {
            None => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(value) => value.to_string(),
        }
    }

    /// Runs with the same name measure the same thing.
    fn name(&self) -> [String; 3] {
        [self.scene.clone(), self.setting("strategy"), self.setting("tile")]
    }
}

pub fn read(report: &Value, file: &str, is_of_first_file: bool) -> Result<Vec<Run>> {
    let schema = report["schema"].as_u64().context("not a report: it has no schema")?;
    ensure!(schema == 1, "a report of schema {schema} needs a newer Gleaner");
    let values = match report["runs"].as_array() {
        Some(runs) if !runs.is_empty() => runs,
        _ => std::slice::from_ref(report),
    };
    let run = |value: &Value| {
        let is_timed = value["frame_ms"]["median"].as_f64().is_some_and(|ms| ms >= 0.0);
        ensure!(is_timed, "not a report of bench or render: it has no frame times");
        Ok(Run { file: file.into(), is_of_first_file, ..Run::deserialize(value)? })
    };
    values.iter().map(run).collect()
}

/// Gives each run its label and its baseline.
pub fn relate(runs: &mut [Run]) {
    label(runs);
    for index in 1..runs.len() {
        runs[index].baseline = Some(baseline(&runs[index], &runs[..index]));
    }
}

/// A label has the strategy, and whatever else is needed to tell the runs apart.
fn label(runs: &mut [Run]) {
    let scenes_differ = runs.iter().any(|run| run.scene != runs[0].scene);
    let tiles_differ = runs.iter().any(|run| run.setting("tile") != runs[0].setting("tile"));
    let names_repeat = runs.iter().map(Run::name).collect::<BTreeSet<_>>().len() < runs.len();
    for run in runs {
        let mut parts = Vec::new();
        if names_repeat {
            parts.push(run.file.clone());
        }
        if scenes_differ {
            parts.push(run.scene.clone());
        }
        parts.push(run.setting("strategy"));
        parts.retain(|part| !part.is_empty());
        run.series = if parts.is_empty() { run.file.clone() } else { parts.join(", ") };
        run.label = run.series.clone();
        if tiles_differ {
            run.label += &format!(", tile {}", run.setting("tile"));
        }
    }
}

/// Its namesake in the first file, or else the first run of its tile count, or else the first of all.
fn baseline(run: &Run, earlier: &[Run]) -> usize {
    let namesake = earlier.iter().position(|other| other.is_of_first_file && other.name() == run.name());
    let same_size = earlier.iter().position(|other| other.setting("tile") == run.setting("tile"));
    namesake.or(same_size).unwrap_or(0)
}

/// Why a comparison may mislead.
pub fn warnings(runs: &[Run]) -> Vec<String> {
    let mut warnings = Vec::new();
    for run in runs {
        if run.overflow {
            warnings.push(format!("{} overflowed a list, so it drew less than it should have", run.label));
        }
        let Some(base) = run.baseline.map(|index| &runs[index]) else { continue };
        let mut compare = |what: &str, own: &str, other: &str| {
            if own != other {
                warnings.push(format!("{what} differs: {own} for {}, and {other} for {}", run.label, base.label));
            }
        };
        compare("the device", &run.device, &base.device);
        compare("the driver", &run.driver, &base.driver);
        compare("the scene", &run.scene, &base.scene);
        let tiles_differ = run.setting("tile") != base.setting("tile");
        for key in run.settings.keys().map(String::as_str) {
            let may_differ = VARIED.contains(&key) || (tiles_differ && FOLLOW_TILE.contains(&key));
            if !may_differ && base.settings.contains_key(key) {
                compare(&format!("the setting {key}"), &run.setting(key), &base.setting(key));
            }
        }
    }
    warnings
}
