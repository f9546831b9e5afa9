//! From a tile's files to meshes, and the places of their copies in the world.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec3};
use gleaner_assets::gltf::{self, TileScene};
use gleaner_assets::{Bounds, Cause, Mesh, MeshSize, limits, paths};
use gleaner_world::Transform;
use rustc_hash::FxHashMap;

use super::container::{self, Gltf, Piece};
use super::files::{self, Files, lock};
use super::format::UpAxis;
use super::{Result, instances};
use crate::shear;

/// Shared models are forgotten when there are this many.
const MOST_SHARED_MODELS: usize = 64;
/// What a copy takes at most on its way into a scene.
const COPY_BYTES: u64 = 256;
/// In metres. A mesh is moved to its own origin if it is farther from that, since an instance's rotation is exact to
/// only a millionth.
const FARTHEST_CENTER: f32 = 100.0;

/// Where a tile's content stands.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub up_axis: UpAxis,
    pub tile_to_tileset: DAffine3,
    pub tileset_to_world: DAffine3,
}

/// A mesh, and where its copies stand in the world.
pub(super) struct PlacedMesh {
    pub mesh: Arc<Mesh>,
    pub transforms: Vec<Transform>,
}

/// The models that i3dm files name by URI, which many tiles may have in common.
#[derive(Debug, Default)]
pub(super) struct SharedModels(Mutex<FxHashMap<PathBuf, Arc<Model>>>);

/// The glTF of one piece.
#[derive(Debug)]
struct Model {
    parts: Vec<Part>,
    /// In the tile's axes.
    center: DVec3,
    warnings: Vec<String>,
}

/// One of a model's meshes.
#[derive(Debug)]
struct Part {
    mesh: Arc<Mesh>,
    /// From the mesh to the model, for each node that has it.
    nodes: Vec<DAffine3>,
}

/// Gathers what one tile draws.
pub(super) struct ContentReader<'a> {
    files: &'a Files,
    shared: &'a SharedModels,
    frame: Frame,
    /// Of all meshes so far.
    size: MeshSize,
    copies: u64,
    pub meshes: Vec<PlacedMesh>,
    pub warnings: Vec<String>,
}

impl<'a> ContentReader<'a> {
    pub fn new(files: &'a Files, shared: &'a SharedModels, frame: Frame) -> Self {
        Self { files, shared, frame, size: MeshSize::default(), copies: 0, meshes: Vec::new(), warnings: Vec::new() }
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let added = self
            .files
            .read(path)
            .and_then(|bytes| container::pieces(&bytes)?.into_iter().try_for_each(|piece| self.add_piece(piece, path)));
        added.map_err(|cause| cause.within(path.display()))
    }

    fn add_piece(&mut self, piece: Piece, path: &Path) -> Result<()> {
        match piece {
            Piece::Batched { features, gltf } => {
                let center = features.vector("RTC_CENTER")?.unwrap_or_default();
                self.add_model(&self.read_model(gltf, path)?, &[DAffine3::from_translation(center)])
            }
            Piece::Instanced { features, gltf } => {
                let instances = instances::transforms(&features, self.frame.tile_to_tileset)?;
                let model = match gltf {
                    Gltf::Embedded(bytes) => Arc::new(self.read_model(bytes, path)?),
                    Gltf::Uri(uri) => self.shared_model(&files::locate(path, uri)?)?,
                };
                self.add_model(&model, &instances)
            }
            Piece::Points => {
                self.warn(format!("{}: point clouds are not drawn", path.display()));
                Ok(())
            }
        }
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn shared_model(&self, path: &Path) -> Result<Arc<Model>> {
        let read = || {
            self.files.note(path);
            let real = self.files.allowed.resolve(path)?;
            if let Some(model) = lock(&self.shared.0).get(&real) {
                return Ok(model.clone());
            }
            let model = Arc::new(self.read_model(&self.files.read(path)?, path)?);
            let mut models = lock(&self.shared.0);
            if models.len() >= MOST_SHARED_MODELS {
                models.clear();
            }
            Ok(models.entry(real).or_insert(model).clone())
        };
        read().map_err(|cause: Cause| cause.within(path.display()))
    }

    /// `path` is the file that holds these bytes.
    fn read_model(&self, bytes: &[u8], path: &Path) -> Result<Model> {
        let TileScene { scene, center } = gltf::read_tile(bytes, paths::folder_of(path), &self.files.allowed)?;
        scene.files.iter().for_each(|file| self.files.note(file));
        let mut nodes = vec![Vec::new(); scene.meshes.len()];
        for placement in &scene.placements {
            nodes[placement.mesh].push(DAffine3::from_mat4(placement.transform));
        }
        let parts = scene.meshes.into_iter().zip(nodes).filter_map(|(named, nodes)| Part::centered(named.mesh, nodes));
        let warnings = scene.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Model { parts: parts.collect(), center, warnings })
    }

    /// Each of `instances` is from the model, with z up, to the tile.
    fn add_model(&mut self, model: &Model, instances: &[DAffine3]) -> Result<()> {
        model.warnings.iter().for_each(|warning| self.warn(warning.clone()));
        let tile_to_world = self.frame.tileset_to_world * self.frame.tile_to_tileset;
        let upright = DAffine3::from_translation(model.center) * self.frame.up_axis.to_tile();
        for Part { mesh, nodes } in &model.parts {
            let count = instances.len() * nodes.len();
            self.copies += count as u64;
            limits::check(self.copies, limits::INSTANCES, "instances or more")?;
            limits::check_memory(count as u64 * COPY_BYTES, "instances")?;
            let to_world = instances.iter().map(|&instance| tile_to_world * instance * upright);
            let matrices = to_world.flat_map(|to_world| nodes.iter().map(move |&node| DMat4::from(to_world * node)));
            self.add_copies(mesh, matrices, count)?;
        }
        Ok(())
    }

    fn add_copies(&mut self, mesh: &Arc<Mesh>, matrices: impl Iterator<Item = DMat4>, count: usize) -> Result<()> {
        let out_of_reach =
            || Cause::too_large("a mesh has a position or scale that is not finite, or beyond a billion");
        let valid = |transform: Transform| transform.is_valid().then_some(transform).ok_or_else(out_of_reach);
        let mut transforms = Vec::new();
        let mut sheared = Vec::new();
        for matrix in matrices {
            match shear::decompose(&matrix, count) {
                Some(transform) => transforms.push(valid(transform)?),
                // It has no area, which is how some writers hide an instance.
                None if DAffine3::from_mat4(matrix).matrix3 == DMat3::ZERO => {}
                None => sheared.push(matrix),
            }
        }
        let sizes = std::iter::repeat_n(MeshSize::of_mesh(mesh), 1 + sheared.len());
        self.size = MeshSize::total(sizes.chain([self.size]));
        self.size.check()?;
        if !transforms.is_empty() {
            self.meshes.push(PlacedMesh { mesh: mesh.clone(), transforms });
        }
        for matrix in sheared {
            let transforms = vec![valid(Transform::at(matrix.w_axis.truncate()))?];
            let mesh = Arc::new(shear::bake(mesh, &matrix).ok_or_else(out_of_reach)?);
            self.meshes.push(PlacedMesh { mesh, transforms });
        }
        Ok(())
    }
}

impl Part {
    /// With its mesh near the origin. Nothing if that has no triangles.
    fn centered(mesh: Mesh, nodes: Vec<DAffine3>) -> Option<Self> {
        let bounds = Some(Bounds::of(mesh.positions())).filter(|bounds| !bounds.is_empty())?;
        let center = bounds.center();
        let is_far = center.length() > FARTHEST_CENTER.max(bounds.half_size().length());
        let mut moved = Mesh::default();
        if !(is_far && moved.append(&mesh, Affine3A::from_translation(-center))) {
            return Some(Self { mesh: Arc::new(mesh), nodes });
        }
        let back = DAffine3::from_translation(center.as_dvec3());
        Some(Self { mesh: Arc::new(moved), nodes: nodes.into_iter().map(|node| node * back).collect() })
    }
}
