//! The command line.

mod culling;
mod draw;
mod look;
mod scene;
mod selftest;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};

pub use culling::CullArgs;
#[cfg(feature = "viewer")]
pub use culling::Test;
pub use draw::{DrawArgs, Textures};
use scene::SceneArgs;
pub use selftest::{Demo, SelftestArgs};
use values::{fraction, frame_time, not_negative, pixel};

/// Where `verify` marks wrong pixels, unless it is told another place.
pub const DEFAULT_DIFFERENCE: &str = "gleaner-difference.png";

/// Draws huge instanced maps with Vulkan. With no command, opens a window.
#[derive(Parser)]
#[command(name = "gleaner", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Fly through a scene in a window
    View(ViewArgs),
    /// Draw one picture to a file
    Render(RenderArgs),
    /// Time frames, without a window
    Bench(BenchArgs),
    /// Check, pixel by pixel, that a strategy loses nothing
    Verify(VerifyArgs),
    /// Set reports of bench side by side; needs no GPU
    Compare(CompareArgs),
    /// List a scene's models and problems; needs no GPU
    Inspect(InspectArgs),
    /// Store a scene as one .gworld file that can be streamed; needs no GPU
    Pack(PackArgs),
    /// Check and time this GPU on the demos, and write a report; needs no files
    Selftest(SelftestArgs),
    /// List the Vulkan devices, and what each lacks
    Devices,
    /// Print a script that completes commands and options
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn has_list_where_one_belongs(&self) -> bool {
        match self {
            Self::View(ViewArgs { draw, .. }) | Self::Render(RenderArgs { draw, .. }) => draw.variants().len() > 1,
            Self::Inspect(InspectArgs { scene, .. }) | Self::Pack(PackArgs { scene, .. }) => scene.tile.len() > 1,
            _ => false,
        }
    }

    pub fn culling(&self) -> Option<&CullArgs> {
        match self {
            Self::View(ViewArgs { draw, .. })
            | Self::Render(RenderArgs { draw, .. })
            | Self::Bench(BenchArgs { draw, .. })
            | Self::Verify(VerifyArgs { draw, .. }) => Some(&draw.cull),
            _ => None,
        }
    }
}

#[derive(Args, Clone)]
pub struct ViewArgs {
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Lower the render scale, to half at most, while the GPU takes longer over a frame; 0 for no target
    #[arg(long, value_name = "MS", value_parser = frame_time)]
    pub frame_time: Option<f32>,
    #[command(flatten)]
    pub draw: DrawArgs,
}

#[derive(Args, Clone)]
pub struct RenderArgs {
    /// Where to write the picture
    #[arg(short, long, value_name = "FILE.png")]
    pub output: PathBuf,
    /// Write each pixel's distance along the view axis: float32, infinite for sky
    #[arg(long, value_name = "FILE.npy")]
    pub depth: Option<PathBuf>,
    /// Write each pixel's instance: uint32, 0 for sky, else 1 + its place in the file
    #[arg(long, value_name = "FILE.npy")]
    pub ids: Option<PathBuf>,
    /// Print what is at this pixel, counted from the top left; may be repeated
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pub pick: Vec<[u32; 2]>,
    /// Write a report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub draw: DrawArgs,
}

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
    /// Fail if a median frame is more than this much slower than its baseline's
    #[arg(long, value_name = "PERCENT", value_parser = not_negative)]
    pub fail_above: Option<f32>,
}

#[derive(Args, Clone)]
pub struct InspectArgs {
    /// Write a report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Args, Clone)]
pub struct PackArgs {
    /// Where to write the packed world
    #[arg(short, long, value_name = "FILE.gworld")]
    pub output: PathBuf,
    /// How textures are stored; auto compresses them
    #[arg(long, value_name = "FORM", default_value = "auto")]
    pub textures: Textures,
    #[command(flatten)]
    pub scene: SceneArgs,
    /// More scenes, which are packed with the first, each where it stands
    #[arg(value_name = "SCENE")]
    pub more_scenes: Vec<PathBuf>,
}
