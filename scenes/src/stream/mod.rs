//! Keeps the parcels near the eye in a world, and never makes a frame wait for them.
//!
//! Jobs select, read and cook. The calling thread only takes what has ended, and adds or removes as much as one
//! frame's budget allows. `streamer` drives this: `selector` says which parcels are wanted, `model_loader` cooks their
//! models, and `parcel_loader` reads them and puts their instances in the world.

mod budget;
mod collider;
mod model_loader;
mod options;
mod parcel_loader;
mod selector;
mod streamer;
#[cfg(test)]
mod tests;

pub use collider::Collider;
pub(crate) use options::Pace;
pub use options::Streaming;
pub(crate) use streamer::Streamer;
