//! Visibility: culls the scene for the camera, chooses its detail, and rasterises it into a visibility buffer.
//!
//! The buffer holds each pixel's depth and a *payload*, which leads back to a triangle or an impostor. Nothing is
//! shaded here.
//!
//! A strategy's `Plan` becomes a [`Choice`] once it is uploaded. A `ViewJob` adds the last frame's `Past`, and the
//! buffers and lists that the passes share.

mod choice;
mod cull;
mod direct;
mod history;
mod leftovers;
mod lists;
mod own_passes;
pub(crate) mod pieces;
mod pyramid;
mod raster;
pub(crate) mod sizes;
pub(crate) mod slices;
mod table;
mod view_job;

use gleaner_gpu::{Buffer, Finished, Graph, ListTicket, Ticket};
use gleaner_layout::CullCounts;
use gleaner_shaders::Moment;
use gleaner_shaders::common::View;
use gleaner_shaders::transparency::LayerTarget;
use gleaner_shaders::visibility::{Culling, Detail, Drawn, PyramidLevel, RasterTarget};

use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::settings::Diagram;
pub(crate) use choice::{Call, Candidates, Choice, DirectDraws, DomainSizes, UserCulling};
pub(crate) use history::CullingHistory;
pub(crate) use lists::Lists;
use lists::{Phase, PhaseLists};
pub(crate) use sizes::ListScale;
use view_job::ViewJob;

/// What the camera sees.
#[derive(Clone)]
pub(crate) struct Seen {
    pub view: View,
    /// For each pixel, depth in the high word and the payload in the low one; 0 for sky.
    pub visibility: Buffer<u64>,
    /// What the payloads lead into.
    pub drawn: Drawn,
    /// For each pixel, if the frame is a diagram that the rasterisers count for.
    pub tally: Option<Buffer<u32>>,
    /// From the finest level.
    pub pyramid: Vec<PyramidLevel>,
    pub sequel: Sequel,
    pub tickets: SeenTickets,
}

/// What a later pass needs to draw more into the visibility buffer.
#[derive(Clone)]
pub(crate) struct Sequel {
    /// Its tests are final, and are made against this frame's depth.
    pub culling: Culling,
    pub detail: Detail,
    pub target: RasterTarget,
}

/// Claims what culling counted, once the frame has ended.
#[derive(Clone)]
pub(crate) struct SeenTickets {
    counts: Ticket<CullCounts>,
    clusters: Vec<ListTicket>,
    impostors: Vec<ListTicket>,
}

/// What the GPU's own culling let through.
pub(crate) struct SeenCounts {
    pub culling: CullCounts,
    pub clusters: u64,
    pub impostors: u64,
}

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Visibility {
    pub lists: Lists,
    pub history: CullingHistory,
}

/// Draws the camera's view. Blended fragments go to `layers`.
pub(crate) fn draw(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    choice: &Choice,
    layers: LayerTarget,
    state: &mut Visibility,
) -> Result<Seen> {
    let past = state.history.advance(graph, request, choice.reads_pyramid())?;
    let has_late_phase = (past.has_pyramid || choice.needs_late_phase()) && !past.is_frozen;
    let job = ViewJob::begin(graph, request, scene, choice, past, layers, &mut state.lists)?;
    let retries = has_late_phase.then(|| state.lists.open_retries(graph)).transpose()?;

    own_passes::run(graph, &job, Moment::Before)?;
    own_passes::run(graph, &job, Moment::Detail)?;
    match &choice.candidates {
        Candidates::Direct(draws) => direct::draw(graph, &job, draws)?,
        Candidates::Tree | Candidates::Slots(_) => draw_phase(graph, &job, &job.early, Phase::Early(retries.as_ref()))?,
    }
    let shows_pyramid = request.settings.diagram == Some(Diagram::Pyramid);
    if !job.past.is_frozen && (choice.reads_pyramid() || shows_pyramid) {
        job.past.pyramid.build(graph, &job.visibility)?;
    }
    own_passes::run(graph, &job, Moment::Between)?;
    // What the last frame's depth hid is tested against this frame's, so that nothing appears a frame late.
    if let Some(retries) = &retries {
        let late = job.early.continued(graph)?;
        draw_phase(graph, &job, &late, Phase::Late(retries))?;
    }
    own_passes::run(graph, &job, Moment::After)?;
    Ok(seen_by(job))
}

fn draw_phase(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    if matches!(job.choice.candidates, Candidates::Tree) {
        cull::nodes(graph, job, lists, phase)?;
    }
    cull::instances(graph, job, lists, phase)?;
    cull::meshes(graph, job, lists)?;
    cull::clusters(graph, job, lists, phase)?;
    raster::triangles(graph, job, lists)?;
    raster::impostors(graph, job, lists)
}

fn seen_by(job: ViewJob) -> Seen {
    let lists = &job.early;
    let tickets = SeenTickets {
        counts: job.counts.ticket,
        clusters: [&lists.opaque, &lists.alpha_tested].iter().filter_map(|kind| kind.clusters.ticket()).collect(),
        impostors: lists.pieces.impostors().iter().filter_map(|impostors| impostors.list.ticket()).collect(),
    };
    Seen {
        view: job.view,
        sequel: Sequel { culling: job.final_culling(), detail: job.detail(), target: job.target() },
        drawn: job.drawn(),
        pyramid: job.past.pyramid.levels().into(),
        visibility: job.visibility,
        tally: job.tally,
        tickets,
    }
}

impl SeenTickets {
    pub fn read(&self, frame: &Finished) -> SeenCounts {
        let total = |lists: &[ListTicket]| lists.iter().map(|&list| frame.count(list)).sum();
        SeenCounts {
            culling: frame.read(self.counts),
            clusters: total(&self.clusters),
            impostors: total(&self.impostors),
        }
    }
}
