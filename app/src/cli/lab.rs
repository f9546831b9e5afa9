//! The options of the commands that measure: `bench`, `verify`, `hotspots` and `compare`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::draw::DrawArgs;
use super::sweep::Sweep;
use super::values::{area, fraction, not_negative};

/// Where `verify` marks wrong pixels, unless it is told another place.
pub const DEFAULT_DIFFERENCE: &str = "gleaner-difference.png";

#[derive(Args, Clone)]
pub struct BenchArgs {
    /// Frames to time, after warming up [default: 60, or 60 for each second of a recorded path]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// still, orbit, walk, fly-over, or a file that the viewer recorded
    #[arg(long = "path", value_name = "NAME|FILE", default_value = "still")]
    pub camera_path: PathBuf,
    /// Move this share of the loaded instances in every frame
    #[arg(long, value_name = "FRACTION", default_value = "0", value_parser = fraction)]
    pub moving: f32,
    /// What a frame does about instances, pages and mips that have not arrived
    #[arg(long, value_name = "HOW", default_value = "settled")]
    pub streaming: gleaner::measure::Pacing,
    /// One run for each value of a numeric option, or of a shader's parameter
    #[arg(long, value_name = "OPTION=A,B,C", value_parser = Sweep::parse)]
    pub sweep: Option<Sweep>,
    /// A scene to take turns with, as the baseline
    #[arg(long, value_name = "SCENE")]
    pub against: Option<PathBuf>,
    /// Time the path again without each of this many of the dearest models
    #[arg(long, value_name = "N", default_value = "0")]
    pub hide_dearest: usize,
    /// Write one page with the tables and the plots
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write what each model cost in each frame as a table
    #[arg(long, value_name = "FILE")]
    pub models_csv: Option<PathBuf>,
    /// Write every frame's figures as a table
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a timeline of jobs and GPU passes, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub draw: DrawArgs,
}

impl BenchArgs {
    /// One for each value of `--sweep`, whose sweep has that value alone. `words` are those that gave these options.
    pub fn swept(&self, words: &[OsString]) -> Result<Vec<Self>, clap::Error> {
        let Some(sweep) = &self.sweep else { return Ok(vec![self.clone()]) };
        let cull = &self.draw.cull;
        let has_shader = cull.strategy.iter().any(|strategy| cull.shader_file_of(strategy).is_some());
        let with_value = |value: &String| {
            let mut args: Self = sweep.applied_to(words, value, has_shader)?;
            // The swept one comes first, and takes the place of any that was given.
            let mut seen = HashSet::new();
            args.draw.cull.cull_param.retain(|(name, _)| seen.insert(name.clone()));
            Ok(Self { sweep: Some(Sweep { option: sweep.option.clone(), values: vec![value.clone()] }), ..args })
        };
        sweep.values.iter().map(with_value).collect()
    }

    /// The option and its value, as a report has them, once there is only one value.
    pub fn swept_setting(&self) -> Option<serde_json::Value> {
        let Sweep { option, values } = self.sweep.as_ref()?;
        Some(serde_json::json!({"option": option, "value": Sweep::number(&values[0]), "text": values[0]}))
    }
}

#[derive(Args, Clone)]
pub struct VerifyArgs {
    /// Frames to check [default: 12, or 60 for each second of a recorded path]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// still, orbit, walk, fly-over, or a file that the viewer recorded
    #[arg(long = "path", value_name = "NAME|FILE", default_value = "still")]
    pub camera_path: PathBuf,
    /// Where to write the worst frame, with its wrong pixels marked, if there are any
    #[arg(long, value_name = "FILE.png", default_value = DEFAULT_DIFFERENCE)]
    pub difference: PathBuf,
    /// Write every frame's figures as a table
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub draw: DrawArgs,
}

#[derive(Args, Clone)]
pub struct CompareArgs {
    /// Reports of bench or render; the first is the baseline
    #[arg(value_name = "REPORT.json", required = true)]
    pub reports: Vec<PathBuf>,
    /// Write one page with the table and the plots
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write each plot into this folder, as SVG
    #[arg(long, value_name = "DIR")]
    pub plots: Option<PathBuf>,
    /// The reports come in groups of this many, each of repeats of one run; they give the noise between processes
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    pub repeats: u32,
    /// Fail if anything differs that may make the comparison mislead
    #[arg(long)]
    pub strict: bool,
    /// Fail if a run is worse than its baseline in this [default: times, if --fail-above is given]
    #[arg(long, value_name = "WHAT")]
    pub gate: Option<Gate>,
    /// How much worse the gate allows [default: 1 for counts, 5 for times]
    #[arg(long, value_name = "PERCENT", value_parser = not_negative)]
    pub fail_above: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Gate {
    /// Each model's instances, triangles and pixels along the path, which are the same in every run
    Counts,
    /// The median frame, where it is slower beyond the noise
    Times,
}

#[derive(Args, Clone)]
pub struct HotspotsArgs {
    /// Viewpoints along the longer side of the area
    #[arg(long, value_name = "N", default_value = "8", value_parser = value_parser!(u32).range(1..=256))]
    pub grid: u32,
    /// Two opposite corners of the ground to cover [default: the whole scene]
    #[arg(long, value_name = "X,Z,X,Z", allow_hyphen_values = true, value_parser = area)]
    pub area: Option<[glam::DVec2; 2]>,
    /// Of each viewpoint, above the ground
    #[arg(long, value_name = "METRES", default_value = "1.75", value_parser = not_negative)]
    pub eye_height: f32,
    /// Ways to look from each viewpoint; the slowest counts
    #[arg(long, value_name = "N", default_value = "4", value_parser = value_parser!(u32).range(1..=64))]
    pub directions: u32,
    /// Frames to time for each view
    #[arg(long, value_name = "N", default_value = "3", value_parser = value_parser!(u32).range(1..=1000))]
    pub frames: u32,
    /// Write one page with the map
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub draw: DrawArgs,
}
