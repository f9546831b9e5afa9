//! `[[scatter]]`: a rule that spreads one model over the ground.

use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::ranges::{ElevationRange, ScaleRange, SlopeRange};

/// One on every square decimetre.
const MOST_PER_HECTARE: f64 = 1_000_000.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScatterTable {
    pub model: String,
    #[serde(deserialize_with = "density")]
    pub per_hectare: f64,
    #[serde(default)]
    pub slope: SlopeRange,
    #[serde(default)]
    pub elevation: ElevationRange,
    pub mask: Option<PathBuf>,
    #[serde(default)]
    pub scale: ScaleRange,
    pub seed: Option<u64>,
}

fn density<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Some(f64::deserialize(input)?)
        .filter(|density| (0.0..=MOST_PER_HECTARE).contains(density))
        .ok_or(D::Error::custom("`per_hectare` must be from 0 to a million"))
}
