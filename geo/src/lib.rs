//! Map data: elevation models, images of the ground, tables of places, and the coordinate systems that they are in.
//!
//! All that leaves this crate is in the world's metres: east is +X, north is −Z, and the terrain's centre is at the
//! origin. A *place* is an x and a z in the world, and a *point* is an easting and a northing, or a longitude and a
//! latitude, on a map.
#![forbid(unsafe_code)]

mod crs;
mod frame;
mod heightfield;
mod heightmap;
pub mod limits;
mod overlay;
mod raster;
mod slopes;
mod table;

pub use crs::Crs;
pub use frame::MapFrame;
pub use heightfield::{GroundPoint, Heightfield};
pub use heightmap::{Heightmap, HeightmapOptions};
pub use overlay::{Drape, Mask};
pub use table::{Coordinates, Faults, Ground, PlacedTable, Row, Table, TableOptions, place_tables};
