//! The colours of a terrain.

shared! {
    /// Layers that a terrain can have.
    const GROUND_LAYERS: u32 = 8;
    ---
    /// A colour that covers those below it, wherever the ground is within both ranges.
    struct GroundLayer {
        /// Linear.
        color: [f32; 3],
        /// The least and the greatest, as the tangent of half of the angle.
        slope: [f32; 2],
        /// The least and the greatest, in metres.
        elevation: [f32; 2],
    }
}
