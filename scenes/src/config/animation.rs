//! The values that choose how a model plays.

use gleaner_world::FASTEST_CLIP;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::values::{magnitude, positive};

/// A closed track that a model's instances go round, each about its own place.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CircuitTable {
    #[serde(default, deserialize_with = "magnitude")]
    pub length: f32,
    #[serde(deserialize_with = "positive")]
    pub radius: f32,
    #[serde(deserialize_with = "positive")]
    pub speed: f32,
}

pub(super) fn clip_speed<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f32>, D::Error> {
    let speed = Some(f32::deserialize(source)?).filter(|speed| speed.abs() <= FASTEST_CLIP);
    speed.map(Some).ok_or_else(|| D::Error::custom(format!("expected a number from -{FASTEST_CLIP} to {FASTEST_CLIP}")))
}

pub(super) fn clip_stagger<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f32>, D::Error> {
    magnitude(source).map(Some)
}
