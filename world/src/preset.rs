//! Quality presets.

use crate::la_fabrik::{self, Quality};

/// How far a player sees, and in how much detail. The distances are La-Fabrik's, horizontal and in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// 10 m, in fog, with low-detail models.
    Low,
    /// 20 m, in fog, with low-detail models.
    Medium,
    /// 35 m, with regular models within 10 m.
    High,
    /// 50 m, with regular models within 20 m.
    Ultra,
    /// No limit, and regular models everywhere.
    #[default]
    Max,
}

impl Preset {
    /// From the least to the most.
    pub const ALL: &[Self] = &[Self::Low, Self::Medium, Self::High, Self::Ultra, Self::Max];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Ultra => "ultra",
            Self::Max => "max",
        }
    }

    /// What is nearer is loaded and drawn.
    pub fn view_distance(self) -> f32 {
        self.quality().view_metres
    }

    /// What is farther is unloaded.
    pub fn unload_distance(self) -> f32 {
        self.quality().unload_metres
    }

    /// What is farther is drawn with its low-detail model. Negative for everything.
    pub fn regular_distance(self) -> f32 {
        self.quality().regular_metres
    }

    /// Whether fog hides the end of the view.
    pub fn has_fog(self) -> bool {
        self.quality().fog
    }

    fn quality(self) -> Quality {
        match self {
            Self::Low => la_fabrik::LOW,
            Self::Medium => la_fabrik::MEDIUM,
            Self::High => la_fabrik::HIGH,
            Self::Ultra => la_fabrik::ULTRA,
            Self::Max => la_fabrik::MAX,
        }
    }
}
