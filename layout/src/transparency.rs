//! Blended surfaces.

shared! {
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
