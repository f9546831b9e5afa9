//! Reports, as far as comparing needs them: what each run is called, and which it is set against.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::costs::PathCosts;

/// The settings that are compared on purpose.
const VARIED: [&str; 3] = ["strategy", "tile", "sweep"];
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
    pub frames: u64,
    pub counts: Option<PathCosts>,
    /// An older report does not have them.
    pub warnings: Option<Vec<String>>,
    pub over_budget: Vec<String>,
    /// The median frame of each process that repeated it, if several did.
    #[serde(skip)]
    pub repeats_ms: Vec<f64>,
    /// Which of the reports it is from, or of the groups of repeats.
    #[serde(skip)]
    pub report: usize,
    #[serde(skip)]
    pub file: String,
    /// It tells the runs apart.
    #[serde(skip)]
    pub label: String,
    /// The label without the tile count and the swept value.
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

    pub fn swept_value(&self) -> Option<f64> {
        self.settings.get("sweep")?["value"].as_f64()
    }

    pub fn mean_instances(&self) -> f64 {
        let mean = |counts: &PathCosts| counts.per_frame(counts.total.sum.instances);
        self.counts.as_ref().map_or(self.instances.drawn as f64, mean)
    }

    pub fn mean_triangles(&self) -> f64 {
        let mean = |counts: &PathCosts| counts.per_frame(counts.total.sum.triangles);
        self.counts.as_ref().map_or(self.triangles.drawn as f64, mean)
    }

    /// Runs with the same name measure the same thing.
    fn name(&self) -> [String; 4] {
        [self.scene.clone(), self.setting("strategy"), self.setting("tile"), self.setting("sweep")]
    }

    /// Those that `other` did not have, wherever each scene lies. There are none if either report is too old to say.
    pub fn warnings_beyond(&self, other: &Self) -> Vec<&str> {
        let (Some(own), Some(others)) = (&self.warnings, &other.warnings) else { return Vec::new() };
        let others: BTreeSet<String> = others.iter().map(|warning| other.without_place(warning)).collect();
        own.iter().filter(|warning| !others.contains(&self.without_place(warning))).map(String::as_str).collect()
    }

    fn without_place(&self, warning: &str) -> String {
        let folder = self.scene.trim_end_matches(|c| c != '/' && c != '\\');
        warning.replace(&self.scene, "").replace(folder, "")
    }

    /// The keys of the settings that differ from those of `base`, and were not meant to.
    pub fn other_settings(&self, base: &Self) -> Vec<&str> {
        let differs = |key: &str| self.setting(key) != base.setting(key);
        // One option changes several settings, under other names.
        if self.swept_value().is_some() && self.report == base.report && differs("sweep") {
            return Vec::new();
        }
        let follows =
            |key: &str| differs("tile") && FOLLOW_TILE.contains(&key) || differs("strategy") && key == "cull_params";
        let may_differ = |key: &str| VARIED.contains(&key) || follows(key);
        let keys = self.settings.keys().map(String::as_str).filter(|&key| base.settings.contains_key(key));
        keys.filter(|key| differs(key) && !may_differ(key)).collect()
    }
}

/// One run for each that the `repeats` have: the one whose time lies in the middle.
pub fn pool(repeats: Vec<Vec<Run>>) -> Result<Vec<Run>> {
    let names = |runs: &[Run]| runs.iter().map(Run::name).collect::<Vec<_>>();
    for runs in &repeats {
        let first = &repeats[0];
        let is_alike = runs.iter().zip(first).all(|(run, first)| run.other_settings(first).is_empty());
        let is_repeat = is_alike && names(runs) == names(first);
        ensure!(
            is_repeat,
            "{}: it is not a repeat of {}; --repeats takes each run's reports in a row",
            runs[0].file,
            first[0].file
        );
    }
    let mut groups: Vec<Vec<Run>> = repeats[0].iter().map(|_| Vec::new()).collect();
    for runs in repeats {
        groups.iter_mut().zip(runs).for_each(|(group, run)| group.push(run));
    }
    let middle = |mut group: Vec<Run>| {
        group.sort_by(|first, second| first.frame_ms.median.total_cmp(&second.frame_ms.median));
        let repeats_ms = group.iter().map(|run| run.frame_ms.median).collect();
        Run { repeats_ms, ..group.swap_remove(group.len() / 2) }
    };
    Ok(groups.into_iter().map(middle).collect())
}

/// `index` says which of the reports it is.
pub fn read(report: &Value, file: &str, index: usize) -> Result<Vec<Run>> {
    let schema = report["schema"].as_u64().context("not a report: it has no schema")?;
    ensure!(schema == 1, "a report of schema {schema} needs a newer Gleaner");
    let values = match report["runs"].as_array() {
        Some(runs) if !runs.is_empty() => runs,
        _ => std::slice::from_ref(report),
    };
    let run = |value: &Value| {
        let is_timed = value["frame_ms"]["median"].as_f64().is_some_and(|ms| ms >= 0.0);
        ensure!(is_timed, "not a report of bench or render: it has no frame times");
        Ok(Run { file: file.into(), report: index, ..Run::deserialize(value)? })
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
        if let Some(sweep) = run.settings.get("sweep") {
            let [option, value] = ["option", "text"].map(|key| sweep[key].as_str().unwrap_or_default());
            run.label += &format!(", {option} {value}");
        }
    }
}

/// Its namesake in the first report, or else the first run that is most like it.
fn baseline(run: &Run, earlier: &[Run]) -> usize {
    const LIKENESSES: [&[&str]; 3] = [&["strategy", "tile", "sweep"], &["tile", "sweep"], &["tile"]];
    let namesake = earlier.iter().position(|other| other.report == 0 && other.name() == run.name());
    let is_alike = |other: &Run, keys: &[&str]| keys.iter().all(|key| other.setting(key) == run.setting(key));
    let first_alike = |keys: &[&str]| earlier.iter().position(|other| is_alike(other, keys));
    namesake.or_else(|| LIKENESSES.into_iter().find_map(first_alike)).unwrap_or(0)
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
        for key in run.other_settings(base) {
            compare(&format!("the setting {key}"), &run.setting(key), &base.setting(key));
        }
        if run.swept_value().is_none() {
            compare("the number of frames", &run.frames.to_string(), &base.frames.to_string());
        }
        for [one, other] in [[run, base], [base, run]] {
            let only = |warning: &&str| format!("{} had a warning that {} had not: {warning}", one.label, other.label);
            warnings.extend(one.warnings_beyond(other).iter().map(only));
        }
    }
    warnings
}
