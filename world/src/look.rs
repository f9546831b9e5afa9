//! How a world's light becomes a picture.

use serde::{Deserialize, Serialize};

use crate::limits::is_valid_magnitude;

/// The curve from light to a display's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ToneMap {
    /// Filmic, with strong contrast.
    #[default]
    Aces,
    /// Khronos PBR Neutral, which keeps base colours as they were authored.
    Neutral,
    /// None: what is brighter than white is cut off.
    Linear,
}

impl ToneMap {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Aces, Self::Neutral, Self::Linear];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aces => "aces",
            Self::Neutral => "neutral",
            Self::Linear => "linear",
        }
    }
}

/// Exposure, haze and the tone map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// In stops, from -30 to 30. Each doubles the light. At 0 the exposure suits the sky, or is the automatic one.
    pub exposure: f32,
    /// Whether the exposure follows the brightness of the picture, as an eye does.
    pub auto_exposure: bool,
    /// Multiplies how much the air pales what is far, when the settings have the atmosphere on. At 0 it is clear.
    pub haze: f32,
    /// The curve from light to colours.
    pub tone_map: ToneMap,
}

impl Default for Look {
    fn default() -> Self {
        Self { exposure: 0.0, auto_exposure: false, haze: 1.0, tone_map: ToneMap::default() }
    }
}

impl Look {
    /// Whether a world would accept it.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        self.exposure.abs() <= 30.0 && is_valid_magnitude(self.haze)
    }
}
