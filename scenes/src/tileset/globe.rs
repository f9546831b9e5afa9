//! The WGS 84 ellipsoid, and the Earth-centred axes that tilesets on it use.

use glam::{DMat3, DVec3};

/// In metres.
pub(super) const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);
/// Each gains two digits of a latitude.
const ITERATIONS: usize = 8;

/// A point by the ellipsoid, in radians and metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Geodetic {
    pub longitude: f64,
    pub latitude: f64,
    pub height: f64,
}

impl Geodetic {
    pub fn of(point: DVec3) -> Self {
        let from_axis = point.truncate().length();
        let mut latitude = point.z.atan2(from_axis);
        for _ in 0..ITERATIONS {
            latitude = (point.z + ECCENTRICITY_SQUARED * normal_radius(latitude) * latitude.sin()).atan2(from_axis);
        }
        let ground = Self { longitude: point.y.atan2(point.x), latitude, height: 0.0 };
        Self { height: (point - ground.position()).dot(ground.up()), ..ground }
    }

    /// From the Earth's centre.
    pub fn position(self) -> DVec3 {
        let radius = normal_radius(self.latitude);
        self.up() * (radius + self.height) - DVec3::Z * ECCENTRICITY_SQUARED * radius * self.latitude.sin()
    }

    /// Its columns point east, north and up.
    pub fn axes(self) -> DMat3 {
        let east = DVec3::new(-self.longitude.sin(), self.longitude.cos(), 0.0);
        DMat3::from_cols(east, self.up().cross(east), self.up())
    }

    fn up(self) -> DVec3 {
        let across = self.latitude.cos();
        DVec3::new(across * self.longitude.cos(), across * self.longitude.sin(), self.latitude.sin())
    }
}

/// From the surface along its normal to the Earth's axis.
fn normal_radius(latitude: f64) -> f64 {
    EQUATORIAL_RADIUS / (1.0 - ECCENTRICITY_SQUARED * latitude.sin().powi(2)).sqrt()
}
