//! The kinds of value that several tables share.

use glam::Vec3;
use gleaner_world::limits::is_valid_magnitude;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

pub(super) fn magnitude<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    Some(f32::deserialize(input)?)
        .filter(|&value| is_valid_magnitude(value))
        .ok_or(D::Error::custom("expected a number from 0 to a million"))
}

pub(super) fn positive<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    Some(magnitude(input)?).filter(|&value| value > 0.0).ok_or(D::Error::custom("expected a number above 0"))
}

pub(super) fn some_positive<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    positive(input).map(Some)
}

/// Linear. It is written as three numbers, or as sRGB in the form `#rrggbb`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "ColorKeys")]
pub(crate) struct Color(pub Vec3);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a colour: \"#rrggbb\", or three linear numbers")]
enum ColorKeys {
    Linear(Vec3),
    Hex(String),
}

impl TryFrom<ColorKeys> for Color {
    type Error = &'static str;

    fn try_from(keys: ColorKeys) -> Result<Self, Self::Error> {
        let color = match keys {
            ColorKeys::Linear(color) => {
                Some(color).filter(|color| color.to_array().into_iter().all(is_valid_magnitude))
            }
            ColorKeys::Hex(text) => {
                let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
                digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(gleaner_assets::srgb)
            }
        };
        color.map(Self).ok_or("expected a colour: \"#rrggbb\", or three linear numbers that are not negative")
    }
}
