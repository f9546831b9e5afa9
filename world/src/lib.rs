//! What exists and where: instances as structure-of-arrays in chunks, the tree above them, maps, streaming and demos.
//!
//! A scene's files become a `Blueprint`, or are opened as a packed world. Either way a `Catalog` lists its parcels,
//! and a `Scene` streams those into a `World`.

mod blueprint;
mod camera;
mod catalog;
mod column;
mod config;
mod demo;
mod fittings;
mod map;
mod models;
mod order;
mod packed;
mod plume;
mod preset;
mod scene;
mod slots;
mod stream;
mod transform;
mod tree;
mod weather;
mod world;

pub use blueprint::{Blueprint, Label, ModelPlan, Placement};
pub use camera::Camera;
pub use catalog::{Catalog, Manifest, MeshFacts, ModelFacts};
pub use column::Column;
pub use models::{ModelEntry, ModelId, Models};
pub use packed::pack;
pub use plume::Plume;
pub use preset::Preset;
pub use scene::{LoadError, LoadOptions, Progress, Scene};
pub use slots::Slots;
pub use stream::{Collider, Streaming};
pub use transform::{Transform, split_position};
pub use weather::{Fog, Sun, Wind};
pub use world::{Effects, FireHandle, Instance, InstanceHandle, Mount, Mounts, NozzleHandle, World, WorldError};
