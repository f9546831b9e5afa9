//! Elevations on a grid, and the surface between them.

use glam::{DVec2, UVec2, Vec2};

/// A grid of elevations in metres, with its centre at x = z = 0. Its first row is the northernmost.
///
/// Each square between four samples is two triangles, which share the diagonal from north-west to south-east. There is
/// no ground in a triangle that touches a sample without data.
pub struct Heightfield {
    size: UVec2,
    cell_size: DVec2,
    /// NaN where there is no data.
    heights: Vec<f32>,
    range: [f32; 2],
}

/// The ground at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundPoint {
    /// In metres.
    pub height: f32,
    /// The rise for each metre along x and along z.
    pub gradient: Vec2,
}

impl Heightfield {
    /// `size` is the count of columns and of rows, and `cell_size` the metres between them.
    ///
    /// # Panics
    /// Unless there are two columns and two rows at least, and a height for each.
    pub fn new(size: UVec2, cell_size: DVec2, heights: Vec<f32>) -> Self {
        assert!(size.min_element() >= 2 && heights.len() == size.x as usize * size.y as usize);
        let least = heights.iter().copied().fold(f32::INFINITY, f32::min);
        let greatest = heights.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let range = if least <= greatest { [least, greatest] } else { [0.0; 2] };
        Self { size, cell_size, heights, range }
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The metres from one column to the next, and from one row to the next.
    pub fn cell_size(&self) -> DVec2 {
        self.cell_size
    }

    /// The least and the greatest height.
    pub fn range(&self) -> [f32; 2] {
        self.range
    }

    /// Row after row, with NaN where there is no data.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// From the centre to the outermost samples, along x and z.
    pub fn half_extent(&self) -> DVec2 {
        (self.size - 1).as_dvec2() * self.cell_size / 2.0
    }

    /// The height in a column and a row. It is NaN where there is no data.
    #[inline]
    pub fn sample(&self, at: UVec2) -> f32 {
        self.heights[at.y as usize * self.size.x as usize + at.x as usize]
    }

    /// The x and z of a sample.
    #[inline]
    pub fn place_of(&self, at: UVec2) -> DVec2 {
        at.as_dvec2() * self.cell_size - self.half_extent()
    }

    /// The column and the row of a place, with their fractions.
    #[inline]
    pub fn grid_position(&self, place: DVec2) -> DVec2 {
        (place + self.half_extent()) / self.cell_size
    }

    /// The ground at an x and a z, if there is any.
    #[inline]
    pub fn ground_at(&self, place: DVec2) -> Option<GroundPoint> {
        let position = self.grid_position(place);
        let is_inside = position.cmpge(DVec2::ZERO).all() && position.cmple((self.size - 1).as_dvec2()).all();
        if !is_inside {
            return None;
        }
        let corner = position.as_uvec2().min(self.size - 2);
        let within = (position - corner.as_dvec2()).as_vec2();
        let first = self.sample(corner);
        let last = self.sample(corner + 1);
        let rise = if within.x >= within.y {
            let north_east = self.sample(corner + UVec2::X);
            Vec2::new(north_east - first, last - north_east)
        } else {
            let south_west = self.sample(corner + UVec2::Y);
            Vec2::new(last - south_west, south_west - first)
        };
        let height = first + rise.x * within.x + rise.y * within.y;
        (!height.is_nan()).then(|| GroundPoint { height, gradient: rise / self.cell_size.as_vec2() })
    }

    /// From the centre to the outer edges of the outermost cells, which are half a cell beyond their samples.
    pub fn outer_half_extent(&self) -> DVec2 {
        self.size.as_dvec2() * self.cell_size / 2.0
    }

    /// Whether a place is within those edges.
    pub fn covers(&self, place: DVec2) -> bool {
        place.abs().cmple(self.outer_half_extent()).all()
    }

    /// The height that a thing stands at. Beyond the outermost samples but within their cells, it is that of the rim.
    pub fn standing_height(&self, place: DVec2) -> Option<f32> {
        // Rounding must not put a place on the rim outside it.
        let rim = self.half_extent() * (1.0 - 1e-12);
        let ground = self.covers(place).then(|| self.ground_at(place.clamp(-rim, rim)))??;
        Some(ground.height)
    }
}

impl std::fmt::Debug for Heightfield {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Heightfield({} × {})", self.size.x, self.size.y)
    }
}
