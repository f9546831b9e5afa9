//! Point and spot lights, as glTF's `KHR_lights_punctual` defines them.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3};
use gleaner_layout::{LUX_PER_UNIT, LampRecord};

/// A light with no range ends where it would give this many lux. That takes under 2% from 0.15 lux and more.
const FAINTEST_LUX: f32 = 0.02;
/// In metres. It keeps the light finite on a surface that touches it.
const LEAST_RADIUS: f32 = 1e-3;
/// Of an intensity or a distance.
const GREATEST: f32 = 1e9;

/// A point light or a spot light, in glTF's units. It is not scaled with what it is mounted on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Linear. It multiplies the intensity.
    pub color: Vec3,
    /// In candelas, which are lux at a metre.
    pub intensity: f32,
    /// In metres. The light fades to nothing there. Without one, it reaches as far as it gives a fiftieth of a lux.
    pub range: Option<f32>,
    /// A spot light has one, around its mount's +Z.
    pub cone: Option<Cone>,
    /// Whether it casts shadows while it is among the most important lights.
    pub shadows: bool,
    /// In metres. What is nearer to the light, such as its own bulb, casts no shadow and gets no more light.
    pub radius: f32,
}

/// Where a spot light shines. Both angles are in radians from its axis, and no more than a quarter turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// It has its full intensity up to here.
    pub inner: f32,
    /// It has none from here on.
    pub outer: f32,
}

/// A light where a file has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLight {
    /// What it gives.
    pub light: Light,
    /// Where it is.
    pub position: DVec3,
    /// The way that a spot light shines. It has a length of 1.
    pub direction: Vec3,
}

impl Light {
    /// One that shines every way, with `intensity` candelas, and casts shadows.
    pub fn point(color: Vec3, intensity: f32) -> Self {
        Self { color, intensity, range: None, cone: None, shadows: true, radius: 0.1 }
    }

    /// One that shines along its mount's +Z.
    pub fn spot(color: Vec3, intensity: f32, cone: Cone) -> Self {
        Self { cone: Some(cone), ..Self::point(color, intensity) }
    }

    /// The part of it that is out of range, if one is.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<&'static str> {
        let is_amount = |value: f32| (0.0..=GREATEST).contains(&value);
        // Files round a quarter turn either way.
        let is_cone = |Cone { inner, outer }| 0.0 <= inner && inner <= outer && outer <= FRAC_PI_2 + 1e-3;
        let checks = [
            ("a light's colour", self.color.to_array().into_iter().all(|channel| (0.0..=1e6).contains(&channel))),
            ("a light's intensity", is_amount(self.intensity)),
            ("a light's range", self.range.is_none_or(|range| range > 0.0 && is_amount(range))),
            ("a light's cone", self.cone.is_none_or(is_cone)),
            ("a light's radius", is_amount(self.radius)),
        ];
        checks.into_iter().find(|(_, holds)| !holds).map(|(name, _)| name)
    }

    /// As the GPU reads it.
    #[doc(hidden)]
    pub fn record(&self) -> LampRecord {
        let candelas = self.color * self.intensity;
        let mut record = LampRecord {
            intensity: (candelas / LUX_PER_UNIT).into(),
            range: self.range.unwrap_or((candelas.max_element() / FAINTEST_LUX).sqrt()),
            cone_scale: 0.0,
            cone_offset: 1.0,
            bulb_radius: self.radius.max(LEAST_RADIUS) * if self.shadows { 1.0 } else { -1.0 },
        };
        if let Some(Cone { inner, outer }) = self.cone {
            record.cone_scale = 1.0 / (inner.cos() - outer.cos()).max(0.001);
            record.cone_offset = -outer.cos() * record.cone_scale;
        }
        record
    }
}
