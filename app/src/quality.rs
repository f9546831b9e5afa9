//! The settings that trade the picture for speed. The viewer keeps them between runs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use gleaner::{PlumeSettings, Preset};
use serde::{Deserialize, Serialize};

/// The frame times that can be aimed at.
pub const FRAME_TIMES_MS: RangeInclusive<f32> = 1.0..=1000.0;
/// What a software driver can draw several times a second.
const SOFTWARE_PIXELS: f32 = 150_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Shadows,
    AmbientOcclusion,
    Antialiasing,
    Bloom,
    Atmosphere,
    LeafLight,
    Wind,
    Firelight,
    Lamps,
}

impl Effect {
    /// Those that a plain picture lacks. Lamps are a part of the scene, as the sun is.
    pub fn beyond_plain() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied().filter(|&effect| effect != Self::Lamps)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    pub preset: Preset,
    pub lod_error: f32,
    pub render_scale: f32,
    /// The viewer lowers the render scale while the GPU takes longer over a frame.
    pub frame_time_ms: Option<f32>,
    pub shadow_size: u32,
    pub off: BTreeSet<Effect>,
    pub plume_quality: String,
    pub plume_half_resolution: bool,
    pub vsync: bool,
}

impl Default for Quality {
    fn default() -> Self {
        Self {
            preset: Preset::Max,
            lod_error: 1.0,
            render_scale: 1.0,
            frame_time_ms: None,
            shadow_size: 1024,
            off: BTreeSet::new(),
            plume_quality: "high".into(),
            plume_half_resolution: false,
            vsync: true,
        }
    }
}

impl Quality {
    /// For a window of this size that the CPU draws.
    pub fn for_software([width, height]: [u32; 2]) -> Self {
        let scale = (SOFTWARE_PIXELS / (width as f32 * height as f32)).sqrt();
        let in_twentieths = (scale * 20.0).round() / 20.0;
        Self {
            render_scale: in_twentieths.clamp(0.1, 1.0),
            shadow_size: 256,
            off: [Effect::AmbientOcclusion, Effect::Bloom].into(),
            plume_quality: "low".into(),
            ..Self::default()
        }
    }

    pub fn has(&self, effect: Effect) -> bool {
        !self.off.contains(&effect)
    }

    /// The name of a setting that is out of range, if one is.
    pub fn fault(&self) -> Option<&'static str> {
        let checks = [
            ("lod_error", (0.0..=1e6).contains(&self.lod_error)),
            ("render_scale", (0.1..=2.0).contains(&self.render_scale)),
            ("frame_time_ms", self.frame_time_ms.is_none_or(|ms| FRAME_TIMES_MS.contains(&ms))),
            ("shadow_size", (64..=8192).contains(&self.shadow_size)),
            ("plume_quality", PlumeSettings::of_quality(&self.plume_quality).is_some()),
        ];
        checks.into_iter().find(|(_, holds)| !holds).map(|(name, _)| name)
    }
}
