//! The options of every command that draws.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use gleaner::{Camera, LoadOptions, Preset, Raster, Renderer, RendererOptions};

use super::culling::CullArgs;
use super::look::{LookArgs, PlumeArgs};
use super::scene::SceneArgs;
use super::values::{camera, fov, not_negative, one_of, size};
use crate::quality::{Effect, Quality};

/// The device is not known yet, so this has those that it may lack too.
const RASTERS: &[Raster] = &[Raster::Hybrid, Raster::Hardware, Raster::Compute, Raster::Mesh];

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
    /// Whether instances of a few pixels merge into proxies, so that the view reaches the horizon
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub far_field: FarField,
    /// Draw fog, whatever the preset
    #[arg(long)]
    pub fog: bool,
    /// See everything, with no fog, whatever the preset
    #[arg(long)]
    pub debug_camera: bool,
    /// Switch a model to its low-detail version a 35 m square at a time, and not one instance at a time
    #[arg(long, visible_alias = "light-by-chunk")]
    pub low_detail_by_chunk: bool,
    /// GPU memory for instances, models and textures; detail falls until a view fits [default: half of the device's]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    pub memory_budget: Option<u32>,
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
    #[arg(long, default_value = "hybrid", value_parser = one_of(RASTERS, Raster::name))]
    pub raster: Raster,
    /// Families or models to leave out
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub hide: Vec<String>,
    /// The clock of clips, wind, plumes and motion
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FarField {
    /// In a scene with scatter rules, a model's own view distance, or over two million instances
    Auto,
    /// For every model that has a thousand instances
    On,
    /// Only in a scene with scatter rules
    Off,
}

impl FarField {
    /// As [`gleaner::Streaming::far_field`] takes it.
    pub fn as_choice(self) -> Option<bool> {
        (self != Self::Auto).then_some(self == Self::On)
    }
}

impl DrawArgs {
    /// One for each pair of a tile count and a strategy.
    pub fn variants(&self) -> Vec<Self> {
        let mut variants = Vec::new();
        for &tile in &self.scene.tile {
            for strategy in &self.cull.strategy {
                let mut variant = self.clone();
                variant.scene.tile = vec![tile];
                variant.cull = self.cull.for_strategy(strategy);
                variants.push(variant);
            }
        }
        variants
    }

    /// The inputs that these options name: the scene's, the environment, and every culling shader.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let mut files = self.scene.named_files();
        files.extend(self.look.environment.clone());
        files.extend(self.cull.cull_shader.clone());
        files.extend(self.cull.strategy.iter().filter_map(|strategy| self.cull.shader_file_of(strategy)));
        files
    }

    /// `quality`, with what these options ask for in place of its own.
    pub fn applied_to(&self, mut quality: Quality) -> Quality {
        let Self { preset, lod_error, look, plumes, .. } = self;
        quality.off.extend(&look.off);
        if look.plain {
            quality.off.extend(Effect::beyond_plain());
        }
        Quality {
            preset: preset.unwrap_or(quality.preset),
            lod_error: lod_error.unwrap_or(quality.lod_error),
            render_scale: look.render_scale.unwrap_or(quality.render_scale),
            shadow_size: look.shadow_size.unwrap_or(quality.shadow_size),
            plume_quality: plumes.plume_quality.clone().unwrap_or(quality.plume_quality),
            plume_half_resolution: plumes.plume_half_resolution || quality.plume_half_resolution,
            ..quality
        }
    }

    /// With what was left to the device decided.
    pub fn suited_to(&self, renderer: &Renderer) -> Self {
        let textures = match self.textures {
            Textures::Auto if renderer.device().kind == "software" => Textures::Uncompressed,
            Textures::Auto => Textures::Compressed,
            chosen => chosen,
        };
        let device_share = u32::try_from(renderer.device().default_memory_budget() >> 20).unwrap_or(u32::MAX);
        Self { textures, memory_budget: self.memory_budget.or(Some(device_share)), ..self.clone() }
    }

    pub fn load_options(&self) -> LoadOptions {
        let mut options = self.scene.load_options();
        options.compress_textures = self.textures != Textures::Uncompressed;
        options.max_texture_size = self.max_texture_size;
        options
    }

    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        options.device = self.device;
        options.validate = self.validate;
        options.pipeline_cache = LoadOptions::default().cache.map(|folder| folder.join("pipelines"));
        options
    }
}
