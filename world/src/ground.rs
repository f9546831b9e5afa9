//! What shading needs to know of a terrain besides its triangles.

use glam::{DVec2, UVec2};
use gleaner_layout::GroundLayer;

/// A terrain as a whole. Its centre is at x = z = 0.
pub struct Ground {
    /// The columns and rows of `heights`, two of each at least.
    pub size: UVec2,
    /// From the centre to the outermost of them.
    pub half_extent: DVec2,
    /// Row after row from the north, for the shadows of far mountains. All are finite.
    pub heights: Vec<f32>,
    /// The least and the greatest of them.
    pub range: [f32; 2],
    /// From the lowest, which covers all of the ground.
    pub layers: Vec<GroundLayer>,
}

impl std::fmt::Debug for Ground {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Ground({} × {})", self.size.x, self.size.y)
    }
}
