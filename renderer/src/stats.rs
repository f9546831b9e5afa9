//! What a frame cost.

use gleaner_world::ModelId;

use crate::plan::Draws;

/// The figures of one frame. They come back from the GPU two frames after it was drawn.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameStats {
    /// On the calling thread, without waits, submission and presentation.
    pub cpu_ms: f64,
    /// From the first pass's start to the last one's end, by the GPU's timestamps.
    pub gpu_ms: f64,
    /// Each pass that ran, in order, with its milliseconds.
    pub passes: Vec<(&'static str, f64)>,
    /// Instances that passed culling, impostors included.
    pub instances: u64,
    /// Instances drawn as impostors.
    pub impostors: u64,
    /// Clusters that passed culling.
    pub clusters: u64,
    /// The triangles of those clusters.
    pub triangles: u64,
    /// The triangles that were drawn into the sun's and the lights' shadow maps. It is 0 while nothing in them changes.
    pub shadow_triangles: u64,
    /// What each stage of culling left, if the settings asked for it.
    pub funnel: Option<Funnel>,
    /// Point and spot lights, with those of fires and plumes.
    pub lights: LightCounts,
    /// The plumes in each tier.
    pub plumes: PlumeCounts,
    /// Fires that passed culling.
    pub fires: u32,
    /// Draw commands recorded. An indirect one may draw nothing.
    pub draw_calls: u32,
    /// Who issued them.
    pub draws: Draws,
    /// Pipeline barriers recorded.
    pub barriers: u32,
    /// Whether a culling shader chose the detail.
    #[doc(hidden)]
    pub chose_detail: bool,
    #[doc(hidden)]
    pub submissions: u32,
    /// Instances, the tree above them, lights, nozzles and fires; models are not counted.
    pub instance_upload_bytes: u64,
    /// A list was full, so that something is missing, or detail was lowered to make room.
    pub overflow: bool,
    /// The error that the frame was drawn with: more than was asked for if detail was lowered.
    pub lod_error_pixels: f32,
    /// Pages of geometry and mips of textures that the frame needed and did not have. Coarser ones stood in for them.
    pub missing: u64,
    #[doc(hidden)]
    pub residency: ResidencyStats,
    #[doc(hidden)]
    pub timeline: Timeline,
}

/// What one frame drew of one model. The models' counts add up to those of [`FrameStats`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelCost {
    /// A terrain or a tileset is one model, and each of its tiles an instance.
    pub model: ModelId,
    /// Those that passed culling, impostors included.
    pub instances: u64,
    /// Of the clusters that passed culling.
    pub triangles: u64,
    /// Those of the picture that show it, or its proxies.
    pub pixels: u64,
    /// Those that were drawn into the shadow maps.
    pub shadow_triangles: u64,
}

/// What the GPU held of the world in a frame. Not part of the stable API.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResidencyStats {
    /// Whether it held only what frames had asked for.
    pub is_paged: bool,
    /// For instances, geometry and textures together.
    pub budget_bytes: u64,
    /// Of the instances' arrays, and of the proxies.
    pub instance_bytes: u64,
    /// Of the geometry that was resident.
    pub geometry_bytes: u64,
    /// Of all the geometry of the models that were loaded.
    pub whole_geometry_bytes: u64,
    /// Of the pool that holds the geometry.
    pub pool_bytes: u64,
    /// Of the mips that were resident.
    pub texture_bytes: u64,
    /// Of all the mips of the models that were loaded.
    pub whole_texture_bytes: u64,
    /// What the budget cost the view.
    pub shortfall: Shortfall,
    /// In a world that is held whole, the pages and images that had yet to come.
    pub unread: u64,
    /// For pages.
    pub waited: std::time::Duration,
}

impl ResidencyStats {
    /// Whether detail was lowered for the view to fit the budget.
    pub fn is_short(&self) -> bool {
        self.shortfall != Shortfall::default()
    }
}

/// How far detail has been lowered, everywhere alike, for a view to fit the budget. Not part of the stable API.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shortfall {
    /// No page is read that would mend only this much, in pixels.
    pub error_pixels: f32,
    /// Each texture is this many mips coarser than it was sampled.
    pub dropped_mips: u32,
    /// Some models are drawn as meshes, because their impostors do not fit.
    pub lacks_impostors: bool,
}

/// When a frame's work was done. Not part of the stable API.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// When recording began, and when it ended and the frame was submitted.
    pub recorded: Option<[std::time::Instant; 2]>,
    /// By the GPU's own clock.
    pub gpu_start_ms: f64,
    /// Each stretch of a pass, with its milliseconds. They follow each other with no gaps.
    pub stretches: Vec<(&'static str, f64)>,
}

impl Timeline {
    /// With the stretches of one name added up.
    pub(crate) fn passes(&self) -> Vec<(&'static str, f64)> {
        let mut passes: Vec<(&'static str, f64)> = Vec::new();
        for &(name, ms) in &self.stretches {
            match passes.iter_mut().find(|(other, _)| *other == name) {
                Some((_, sum)) => *sum += ms,
                None => passes.push((name, ms)),
            }
        }
        passes
    }
}

/// How many local lights a frame had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LightCounts {
    /// Those that are loaded, of the kinds that the settings have on.
    pub total: u32,
    /// Those whose range reaches the view, and that have not faded out.
    pub drawn: u32,
    /// Those that cast shadows.
    pub shadowed: u32,
}

/// Each nozzle is in one tier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlumeCounts {
    /// Marched with eddies.
    pub near: u32,
    /// Marched without.
    pub mid: u32,
    /// One sample.
    pub far: u32,
    /// Not drawn.
    pub culled: u32,
    /// Whether they were sorted in this frame.
    pub sorted: bool,
}

/// What is left after each stage of culling but the last, which leaves [`FrameStats::instances`] and
/// [`FrameStats::triangles`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Funnel {
    /// Instances that are shown, in the chunks that passed.
    pub in_kept_chunks: u64,
    /// Those within the view distance.
    pub in_range: u64,
    /// Those in the frustum.
    pub in_frustum: u64,
    /// Those that reach a pixel's centre.
    pub large_enough: u64,
    /// The triangles of the drawn instances, at their level of detail.
    pub selected_triangles: u64,
    /// Those whose clusters are in the frustum, face the eye and reach a pixel's centre.
    pub framed_triangles: u64,
}
