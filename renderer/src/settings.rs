//! What the caller chooses: once for a renderer, and for each frame.

use gleaner_world::Preset;

use crate::{CullTests, PlumeSettings, Strategy};

/// Chosen once, when a renderer is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RendererOptions {
    /// An index into [`devices`](crate::devices). By default, the fastest kind of device that will do.
    pub device: Option<usize>,
    /// Runs under the validation layers, with synchronisation checks. Any message of theirs is an error.
    pub validate: bool,
    /// A file in which the driver's compiled pipelines are kept from one run to the next.
    pub pipeline_cache: Option<std::path::PathBuf>,
    /// Fails as if the GPU had no more memory than this, to test what happens then.
    #[doc(hidden)]
    pub memory_limit: Option<u64>,
    /// Keeps every list below this many entries, to test what happens when one is full.
    #[doc(hidden)]
    pub list_limit: Option<u32>,
}

/// Which rasteriser draws the triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Small ones in compute, large ones in hardware.
    #[default]
    Hybrid,
    /// All in hardware.
    Hardware,
    /// In compute, but for those that cross the near plane or are over 62 pixels long.
    Compute,
}

impl Raster {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Hybrid, Self::Hardware, Self::Compute];

    /// As on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["hybrid", "hardware", "compute"][self as usize]
    }
}

/// What can be shown in place of the picture. Impostors are purple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagram {
    /// From blue for full detail to red for an error of a metre.
    Lod,
    /// A colour for each.
    Clusters,
    /// A colour for each.
    Chunks,
    /// From blue for one fragment a pixel to red for 32.
    Overdraw,
    /// Green for compute, and orange for hardware.
    Rasteriser,
    /// The depth pyramid's second level, from blue for near to red for far.
    Pyramid,
}

impl Diagram {
    /// Every one.
    pub const ALL: &[Self] =
        &[Self::Lod, Self::Clusters, Self::Chunks, Self::Overdraw, Self::Rasteriser, Self::Pyramid];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["lod", "clusters", "chunks", "overdraw", "rasteriser", "pyramid"][self as usize]
    }
}

/// Chosen for each frame. The default is plain: sun and ambient light, and no limit to the distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height in pixels. If either is 0, as for a minimised window, nothing is drawn.
    pub size: [u32; 2],
    /// How far simplification may move a surface. At 0 there is none, nor any impostor or size culling.
    pub lod_error_pixels: f32,
    /// An instance is left out if its bounds are farther than this, measured horizontally in metres.
    pub view_distance: f32,
    /// A model that has a light version is drawn with that beyond this horizontal distance. Negative for everywhere.
    pub regular_distance: f32,
    /// Whether a model's instances in one 35 m square turn light together, when the nearest of them would.
    pub light_by_chunk: bool,
    /// Whether the world's fog is drawn.
    pub fog: bool,
    /// Whether the world's wind blows.
    pub wind: bool,
    /// In seconds, for all that is animated.
    pub time: f64,
    /// The side of each of the sun's four shadow maps, from 64 to 8,192; or 0 for no shadows.
    pub shadow_size: u32,
    /// How far from the eye there are shadows. The nearer, the sharper they are.
    pub shadow_distance: f32,
    /// Whether corners and the depths of foliage get less of the sky's light.
    pub ambient_occlusion: bool,
    /// Whether each frame is blended with those before, from slightly other places in the pixel.
    pub antialiasing: bool,
    /// Whether bright light spreads.
    pub bloom: bool,
    /// Whether there are clouds, and the air pales what is far.
    pub atmosphere: bool,
    /// Whether the sun shines through leaves.
    pub leaf_light: bool,
    /// The picture is drawn at this times its size, from 0.1 to 2, and then scaled.
    pub render_scale: f32,
    /// Whether a window waits for the display.
    pub vsync: bool,
    /// Shows how the picture was drawn, and not the picture.
    pub diagram: Option<Diagram>,
    /// Keeps the culling and detail of the last frame's camera, so that another can look at what was kept.
    pub freeze_culling: bool,
    /// Fills [`FrameStats::funnel`](crate::FrameStats::funnel), which costs a little.
    pub count_funnel: bool,
    /// How plumes are drawn.
    pub plumes: PlumeSettings,
    /// How to cull.
    pub strategy: Strategy,
    /// Those of the strategy's GPU tests that it may use.
    pub cull_tests: CullTests,
    /// How to rasterise.
    pub raster: Raster,
    /// Whether far instances are drawn as impostors.
    pub impostors: bool,
    /// Whether textures are read from their mipmaps. References turn this off.
    pub mipmaps: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1920, 1080],
            lod_error_pixels: 1.0,
            view_distance: f32::INFINITY,
            regular_distance: f32::INFINITY,
            light_by_chunk: false,
            fog: false,
            wind: false,
            time: 0.0,
            shadow_size: 0,
            shadow_distance: 400.0,
            ambient_occlusion: false,
            antialiasing: false,
            bloom: false,
            atmosphere: false,
            leaf_light: false,
            render_scale: 1.0,
            vsync: true,
            diagram: None,
            freeze_culling: false,
            count_funnel: false,
            plumes: PlumeSettings::default(),
            strategy: Strategy::default(),
            cull_tests: CullTests::ALL,
            raster: Raster::default(),
            impostors: true,
            mipmaps: true,
        }
    }
}

impl Settings {
    /// With wind, shadows and every effect on.
    pub fn full() -> Self {
        let effects = Self {
            ambient_occlusion: true,
            antialiasing: true,
            bloom: true,
            atmosphere: true,
            leaf_light: true,
            ..Self::default()
        };
        Self { wind: true, shadow_size: 1024, ..effects }
    }

    /// The size that the picture is drawn at.
    pub(crate) fn drawn_size(&self) -> [u32; 2] {
        self.size.map(|side| ((side as f32 * self.render_scale).round() as u32).max(1))
    }

    /// Takes a preset's distances and fog.
    pub fn use_preset(&mut self, preset: Preset) {
        (self.view_distance, self.regular_distance) = (preset.view_distance(), preset.regular_distance());
        self.fog = preset.has_fog();
    }

    /// Why no frame can be drawn with these, on a device whose pictures have sides of up to `max_side`.
    pub(crate) fn fault(&self, max_side: u32) -> Option<String> {
        let [width, height] = self.size;
        if !(0.1..=2.0).contains(&self.render_scale) {
            Some("the render scale must be from 0.1 to 2".into())
        } else if self.shadow_size != 0
            && !((64..=max_side.min(8192)).contains(&self.shadow_size) && (1e-6..=1e9).contains(&self.shadow_distance))
        {
            Some(
                "the shadow maps must have 64 to 8,192 texels a side, and their distance be positive and finite".into(),
            )
        } else if self.drawn_size().into_iter().chain(self.size).any(|side| side > max_side) {
            Some(format!("a picture of {width}x{height} is too large: this device's limit is {max_side} a side"))
        } else if !(0.0..=1e6).contains(&self.lod_error_pixels) {
            Some("the LOD error must be from 0 to a million pixels".into())
        } else if !(0.0..=f32::INFINITY).contains(&self.view_distance) {
            Some("the view distance must be a number, and not negative".into())
        } else if self.regular_distance.is_nan() || !self.time.is_finite() {
            Some("the regular distance must be a number, and the time finite".into())
        } else if !self.plumes.is_valid() {
            Some("the plumes' distances and least share must be numbers, and not negative".into())
        } else {
            None
        }
    }
}
