//! The sun's shadow maps.

shared! {
    /// Shadow maps, from the finest.
    const CASCADES: u32 = 4;
    /// Pages along each side of a cascade: a row of them is the bits of one word.
    const SIDE_PAGES: u32 = 32;
    /// Texels around a point that shading may read: it lifts the point by up to 6, and its filter reaches 2 more.
    const SHADOW_REACH: u32 = 8;
    ---
    /// The part of a large triangle that lies in one row of a cascade's pages.
    struct CasterStrip {
        /// The index of its cluster times 128, plus its own.
        triangle: u32,
        row: u32,
    }
}
