//! Meshes that are not kept in memory, but read or made again whenever they are needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec3, Vec3};
use gleaner_assets::{Bounds, Cause, Material, Mesh, Vertex};

/// What a manifest says of a mesh.
#[derive(Clone, Debug, Default)]
pub struct MeshSummary {
    /// With those of its parts.
    pub triangles: u64,
    /// Before those with equal materials were merged.
    pub source_primitives: usize,
    /// After that.
    pub merged_primitives: usize,
    /// The size of each image with its mipmaps, uncompressed, by a digest of it.
    pub image_bytes: BTreeMap<u128, u64>,
}

impl MeshSummary {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        let in_parts: usize = mesh.parts().iter().map(|part| part.mesh.source_primitives()).sum();
        let images =
            mesh.materials().flat_map(|material| material.textures.iter().flatten()).map(|it| &it.texture.image);
        Self {
            triangles: mesh.triangle_count(),
            source_primitives: mesh.source_primitives() + in_parts,
            merged_primitives: mesh.materials().count(),
            image_bytes: images.map(|image| (image.digest(), image.bytes())).collect(),
        }
    }
}

/// A mesh that is not in memory.
#[derive(Clone)]
pub struct ShelvedMesh {
    /// What is known of it.
    pub summary: MeshSummary,
    /// Of its triangles.
    pub bounds: Bounds,
    /// Gives it.
    pub fetch: Arc<dyn Fn() -> Result<Mesh, Cause> + Send + Sync>,
}

impl ShelvedMesh {
    /// A mesh with the corners of its box, for whatever asks only how far it reaches.
    pub(crate) fn stand_in(&self) -> Mesh {
        let Bounds { min, max } = self.bounds;
        let corner =
            |i: u32| Vertex::new(Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), max, min), Vec3::ZERO);
        let mut mesh = Mesh::default();
        if !self.bounds.is_empty() {
            mesh.add(
                &Material::colored(Vec3::ONE),
                &Vec::from_iter((0..8).map(corner)),
                &[[0, 1, 2], [3, 4, 5], [6, 7, 0]],
            );
        }
        mesh
    }
}

impl std::fmt::Debug for ShelvedMesh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "ShelvedMesh({} triangles)", self.summary.triangles)
    }
}
