//! Residency: the world's copy on the GPU. A frame uploads what has changed since this renderer last looked.
//!
//! Which instances and models of a large world are in memory at all is decided before this, by `scenes/src/stream/`.
//! Which of those models' pages and mips are on the GPU is decided here, by `paging`.

mod budget;
mod geometry;
mod low_detail;
mod mirror;
mod models;
mod paging;
mod pool;
mod texel_store;
mod textures;

use std::time::Duration;

use glam::{Vec2, Vec3, Vec3Swizzles};
use gleaner_gpu::{Finished, Graph, In, TextureTable};
use gleaner_layout::{CHUNK_BYTES, HAS_BINDING, Node, TREE_LEVELS};
use gleaner_shaders::animation::Stances;
use gleaner_shaders::residency::{Gusts, Scene};

use crate::error::Result;
use crate::request::Request;
use crate::stats::ResidencyStats;
use budget::Budget;
pub(crate) use geometry::Geometry;
pub(crate) use low_detail::{LowDetail, low_detail_rule};
pub(crate) use mirror::Mirror;
use models::Models;
pub(crate) use paging::FeedbackTickets;
use paging::{Feedback, Pace, Pager};

/// The name of every pass that copies from the CPU.
pub(crate) const UPLOAD: &str = "upload";

/// What lasts from frame to frame. It serves one world.
pub(crate) struct Residency {
    models: Models,
    pager: Pager,
    /// Whether the models have been made anew since the last frame.
    is_new: bool,
    ranges: Mirror<f32>,
    cell_steps: Mirror<u32>,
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
    /// Whether any model fades into its impostor.
    pub any_fades: bool,
    /// Of instances and of the tree, in this frame.
    pub uploaded_bytes: u64,
    /// It changes when something arrives that may change any shadow.
    pub shadow_revision: u32,
    /// While the world is paged.
    pub feedback: Option<Feedback>,
    pub stats: ResidencyStats,
}

impl GpuScene {
    /// Whether any material has one of the layout's `flags`.
    pub fn has_material(&self, flags: u32) -> bool {
        self.material_flags & flags != 0
    }

    /// Whether any model has a rig.
    pub fn is_animated(&self) -> bool {
        self.has_material(HAS_BINDING)
    }
}

impl Residency {
    pub fn new(graph: &Graph) -> Result<Self> {
        Ok(Self {
            models: Models::new(graph)?,
            pager: Pager::default(),
            is_new: true,
            ranges: Mirror::new("ranges"),
            cell_steps: Mirror::new("instances"),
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

    /// Whether the last frame held only what frames had asked for.
    pub fn is_paging(&self) -> bool {
        self.pager.is_paging()
    }

    /// Learns from a frame that has ended.
    pub fn note(&mut self, feedback: &FeedbackTickets, frame: &Finished) {
        self.pager.note(feedback, frame);
    }

    /// Before frames that settle, so that nothing of the frames before them arrives meanwhile.
    pub fn begin_settling(&mut self) {
        if self.is_paging() {
            self.pager.drop_plans();
        }
    }

    /// Plans for the last frame that ended. Returns whether the next one that settles will have other pages.
    /// The frame's `stats` learn how far the budget lowers its detail.
    pub fn settle(&mut self, stats: &mut ResidencyStats) -> bool {
        let has_steps = self.pager.settle(&mut self.models);
        stats.shortfall = self.pager.shortfall();
        has_steps
    }

    /// Follows the world's models, and takes in the pages that are due.
    fn update_models(&mut self, graph: &mut Graph, request: &Request, must_be_whole: bool) -> Result<ResidencyStats> {
        let paging = request.world.model_table().paging;
        let instance_bytes =
            request.world.slots().chunk_count() as u64 * CHUNK_BYTES + request.world.far_field().bytes();
        let budget_of = |graph: &Graph, models: &Models| {
            Budget::new(graph, paging.memory_bytes, instance_bytes, models, must_be_whole)
        };
        let mut has_changed = self.models.follow(request.world);
        if budget_of(graph, &self.models).has_too_much(&self.models) {
            let new = Models::new(graph)?;
            graph.keep(std::mem::replace(&mut self.models, new));
            self.pager.drop_plans();
            self.is_new = true;
            has_changed = self.models.follow(request.world);
        }
        let budget = budget_of(graph, &self.models);
        budget.size_pools(&mut self.models);
        let has_new_models = has_changed && self.models.place(request.world);
        self.pager.prepare(budget.room(&self.models), has_new_models);

        if self.is_paging() {
            graph.expect_large_uploads();
        }

        let waits_for_whole = std::mem::take(&mut self.is_new) || must_be_whole || paging.bytes_per_frame == u64::MAX;
        let pace = if request.is_settling || budget.is_whole && waits_for_whole {
            Pace::Waiting { is_idle: request.is_settling }
        } else {
            Pace::Live { bytes_per_frame: paging.bytes_per_frame }
        };
        let waited = self.pager.update(graph, &mut self.models, pace)?;
        self.models.upload(graph, false)?;
        self.models.upload_tables(graph)?;
        Ok(self.stats(&budget, instance_bytes, waited))
    }

    fn stats(&self, budget: &Budget, instance_bytes: u64, waited: Duration) -> ResidencyStats {
        let Models { geometry, textures, .. } = &self.models;
        ResidencyStats {
            is_paged: !budget.is_whole,
            budget_bytes: budget.total_bytes,
            instance_bytes,
            geometry_bytes: geometry.sizes.resident,
            whole_geometry_bytes: geometry.sizes.whole,
            pool_bytes: geometry.pool.bytes(),
            texture_bytes: textures.sizes.resident_bytes,
            whole_texture_bytes: textures.sizes.whole_bytes,
            shortfall: self.pager.shortfall(),
            unread: if budget.is_whole { self.pager.unread() } else { 0 },
            waited,
        }
    }
}

/// Brings the GPU's copy up to date. If it `must_be_whole`, it has every page, whatever the budget.
pub(crate) fn upload(
    graph: &mut Graph,
    request: &Request,
    must_be_whole: bool,
    state: &mut Residency,
) -> Result<GpuScene> {
    let stats = state.update_models(graph, request, must_be_whole)?;
    let slots = request.world.slots();
    let mut uploaded_bytes = state.positions.update(graph, &slots.positions)?;
    uploaded_bytes += state.cell_steps.update(graph, &slots.cell_steps)?;
    uploaded_bytes += state.rotations.update(graph, &slots.rotations)?;
    uploaded_bytes += state.scales.update(graph, &slots.scales)?;
    uploaded_bytes += state.slot_models.update(graph, &slots.models)?;
    for (mirror, nodes) in state.tree.iter_mut().zip(request.snapshot.tree()) {
        uploaded_bytes += mirror.update(graph, nodes)?;
    }

    let ranges = &request.world.far_field().ranges;
    if !ranges.values().is_empty() {
        state.ranges.update(graph, ranges)?;
    }
    let models = &state.models;
    let tree = state.tree.each_ref().map(|level| TreeLevel { nodes: level.read(), count: level.count() });
    let feedback = stats.is_paged.then(|| Feedback::new(graph, models)).transpose()?;
    let buffers = Scene {
        geometry: models.geometry.pool.read(),
        page_places: models.tables.page_places.read(),
        texture_records: models.tables.texture_records.read(),
        texels: models.textures.store.pool.read(),
        wants: feedback.as_ref().map(|feedback| feedback.wants(graph)).unwrap_or_default(),
        costs: Default::default(),
        model_records: models.tables.model_records.read(),
        ranges: state.ranges.read(),
        cell_steps: state.cell_steps.read(),
        positions: state.positions.read().cast(),
        rotations: state.rotations.read(),
        scales: state.scales.read().cast(),
        models: state.slot_models.read(),
        chunks: tree[0].nodes.clone(),
        chunk_count: tree[0].count,
        gusts: gusts(request, models.any_sways),
        stances: Stances::default(),
        finest_mip: !request.settings.mipmaps,
        filter_width: request.settings.upscaled_from().unwrap_or(1.0),
    };
    Ok(GpuScene {
        low_detail: low_detail::prepare(graph, request, &buffers)?,
        buffers,
        textures: models.textures.store.table.clone(),
        tree,
        material_flags: models.geometry.material_flags(),
        any_fades: models.any_fades,
        uploaded_bytes,
        shadow_revision: models.geometry.part_arrivals.wrapping_add(models.textures.alpha_arrivals),
        feedback,
        stats,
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
