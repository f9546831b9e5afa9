//! Residency: the world's copy on the GPU. A frame uploads what has changed since this renderer last looked.
//!
//! Which parts of a large world are in memory at all is decided before this, by `scenes/src/stream/`.

mod geometry;
mod low_detail;
mod mirror;
mod models;
mod textures;

use glam::{Vec2, Vec3, Vec3Swizzles};
use gleaner_gpu::{Graph, In, Pipelines, TextureTable};
use gleaner_layout::{Node, TREE_LEVELS};
use gleaner_shaders::residency::{Gusts, Scene};

use crate::error::Result;
use crate::request::Request;
pub(crate) use geometry::Geometry;
pub(crate) use low_detail::{LowDetail, low_detail_rule};
pub(crate) use mirror::Mirror;
use models::Models;

/// The name of every pass that copies from the CPU.
pub(crate) const UPLOAD: &str = "upload";

/// What lasts from frame to frame. It serves one world.
pub(crate) struct Residency {
    models: Models,
    positions: Mirror<Vec3>,
    rotations: Mirror<[u32; 2]>,
    scales: Mirror<Vec3>,
    slot_models: Mirror<u32>,
    tree: [Mirror<Node>; TREE_LEVELS as usize],
}

/// One level of the tree that culling walks down.
pub(crate) struct TreeLevel {
    pub nodes: In<Node>,
    pub count: u32,
}

/// The world on the GPU, as one frame's passes take it.
pub(crate) struct GpuScene {
    pub buffers: Scene,
    pub textures: TextureTable,
    /// From the chunks up.
    pub tree: [TreeLevel; TREE_LEVELS as usize],
    pub low_detail: LowDetail,
    /// Of all materials together.
    pub material_flags: u32,
    /// Of instances and of the tree, in this frame.
    pub uploaded_bytes: u64,
}

impl GpuScene {
    /// Whether any material has one of the layout's `flags`.
    pub fn has_material(&self, flags: u32) -> bool {
        self.material_flags & flags != 0
    }
}

impl Residency {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        Ok(Self {
            models: Models::new(pipelines)?,
            positions: Mirror::new("instances"),
            rotations: Mirror::new("instances"),
            scales: Mirror::new("instances"),
            slot_models: Mirror::new("instances"),
            tree: std::array::from_fn(|_| Mirror::new("tree")),
        })
    }

    pub fn geometry(&self) -> &Geometry {
        &self.models.geometry
    }
}

/// Brings the GPU's copy up to date.
pub(crate) fn upload(graph: &mut Graph, request: &Request, state: &mut Residency) -> Result<GpuScene> {
    state.models.update(graph, request.world)?;
    let slots = request.world.slots();
    let mut uploaded_bytes = state.positions.update(graph, &slots.positions)?;
    uploaded_bytes += state.rotations.update(graph, &slots.rotations)?;
    uploaded_bytes += state.scales.update(graph, &slots.scales)?;
    uploaded_bytes += state.slot_models.update(graph, &slots.models)?;
    for (mirror, nodes) in state.tree.iter_mut().zip(request.snapshot.tree()) {
        uploaded_bytes += mirror.update(graph, nodes)?;
    }

    let models = &state.models;
    let tree = state.tree.each_ref().map(|level| TreeLevel { nodes: level.read(), count: level.count() });
    let buffers = Scene {
        geometry: models.geometry.read(),
        model_records: models.records.read(),
        positions: state.positions.read().cast(),
        rotations: state.rotations.read(),
        scales: state.scales.read().cast(),
        models: state.slot_models.read(),
        chunks: tree[0].nodes.clone(),
        chunk_count: tree[0].count,
        gusts: gusts(request, models.any_sways),
        finest_mip: !request.settings.mipmaps,
        filter_width: request.settings.upscaled_from().unwrap_or(1.0),
    };
    Ok(GpuScene {
        low_detail: low_detail::prepare(graph, request, &buffers)?,
        buffers,
        textures: models.textures.table.clone(),
        tree,
        material_flags: models.material_flags,
        uploaded_bytes,
    })
}

fn gusts(request: &Request, any_model_sways: bool) -> Gusts {
    let wind = request.world.wind();
    let phases_at = |time: f64| wind.phases(request.camera.eye, time);
    Gusts {
        blow: request.settings.wind && any_model_sways,
        direction: Vec2::from_angle(wind.direction).extend(0.0).xzy().into(),
        turns_per_metre: wind.gusts / std::f32::consts::TAU,
        phases: phases_at(request.settings.time),
        last_phases: request.temporal.as_ref().map_or([0.0; 2], |temporal| phases_at(temporal.last.time)),
    }
}
