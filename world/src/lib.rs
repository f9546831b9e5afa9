//! What exists and where: models, their instances, lights, nozzles, fires and weather. This crate reads no file.
//!
//! Instances are a structure of arrays, cut into chunks, with a tree of bounding boxes above the chunks. Every array
//! is a [`Column`], which logs what is written to it. A renderer only reads a [`World`]: it remembers the [`Revision`]
//! of each column that it has copied, and asks what has changed since.

#![forbid(unsafe_code)]

mod bit_set;
mod camera;
mod column;
mod error;
mod far_field;
mod ground;
mod handles;
pub mod la_fabrik;
pub mod limits;
mod lock;
mod look;
mod models;
mod mounts;
mod order;
mod patch;
mod playback;
mod plume;
mod preset;
mod slots;
mod transform;
mod tree;
mod weather;
mod world;

pub use camera::Camera;
pub use column::{Changes, Column, Revision};
pub use error::WorldError;
pub use far_field::{FarField, FarModel, ProxyBlock, ProxySet};
pub use ground::Ground;
pub use handles::InstanceHandle;
pub use look::{Look, ToneMap};
pub use models::{ModelEntry, ModelId, Models, Paging};
pub use mounts::{FireHandle, LightHandle, Mount, NozzleHandle};
pub use order::{SortKey, morton, sort_key};
pub use playback::{Clip, FASTEST_CLIP, Playback, Playings};
pub use plume::{FULL_THROTTLE, Plume, PlumeParameter, clamp_throttle};
pub use preset::Preset;
pub use slots::{FEWEST_IN_OWN_CHUNK, Slots};
pub use transform::{Transform, decode_rotation, encode_rotation, split_position};
pub use weather::{Fog, Moon, Sun, Wind};
pub use world::{Departure, DrawnModel, Instance, MoveTracker, Ray, RayHit, SlotBounds, Snapshot, World, WorldId};
