//! Where the world lies on a map.

use glam::DVec2;

use crate::crs::{Crs, wrap_longitude};

/// Northings grow towards −Z.
const NORTH_TO_Z: DVec2 = DVec2::new(1.0, -1.0);

/// Ties the world to a coordinate system. The two differ only by a shift, and a scale along each axis.
#[derive(Clone, Debug)]
pub struct MapFrame {
    pub(crate) crs: Crs,
    /// The point at the world's origin.
    pub(crate) origin: DVec2,
    pub(crate) metres_per_unit: DVec2,
}

impl MapFrame {
    /// With the scale that the system has at the origin.
    pub(crate) fn new(crs: Crs, origin: DVec2) -> Self {
        Self { metres_per_unit: crs.metres_per_unit(origin), crs, origin }
    }

    /// The system that the world is aligned with.
    pub fn crs(&self) -> &Crs {
        &self.crs
    }

    /// The x and z of a point in any system, if it can be converted.
    pub fn place_of(&self, point: DVec2, crs: &Crs) -> Option<DVec2> {
        let mut offset = crs.convert(point, &self.crs)? - self.origin;
        if self.crs.is_in_degrees() {
            offset.x = wrap_longitude(offset.x);
        }
        Some(offset * self.metres_per_unit * NORTH_TO_Z)
    }

    /// The reverse of [`place_of`](Self::place_of).
    pub fn point_at(&self, place: DVec2, crs: &Crs) -> Option<DVec2> {
        self.crs.convert(self.origin + place * NORTH_TO_Z / self.metres_per_unit, crs)
    }
}
