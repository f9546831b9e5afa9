//! Reports, as far as comparing needs them: what each run is called, and which it is set against.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

/// The settings that are compared on purpose.
const VARIED: [&str; 2] = ["strategy", "tile"];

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
    /// Of the first run of its file, among all.
    #[serde(skip)]
    pub first_of_file: usize,
    /// It tells the runs apart.
    #[serde(skip)]
    pub label: String,
    /// The same, but for the tile count.
    #[serde(skip)]
    pub series: String,
    #[serde(skip)]
    pub baseline: Option<usize>,
}

impl Run {
    pub fn setting(&self, key: &str) -> String {
        self.settings
            .get(key)
            .map_or(String::new(), |value| value.as_str().map_or_else(|| value.to_string(), String::from))
    }
}

/// `before` runs have been read from other files.
pub fn read(report: &Value, file: &str, before: usize) -> Result<Vec<Run>> {
    let schema = report["schema"].as_u64().context("not a report: it has no schema")?;
    ensure!(schema == 1, "a report of schema {schema} needs a newer Gleaner");
    let run = |value: &Value| {
        let is_timed = value["frame_ms"]["median"].as_f64().is_some_and(|ms| ms >= 0.0);
        ensure!(is_timed, "not a report of bench or render: it has no frame times");
        Ok(Run { file: file.into(), first_of_file: before, ..Run::deserialize(value)? })
    };
    report["runs"]
        .as_array()
        .filter(|runs| !runs.is_empty())
        .map_or(std::slice::from_ref(report), Vec::as_slice)
        .iter()
        .map(run)
        .collect()
}

/// Gives each run its label and its baseline: its namesake in the first file, or else the first run of its tile count,
/// or else the first of all.
pub fn relate(runs: &mut [Run]) {
    let differs = |part: fn(&Run) -> String| runs.iter().any(|run| part(run) != part(&runs[0]));
    let scenes = differs(|run| run.scene.clone());
    let tiles = differs(|run| run.setting("tile"));
    let key = |run: &Run| (run.scene.clone(), run.setting("strategy"), run.setting("tile"));
    let ambiguous = runs.iter().map(key).collect::<BTreeSet<_>>().len() < runs.len();
    for index in 0..runs.len() {
        let run = &runs[index];
        let earlier = &runs[..index];
        let namesake = earlier.iter().position(|other| other.first_of_file == 0 && key(other) == key(run));
        let baseline = namesake.or(earlier.iter().position(|other| other.setting("tile") == run.setting("tile")));
        let parts =
            [ambiguous.then(|| run.file.clone()), scenes.then(|| run.scene.clone()), Some(run.setting("strategy"))];
        let series = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
        let series = if series.is_empty() { run.file.clone() } else { series };
        let label = if tiles { format!("{series}, tile {}", run.setting("tile")) } else { series.clone() };
        let run = &mut runs[index];
        run.label = label;
        run.series = series;
        run.baseline = baseline.or((index > 0).then_some(0));
    }
}

/// Why a comparison may mislead.
pub fn warnings(runs: &[Run]) -> Vec<String> {
    let mut warnings = Vec::new();
    for run in runs {
        warnings.extend(
            run.overflow.then(|| format!("{} overflowed a list, so it drew less than it should have", run.label)),
        );
        let Some(base) = run.baseline.map(|index| &runs[index]) else { continue };
        let mut differ = |what: &str, own: &str, other: &str| {
            warnings.extend(
                (own != other)
                    .then(|| format!("{what} differs: {own} for {}, and {other} for {}", run.label, base.label)),
            );
        };
        differ("the device", &run.device, &base.device);
        differ("the driver", &run.driver, &base.driver);
        differ("the scene", &run.scene, &base.scene);
        // These follow from the scene's size, unless they were given.
        let follows =
            |key: &str| run.setting("tile") != base.setting("tile") && ["camera", "shadow_distance"].contains(&key);
        for key in run
            .settings
            .keys()
            .filter(|key| base.settings.contains_key(*key) && !VARIED.contains(&key.as_str()) && !follows(key))
        {
            differ(&format!("the setting {key}"), &run.setting(key), &base.setting(key));
        }
    }
    warnings
}
