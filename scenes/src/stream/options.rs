//! What a caller asks of streaming.

use gleaner_world::{Camera, Preset};

use crate::catalog::USUAL_PIXEL;

/// How much of a scene is kept loaded, and how fast that may change. Distances are horizontal, to a parcel's bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Streaming {
    /// What is this near is loaded.
    pub load_distance: f32,
    /// What is loaded stays until it is farther than this.
    pub unload_distance: f32,
    /// What adding and removing instances may upload in a frame; 2 KiB at least.
    pub instance_bytes_per_frame: u64,
    /// The same for pages of geometry and mips of textures, on average: each is uploaded whole, and later frames make
    /// up for it.
    pub model_bytes_per_frame: u64,
    /// GPU memory for instances, models and textures. Detail falls evenly until a view fits. If even the coarsest
    /// level of each model does not, the farthest instances are left out. With `u64::MAX` none is, and the models get
    /// the device's own share.
    pub memory_bytes: u64,
    /// The error that is too small to see a metre from the eye, in metres. It decides the detail of a terrain or a
    /// tileset, and where single instances give way to the far field. [`suit`](Self::suit) sets it for a picture. By
    /// default it is one pixel at 1080 rows and 60°.
    pub error_per_metre: f32,
    /// Whether instances that are only a few pixels large merge into proxies, so that no distance need limit the view.
    /// By default they do in a scene with scatter rules or a model's own view distance, and in one of over two million
    /// instances if there is no limit to the load distance and some error is allowed. Scattered instances always merge.
    pub far_field: Option<bool>,
}

impl Default for Streaming {
    fn default() -> Self {
        Preset::Max.into()
    }
}

impl From<Preset> for Streaming {
    fn from(preset: Preset) -> Self {
        Self {
            load_distance: preset.view_distance(),
            unload_distance: preset.unload_distance(),
            instance_bytes_per_frame: 128 << 10,
            model_bytes_per_frame: 4 << 20,
            memory_bytes: 1 << 30,
            error_per_metre: USUAL_PIXEL as f32,
            far_field: None,
        }
    }
}

impl Streaming {
    /// Loads within `metres`, and unloads 30% farther out.
    pub fn within(metres: f32) -> Self {
        Self { load_distance: metres, unload_distance: metres * 1.3, ..Self::default() }
    }

    /// Chooses the detail for a picture that `camera` takes with so many rows, and with this error in pixels.
    pub fn suit(&mut self, camera: &Camera, rows: u32, lod_error_pixels: f32) {
        self.error_per_metre = lod_error_pixels / camera.focal(rows.max(1));
    }
}

/// Whether a frame is waiting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Nearest first, within the budgets.
    Frame,
    /// All at once, in the order of the index, which keeps neighbours together in the world's tree.
    Blocking,
}

impl Pace {
    /// What may be spent in one step, of a budget for each frame.
    pub fn allowance(self, bytes_per_frame: u64) -> u64 {
        if self == Self::Frame { bytes_per_frame } else { u64::MAX }
    }
}
