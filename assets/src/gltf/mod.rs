//! glTF 2.0 import.

mod accessor;
mod document;
mod geometry;
mod materials;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::{FileError, Mesh};
use document::Document;

/// Why a file cannot be read. [`load`] adds the file's name.
type Result<T> = std::result::Result<T, String>;

/// What a glTF file's default scene draws.
#[derive(Debug, Default)]
pub struct Scene {
    /// Each mesh that a node uses, with its name.
    pub meshes: Vec<(String, Mesh)>,
    /// Depth first: an index into `meshes`, where that mesh stands, and its node's name.
    pub placements: Vec<(usize, DMat4, Option<Arc<str>>)>,
    /// What is in the file but is not drawn as authored.
    pub warnings: BTreeSet<String>,
    /// Those that it refers to.
    pub files: Vec<PathBuf>,
}

impl Scene {
    /// Everything as one mesh, with the nodes' transforms baked in.
    pub fn flatten(&mut self) -> Mesh {
        let mut whole = Mesh::default();
        for (index, transform, _) in &self.placements {
            let (name, mesh) = &self.meshes[*index];
            if !whole.append(mesh, glam::Affine3A::from_mat4(transform.as_mat4())) {
                self.warnings
                    .insert(format!("mesh \"{name}\" is left out: a node places it beyond any finite position"));
            }
        }
        whole
    }
}

/// Reads a `.gltf` or `.glb` file.
pub fn load(path: &Path) -> std::result::Result<Scene, FileError> {
    Document::open(path).and_then(|document| read_scene(&document)).map_err(|cause| FileError::new(path, cause))
}

fn read_scene(document: &Document) -> Result<Scene> {
    let mut scene = Scene { warnings: document.ignored_features(), files: document.files(), ..Scene::default() };
    let materials = materials::read_all(document, &mut scene.warnings)?;
    let roots = document.gltf.default_scene().or_else(|| document.gltf.scenes().next());
    let mut stack: Vec<(gltf::Node, DMat4)> = Vec::new();
    stack.extend(roots.iter().flat_map(gltf::Scene::nodes).map(|node| (node, DMat4::IDENTITY)));
    stack.reverse();
    let mut visited = vec![false; document.gltf.nodes().len()];
    let mut mesh_indices: FxHashMap<usize, usize> = FxHashMap::default();
    while let Some((node, parent)) = stack.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} is its own ancestor or has two parents", node.index()));
        }
        let transform = parent * local_transform(&node);
        let first_child = stack.len();
        stack.extend(node.children().map(|child| (child, transform)));
        stack[first_child..].reverse();
        let Some(mesh) = node.mesh() else { continue };
        let index = *mesh_indices.entry(mesh.index()).or_insert(scene.meshes.len());
        if index == scene.meshes.len() {
            let name = mesh.name().or(node.name()).map_or_else(|| format!("mesh {}", mesh.index()), String::from);
            let read = geometry::read_mesh(document, &mesh, &materials, &mut scene.warnings);
            scene.meshes.push((name, read.map_err(|cause| format!("mesh {}: {cause}", mesh.index()))?));
        }
        let name: Option<Arc<str>> = node.name().map(Arc::from);
        for copy in gpu_instances(document, &node).map_err(|cause| format!("node {}: {cause}", node.index()))? {
            if !(transform * copy).as_mat4().is_finite() {
                return Err(format!("node {} has a transform that is not finite", node.index()));
            }
            scene.placements.push((index, transform * copy, name.clone()));
        }
    }
    Ok(scene)
}

fn local_transform(node: &gltf::Node) -> DMat4 {
    match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => Mat4::from_cols_array_2d(&matrix).as_dmat4(),
        gltf::scene::Transform::Decomposed { translation, rotation, scale } => compose(translation, rotation, scale),
    }
}

fn compose(translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> DMat4 {
    let rotation = glam::DVec4::from(Quat::from_array(rotation).as_dquat()).try_normalize();
    let [translation, scale]: [DVec3; 2] = [translation, scale].map(|vector| Vec3::from(vector).as_dvec3());
    DMat4::from_scale_rotation_translation(scale, rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4), translation)
}

/// The copies that EXT_mesh_gpu_instancing asks for, or else just one.
fn gpu_instances(document: &Document, node: &gltf::Node) -> Result<Vec<DMat4>> {
    let Some(extension) = node.extension_value("EXT_mesh_gpu_instancing") else { return Ok(vec![DMat4::IDENTITY]) };
    let attribute = |name: &str| {
        let Some(index) = extension["attributes"].get(name) else { return Ok(None) };
        let accessor = index.as_u64().and_then(|index| document.gltf.accessors().nth(index as usize));
        accessor::read_vectors(document, &accessor.ok_or(format!("the instances' {name} is not an accessor"))?)
            .map(Some)
    };
    let columns = [attribute("TRANSLATION")?, attribute("ROTATION")?, attribute("SCALE")?];
    let count = columns.iter().flatten().map(Vec::len).max().unwrap_or(1);
    if columns.iter().flatten().any(|column| column.len() != count) {
        return Err("the instances' attributes differ in length".into());
    }
    let value =
        |column: usize, i: usize, default: glam::Vec4| columns[column].as_ref().map_or(default, |values| values[i]);
    let copy = |i: usize| {
        let (translation, scale) = (value(0, i, glam::Vec4::ZERO).truncate(), value(2, i, glam::Vec4::ONE).truncate());
        compose(translation.into(), value(1, i, glam::Vec4::W).into(), scale.into())
    };
    Ok((0..count).map(copy).collect())
}
