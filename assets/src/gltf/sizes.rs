//! The size of a primitive, before it is decoded.

use gltf::Semantic;
use gltf::mesh::Mode;

use crate::mesh_size::MeshSize;

/// The most that a primitive can have, by its accessors' counts.
pub(super) fn most_size(primitive: &gltf::Primitive) -> MeshSize {
    let positions = primitive.get(&Semantic::Positions).map_or(0, |accessor| accessor.count());
    let indices = primitive.indices().map_or(positions, |accessor| accessor.count());
    let indices_each = if primitive.mode() == Mode::Triangles { 3 } else { 1 };
    MeshSize { vertices: positions.min(indices) as u64, triangles: indices as u64 / indices_each }
}
