//! The sun's shadow maps.

shared! {
    /// Shadow maps, from the finest.
    const CASCADES: u32 = 4;
    ---
}
