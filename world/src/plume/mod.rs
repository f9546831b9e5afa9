//! Afterburners and rocket exhaust. The model and the presets follow Romain Le Gall's @aeronautic/afterburner (MIT).

mod atmosphere;
mod engines;
mod jet;
mod parameters;
mod presets;

pub(crate) use engines::Engines;
pub use engines::{FULL_THROTTLE, clamp_throttle};
pub use parameters::{Plume, PlumeParameter};
