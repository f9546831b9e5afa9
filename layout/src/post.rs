//! What finishes a picture.

shared! {
    /// Each level of bloom has half the sides of the one before, and the first a quarter of the picture's.
    const BLOOM_LEVELS: u32 = 5;
    /// Tone map: Narkowicz's fit of the ACES curve.
    const ACES_CURVE: u32 = 0;
    /// Tone map: Khronos PBR Neutral.
    const NEUTRAL_CURVE: u32 = 1;
    /// Tone map: none.
    const LINEAR_CURVE: u32 = 2;
    ---
    /// A corner of a triangle that is drawn over the picture.
    struct CanvasVertex {
        /// In pixels of the output.
        position: [f32; 2],
        /// In texels of the canvas's image.
        texel: [f32; 2],
        /// The least x and y and the greatest that are drawn.
        clip: [f32; 4],
        /// Premultiplied sRGB bytes, as the image's are.
        color: u32,
    }
}
