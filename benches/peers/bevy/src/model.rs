//! Reads a binary glTF file as one mesh for each material.
//!
//! Bevy's own loader would make an entity of every primitive, thousands for some models. Merging them, with the node
//! transforms baked in, is what a game that cared about speed would do. Textures and transparency are not read.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use bevy::math::{Mat3, Mat4, Vec3};
use gltf::{Gltf, Primitive, buffer::Source, mesh::Mode};

use crate::Result;

/// What is kept of a glTF material.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    pub colour: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
    pub double_sided: bool,
}

impl Surface {
    fn of(material: &gltf::Material) -> Self {
        let pbr = material.pbr_metallic_roughness();
        Self {
            colour: pbr.base_color_factor(),
            metallic: pbr.metallic_factor(),
            roughness: pbr.roughness_factor(),
            double_sided: material.double_sided(),
        }
    }
}

/// All of a model's triangles that share a material.
pub struct Part {
    pub surface: Surface,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl Part {
    fn new(surface: Surface) -> Self {
        Self { surface, positions: Vec::new(), normals: Vec::new(), indices: Vec::new() }
    }

    pub fn triangles(&self) -> usize {
        self.indices.len() / 3
    }

    fn append(&mut self, primitive: &Primitive, blob: Option<&[u8]>, transform: Mat4) -> Result<()> {
        if primitive.mode() != Mode::Triangles {
            return Err("only triangle lists are supported".into());
        }
        let reader = primitive.reader(|buffer| blob.filter(|_| matches!(buffer.source(), Source::Bin)));
        let positions = reader.read_positions().ok_or("a primitive has no readable positions")?;
        let normals = reader.read_normals().ok_or("a primitive has no readable normals")?;
        let count = u32::try_from(positions.len())?;
        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => reader.read_indices().ok_or("a primitive has unreadable indices")?.into_u32().collect(),
            None => (0..count).collect(),
        };
        let (triangles, remainder) = indices.as_chunks();
        if normals.len() != positions.len() || !remainder.is_empty() || indices.iter().any(|&index| index >= count) {
            return Err("a primitive's positions, normals and indices do not agree".into());
        }

        let first = u32::try_from(self.positions.len())?;
        let mirrored = transform.determinant() < 0.0;
        for &[a, b, c] in triangles {
            self.indices.extend(if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index));
        }
        let normal_transform = Mat3::from_mat4(transform).inverse().transpose();
        self.positions.extend(positions.map(|position| transform.transform_point3(position.into())));
        self.normals.extend(normals.map(|normal| (normal_transform * Vec3::from(normal)).normalize_or(Vec3::Y)));
        if !self.positions[first as usize..].iter().all(|position| position.is_finite()) {
            return Err("a position is not finite".into());
        }
        Ok(())
    }
}

pub fn load(path: &Path) -> Result<Vec<Part>> {
    let gltf = Gltf::from_slice(&fs::read(path)?)?;
    let scene = gltf.default_scene().or_else(|| gltf.scenes().next()).ok_or("the file has no scene")?;
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let mut visited = HashSet::new();
    let mut parts = BTreeMap::new();
    while let Some((node, parent)) = pending.pop() {
        if !visited.insert(node.index()) {
            return Err("the nodes do not form a tree".into());
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let material = primitive.material();
            let part = parts.entry(material.index()).or_insert_with(|| Part::new(Surface::of(&material)));
            part.append(&primitive, gltf.blob.as_deref(), transform)?;
        }
    }
    Ok(parts.into_values().filter(|part| part.triangles() > 0).collect())
}
