//! Quality presets.

/// How far a player sees, and in how much detail. The distances are La-Fabrik's, horizontal and in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// 10 m, in fog, with light models.
    Low,
    /// 20 m, in fog, with light models.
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
        ["low", "medium", "high", "ultra", "max"][self as usize]
    }

    /// What is nearer is loaded and drawn.
    pub fn view_distance(self) -> f32 {
        [10.0, 20.0, 35.0, 50.0, f32::INFINITY][self as usize]
    }

    /// What is farther is unloaded.
    pub fn unload_distance(self) -> f32 {
        [18.0, 30.0, 45.0, 65.0, f32::INFINITY][self as usize]
    }

    /// What is farther is drawn with its light model. Negative for everything.
    pub fn regular_distance(self) -> f32 {
        [-1.0, -1.0, 10.0, 20.0, f32::INFINITY][self as usize]
    }

    /// Whether fog hides the end of the view.
    pub fn has_fog(self) -> bool {
        matches!(self, Self::Low | Self::Medium)
    }
}
