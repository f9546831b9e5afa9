//! The parts of a scene that are made when they are needed: a terrain, and the rules that scatter models over it.

mod errors;
mod ground;
mod parts;
mod scatter;
mod tile_mesh;
mod tiles;

pub(crate) use ground::ground_of;
pub(crate) use parts::{GroundLayer, Landscape, ScatterRule, Terrain};
pub(crate) use scatter::{Scatter, Scattered};
pub(crate) use tiles::TerrainTiles;
