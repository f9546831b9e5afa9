//! Rectangles on the ground.

use glam::DVec2;

/// A range of x and z. Streaming ignores height.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub fn around(center: DVec2, half_size: DVec2) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn shifted(self, offset: DVec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn center(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// It is 0 from a point inside.
    pub fn distance(self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length()
    }
}
