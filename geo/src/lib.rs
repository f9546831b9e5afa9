//! Map data: elevation models, images of the ground, tables of places, and the coordinate systems that they are in.
//!
//! All that leaves this crate is in the world's metres: east is +X, north is −Z, and the terrain's centre is at the
//! origin.
#![forbid(unsafe_code)]

mod heightfield;
mod overlay;
mod slopes;

pub use heightfield::{GroundPoint, Heightfield};
pub use overlay::{Drape, Mask};
