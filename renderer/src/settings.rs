//! What the caller chooses: once for a renderer, and for each frame.

use gleaner_world::Preset;

use crate::PlumeSettings;

/// Chosen once, when a renderer is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RendererOptions {
    /// An index into [`devices`](crate::devices). By default, the fastest kind of device that will do.
    pub device: Option<usize>,
    /// Runs under the validation layers, with synchronisation checks. Any message of theirs is an error.
    pub validate: bool,
    /// Keeps every list below this many entries, to test what happens when one is full.
    #[doc(hidden)]
    pub list_limit: Option<u32>,
}

/// How to decide what is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Frustum and two-phase occlusion tests on the GPU.
    #[default]
    GpuOcclusion,
    /// The frustum test alone.
    GpuFrustum,
    /// The reference: neither test. On overflow it fails, and never coarsens.
    None,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: &[Self] = &[Self::GpuOcclusion, Self::GpuFrustum, Self::None];

    /// As on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["gpu-occlusion", "gpu-frustum", "none"][self as usize]
    }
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
    /// How plumes are drawn.
    pub plumes: PlumeSettings,
    /// How to cull.
    pub strategy: Strategy,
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
            plumes: PlumeSettings::default(),
            strategy: Strategy::default(),
            raster: Raster::default(),
            impostors: true,
            mipmaps: true,
        }
    }
}

impl Settings {
    /// Takes a preset's distances and fog.
    pub fn use_preset(&mut self, preset: Preset) {
        (self.view_distance, self.regular_distance) = (preset.view_distance(), preset.regular_distance());
        self.fog = preset.has_fog();
    }

    /// Why no frame can be drawn with these, on a device whose pictures have sides of up to `max_side`.
    pub(crate) fn fault(&self, max_side: u32) -> Option<String> {
        let [width, height] = self.size;
        if width.max(height) > max_side {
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
