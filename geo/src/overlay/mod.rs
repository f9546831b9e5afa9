//! Images that lie over a terrain.

mod bilinear;
mod drape;
mod mask;
mod warp;

pub use drape::Drape;
pub use mask::Mask;
