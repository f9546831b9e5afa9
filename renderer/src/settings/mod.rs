//! What the caller chooses: once for a renderer, and for each frame.

mod candidate;
mod diagram;
mod options;
mod plumes;
mod raster;
mod strategy;
mod survey;

use gleaner_world::Preset;

use crate::plan::CullTests;
pub use candidate::{Candidate, Extent, OrientedBox};
pub use diagram::Diagram;
pub use options::RendererOptions;
pub use plumes::PlumeSettings;
pub use raster::Raster;
pub use strategy::{Culler, Strategy};
pub use survey::Survey;

/// Chosen for each frame. The default is plain: sun, ambient light and lamps, and no limit to the distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height in pixels. If either is 0, as for a minimised window, nothing is drawn.
    pub size: [u32; 2],
    /// How far simplification may move a surface. At 0 there is none, nor any impostor or size culling.
    pub lod_error_pixels: f32,
    /// An instance is left out if its bounds are farther than this, measured horizontally in metres.
    pub view_distance: f32,
    /// A model with a low-detail version is drawn with that beyond this horizontal distance. Negative for everywhere.
    pub regular_distance: f32,
    /// Whether a model's instances in one of La-Fabrik's chunks change to low detail together, when the nearest of them
    /// would. It has nothing to do with lighting.
    pub light_by_chunk: bool,
    /// Whether the world's fog is drawn.
    pub fog: bool,
    /// Whether the world's wind blows.
    pub wind: bool,
    /// In seconds, for all that is animated.
    pub time: f64,
    /// The side of each of the sun's four shadow maps, from 64 to 8,192; or 0 for no shadows. Those of other lights
    /// have a quarter of it.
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
    /// Whether the world's point and spot lights shine.
    pub lamps: bool,
    /// Whether fires and plumes light what is near them.
    pub firelight: bool,
    /// The picture is drawn at this times its size, from 0.1 to 2, and then scaled. Below 1, anti-aliasing fills in the
    /// detail from the frames before.
    pub render_scale: f32,
    /// Whether a window waits for the display.
    pub vsync: bool,
    /// Shows how the picture was drawn, and not the picture.
    pub diagram: Option<Diagram>,
    /// Keeps the culling and detail of the last frame's camera, so that another can look at what was kept.
    pub freeze_culling: bool,
    /// Fills [`FrameStats::funnel`](crate::FrameStats::funnel), which costs a little.
    pub count_funnel: bool,
    /// Counts for [`Renderer::model_costs`](crate::Renderer::model_costs), which costs a little.
    pub count_models: bool,
    /// Whether each instance has the detail that a culling shader chose for it in the last frame. It is here for
    /// references, and is not part of the stable API.
    #[doc(hidden)]
    pub borrows_detail: bool,
    /// How plumes are drawn.
    pub plumes: PlumeSettings,
    /// How to cull.
    pub strategy: Strategy,
    /// Those of the strategy's GPU tests that it may use.
    pub cull_tests: CullTests,
    /// How to rasterise.
    pub raster: Raster,
    /// In hybrid mode, compute draws a triangle whose bounding rectangle has up to this many pixels. It is here to be
    /// measured, and is not part of the stable API.
    #[doc(hidden)]
    pub hybrid_compute_pixels: u32,
    /// About this many clusters are rasterised in one submission at most. It is here to be tested, and is not part of
    /// the stable API.
    #[doc(hidden)]
    pub clusters_per_submission: u32,
    /// Whether shadows are kept from frame to frame. The picture is the same either way. It is here to be tested and
    /// measured, and is not part of the stable API.
    #[doc(hidden)]
    pub keep_shadows: bool,
    /// Whether each pixel is shaded with only the lights that reach it. The picture is the same either way. It is here
    /// to be tested and measured, and is not part of the stable API.
    #[doc(hidden)]
    pub cull_lights: bool,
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
            lamps: true,
            firelight: false,
            render_scale: 1.0,
            vsync: true,
            diagram: None,
            freeze_culling: false,
            count_funnel: false,
            count_models: false,
            borrows_detail: false,
            plumes: PlumeSettings::default(),
            strategy: Strategy::default(),
            cull_tests: CullTests::ALL,
            raster: Raster::default(),
            hybrid_compute_pixels: 256,
            clusters_per_submission: 1 << 20,
            keep_shadows: true,
            cull_lights: true,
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
            firelight: true,
            ..Self::default()
        };
        Self { wind: true, shadow_size: 1024, ..effects }
    }

    /// Without the effects that a diagram has no use for, if it is one.
    pub(crate) fn without_unused_effects(self) -> Self {
        if self.diagram.is_none() {
            return self;
        }
        Self {
            shadow_size: 0,
            ambient_occlusion: false,
            antialiasing: false,
            bloom: false,
            atmosphere: false,
            leaf_light: false,
            ..self
        }
    }

    /// The size that the picture is drawn at.
    pub(crate) fn drawn_size(&self) -> [u32; 2] {
        self.size.map(|side| ((side as f32 * self.render_scale).round() as u32).max(1))
    }

    /// The render scale, if anti-aliasing upscales the picture.
    pub(crate) fn upscaled_from(&self) -> Option<f32> {
        (self.antialiasing && self.render_scale < 1.0).then_some(self.render_scale)
    }

    /// The size of what anti-aliasing gives.
    pub(crate) fn resolved_size(&self) -> [u32; 2] {
        if self.upscaled_from().is_some() { self.size } else { self.drawn_size() }
    }

    /// Takes a preset's distances and fog.
    pub fn use_preset(&mut self, preset: Preset) {
        self.view_distance = preset.view_distance();
        self.regular_distance = preset.regular_distance();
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
