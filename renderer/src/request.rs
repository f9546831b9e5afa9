//! What one frame is asked to show.

use gleaner_layout::{ACES_CURVE, LINEAR_CURVE, NEUTRAL_CURVE};
use gleaner_shaders::common::View;
use gleaner_world::{Camera, Snapshot, ToneMap, World};

use crate::hooks::Hooks;
use crate::settings::Settings;
use crate::temporal::Temporal;

/// Every feature may read this. It holds nothing on the GPU.
pub(crate) struct Request<'a> {
    pub world: &'a World,
    /// The world's tree and emitters at the frame's time.
    pub snapshot: &'a Snapshot<'a>,
    /// The shaders that have the world's hooks in them.
    pub hooks: &'a Hooks,
    pub camera: &'a Camera,
    pub settings: &'a Settings,
    /// The camera, for shaders.
    pub view: View,
    /// `None` without anti-aliasing.
    pub temporal: Option<Temporal>,
    /// Whether it is one of those that settle. No other frame is in flight then, or nothing is planned.
    pub is_settling: bool,
    /// Whether the picture's bytes have blue first, as most windows want them.
    pub bgra: bool,
}

impl Request<'_> {
    /// The world's tone map, as the layout numbers them.
    pub fn tone_curve(&self) -> u32 {
        match self.world.look().tone_map {
            ToneMap::Neutral => NEUTRAL_CURVE,
            ToneMap::Linear => LINEAR_CURVE,
            _ => ACES_CURVE,
        }
    }
}
