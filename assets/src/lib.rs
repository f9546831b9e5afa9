//! Files to GPU-ready models: importers, merging, clusters and LOD, impostors, textures and the cache.
//!
//! A [`Mesh`] is triangles and materials as authored. [`Model::cook`] turns it into pages that the renderer reads as it
//! needs them.

#![warn(unnameable_types)]

mod animation;
mod bounds;
mod bvh;
mod cache;
mod cook;
mod cutouts;
mod environment;
mod error;
mod far_look;
mod folders;
pub mod gltf;
mod hook;
mod light;
pub mod limits;
mod material;
mod mesh;
mod mesh_size;
mod model;
pub mod model_file;
pub mod paths;
pub mod procedural;
pub mod store;
mod texture;
mod texture_map;

pub use animation::{Circuit, Habit, Rig};
pub use bounds::Bounds;
pub use bvh::{Bvh, TriangleHit};
pub use cache::Cache;
pub use cook::{Cooker, is_foliage};
pub use environment::{BrightSpot, EnvironmentMap};
pub use error::{Cause, FileError, LoadErrorKind};
pub use far_look::FarLook;
pub use folders::AllowedFolders;
pub use hook::Hook;
pub use light::{Cone, Light, PlacedLight};
pub use material::{Finish, Material, Texture, TextureSlot};
pub use mesh::{DistinctParts, Mesh, MeshPart, Primitive, Vertex};
pub use mesh_size::MeshSize;
pub use model::{CookedTexture, Model, ModelPieces, PageFacts};
pub use texture::{
    CookedImage, Encoding, Image, ImageFacts, MipFormat, StoredMips, TextureOptions, Wrap, mip_count, mip_size, srgb,
};
pub use texture_map::{TextureError, TextureMap, TextureRole};
