//! The pictures of how a frame was drawn.

/// What can be shown in place of the picture. Impostors are purple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagram {
    /// From blue for full detail to red for an error of a metre.
    Lod,
    /// A colour for each.
    Clusters,
    /// A colour for each.
    Chunks,
    /// From blue for one fragment a pixel to red for 32.
    Overdraw,
    /// Green for compute, and orange for hardware.
    Rasteriser,
    /// The depth pyramid's second level, from blue for near to red for far.
    Pyramid,
    /// The triangles that the frame draws of each pixel's model, from blue for a hundred to red for ten million.
    Cost,
}

impl Diagram {
    /// Every one.
    pub const ALL: &[Self] =
        &[Self::Lod, Self::Clusters, Self::Chunks, Self::Overdraw, Self::Rasteriser, Self::Pyramid, Self::Cost];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["lod", "clusters", "chunks", "overdraw", "rasteriser", "pyramid", "cost"][self as usize]
    }
}
