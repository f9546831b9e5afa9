//! Keeps the parcels near the eye in a world, and never makes a frame wait for them.
//!
//! Jobs select, read and cook. The calling thread only takes what has ended, and adds or removes as much as one
//! frame's budget allows. `streamer` drives this: `selector` says which parcels are wanted, `model_loader` cooks their
//! models, and `parcel_loader` reads them and puts their instances in the world.
//!
//! What comes in levels is kept by a `refiner` each: the `mesh_tiles` of a terrain or a tileset, and the `proxy_tiles`
//! of the `far_field`.

mod budget;
mod collider;
mod far_field;
mod mesh_tiles;
mod model_loader;
mod options;
mod parcel_loader;
mod proxy_tiles;
mod refiner;
mod selector;
mod streamer;
#[cfg(test)]
mod tests;

pub use collider::Collider;
pub(crate) use options::Pace;
pub use options::Streaming;
pub(crate) use streamer::Streamer;
