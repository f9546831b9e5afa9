//! What exists and where: instances as structure-of-arrays in chunks, the tree above them, maps, cameras and demos.

mod blueprint;
mod camera;
mod column;
mod demo;
mod load;
mod map;
mod preset;
mod slots;
mod transform;
mod tree;
mod world;

pub use blueprint::{Blueprint, Placement};
pub use camera::Camera;
pub use column::Column;
pub use load::{LoadError, LoadOptions, Progress, Scene};
pub use preset::Preset;
pub use slots::Slots;
pub use transform::{Transform, split_position};
pub use world::{Instance, InstanceHandle, ModelEntry, ModelId, World, WorldError};
