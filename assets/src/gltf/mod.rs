//! glTF 2.0 import.

mod accessor;
mod cutouts;
mod document;
mod draco;
mod geometry;
mod json;
mod materials;
mod meshopt;
mod pose;
mod staging;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4, Quat, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{Bounds, FileError, Mesh, Vertex, limits};
use accessor::Elements;
use cutouts::Cutouts;
use document::Document;
use geometry::Posed;
use pose::Skeleton;
pub use staging::{Lens, Staging};

/// Why a file cannot be read. [`load`] adds the file's name.
type Result<T> = std::result::Result<T, String>;

/// What a vertex and a triangle take at most while a mesh is read: each is there twice, in arrays that grow.
const READING_BYTES: (u64, u64) = (3 * size_of::<Vertex>() as u64, 48);
/// What an instance takes at most on its way into a scene.
const INSTANCE_BYTES: u64 = 512;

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
    /// Its camera and sun.
    pub staging: Staging,
}

impl Scene {
    /// Everything as one mesh, with the nodes' transforms baked in.
    pub fn flatten(&mut self) -> Result<Mesh> {
        self.check_copies(self.placements.iter().map(|placement| placement.0))?;
        let mut whole = Mesh::default();
        let boxes: Vec<Bounds> = self.meshes.iter().map(|(_, mesh)| Bounds::of(mesh.positions())).collect();
        for (index, transform, _) in self.placements.iter().filter(|placement| !boxes[placement.0].is_empty()) {
            let (name, mesh) = &self.meshes[*index];
            let transform = glam::Affine3A::from_mat4(transform.as_mat4());
            let reach = transform.matrix3.abs() * boxes[*index].half_size();
            if !(limits::is_within_reach(transform.transform_point3(boxes[*index].center()).abs() + reach)
                && whole.append(mesh, transform))
            {
                self.warnings.insert(format!("mesh \"{name}\" is left out: a node places it beyond a billion"));
            }
        }
        Ok(whole)
    }

    /// Whether there is room for a copy of each of these meshes.
    pub fn check_copies(&self, meshes: impl Iterator<Item = usize>) -> Result<()> {
        let size = |mesh: &Mesh| {
            (mesh.primitives().iter().map(|part| part.vertices.len() as u64).sum(), mesh.triangle_count())
        };
        let sizes: Vec<(u64, u64)> = self.meshes.iter().map(|(_, mesh)| size(mesh)).collect();
        check_sizes(meshes.map(|index| sizes[index]))
    }
}

/// Of pairs of vertices and triangles.
fn check_sizes(sizes: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let (vertices, triangles) =
        sizes.fold((0u64, 0u64), |sum, size| (sum.0.saturating_add(size.0), sum.1.saturating_add(size.1)));
    limits::check(vertices, limits::VERTICES, "vertices")?;
    limits::check(triangles, limits::TRIANGLES, "triangles")?;
    limits::check_memory(vertices * READING_BYTES.0 + triangles * READING_BYTES.1, "meshes")
}

/// The vertices and triangles that a primitive can have at most, by its accessors' counts.
fn count_of(primitive: &gltf::Primitive) -> (u64, u64) {
    let vertices = primitive.get(&gltf::Semantic::Positions).map_or(0, |accessor| accessor.count());
    let corners = primitive.indices().map_or(vertices, |accessor| accessor.count());
    let each = if primitive.mode() == gltf::mesh::Mode::Triangles { 3 } else { 1 };
    (vertices.min(corners) as u64, corners as u64 / each)
}

/// Reads a `.gltf` or `.glb` file. Its URIs may lead into its own folder, and into those that are `allowed`.
pub fn load(path: &Path, allowed: &[PathBuf]) -> std::result::Result<Scene, FileError> {
    Document::open(path, allowed)
        .and_then(|document| read_scene(&document))
        .map_err(|cause| FileError::new(path, cause))
}

/// The default scene's nodes, depth first, each with its transform in the world.
fn walk(document: &Document) -> Result<Vec<(gltf::Node<'_>, DMat4)>> {
    let roots = document.gltf.default_scene().or_else(|| document.gltf.scenes().next());
    let mut stack: Vec<_> = roots.iter().flat_map(gltf::Scene::nodes).map(|node| (node, DMat4::IDENTITY)).collect();
    stack.reverse();
    let mut nodes = Vec::new();
    let mut visited = vec![false; document.gltf.nodes().len()];
    while let Some((node, parent)) = stack.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} is its own ancestor or has two parents", node.index()));
        }
        let transform = parent * local_transform(document, &node);
        let first_child = stack.len();
        stack.extend(node.children().map(|child| (child, transform)));
        stack[first_child..].reverse();
        nodes.push((node, transform));
    }
    Ok(nodes)
}

fn read_scene(document: &Document) -> Result<Scene> {
    let mut scene = Scene { warnings: document.ignored_features(), files: document.files(), ..Scene::default() };
    let mut nodes = walk(document)?;
    if nodes.is_empty() {
        scene.warnings.insert("it has no scene with a node, so nothing is drawn".into());
    }
    let stretches = |node: &gltf::Node| matches!(node.transform(), gltf::scene::Transform::Decomposed { rotation, .. } if !is_rounded_unit(rotation));
    if let Some((node, _)) = nodes.iter().find(|(node, _)| stretches(node)) {
        scene.warnings.insert(format!("node {}'s rotation is not a unit quaternion, so it may distort", node.index()));
    }
    scene.staging = Staging::find(document, &nodes, &mut scene.warnings);
    let skeletons = Skeleton::of_all(document, &nodes)?;
    nodes.retain(|(node, _)| node.mesh().is_some());
    let copies_of =
        |node: &gltf::Node| Copies::of(document, node).map_err(|cause| format!("node {}: {cause}", node.index()));

    // Every count is checked before anything is decoded.
    let mut known = FxHashMap::default();
    let mut sources = Vec::new();
    let mut places = Vec::new();
    let mut instances = 0u64;
    for (node, transform) in &mut nodes {
        let Some(mesh) = node.mesh() else { continue };
        instances = instances.saturating_add(copies_of(node)?.count as u64);
        let skin = node.skin().map(|skin| skin.index());
        let weights = node.weights().or(mesh.weights()).unwrap_or(&[]);
        let skeleton = skin.and_then(|skin| skeletons.get(&skin));
        *transform = skeleton.map_or(*transform, |skeleton| DMat4::from_translation(skeleton.origin));
        let key = (mesh.index(), skin, bytemuck::cast_slice::<f32, u32>(weights).to_vec());
        places.push(*known.entry(key).or_insert_with(|| {
            let name = mesh.name().or(node.name()).map_or_else(|| format!("mesh {}", mesh.index()), String::from);
            sources.push((name, Posed { mesh: mesh.clone(), weights: weights.into(), skeleton }));
            sources.len() - 1
        }));
    }
    limits::check(instances, limits::INSTANCES, "instances")?;
    limits::check_memory(instances * INSTANCE_BYTES, "instances")?;
    let primitives = || sources.iter().flat_map(|(_, posed)| posed.mesh.primitives());
    check_sizes(primitives().map(|primitive| count_of(&primitive)))?;

    let materials = materials::read_used(document, primitives(), &mut scene.warnings)?;
    let mut cutouts = Cutouts::default();
    for (name, posed) in sources {
        let read = geometry::read_mesh(document, &posed, (&materials, &mut cutouts), &mut scene.warnings);
        scene.meshes.push((name, read.map_err(|cause| format!("mesh {}: {cause}", posed.mesh.index()))?));
    }
    for ((node, transform), place) in nodes.iter().zip(places) {
        let copies = copies_of(node)?;
        let name = node.name().map(Arc::<str>::from);
        for transform in (0..copies.count).map(|index| *transform * copies.get(index)) {
            if !transform.as_mat4().is_finite() {
                return Err(format!("node {} has a transform that is not finite", node.index()));
            }
            scene.placements.push((place, transform, name.clone()));
        }
    }
    Ok(scene)
}

fn local_transform(document: &Document, node: &gltf::Node) -> DMat4 {
    let mut matrix = match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => Mat4::from_cols_array_2d(&matrix).as_dmat4(),
        gltf::scene::Transform::Decomposed { translation, rotation, scale } => compose(translation, rotation, scale),
    };
    matrix.w_axis = document.translations[node.index()].extend(matrix.w_axis.w);
    matrix
}

fn compose(translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> DMat4 {
    let stored = Quat::from_array(rotation).as_dquat();
    let rotation = if is_rounded_unit(rotation) { stored.normalize() } else { stored };
    let [translation, scale]: [DVec3; 2] = [translation, scale].map(|vector| Vec3::from(vector).as_dvec3());
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}

/// Any other quaternion is invalid. It is applied as it is stored, which is what three.js shows its author.
fn is_rounded_unit(rotation: [f32; 4]) -> bool {
    (Vec4::from(rotation).length() - 1.0).abs() < 0.02
}

/// The copies of a node's mesh that EXT_mesh_gpu_instancing asks for, or else just one.
struct Copies<'a> {
    /// Translation, rotation and scale.
    columns: [Option<Elements<'a>>; 3],
    count: usize,
}

impl<'a> Copies<'a> {
    fn of(document: &'a Document, node: &gltf::Node) -> Result<Self> {
        let attribute = |name: &str| {
            let extension = node.extension_value("EXT_mesh_gpu_instancing");
            let Some(index) = extension.and_then(|extension| extension["attributes"].get(name)) else {
                return Ok(None);
            };
            let accessor = index.as_u64().and_then(|index| document.gltf.accessors().nth(index as usize));
            Elements::vectors(document, &accessor.ok_or(format!("the instances' {name} is not an accessor"))?).map(Some)
        };
        let columns = [attribute("TRANSLATION")?, attribute("ROTATION")?, attribute("SCALE")?];
        let count = columns.iter().flatten().map(|column| column.count).max().unwrap_or(1);
        if columns.iter().flatten().any(|column| column.count != count) {
            return Err("the instances' attributes differ in length".into());
        }
        Ok(Self { columns, count })
    }

    fn get(&self, index: usize) -> DMat4 {
        let value =
            |column: usize, default: Vec4| self.columns[column].as_ref().map_or(default, |values| values.vector(index));
        match value(1, Vec4::W) {
            rotation if !rotation.is_finite() => DMat4::NAN,
            rotation => {
                compose(value(0, Vec4::ZERO).truncate().into(), rotation.into(), value(2, Vec4::ONE).truncate().into())
            }
        }
    }
}
