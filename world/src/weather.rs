//! Sun, moon, wind and fog.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::la_fabrik;
use crate::limits::is_valid_magnitude;

/// Gusts that run across the world and bend the models that [sway](crate::World::set_sway). The defaults are La-Fabrik's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wind {
    /// Where it blows to, in radians from +X towards +Z.
    pub direction: f32,
    /// How fast plants swing, in radians a second.
    pub speed: f32,
    /// Multiplies each model's sway.
    pub strength: f32,
    /// How close the gusts follow each other, in radians a metre.
    pub gusts: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self {
            direction: la_fabrik::WIND_DIRECTION,
            speed: la_fabrik::WIND_SPEED,
            strength: la_fabrik::WIND_STRENGTH,
            gusts: la_fabrik::WIND_GUSTS,
        }
    }
}

impl Wind {
    pub(crate) fn is_valid(&self) -> bool {
        self.direction.is_finite()
            && [self.speed, self.strength, self.gusts].iter().all(|&value| is_valid_magnitude(value))
    }

    /// The phases of the two waves at a place and time, in turns from 0 to 1.
    #[doc(hidden)]
    pub fn phases(&self, place: DVec3, seconds: f64) -> [f32; 2] {
        let along = DVec2::from_angle(self.direction.into()).dot(place.xz()) * f64::from(self.gusts);
        let swing = f64::from(self.speed) * seconds;
        [along + swing, 0.37 * along + 0.63 * swing].map(|radians| (radians / TAU).rem_euclid(1.0) as f32)
    }
}

/// Fog, which hides the end of a short view distance. The default is La-Fabrik's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Linear.
    pub color: Vec3,
    /// At view depth z the share of fog is 1 − exp(−(density × z)²).
    pub density: f32,
    /// If set, the share instead rises smoothly from 0 to 1 between these depths.
    pub range: Option<[f32; 2]>,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: la_fabrik::FOG_COLOR, density: la_fabrik::FOG_DENSITY, range: None }
    }
}

impl Fog {
    /// Whether a world would accept it.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        let ordered =
            self.range.is_none_or(|[near, far]| is_valid_magnitude(near) && is_valid_magnitude(far) && near < far);
        ordered && is_valid_magnitude(self.density) && self.color.to_array().into_iter().all(is_valid_magnitude)
    }
}

/// The sun. The sky's colours and the exposure follow from its height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// From +X towards +Z.
    pub azimuth_degrees: f32,
    /// Above the horizon, from -90 to 90. Dusk is at about 3, and night below -10.
    pub elevation_degrees: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self::at(26.0, 33.0)
    }
}

impl Sun {
    /// Below this elevation in degrees the sun gives no light, and the moon begins to.
    #[doc(hidden)]
    pub const NIGHTFALL_DEGREES: f32 = -4.0;

    /// In degrees.
    pub fn at(azimuth_degrees: f32, elevation_degrees: f32) -> Self {
        Self { azimuth_degrees, elevation_degrees }
    }

    /// Towards it.
    pub fn direction(&self) -> Vec3 {
        let level = Vec2::from_angle(self.azimuth_degrees.to_radians());
        let up = Vec2::from_angle(self.elevation_degrees.to_radians());
        Vec3::new(level.x * up.x, up.y, level.y * up.x)
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.azimuth_degrees.is_finite() && self.elevation_degrees.abs() <= 90.0
    }
}

/// The moon, which is always full. It shows and casts shadows once the sun has set, unless it has set too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moon {
    /// From +X towards +Z.
    pub azimuth_degrees: f32,
    /// Above the horizon, from -90 to 90.
    pub elevation_degrees: f32,
}

impl Default for Moon {
    fn default() -> Self {
        Self::at(-60.0, 35.0)
    }
}

impl Moon {
    /// In degrees.
    pub fn at(azimuth_degrees: f32, elevation_degrees: f32) -> Self {
        Self { azimuth_degrees, elevation_degrees }
    }

    pub(crate) fn as_sun(self) -> Sun {
        Sun::at(self.azimuth_degrees, self.elevation_degrees)
    }
}
