//! What temporal anti-aliasing needs to know of the frame before. Its pass is `post/antialias.rs`.

use glam::Vec2;
use gleaner_layout::Moved;
use gleaner_world::{Camera, MoveTracker, World};

use crate::settings::Settings;

/// Places in the pixel, in eighths, no two in one row or column. The last is its centre, so that a settled picture's
/// depths and ids are those of a plain one.
const JITTER: [[f32; 2]; 8] =
    [[-3.0, 1.0], [3.0, -1.0], [-1.0, -3.0], [1.0, 3.0], [-2.0, -2.0], [2.0, 2.0], [4.0, -4.0], [0.0, 0.0]];

/// An upscaled picture takes more frames to give each of its pixels as many samples, but no more than this.
const LONGEST_CYCLE: u32 = 32;
/// The multiples of these, less their whole parts, spread evenly over a square (Roberts 2018).
const PLASTIC_FRACTIONS: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

/// Its multiples, less their whole parts, spread evenly from 0 to 1.
const GOLDEN_RATIO_FRACTION: f64 = 0.618_034;

/// The frame that anti-aliasing last resolved.
#[derive(Clone, Copy)]
pub(crate) struct LastFrame {
    pub camera: Camera,
    pub time: f64,
    size: [u32; 2],
    /// How many frames are in its picture.
    pub frames: u32,
}

/// How one frame follows from the last.
pub(crate) struct Temporal {
    /// If there is none, it is like this frame, and has no frames in its picture.
    pub last: LastFrame,
    /// The instances that have moved since, by ascending slot.
    pub moved: Vec<Moved>,
    /// How far this frame is shifted, in its own pixels.
    pub jitter_pixels: Vec2,
}

/// After this many frames the places in the pixel repeat. The last is its centre.
pub(crate) fn cycle_length(settings: &Settings) -> u32 {
    let scale = settings.upscaled_from().unwrap_or(1.0);
    ((JITTER.len() as f32 / (scale * scale)).ceil() as u32).min(LONGEST_CYCLE)
}

fn jitter_pixels(frame: u32, cycle_length: u32) -> Vec2 {
    let place = frame % cycle_length;
    if cycle_length as usize == JITTER.len() {
        return Vec2::from(JITTER[place as usize]) / 8.0;
    }
    (PLASTIC_FRACTIONS * (cycle_length - 1 - place) as f32 + 0.5).fract() - 0.5
}

impl Temporal {
    pub fn dither_phase(&self) -> f32 {
        (f64::from(self.last.frames) * GOLDEN_RATIO_FRACTION).fract() as f32
    }

    /// This frame's share in an even average of all frames so far.
    pub fn fresh_share(&self) -> f32 {
        1.0 / (self.last.frames as f32 + 1.0)
    }
}

/// One camera's, from frame to frame.
#[derive(Default)]
pub(crate) struct TemporalHistory {
    last: Option<LastFrame>,
    moves: Option<MoveTracker>,
}

impl TemporalHistory {
    /// The next frame starts anti-aliasing afresh.
    pub fn forget_picture(&mut self) {
        self.last = None;
    }

    /// Says how this frame follows from the last, and makes it the last. `None` without anti-aliasing.
    pub fn advance(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Option<Temporal> {
        if !settings.antialiasing {
            *self = Self::default();
            return None;
        }
        let now = LastFrame { camera: *camera, time: settings.time, size: settings.resolved_size(), frames: 0 };
        let last = self.last.filter(|last| last.size == now.size).unwrap_or(now);
        self.last = Some(LastFrame { frames: last.frames.wrapping_add(1), ..now });
        self.moves.take_if(|tracker| !tracker.follows(world));
        let moved = self.moves.get_or_insert_with(|| world.track_moves()).take(world);
        Some(Temporal { last, moved, jitter_pixels: jitter_pixels(last.frames, cycle_length(settings)) })
    }
}
