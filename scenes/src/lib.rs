//! Where worlds come from: glTF files, maps, configs, packed worlds and demos, and the streaming that loads them.
//!
//! 1. `import` reads a glTF file, a map or a `demo` into a [`Blueprint`], and applies its `config`.
//! 2. A [`Catalog`] indexes the blueprint's instances, or those of a `packed` world, in groups called parcels.
//! 3. A [`Scene`] has `stream` keep the parcels near the eye, and their models, in a [`World`](gleaner_world::World).

#![forbid(unsafe_code)]

mod area;
mod blueprint;
mod catalog;
mod config;
mod demo;
mod error;
mod hierarchy;
mod import;
mod landscape;
mod open;
mod options;
mod pack;
mod packed;
mod proxy;
mod scene;
mod shear;
mod shelf;
mod stream;
mod tileset;

pub use blueprint::{AuthoredModel, Blueprint, Label, Placement};
pub use catalog::{Catalog, Manifest, MeshFacts, ModelFacts};
pub use config::{Budget, CountLimits, load_environment};
pub use error::LoadError;
pub use options::{LoadOptions, Progress};
pub use pack::{pack, pack_all};
pub use scene::Scene;
pub use shelf::{MeshSummary, ShelvedMesh};
pub use stream::{Collider, Streaming};
