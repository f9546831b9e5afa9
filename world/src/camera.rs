//! Where the picture is taken from.

use glam::{DVec3, Mat3, Vec2, Vec3};

/// A perspective camera that keeps +Y up. It has no far plane.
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
}

impl Camera {
    /// With a 60° field of view.
    pub fn look_at(eye: DVec3, target: DVec3) -> Self {
        let near = (eye.distance(target) as f32 * 0.01).min(0.05);
        Self { eye, target, fov_degrees: 60.0, near, shift_pixels: Vec2::ZERO }
    }

    /// Sees all of the box from `min` to `max`, from in front and above, in a picture `aspect` times as wide as high.
    pub fn framing(min: DVec3, max: DVec3, fov_degrees: f32, aspect: f32) -> Self {
        let center = (min + max) / 2.0;
        let half_size = (max - min) / 2.0;
        let back = DVec3::new(0.35, 0.45, 1.0).normalize();
        let axes = Self::look_at(back, DVec3::ZERO).view_from_world().as_dmat3();
        let slope = (Vec2::new(aspect, 1.0) * (fov_degrees.to_radians() / 2.0).tan() * 0.92).as_dvec2();
        let corners = (0..8)
            .map(|i| axes * (half_size * DVec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }))));
        let distance =
            corners.map(|corner| (corner.truncate().abs() / slope).max_element() - corner.z).fold(0.0, f64::max);
        let distance = if distance > 0.0 { distance } else { 1.0 };
        Self { fov_degrees, ..Self::look_at(center + back * distance, center) }
    }

    /// Why no picture can be taken with this camera, if none can.
    #[doc(hidden)]
    pub fn fault(&self) -> Option<&'static str> {
        let within = |point: DVec3| point.abs().cmple(DVec3::splat(10.0 * crate::transform::LIMIT)).all();
        let checks = [
            (
                within(self.eye) && within(self.target) && self.shift_pixels.is_finite(),
                "a coordinate is not finite or is too large",
            ),
            ((self.target - self.eye).try_normalize().is_some(), "the eye and the target are the same point"),
            (
                self.fov_degrees >= 0.001 && self.fov_degrees < 180.0,
                "the field of view must be from 0.001° to under 180°",
            ),
            (self.near.is_normal() && self.near > 0.0, "the near distance must be positive"),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
    }

    /// The rotation into view space, where x is right, y down and z forward.
    #[doc(hidden)]
    pub fn view_from_world(&self) -> Mat3 {
        let forward = (self.target - self.eye).normalize();
        // Straight down, north (-Z) is at the top.
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let [right, down, forward]: [Vec3; 3] = [right, forward.cross(right), forward].map(|axis| axis.as_vec3());
        Mat3::from_cols(right, down, forward).transpose()
    }

    /// The focal length in pixels, for a picture `height` pixels high.
    #[doc(hidden)]
    pub fn focal(&self, height: u32) -> f32 {
        height as f32 / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan()
    }
}
