//! Files to GPU-ready models: glTF import, merging, clusters and LOD, impostors, textures and the cache.
//!
//! A [`Mesh`] is triangles and materials as authored. [`Model::cook`] turns it into what the renderer uploads.

mod bvh;
mod cache;
mod cook;
pub mod gltf;
mod hook;
pub mod limits;
mod material;
mod mesh;
pub mod paths;
pub mod procedural;
mod texture;

use std::path::{Path, PathBuf};

pub use bvh::Bvh;
pub use cache::Cache;
pub use cook::{Model, is_foliage};
pub use hook::Hook;
pub use material::{Material, Texture, TextureSlot, Wrap};
pub use mesh::{Bounds, Mesh, Primitive, Vertex};
pub use texture::{Encoding, Image, Payload, TextureOptions, srgb};

/// A file that could not be used, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    /// Blames `path` for `cause`.
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}
