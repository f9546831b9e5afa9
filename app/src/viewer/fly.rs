//! The fly camera.

use std::collections::HashSet;
use std::time::Duration;

use glam::{DVec2, DVec3};
use gleaner::Camera;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

pub const HELP: &str =
    "Drag to look. W, A, S, D to fly; Q and E to sink and rise; Shift to hurry; the wheel sets the speed. Esc quits.";

const RADIANS_PER_PIXEL: f64 = 0.004;
/// Just short of straight up or down, where the heading would be lost.
const MOST_PITCH: f64 = 1.57;
/// A stalled frame does not throw the camera across the map.
const LONGEST_STEP: Duration = Duration::from_millis(250);

pub struct Fly {
    /// Clockwise from -Z, and up from the horizon.
    angles: DVec2,
    metres_per_second: f64,
    /// By their place on the keyboard, whatever its layout.
    held: HashSet<KeyCode>,
    cursor: Option<DVec2>,
    dragging: bool,
}

impl Fly {
    /// It starts fast enough to reach the camera's target in a few seconds.
    pub fn new(camera: &Camera) -> Self {
        let (forward, distance) = (camera.target - camera.eye).normalize_and_length();
        let angles = DVec2::new((forward.x + 0.0).atan2(0.0 - forward.z), forward.y.asin());
        Self { angles, metres_per_second: distance / 6.0, held: HashSet::new(), cursor: None, dragging: false }
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::KeyboardInput { ref event, .. } => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    let _ = if event.state.is_pressed() { self.held.insert(key) } else { self.held.remove(&key) };
                }
            }
            WindowEvent::MouseInput { state, .. } => self.dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = DVec2::new(position.x, -position.y);
                if let Some(last) = self.cursor.replace(cursor).filter(|_| self.dragging) {
                    self.angles += (cursor - last) * RADIANS_PER_PIXEL;
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                self.metres_per_second = (self.metres_per_second * 1.25f64.powf(notches)).clamp(1e-4, 1e6);
            }
            WindowEvent::Focused(false) => (self.held, self.dragging) = Default::default(),
            _ => {}
        }
    }

    pub fn advance(&mut self, camera: &mut Camera, elapsed: Duration) {
        use KeyCode::*;
        self.angles.y = self.angles.y.clamp(-MOST_PITCH, MOST_PITCH);
        let (heading, pitch) = (DVec2::from_angle(self.angles.x), DVec2::from_angle(self.angles.y));
        let forward = DVec3::new(heading.y * pitch.x, pitch.y, -heading.x * pitch.x);
        let held = |keys: [KeyCode; 2]| f64::from(keys.iter().any(|key| self.held.contains(key)));
        let wish = forward * (held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]))
            + DVec3::new(heading.x, 0.0, heading.y) * (held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]))
            + DVec3::Y * (held([KeyE, Space]) - held([KeyQ, ControlLeft]));
        let speed = self.metres_per_second * (1.0 + 4.0 * held([ShiftLeft, ShiftRight]));
        camera.eye += wish.normalize_or_zero() * speed * elapsed.min(LONGEST_STEP).as_secs_f64();
        camera.target = camera.eye + forward;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_view_that_it_was_given_and_flies_along_it() {
        let mut camera = Camera::look_at(DVec3::new(1.0, 5.0, 2.0), DVec3::new(41.0, -15.0, 42.0));
        let mut fly = Fly::new(&camera);
        fly.held.insert(KeyCode::KeyW);
        fly.advance(&mut camera, Duration::from_millis(150));
        assert!(camera.eye.abs_diff_eq(DVec3::new(2.0, 4.5, 3.0), 1e-9));
        assert!((camera.target - camera.eye).abs_diff_eq(DVec3::new(2.0, -1.0, 2.0) / 3.0, 1e-9));
    }
}
