//! The culling passes: over the tree, over instances, over their meshes, and over those meshes' clusters.

use gleaner_gpu::{Entries, Graph, OpenList, Over, Recompiled};
use gleaner_layout::{CHUNK_SLOTS, DrawCluster, NODE_LANES, Piece};
use gleaner_shaders::lab::CullShaderState;
use gleaner_shaders::visibility::{CullClusters, CullInstances, CullNodes, PlaceMeshes};

use super::choice::Candidates;
use super::lists::{Phase, PhaseLists};
use super::pieces::MeshList;
use super::view_job::ViewJob;
use crate::error::Result;

/// Walks down the tree to the chunks that may be visible.
pub(super) fn nodes(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    const PASS: &str = "cull nodes";
    let [chunks, nodes] = &job.scene.tree;
    let every_node = CullNodes {
        view: job.view,
        culling: job.culling(job.choice.tests.chunks, phase),
        detail: job.detail(),
        nodes: nodes.nodes.clone(),
        node_count: nodes.count,
        chunks: chunks.nodes.clone(),
        chunk_count: chunks.count,
        candidates: Entries::default(),
        are_chunks: false,
        kept: lists.chunks.append(),
        retried_nodes: phase.deferring(|retries| &retries.nodes),
        retried_chunks: phase.deferring(|retries| &retries.chunks),
    };
    let Phase::Late(retries) = phase else {
        return Ok(graph.compute(PASS, Over::items(nodes.count * NODE_LANES), &every_node)?);
    };
    let over_nodes = CullNodes { candidates: retries.nodes.entries(), ..every_node };
    graph.compute(PASS, retries.nodes.workgroups(), &over_nodes)?;
    let over_chunks = CullNodes { candidates: retries.chunks.entries(), are_chunks: true, ..over_nodes };
    Ok(graph.compute(PASS, retries.chunks.workgroups(), &over_chunks)?)
}

/// Culls instances, and chooses between triangles and an impostor for each that passes.
pub(super) fn instances(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    let over_slots = |slots: &OpenList<u32>| CullInstances {
        view: job.view,
        scene: job.scene.buffers.clone(),
        is_animated: job.scene.is_animated(),
        culling: job.culling(job.choice.tests.instances, phase),
        detail: job.detail(),
        user: user_state(job),
        low_detail: job.scene.low_detail.rule,
        near_squares: job.scene.low_detail.near_squares.clone(),
        candidates: slots.entries(),
        slots_per_candidate: 1,
        uses_impostors: job.settings.impostors,
        counts_funnel: job.settings.count_funnel,
        counts: job.counts.buffer.atomic(),
        retries: phase.deferring(|retries| &retries.slots),
        pieces: lists.pieces.for_listing(),
    };
    let mut run = |candidates: &OpenList<u32>, parameters: CullInstances| {
        let code = job.choice.user.as_ref().map(|user| user.shader.instance_code());
        graph.compute("cull instances", candidates.workgroups(), &Recompiled { parameters, code })
    };
    match &job.choice.candidates {
        Candidates::Tree => {
            run(&lists.chunks, CullInstances { slots_per_candidate: CHUNK_SLOTS, ..over_slots(&lists.chunks) })?;
        }
        Candidates::Slots(slots) if !phase.is_late() => run(slots, over_slots(slots))?,
        Candidates::Slots(_) | Candidates::Direct(_) => {}
    }
    if let Phase::Late(retries) = phase {
        // The early phase has counted them.
        run(&retries.slots, CullInstances { counts_funnel: false, ..over_slots(&retries.slots) })?;
    }
    Ok(())
}

/// Puts each mesh of the instances that passed into view space.
pub(super) fn meshes(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    for MeshList { list, are_part_runs } in lists.pieces.meshes() {
        let pass = PlaceMeshes { are_part_runs, ..mesh_pass(job, list, lists) };
        graph.compute("cull instances", list.workgroups(), &pass)?;
    }
    Ok(())
}

/// The parameters for placing single `pieces`.
pub(super) fn mesh_pass(job: &ViewJob, pieces: &OpenList<Piece>, lists: &PhaseLists) -> PlaceMeshes {
    PlaceMeshes {
        view: job.view,
        scene: job.scene.buffers.clone(),
        is_animated: job.scene.is_animated(),
        // The frustum is the same in both phases.
        culling: job.culling(job.choice.tests.clusters, Phase::Early(None)),
        detail: job.detail(),
        pieces: pieces.entries(),
        are_part_runs: false,
        are_direct: false,
        counts_funnel: job.settings.count_funnel,
        lists: lists.pieces.for_placing(),
    }
}

/// Selects each draw's clusters by their error in pixels, and culls them.
pub(super) fn clusters(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    let over_runs = CullClusters {
        view: job.view,
        scene: job.scene.buffers.clone(),
        is_animated: job.scene.is_animated(),
        culling: job.culling(job.choice.tests.clusters, phase),
        detail: job.detail(),
        user: user_state(job),
        draws: lists.pieces.draws.buffer().read(),
        motions: lists.pieces.read_motions(),
        candidates: lists.pieces.runs.entries(),
        are_retries: false,
        counts_funnel: job.settings.count_funnel,
        counts: job.counts.buffer.atomic(),
        retries: phase.deferring(|retries| &retries.clusters),
        visible: job.clusters.entries.write_part(),
        places: job.clusters.places(),
        opaque: lists.opaque.clusters.append(),
        alpha_tested: lists.alpha_tested.clusters.append(),
    };
    let mut run = |candidates: &OpenList<DrawCluster>, parameters: CullClusters| {
        let code = job.choice.user.as_ref().and_then(|user| user.shader.cluster_code());
        graph.compute("cull clusters", candidates.workgroups(), &Recompiled { parameters, code })
    };
    run(&lists.pieces.runs, over_runs.clone())?;
    if let Phase::Late(retries) = phase {
        let candidates = retries.clusters.entries();
        run(&retries.clusters, CullClusters { candidates, are_retries: true, counts_funnel: false, ..over_runs })?;
    }
    Ok(())
}

fn user_state(job: &ViewJob) -> CullShaderState {
    job.choice.user.as_ref().map(|user| user.state.clone()).unwrap_or_default()
}
