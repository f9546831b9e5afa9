//! What a glTF file's default scene draws.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine3A, DMat4, DVec3};

use super::Result;
use super::staging::Staging;
use crate::bounds::Bounds;
use crate::limits;
use crate::mesh::Mesh;
use crate::mesh_size::MeshSize;

/// What a glTF file's default scene draws.
#[derive(Debug, Default)]
pub struct Scene {
    /// Each mesh that a node uses.
    pub meshes: Vec<NamedMesh>,
    /// Depth first.
    pub placements: Vec<Placement>,
    /// What is in the file but is not drawn as authored.
    pub warnings: BTreeSet<String>,
    /// Those that it refers to.
    pub files: Vec<PathBuf>,
    /// Its camera, sun and lights.
    pub staging: Staging,
    /// All that moves, if the file was read as one model. It has no placement.
    pub(super) moving: Mesh,
}

/// One of a file's meshes, in one pose or with the rig of one node.
#[derive(Debug)]
pub struct NamedMesh {
    /// Its own, or else that of the first node that uses it.
    pub name: String,
    /// Its triangles.
    pub mesh: Mesh,
}

/// One copy of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// An index into [`Scene::meshes`].
    pub mesh: usize,
    /// From the mesh to the world.
    pub transform: DMat4,
    /// Its node's.
    pub name: Option<Arc<str>>,
}

impl Placement {
    /// Whether it is scaled to a point or a line, as authors do to hide a copy. It then has no area to draw.
    pub fn is_collapsed(&self) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| self.transform.col(axis).truncate());
        [x.cross(y), y.cross(z), z.cross(x)] == [DVec3::ZERO; 3]
    }
}

impl Scene {
    /// Everything as one mesh, with the nodes' transforms baked in.
    pub fn flatten(&mut self) -> Result<Mesh> {
        self.placements.retain(|placement| !placement.is_collapsed());
        self.check_copies(self.placements.iter().map(|placement| placement.mesh))?;
        let mut whole = self.moving.clone();
        let boxes: Vec<Bounds> = self.meshes.iter().map(|named| Bounds::of(named.mesh.positions())).collect();
        for placement in &self.placements {
            let bounds = boxes[placement.mesh];
            if bounds.is_empty() {
                continue;
            }
            let NamedMesh { name, mesh } = &self.meshes[placement.mesh];
            let transform = Affine3A::from_mat4(placement.transform.as_mat4());
            let reach = transform.matrix3.abs() * bounds.half_size();
            let farthest = transform.transform_point3(bounds.center()).abs() + reach;
            if !(limits::is_within_reach(farthest) && whole.append(mesh, transform)) {
                self.warnings.insert(format!("mesh \"{name}\" is left out: a node places it beyond a billion"));
            }
        }
        Ok(whole)
    }

    pub(super) fn drop_unplaced_meshes(&mut self) {
        let mut old: Vec<Option<NamedMesh>> = self.meshes.drain(..).map(Some).collect();
        let mut places = vec![0; old.len()];
        for placement in &mut self.placements {
            if let Some(mesh) = old[placement.mesh].take() {
                places[placement.mesh] = self.meshes.len();
                self.meshes.push(mesh);
            }
            placement.mesh = places[placement.mesh];
        }
    }

    /// Whether there is room for a copy of each of these meshes.
    pub fn check_copies(&self, meshes: impl Iterator<Item = usize>) -> Result<()> {
        let sizes: Vec<MeshSize> = self.meshes.iter().map(|named| MeshSize::of_mesh(&named.mesh)).collect();
        MeshSize::total(meshes.map(|index| sizes[index])).check()
    }
}
