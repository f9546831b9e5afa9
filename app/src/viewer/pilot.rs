//! The three cameras.

use glam::{DVec2, DVec3};
use gleaner::{Camera, LoadError, Scene};
use gleaner_scenes::Collider;

use super::input::Intent;
use super::walker::Walker;
use crate::game::CameraMode;

/// Just short of straight up or down, where the heading would be lost.
const MOST_PITCH: f64 = 1.57;
/// A stalled frame does not throw the camera across the map.
const LONGEST_STEP_SECONDS: f64 = 0.25;

impl CameraMode {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Fly => Self::Orbit,
            Self::Orbit => Self::Walk,
            Self::Walk => Self::Fly,
        }
    }
}

pub struct Pilot {
    pub mode: CameraMode,
    metres_per_second: f64,
    walker: Option<Walker>,
    collider: Collider,
    bounds: [DVec3; 2],
}

impl Pilot {
    /// It starts fast enough to reach the camera's target in a few seconds.
    pub fn new(scene: &Scene, camera: &Camera, mode: CameraMode) -> Self {
        let bounds = scene.bounds();
        let across = bounds[0].distance(bounds[1]);
        let least_speed = (across / 50.0).min(5.0);
        let metres_per_second = (camera.eye.distance(camera.target) / 6.0).max(least_speed);
        Self { mode, metres_per_second, walker: None, collider: scene.collider(), bounds }
    }

    /// The camera has been put somewhere else, so a player who walks must find the ground there.
    pub fn land_again(&mut self) {
        self.walker = None;
    }

    pub fn advance(&mut self, camera: &mut Camera, intent: Intent, seconds: f64) -> Result<(), LoadError> {
        // A file's camera keeps its roll until the user takes it over.
        if intent.turn != DVec2::ZERO {
            camera.roll_degrees = 0.0;
        }
        let (forward, mut distance) = (camera.target - camera.eye).normalize_and_length();
        // Clockwise from -Z. The sums with zero turn -0 into 0, so that a camera that looks straight down heads for -Z.
        let heading_radians = (forward.x + 0.0).atan2(0.0 - forward.z) + intent.turn.x;
        let pitch_radians = forward.y.clamp(-1.0, 1.0).asin() + intent.turn.y;
        let heading = DVec2::from_angle(heading_radians);
        let pitch = DVec2::from_angle(pitch_radians.clamp(-MOST_PITCH, MOST_PITCH));
        let right = DVec3::new(heading.x, 0.0, heading.y);
        let ahead = DVec3::new(heading.y, 0.0, -heading.x);
        let forward = ahead * pitch.x + DVec3::Y * pitch.y;
        let seconds = seconds.min(LONGEST_STEP_SECONDS);
        let motion = intent.motion;
        let zoom = 1.25f64.powf(intent.wheel_notches);
        let haste = if intent.hurry { 5.0 } else { 1.0 };
        let wish = |onward: DVec3| (right * motion.x + DVec3::Y * motion.y + onward * motion.z).clamp_length_max(1.0);
        self.walker.take_if(|_| self.mode != CameraMode::Walk);
        match self.mode {
            CameraMode::Fly => {
                self.metres_per_second = (self.metres_per_second * zoom).clamp(1e-4, 1e6);
                camera.eye += wish(forward) * self.metres_per_second * haste * seconds;
            }
            CameraMode::Orbit => {
                distance = (distance / zoom).clamp(1e-3, 1e8);
                camera.eye = camera.target + wish(ahead) * distance * 0.5 * haste * seconds - forward * distance;
            }
            CameraMode::Walk => {
                let mut cast = |origin, direction, limit| self.collider.cast(origin, direction, limit);
                let [min, max] = self.bounds;
                let mut walker = match self.walker.take() {
                    Some(walker) => walker,
                    None => {
                        let over_scene = camera.eye.clamp(min, max).with_y(camera.eye.y);
                        Walker::land(over_scene, min.y..=max.y, &mut cast)?
                    }
                };
                let push = (right * motion.x + ahead * motion.z).clamp_length_max(1.0) * haste.min(2.0);
                walker.advance(push, motion.y > 0.5, seconds, &mut cast)?;
                camera.eye = self.walker.insert(walker).eye();
            }
        }
        camera.target = camera.eye + forward * distance;
        Ok(())
    }
}
