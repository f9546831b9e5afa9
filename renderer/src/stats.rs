//! What a frame cost.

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
    /// The plumes in each tier.
    pub plumes: PlumeCounts,
    /// Fires that passed culling.
    pub fires: u32,
    /// Draw commands recorded. They are indirect, and some may draw nothing.
    pub draw_calls: u32,
    /// Instances, the tree above them, nozzles and fires; models are not counted.
    pub instance_upload_bytes: u64,
    /// A list was full, so that something is missing, or detail was lowered to make room.
    pub overflow: bool,
    /// The error that the frame was drawn with: more than was asked for if detail was lowered.
    pub lod_error_pixels: f32,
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
