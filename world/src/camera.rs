//! Where the picture is taken from.

use glam::{DVec3, Mat3, Vec2};

use crate::limits::MAX_COORDINATE;

/// A perspective camera that keeps +Y up, unless it is rolled. It has no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// Nothing is drawn nearer than this along the view axis.
    pub near: f32,
    /// Moves the picture right and down by this many pixels: for supersampling, or to draw a picture in parts.
    pub shift_pixels: Vec2,
    /// How far it is turned about the way that it looks, anticlockwise as seen from behind it.
    pub roll_degrees: f32,
}

impl Camera {
    /// With a 60° field of view.
    pub fn look_at(eye: DVec3, target: DVec3) -> Self {
        let near = (eye.distance(target) as f32 * 0.01).min(0.05);
        Self { eye, target, fov_degrees: 60.0, near, shift_pixels: Vec2::ZERO, roll_degrees: 0.0 }
    }

    /// Sees all of the box from `min` to `max`, from in front and above, in a picture `aspect` times as wide as high.
    pub fn framing(min: DVec3, max: DVec3, fov_degrees: f32, aspect: f32) -> Self {
        let center = (min + max) / 2.0;
        let half_size = (max - min) / 2.0;
        let back = DVec3::new(0.35, 0.45, 1.0).normalize();
        let axes = Self::look_at(back, DVec3::ZERO).view_from_world().as_dmat3();
        let slope = (Vec2::new(aspect, 1.0) * (fov_degrees.to_radians() / 2.0).tan() * 0.92).as_dvec2();
        let mut distance: f64 = 0.0;
        for index in 0..8 {
            let sign = |bit: u32| if index & bit == 0 { -1.0 } else { 1.0 };
            let corner = axes * (half_size * DVec3::new(sign(1), sign(2), sign(4)));
            distance = distance.max((corner.truncate().abs() / slope).max_element() - corner.z);
        }
        let distance = if distance > 0.0 { distance } else { 1.0 };
        Self { fov_degrees, ..Self::look_at(center + back * distance, center) }
    }

    /// Why no picture can be taken with this camera, if none can.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<&'static str> {
        let within = |point: DVec3| point.abs().cmple(DVec3::splat(10.0 * MAX_COORDINATE)).all();
        if !(within(self.eye) && within(self.target) && self.shift_pixels.is_finite() && self.roll_degrees.is_finite())
        {
            Some("a coordinate is not finite or is too large")
        } else if (self.target - self.eye).try_normalize().is_none() {
            Some("the eye and the target are the same point")
        } else if !(0.001..180.0).contains(&self.fov_degrees) {
            Some("the field of view must be from 0.001° to under 180°")
        } else if !(self.near.is_normal() && self.near > 0.0) {
            Some("the near distance must be positive")
        } else {
            None
        }
    }

    /// The rotation into view space, where x is right, y down and z forward.
    #[doc(hidden)]
    pub fn view_from_world(&self) -> Mat3 {
        let forward = (self.target - self.eye).normalize();
        // Straight down, north (-Z) is at the top.
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let down = forward.cross(right);
        let level = Mat3::from_cols(right.as_vec3(), down.as_vec3(), forward.as_vec3()).transpose();
        Mat3::from_rotation_z(self.roll_degrees.to_radians()) * level
    }

    /// Where its view begins: the eye, or the middle of the near plane if that lies more than a metre ahead.
    #[doc(hidden)]
    pub fn front(&self) -> DVec3 {
        let ahead = if self.near > 1.0 { self.near } else { 0.0 };
        self.eye + (self.target - self.eye).normalize() * f64::from(ahead)
    }

    /// The focal length in pixels, for a picture `height` pixels high.
    #[doc(hidden)]
    pub fn focal(&self, height: u32) -> f32 {
        height as f32 / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan()
    }
}
