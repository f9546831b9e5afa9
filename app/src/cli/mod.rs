//! The command line.

mod culling;
mod draw;
mod lab;
mod look;
mod scene;
mod selftest;
mod sweep;
mod values;
mod words;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};

pub use culling::CullArgs;
#[cfg(feature = "viewer")]
pub use culling::Test;
pub use draw::{DrawArgs, Textures};
pub use lab::{BenchArgs, CompareArgs, DEFAULT_DIFFERENCE, Gate, HotspotsArgs, VerifyArgs};
pub use scene::SceneArgs;
pub use selftest::{Demo, SelftestArgs};
use values::{frame_time, pixel};
pub use words::parse_words;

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
    /// Draw a picture, or a sequence of them, to files
    Render(RenderArgs),
    /// Time frames, without a window
    Bench(BenchArgs),
    /// Check, pixel by pixel, that a strategy loses nothing
    Verify(VerifyArgs),
    /// Time a grid of viewpoints, and find where a scene is slow
    Hotspots(HotspotsArgs),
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
            Self::View(ViewArgs { draw, .. })
            | Self::Render(RenderArgs { draw, .. })
            | Self::Hotspots(HotspotsArgs { draw, .. }) => draw.variants().len() > 1,
            Self::Inspect(InspectArgs { scene, .. }) | Self::Pack(PackArgs { scene, .. }) => scene.tile.len() > 1,
            _ => false,
        }
    }

    pub fn culling(&self) -> Option<&CullArgs> {
        match self {
            Self::View(ViewArgs { draw, .. })
            | Self::Render(RenderArgs { draw, .. })
            | Self::Bench(BenchArgs { draw, .. })
            | Self::Hotspots(HotspotsArgs { draw, .. })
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
    /// Write the normal that each pixel is shaded with: three float32 along the world's axes, zero for sky
    #[arg(long, value_name = "FILE.npy")]
    pub normals: Option<PathBuf>,
    /// Draw a sequence along still, orbit, walk, fly-over, or a file that the viewer recorded; each name then needs %04d
    #[arg(long = "path", value_name = "NAME|FILE")]
    pub camera_path: Option<PathBuf>,
    /// Frames of the sequence [default: 60, or 60 for each second of a recorded path]
    #[arg(long, value_name = "N", requires = "camera_path", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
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
