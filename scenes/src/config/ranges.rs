//! The ranges that say where a layer or a plant belongs, and how large a plant is.

use gleaner_world::limits::is_valid_magnitude;
use serde::Deserialize;

/// In degrees. By default, any slope.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "[f32; 2]")]
pub(crate) struct SlopeRange(pub [f32; 2]);

/// In metres. Either end may be infinite, and by default both are.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "[f32; 2]")]
pub(crate) struct ElevationRange(pub [f32; 2]);

/// The least and the greatest factor. By default, both are 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "ScaleKeys")]
pub(crate) struct ScaleRange(pub [f32; 2]);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a scale, or the least and the greatest")]
enum ScaleKeys {
    Fixed(f32),
    Between([f32; 2]),
}

impl Default for SlopeRange {
    fn default() -> Self {
        Self([0.0, 90.0])
    }
}

impl Default for ElevationRange {
    fn default() -> Self {
        Self([f32::NEG_INFINITY, f32::INFINITY])
    }
}

impl Default for ScaleRange {
    fn default() -> Self {
        Self([1.0; 2])
    }
}

impl TryFrom<[f32; 2]> for SlopeRange {
    type Error = &'static str;

    fn try_from([low, high]: [f32; 2]) -> Result<Self, Self::Error> {
        let is_valid = 0.0 <= low && low <= high && high <= 90.0;
        is_valid.then_some(Self([low, high])).ok_or("a range of slopes must rise, within 0 to 90 degrees")
    }
}

impl TryFrom<[f32; 2]> for ElevationRange {
    type Error = &'static str;

    fn try_from([low, high]: [f32; 2]) -> Result<Self, Self::Error> {
        let is_valid = low <= high && low < f32::INFINITY && high > f32::NEG_INFINITY;
        is_valid.then_some(Self([low, high])).ok_or("a range of elevations must rise")
    }
}

impl TryFrom<ScaleKeys> for ScaleRange {
    type Error = &'static str;

    fn try_from(keys: ScaleKeys) -> Result<Self, Self::Error> {
        let [low, high] = match keys {
            ScaleKeys::Fixed(scale) => [scale; 2],
            ScaleKeys::Between(range) => range,
        };
        let is_valid = 0.0 < low && low <= high && is_valid_magnitude(high);
        is_valid.then_some(Self([low, high])).ok_or("a range of scales must rise, from above 0 to at most a million")
    }
}
