//! Rectangles on the ground.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A range of x and z.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub fn around(center: DVec2, half_size: DVec2) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// Under the box with these corners.
    pub fn under([min, max]: [DVec3; 2]) -> Self {
        Self { min: min.xz(), max: max.xz() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn shifted(self, offset: DVec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// Whether a point lies in it. The greater edges belong to its neighbours.
    pub fn holds(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The corners of the box that stands on it between these heights.
    pub fn between(self, [low, high]: [f64; 2]) -> [DVec3; 2] {
        [DVec3::new(self.min.x, low, self.min.y), DVec3::new(self.max.x, high, self.max.y)]
    }

    pub fn center(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// It is 0 from a point inside.
    pub fn distance(self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length()
    }
}
