//! Quality presets.

/// How far a player sees. The distances are La-Fabrik's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Preset {
    Low,
    Medium,
    High,
    Ultra,
    #[default]
    Max,
}

impl Preset {
    /// From the least to the most.
    pub const ALL: [Self; 5] = [Self::Low, Self::Medium, Self::High, Self::Ultra, Self::Max];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["low", "medium", "high", "ultra", "max"][self as usize]
    }

    /// In metres, measured horizontally.
    pub fn view_distance(self) -> f32 {
        [10.0, 20.0, 35.0, 50.0, f32::INFINITY][self as usize]
    }
}
