//! Visibility: culls the scene for a view, chooses its detail, and rasterises it into a visibility buffer.
//!
//! The buffer holds each pixel's depth and a *payload*, which leads back to a triangle or an impostor. Nothing is
//! shaded here. The camera's view and each of the sun's go through the same passes.
//!
//! A strategy's `Plan` becomes a [`Choice`] once it is uploaded. That and the last frame's `Past` make a view's `Rules`,
//! and a `ViewJob` adds the buffers and lists that its passes share.

mod choice;
mod cull;
mod direct;
mod history;
mod lists;
mod pyramid;
mod raster;
mod view_job;

use gleaner_gpu::{Buffer, Finished, Graph, ListTicket, Ticket};
use gleaner_layout::CullCounts;
use gleaner_shaders::common::View;
use gleaner_shaders::transparency::LayerTarget;
use gleaner_shaders::visibility::{Drawn, PyramidLevel};

use crate::error::Result;
use crate::plan::CullTests;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::settings::{Diagram, Settings};
pub(crate) use choice::{Call, Candidates, Choice, DirectDraws, UserCulling};
pub(crate) use history::CullingHistory;
pub(crate) use lists::{ListScale, Lists};
use lists::{Phase, PhaseLists};
use view_job::{Rules, ViewJob};

/// What a view sees.
#[derive(Clone)]
pub(crate) struct Seen {
    pub view: View,
    /// For each pixel, depth in the high word and the payload in the low one; 0 for sky.
    pub visibility: Buffer<u64>,
    /// What the payloads lead into.
    pub drawn: Drawn,
    /// For each pixel, if the frame is a diagram that the rasterisers count for.
    pub tally: Option<Buffer<u32>>,
    /// From the finest level. The sun's views have none.
    pub pyramid: Vec<PyramidLevel>,
    pub tickets: SeenTickets,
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
    let rules = Rules::for_camera(request.settings, choice, &past, layers);
    let job = ViewJob::begin(graph, scene, request.view, rules, &mut state.lists)?;
    let has_late_phase = past.has_pyramid && !past.is_frozen;
    let retries = has_late_phase.then(|| state.lists.open_retries(graph, scene)).transpose()?;

    match &choice.candidates {
        Candidates::Direct(draws) => direct::draw(graph, &job, draws)?,
        candidates => draw_phase(graph, &job, candidates, &job.early, Phase::Early(retries.as_ref()))?,
    }
    let shows_pyramid = request.settings.diagram == Some(Diagram::Pyramid);
    if !past.is_frozen && (choice.reads_pyramid() || shows_pyramid) {
        past.pyramid.build(graph, &job.visibility)?;
    }
    // What the last frame's depth hid is tested against this frame's, so that nothing appears a frame late.
    if let Some(retries) = &retries {
        let late = job.early.continued(graph)?;
        draw_phase(graph, &job, &choice.candidates, &late, Phase::Late(retries))?;
    }
    Ok(Seen { pyramid: past.pyramid.levels().into(), ..seen_by(job) })
}

/// Draws one of the sun's views. Whatever the camera's strategy, the GPU culls it, by the frustum and by size.
pub(crate) fn draw_for_sun(
    graph: &mut Graph,
    view: View,
    settings: &Settings,
    scene: &GpuScene,
    lists: &mut Lists,
) -> Result<Seen> {
    let rules = Rules::plain(settings, CullTests { occlusion: false, ..CullTests::ALL });
    let job = ViewJob::begin(graph, scene, view, rules, lists)?;
    draw_phase(graph, &job, &Candidates::Tree, &job.early, Phase::Early(None))?;
    Ok(seen_by(job))
}

fn draw_phase(graph: &mut Graph, job: &ViewJob, from: &Candidates, lists: &PhaseLists, phase: Phase) -> Result<()> {
    if matches!(from, Candidates::Tree) {
        cull::nodes(graph, job, lists, phase)?;
    }
    cull::instances(graph, job, from, lists, phase)?;
    cull::clusters(graph, job, lists, phase)?;
    raster::in_compute(graph, job, lists)?;
    raster::in_hardware(graph, job, lists)?;
    raster::impostors(graph, job, lists)
}

fn seen_by(job: ViewJob) -> Seen {
    let lists = &job.early;
    let tickets = SeenTickets {
        counts: job.counts.ticket,
        clusters: [&lists.opaque, &lists.alpha_tested].iter().filter_map(|kind| kind.clusters.ticket()).collect(),
        impostors: [&lists.small_impostors, &lists.large_impostors].iter().filter_map(|list| list.ticket()).collect(),
    };
    Seen {
        view: job.view,
        drawn: job.drawn(),
        visibility: job.visibility,
        tally: job.tally,
        pyramid: Vec::new(),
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
