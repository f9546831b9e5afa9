//! Blended surfaces.

shared! {
    /// No pass follows a pixel's list beyond this many layers, so that none can run for ever.
    const LONGEST_LAYER_LIST: u32 = 1024;
    /// What lies behind this many is left out.
    const MOST_LAYERS: u32 = 16;
    ---
    /// A blended surface at one pixel. A pixel's layers are linked, in no order.
    struct Layer {
        depth: f32,
        payload: u32,
        alpha: f32,
        /// One more than the index of the next, or 0.
        next: u32,
    }
}
