//! The options for light, effects and plumes.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, value_parser};
use gleaner::{Diagram, Look, PlumeSettings, Sun, ToneMap};

use super::values::{exposure, haze, not_negative, one_of, render_scale, sun};
use crate::quality::{Effect, Quality};

#[derive(Args, Clone)]
#[command(next_help_heading = "Light and effects")]
pub struct LookArgs {
    /// Sun, ambient light and lamps only, for comparing with peers and references
    #[arg(long)]
    pub plain: bool,
    /// Effects to switch off
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub off: Vec<Effect>,
    /// In degrees, from +X towards +Z and above the horizon [default: the scene's]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = sun)]
    pub sun: Option<Sun>,
    /// An equirectangular image that takes the place of the sky and the sun
    #[arg(long, value_name = "FILE.hdr")]
    pub environment: Option<PathBuf>,
    /// Stops brighter than the sky suggests, or darker if negative [default: the scene's, or 0]
    #[arg(long, value_name = "EV", allow_hyphen_values = true, value_parser = exposure)]
    pub exposure: Option<f32>,
    /// Let the exposure follow the picture's brightness; --exposure then adds to that
    #[arg(long)]
    pub auto_exposure: bool,
    /// The curve from light to colours [default: the scene's, or aces]
    #[arg(long, value_name = "CURVE", value_parser = one_of(ToneMap::ALL, ToneMap::name))]
    pub tone_map: Option<ToneMap>,
    /// Multiplies how much the air pales what is far; 0 is clear [default: the scene's, or 1]
    #[arg(long, value_name = "FACTOR", value_parser = haze)]
    pub haze: Option<f32>,
    /// Draw at this times the size, from 0.1 to 2, and then scale [default: 1]
    #[arg(long, value_name = "SCALE", value_parser = render_scale)]
    pub render_scale: Option<f32>,
    /// The side of each of the four shadow maps [default: 1024]
    #[arg(long, value_name = "TEXELS", value_parser = value_parser!(u32).range(64..=8192))]
    pub shadow_size: Option<u32>,
    /// How far there are shadows [default: across the scene, up to 500 m into it]
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    pub shadow_distance: Option<f32>,
    /// Show how the picture was drawn, and not the picture
    #[arg(long, value_name = "VIEW", value_parser = one_of(Diagram::ALL, Diagram::name))]
    pub show: Option<Diagram>,
}

impl LookArgs {
    /// The scene's `look`, with what these options ask for in place of its own.
    pub fn applied_to(&self, mut look: Look) -> Look {
        look.auto_exposure = self.auto_exposure || (look.auto_exposure && self.exposure.is_none());
        look.exposure = self.exposure.unwrap_or(if self.auto_exposure { 0.0 } else { look.exposure });
        look.haze = self.haze.unwrap_or(look.haze);
        look.tone_map = self.tone_map.unwrap_or(look.tone_map);
        look
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Plumes")]
pub struct PlumeArgs {
    /// Sets the steps and octaves [default: high]
    #[arg(long, value_name = "LEVEL", value_parser = PossibleValuesParser::new(PlumeSettings::QUALITIES))]
    pub plume_quality: Option<String>,
    /// Steps through a near plume
    #[arg(long, value_name = "N")]
    pub plume_steps: Option<u32>,
    /// Steps through one more than 900 m away
    #[arg(long, value_name = "N")]
    pub plume_mid_steps: Option<u32>,
    /// Octaves of the eddies' noise, 1 to 3
    #[arg(long, value_name = "N")]
    pub plume_octaves: Option<u32>,
    /// Draw plumes at half the width and height
    #[arg(long)]
    pub plume_half_resolution: bool,
    /// Techniques to switch off
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub plume_off: Vec<PlumeTechnique>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlumeTechnique {
    Haze,
    BakedNoise,
    SkipEmpty,
    EarlyExit,
    ShareSteps,
    DepthClip,
    Tiers,
    KeepOrder,
}

impl PlumeArgs {
    pub fn settings(&self, quality: &Quality) -> PlumeSettings {
        use PlumeTechnique::*;
        let mut plumes = PlumeSettings::of_quality(&quality.plume_quality).unwrap_or_default();
        let on = |name| !self.plume_off.contains(&name);
        plumes.near_steps = self.plume_steps.unwrap_or(plumes.near_steps);
        plumes.mid_steps = self.plume_mid_steps.unwrap_or(plumes.mid_steps);
        plumes.octaves = self.plume_octaves.unwrap_or(plumes.octaves);
        plumes.half_resolution = quality.plume_half_resolution;
        plumes.haze = on(Haze);
        plumes.baked_noise = on(BakedNoise);
        plumes.skip_empty = on(SkipEmpty);
        plumes.early_exit = on(EarlyExit);
        plumes.share_steps = on(ShareSteps);
        plumes.clip_to_depth = on(DepthClip);
        plumes.always_sort = !on(KeepOrder);
        if !on(Tiers) {
            plumes.detail_distance = f32::INFINITY;
            plumes.cheap_distance = f32::INFINITY;
        }
        plumes.held()
    }
}
