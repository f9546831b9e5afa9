//! Counts of vertices and triangles, which are checked before memory is taken for them.

use crate::error::Cause;
use crate::limits;
use crate::mesh::{Mesh, Vertex};

/// What a vertex takes at most while a mesh is read: it is there twice, in arrays that grow.
const VERTEX_BYTES: u64 = 3 * size_of::<Vertex>() as u64;
/// The same for a triangle.
const TRIANGLE_BYTES: u64 = 48;

/// How many vertices and triangles a mesh has, or several together.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshSize {
    pub(crate) vertices: u64,
    pub(crate) triangles: u64,
}

impl MeshSize {
    /// Each part counts as often as it is used, because the impostor is baked from them all.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        let own = mesh.primitives().iter().map(|primitive| Self {
            vertices: primitive.vertices.len() as u64,
            triangles: primitive.triangles.len() as u64,
        });
        let parts: Vec<Self> = mesh.parts().iter().map(|part| Self::of_mesh(&part.mesh)).collect();
        Self::total(own.chain(parts))
    }

    /// The sum.
    pub fn total(sizes: impl IntoIterator<Item = Self>) -> Self {
        sizes.into_iter().fold(Self::default(), |sum, size| Self {
            vertices: sum.vertices.saturating_add(size.vertices),
            triangles: sum.triangles.saturating_add(size.triangles),
        })
    }

    /// Whether it is within the limits, and there is memory for it.
    pub fn check(self) -> Result<(), Cause> {
        limits::check(self.vertices, limits::VERTICES, "vertices")?;
        limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
        limits::check_memory(self.vertices * VERTEX_BYTES + self.triangles * TRIANGLE_BYTES, "meshes")
    }
}
