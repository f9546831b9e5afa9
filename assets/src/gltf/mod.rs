//! glTF 2.0 import.

mod accessor;
mod clips;
mod document;
mod draco;
mod geometry;
mod instancing;
mod json;
mod lights;
mod materials;
mod meshopt;
mod movement;
mod nodes;
mod pose;
mod rigged_mesh;
mod rigging;
mod scene;
mod sizes;
mod specular_glossiness;
mod staging;
#[cfg(test)]
mod tests;
mod tile_extensions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DMat4, DVec3};
use rustc_hash::FxHashMap;

use crate::cutouts::{Cutouts, Softness};
use crate::error::{Cause, FileError};
use crate::folders::AllowedFolders;
use crate::mesh_size::MeshSize;
use crate::{limits, paths};
use clips::Clips;
use document::Document;
use geometry::{Posed, Skin};
use instancing::Copies;
use movement::Movement;
use nodes::PlacedNode;
use pose::Skeleton;
use rigged_mesh::RiggedMeshes;
pub use scene::{NamedMesh, Placement, Scene};
pub use staging::{Lens, Staging};
use tile_extensions::TileExtensions;

/// [`load`] adds the file's name to the cause.
type Result<T> = std::result::Result<T, Cause>;

/// What an instance takes at most on its way into a scene.
const INSTANCE_BYTES: u64 = 512;

/// What becomes of the nodes that a file's animations move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moving {
    /// Each gets a mesh of its own, with a rig.
    Apart,
    /// They share one mesh and one rig.
    Together,
    AtRest,
}

/// Reads a `.gltf` or `.glb` file. Its URIs may lead into its own folder, and into those that are `allowed`.
pub fn load(path: &Path, allowed: &[PathBuf]) -> std::result::Result<Scene, FileError> {
    load_with(path, allowed, Moving::Apart)
}

/// Likewise, for [`Scene::flatten`] to make one model of it that keeps its animations.
pub(crate) fn load_for_model(path: &Path, allowed: &[PathBuf]) -> std::result::Result<Scene, FileError> {
    load_with(path, allowed, Moving::Together)
}

fn load_with(path: &Path, allowed: &[PathBuf], moving: Moving) -> std::result::Result<Scene, FileError> {
    let read = || {
        let parsed = json::parse(&limits::read(path, limits::FILE_BYTES)?)?;
        read_scene(&Document::new(parsed, paths::folder_of(path), AllowedFolders::around(path, allowed))?, moving)
    };
    read().map_err(|cause| FileError::new(path, cause))
}

/// The glTF in a tile of 3D Tiles.
#[derive(Debug)]
pub struct TileScene {
    /// What it draws.
    pub scene: Scene,
    /// What `CESIUM_RTC` says that the scene is relative to, in the tile's axes.
    pub center: DVec3,
}

/// Reads the glTF in a tile, which may have extensions that a file by itself may not. Its URIs are relative to `folder`.
pub fn read_tile(bytes: &[u8], folder: &Path, allowed: &AllowedFolders) -> Result<TileScene> {
    let mut parsed = json::parse(bytes)?;
    let TileExtensions { center, warning } = TileExtensions::take_from(&mut parsed.root)?;
    let mut scene = read_scene(&Document::new(parsed, folder, allowed.clone())?, Moving::AtRest)?;
    scene.warnings.extend(warning);
    if !scene.staging.lights.is_empty() {
        scene.warnings.insert("a tile's point lights and spot lights give no light".into());
    }
    Ok(TileScene { scene, center })
}

/// Nodes whose meshes agree in all this share one.
#[derive(PartialEq, Eq, Hash)]
struct PoseKey {
    mesh: usize,
    skin: Option<usize>,
    /// The bits of the morph targets' weights.
    weights: Vec<u32>,
}

fn read_scene(document: &Document, moving: Moving) -> Result<Scene> {
    let mut scene = Scene { warnings: document.ignored_features(), files: document.files(), ..Scene::default() };
    let mut nodes = nodes::walk(document)?;
    if nodes.is_empty() {
        scene.warnings.insert("it has no scene with a node, so nothing is drawn".into());
    }
    if let Some(PlacedNode { node, .. }) = nodes.iter().find(|placed| nodes::has_invalid_rotation(&placed.node)) {
        scene.warnings.insert(format!("node {}'s rotation is not a unit quaternion, so it may distort", node.index()));
    }
    scene.staging = Staging::find(document, &nodes, &mut scene.warnings);
    let skeletons = Skeleton::of_all(document, &nodes)?;
    let mut clips = Clips::default();
    if moving != Moving::AtRest {
        clips = Clips::read(document, &mut scene.warnings);
    } else if !document.animations.is_empty() {
        scene.warnings.insert("loaded at rest: animations".into());
    }
    let movement = Movement::of(document, &nodes, clips);
    nodes.retain(|placed| placed.is_visible && placed.node.mesh().is_some());

    // Every count is checked before anything is decoded.
    let mut poses = Vec::new();
    let mut pose_of_key = FxHashMap::default();
    let mut pose_of_node = Vec::new();
    let mut instances = 0u64;
    for PlacedNode { node, transform, .. } in &mut nodes {
        let Some(mesh) = node.mesh() else { continue };
        instances = instances.saturating_add(Copies::of(document, node)?.count as u64);
        let skin = node.skin().map(|skin| skin.index());
        let weights = node.weights().or(mesh.weights()).unwrap_or(&[]);
        let skeleton = skin.and_then(|skin| skeletons.get(&skin));
        if let Some(skeleton) = skeleton {
            *transform = DMat4::from_translation(skeleton.origin);
        }
        let key = PoseKey { mesh: mesh.index(), skin, weights: bytemuck::cast_slice(weights).to_vec() };
        let pose = *pose_of_key.entry(key).or_insert_with(|| {
            let name = mesh.name().or(node.name()).map_or_else(|| format!("mesh {}", mesh.index()), String::from);
            let skin = skeleton.map_or(Skin::None, Skin::Applied);
            poses.push(Posed { name, mesh: mesh.clone(), weights: weights.into(), skin });
            poses.len() - 1
        });
        pose_of_node.push(pose);
    }
    limits::check(instances, limits::INSTANCES, "instances")?;
    limits::check_memory(instances * INSTANCE_BYTES, "instances")?;
    let primitives = || poses.iter().flat_map(|posed| posed.mesh.primitives());
    MeshSize::total(primitives().map(|primitive| sizes::most_size(&primitive))).check()?;

    let materials = materials::read_used(document, primitives(), &mut scene.warnings)?;
    let mut cutouts = Cutouts::new(Softness::STRICT);
    let mut first_fault = None;
    for posed in poses {
        let in_mesh = |cause: Cause| cause.within(format_args!("mesh {}", posed.mesh.index()));
        let read =
            geometry::read_mesh(document, &posed, &materials, &mut cutouts, &mut scene.warnings).map_err(in_mesh)?;
        first_fault = first_fault.or(read.fault.map(in_mesh));
        scene.meshes.push(NamedMesh { name: posed.name, mesh: read.mesh });
    }
    // A damaged primitive fails the file only if nothing else can be drawn.
    if let Some(fault) = first_fault.filter(|_| scene.meshes.iter().all(|named| named.mesh.triangle_count() == 0)) {
        return Err(fault);
    }

    let mut rigged = RiggedMeshes::new(document, &movement, &materials, cutouts);
    let movers: Vec<&gltf::Node> = nodes.iter().map(|it| &it.node).filter(|node| movement.moves(node)).collect();
    if moving == Moving::Together && !movers.is_empty() {
        match rigged.read(&movers, DVec3::ZERO, &mut scene.warnings) {
            Ok(mesh) => scene.moving = mesh,
            Err(cause) => drop(scene.warnings.insert(format!("it stays at rest: {cause}"))),
        }
    }
    for (placed, mesh) in nodes.iter().zip(pose_of_node) {
        let is_placed = movement.moves(&placed.node)
            && match moving {
                Moving::Apart => place_rigged(&mut rigged, placed, mesh, &mut scene),
                Moving::Together | Moving::AtRest => scene.moving.rig().is_some(),
            };
        if !is_placed {
            place_copies(document, placed, mesh, &mut scene.placements)?;
        }
    }
    if !movers.is_empty() {
        scene.drop_unplaced_meshes();
    }
    Ok(scene)
}

/// Gives a node a rigged mesh in place of the one `at_rest`. Returns false, with a warning, if it cannot have one.
fn place_rigged(rigged: &mut RiggedMeshes, placed: &PlacedNode, at_rest: usize, scene: &mut Scene) -> bool {
    let name = scene.meshes[at_rest].name.clone();
    let origin = placed.transform.w_axis.truncate();
    match rigged.read(&[&placed.node], origin, &mut scene.warnings) {
        Ok(mesh) => {
            let transform = DMat4::from_translation(origin);
            let mesh_index = scene.meshes.len();
            scene.placements.push(Placement { mesh: mesh_index, transform, name: placed.node.name().map(Arc::from) });
            scene.meshes.push(NamedMesh { name, mesh });
            true
        }
        Err(cause) => {
            scene.warnings.insert(format!("mesh \"{name}\" stays at rest: {cause}"));
            false
        }
    }
}

fn place_copies(document: &Document, placed: &PlacedNode, mesh: usize, placements: &mut Vec<Placement>) -> Result<()> {
    let copies = Copies::of(document, &placed.node)?;
    let name = placed.node.name().map(Arc::<str>::from);
    for index in 0..copies.count {
        let transform = placed.transform * copies.transform(index);
        if !transform.as_mat4().is_finite() {
            return Err(format!("node {} has a transform that is not finite", placed.node.index()).into());
        }
        placements.push(Placement { mesh, transform, name: name.clone() });
    }
    Ok(())
}
