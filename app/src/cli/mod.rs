//! The command line.

mod values;

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use gleaner::{Camera, Diagram, PlumeSettings, Preset, Raster, Strategy, Sun};

use crate::quality::{Effect, Quality};
use values::{camera, fov, fraction, not_negative, one_of, pixel, render_scale, size, sun};

/// Draws huge instanced maps with Vulkan. With no command, opens a window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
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
    /// List a scene's models and problems; needs no GPU
    Inspect(InspectArgs),
    /// Store a scene as one .gworld file that can be streamed; needs no GPU
    Pack(PackArgs),
    /// List the Vulkan devices, and what each lacks
    Devices,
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
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Args, Clone)]
pub struct SceneArgs {
    /// A .gltf, .glb or .gworld file, a map (.json), or demo:valley, demo:arena, demo:squadron or demo:riverhurst
    #[arg(value_name = "SCENE", default_value = "demo:valley")]
    pub path: PathBuf,
    /// Repeat the scene N × N times, as real, separate instances
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..))]
    pub tile: u32,
    /// The folder of a map's models [default: models beside the map]
    #[arg(long, value_name = "DIR")]
    pub models: Option<PathBuf>,
    /// The scene's own rules [default: gleaner.toml beside a map]
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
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
    /// How to cull; none is the reference
    #[arg(long, default_value = "gpu-occlusion", value_parser = one_of(Strategy::ALL, Strategy::name))]
    pub strategy: Strategy,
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
    pub look: LookArgs,
    #[command(flatten)]
    pub plumes: PlumeArgs,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Light and effects")]
pub struct LookArgs {
    /// Sun and ambient light only, for comparing with peers and references
    #[arg(long)]
    pub plain: bool,
    /// Effects to switch off
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub off: Vec<Effect>,
    /// In degrees, from +X towards +Z and above the horizon [default: the scene's]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = sun)]
    pub sun: Option<Sun>,
    /// Draw at this times the size, from 0.1 to 2, and then scale [default: 1]
    #[arg(long, value_name = "SCALE", value_parser = render_scale)]
    pub render_scale: Option<f32>,
    /// The side of each of the four shadow maps [default: 1024]
    #[arg(long, value_name = "TEXELS", value_parser = value_parser!(u32).range(64..=8192))]
    pub shadow_size: Option<u32>,
    /// How far there are shadows [default: across the scene, up to 500 m into it]
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    pub shadow_distance: Option<f32>,
    /// Show how the picture was drawn, and not the picture
    #[arg(long, value_name = "VIEW", value_parser = one_of(Diagram::ALL, Diagram::name))]
    pub show: Option<Diagram>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Plumes")]
pub struct PlumeArgs {
    /// Sets the steps and octaves [default: high]
    #[arg(long, value_name = "LEVEL", value_parser = PossibleValuesParser::new(PlumeSettings::QUALITIES))]
    pub plume_quality: Option<String>,
    /// Steps through a near plume
    #[arg(long, value_name = "N")]
    pub plume_steps: Option<u32>,
    /// Steps through one more than 900 m away
    #[arg(long, value_name = "N")]
    pub plume_mid_steps: Option<u32>,
    /// Octaves of the eddies' noise, 1 to 3
    #[arg(long, value_name = "N")]
    pub plume_octaves: Option<u32>,
    /// Draw plumes at half the width and height
    #[arg(long)]
    pub plume_half_resolution: bool,
    /// Techniques to switch off
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub plume_off: Vec<PlumeTechnique>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlumeTechnique {
    Haze,
    BakedNoise,
    SkipEmpty,
    EarlyExit,
    ShareSteps,
    DepthClip,
    Tiers,
    KeepOrder,
}

impl PlumeArgs {
    pub fn settings(&self, quality: &Quality) -> PlumeSettings {
        use PlumeTechnique::*;
        let (mut plumes, on) = (PlumeSettings::of_quality(&quality.plume_quality).unwrap_or_default(), |name| {
            !self.plume_off.contains(&name)
        });
        plumes.near_steps = self.plume_steps.unwrap_or(plumes.near_steps);
        plumes.mid_steps = self.plume_mid_steps.unwrap_or(plumes.mid_steps);
        plumes.octaves = self.plume_octaves.unwrap_or(plumes.octaves);
        (plumes.half_resolution, plumes.haze, plumes.baked_noise) =
            (quality.plume_half_resolution, on(Haze), on(BakedNoise));
        (plumes.skip_empty, plumes.early_exit, plumes.share_steps) = (on(SkipEmpty), on(EarlyExit), on(ShareSteps));
        (plumes.clip_to_depth, plumes.always_sort) = (on(DepthClip), !on(KeepOrder));
        if !on(Tiers) {
            (plumes.detail_distance, plumes.cheap_distance) = (f32::INFINITY, f32::INFINITY);
        }
        plumes.held()
    }
}
