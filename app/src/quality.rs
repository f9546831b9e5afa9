//! The settings that trade the picture for speed. The viewer keeps them between runs.

use std::collections::BTreeSet;

use clap::ValueEnum;
use gleaner::{PlumeSettings, Preset};
use serde::{Deserialize, Serialize};

use crate::cli::DrawArgs;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    pub preset: Preset,
    pub lod_error: f32,
    pub render_scale: f32,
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
        Self {
            render_scale: ((scale * 20.0).round() / 20.0).clamp(0.1, 1.0),
            shadow_size: 256,
            off: [Effect::AmbientOcclusion, Effect::Bloom].into(),
            plume_quality: "low".into(),
            ..Self::default()
        }
    }

    /// With what the command line asks for in place of its own.
    pub fn overridden(mut self, DrawArgs { preset, lod_error, look, plumes, .. }: &DrawArgs) -> Self {
        self.off.extend(if look.plain { Effect::value_variants() } else { &look.off });
        Self {
            preset: preset.unwrap_or(self.preset),
            lod_error: lod_error.unwrap_or(self.lod_error),
            render_scale: look.render_scale.unwrap_or(self.render_scale),
            shadow_size: look.shadow_size.unwrap_or(self.shadow_size),
            plume_quality: plumes.plume_quality.clone().unwrap_or(self.plume_quality),
            plume_half_resolution: plumes.plume_half_resolution || self.plume_half_resolution,
            ..self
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
            ("shadow_size", (64..=8192).contains(&self.shadow_size)),
            ("plume_quality", PlumeSettings::of_quality(&self.plume_quality).is_some()),
        ];
        checks.into_iter().find(|(_, holds)| !holds).map(|(name, _)| name)
    }
}
