//! The ranges that a world's numbers must lie in.

/// No coordinate or scale may be larger.
pub(crate) const MAX_COORDINATE: f64 = gleaner_assets::limits::REACH as f64;

/// Whether a speed, strength, density or the like lies from 0 to a million. NaN does not.
pub fn is_valid_magnitude(value: f32) -> bool {
    (0.0..=1e6).contains(&value)
}
