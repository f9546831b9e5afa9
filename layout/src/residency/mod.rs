//! The world as the GPU holds it.

pub(crate) mod model;
pub(crate) mod scene;
