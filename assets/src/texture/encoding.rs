//! What an image's bytes mean.

use serde::{Deserialize, Serialize};

/// What an image's bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// Data: normals, roughness and so on.
    Linear,
    /// Colour.
    Srgb,
    /// Colour, with a hole wherever alpha is below this byte.
    Cutout(u8),
    /// Colour, with an alpha that is blended.
    Blend,
}

impl Encoding {
    /// For a texture whose alpha is multiplied by `factor` and then compared with `cutoff`.
    pub fn cutout(cutoff: f32, factor: f32) -> Self {
        Self::Cutout((cutoff / factor * 255.0).ceil() as u8)
    }
}
