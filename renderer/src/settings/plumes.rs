//! How plumes are drawn.

/// How plumes are drawn. All but `octaves` and `baked_noise` can change without a new pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlumeSettings {
    /// Along a ray through a near plume. Held to 1 to 1,024.
    pub near_steps: u32,
    /// Through one beyond `detail_distance`, which has no eddies. Held to 1 to `near_steps`.
    pub mid_steps: u32,
    /// Of the eddies' noise. Held to 1 to 3.
    pub octaves: u32,
    /// In metres from the nozzle.
    pub detail_distance: f32,
    /// Beyond this a plume takes one sample, and has no haze.
    pub cheap_distance: f32,
    /// A plume that is shorter than this share of the picture's height is not drawn.
    pub least_screen_share: f32,
    /// Draws a quarter of the pixels, and upsamples by depth.
    pub half_resolution: bool,
    /// Hot gas bends the background.
    pub haze: bool,
    /// Reads noise from a volume, and does not compute it.
    pub baked_noise: bool,
    /// Strides over the space around the gas.
    pub skip_empty: bool,
    /// Ends a ray once nothing shows through.
    pub early_exit: bool,
    /// A plume that covers more of the picture takes fewer steps, down to `mid_steps`.
    pub share_steps: bool,
    /// Spends all of a ray's steps in front of the scene.
    pub clip_to_depth: bool,
    /// Sorts in every frame, and not only when the order is wrong by more than 2%.
    pub always_sort: bool,
}

impl Default for PlumeSettings {
    fn default() -> Self {
        Self {
            near_steps: 64,
            mid_steps: 24,
            octaves: 2,
            detail_distance: 900.0,
            cheap_distance: 3000.0,
            least_screen_share: 0.001,
            half_resolution: false,
            haze: true,
            baked_noise: true,
            skip_empty: true,
            early_exit: true,
            share_steps: true,
            clip_to_depth: true,
            always_sort: false,
        }
    }
}

impl PlumeSettings {
    /// The names of the quality levels. The default is `high`.
    pub const QUALITIES: &[&str] = &["low", "medium", "high", "ultra"];

    /// The steps and octaves of one of [`QUALITIES`](Self::QUALITIES).
    pub fn of_quality(name: &str) -> Option<Self> {
        let high = Self::default();
        match name {
            "low" => Some(Self { near_steps: 32, mid_steps: 12, octaves: 1, ..high }),
            "medium" => Some(Self { near_steps: 48, mid_steps: 16, ..high }),
            "high" => Some(high),
            "ultra" => Some(Self { near_steps: 112, mid_steps: 40, octaves: 3, ..high }),
            _ => None,
        }
    }

    /// As they are used.
    pub fn held(self) -> Self {
        let near_steps = self.near_steps.clamp(1, 1024);
        Self { near_steps, mid_steps: self.mid_steps.clamp(1, near_steps), octaves: self.octaves.clamp(1, 3), ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        [self.detail_distance, self.cheap_distance, self.least_screen_share].iter().all(|&value| value >= 0.0)
    }
}
