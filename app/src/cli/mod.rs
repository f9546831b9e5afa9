//! The command line.

mod culling;
mod look;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use gleaner::{Camera, Preset, Raster};

pub use culling::{CullArgs, Test};
use look::{LookArgs, PlumeArgs};
use values::{camera, fov, fraction, not_negative, one_of, pixel, size};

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
    #[arg(long, value_name = "FILE.png", default_value = "gleaner-difference.png")]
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
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Args, Clone)]
pub struct SceneArgs {
    /// A .gltf, .glb or .gworld file, a map (.json), or demo:valley, demo:arena, demo:squadron, demo:riverhurst or demo:city
    #[arg(value_name = "SCENE", default_value = "demo:valley")]
    pub path: PathBuf,
    /// Repeat the scene N × N times, as real, separate instances; bench and verify take a list
    #[arg(long, value_name = "N", default_value = "1", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    pub tile: Vec<u32>,
    /// The folder of a map's models [default: models beside the map]
    #[arg(long, value_name = "DIR")]
    pub models: Option<PathBuf>,
    /// The scene's own rules [default: gleaner.toml beside a map]
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
    /// Let glTF files refer to files in this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    pub allow_files: Vec<PathBuf>,
}

#[derive(Args, Clone)]
pub struct DrawArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// In pixels [default: 1920x1080; 1280x720 for a window]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Vertical field of view [default: 60, or the config's when its camera is used]
    #[arg(long, value_name = "DEGREES", value_parser = fov)]
    pub fov: Option<f32>,
    /// Eye and target, +Y up [default: the player's start, or a view that frames the scene]
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", allow_hyphen_values = true, value_parser = camera)]
    pub camera: Option<Camera>,
    /// How far to see: 10, 20, 35 or 50 metres, or without limit [default: max]
    #[arg(long, value_parser = one_of(Preset::ALL, Preset::name))]
    pub preset: Option<Preset>,
    /// Overrides the preset's distance
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    pub view_distance: Option<f32>,
    /// Draw fog, whatever the preset
    #[arg(long)]
    pub fog: bool,
    /// See everything, with no fog, whatever the preset
    #[arg(long)]
    pub debug_camera: bool,
    /// Turn a model light a 35 m square at a time, by the nearest instance, and not one instance at a time
    #[arg(long)]
    pub light_by_chunk: bool,
    /// GPU memory for instances, models and textures; beyond it, the farthest are left out
    #[arg(long, value_name = "MIB", default_value = "1024", value_parser = value_parser!(u32).range(1..))]
    pub memory_budget: u32,
    /// Instances that streaming may upload in a frame
    #[arg(long, value_name = "KIB", default_value = "128", value_parser = value_parser!(u32).range(2..))]
    pub upload_budget: u32,
    /// How far simplification may move a surface; 0 draws everything at full detail [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = not_negative)]
    pub lod_error: Option<f32>,
    /// How the GPU holds textures
    #[arg(long, value_name = "FORM", default_value = "auto")]
    pub textures: Textures,
    /// Halve each texture until neither side is longer
    #[arg(long, value_name = "TEXELS", value_parser = value_parser!(u32).range(1..))]
    pub max_texture_size: Option<u32>,
    /// Which rasteriser draws the triangles
    #[arg(long, default_value = "hybrid", value_parser = one_of(Raster::ALL, Raster::name))]
    pub raster: Raster,
    /// Families or models to leave out
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub hide: Vec<String>,
    /// Animation time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = not_negative)]
    pub time: f32,
    /// Which GPU, as `gleaner devices` counts them [default: the fastest kind]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// Run under the Vulkan validation layers, and fail on any message of theirs
    #[arg(long)]
    pub validate: bool,
    #[command(flatten)]
    pub cull: CullArgs,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub plumes: PlumeArgs,
}

impl DrawArgs {
    /// One for each pair of a tile count and a strategy.
    pub fn variants(&self) -> Vec<Self> {
        let variant = |(&tile, strategy): (&u32, &String)| {
            let mut args = self.clone();
            args.scene.tile = vec![tile];
            args.cull = crate::culling::narrowed(&self.cull, strategy);
            args
        };
        self.scene.tile.iter().flat_map(|tile| std::iter::repeat(tile).zip(&self.cull.strategy)).map(variant).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Textures {
    /// Compressed, unless the driver is software
    Auto,
    /// BC7 or BC3: a byte a texel
    Compressed,
    /// Four bytes a texel
    Uncompressed,
}
