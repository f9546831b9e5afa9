//! The three culling passes: over the tree's nodes, over instances, and over clusters.

use gleaner_gpu::{Buffer, Entries, Graph, In, OpenList, Over, Recompiled};
use gleaner_layout::{CHUNK_SLOTS, DrawCluster};
use gleaner_shaders::lab::CullShaderState;
use gleaner_shaders::visibility::{CullClusters, CullInstances, CullNodes};

use super::choice::Candidates;
use super::lists::{Phase, PhaseLists};
use super::view_job::ViewJob;
use crate::error::Result;

/// Walks down the tree to the chunks that may be visible.
pub(super) fn nodes(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    const PASS: &str = "cull nodes";
    for (level, kept) in lists.nodes.iter().enumerate().rev() {
        let tree_level = &job.scene.tree[level];
        let every_node = CullNodes {
            view: job.view,
            culling: job.culling(job.rules.tests.chunks, phase),
            nodes: tree_level.nodes.clone(),
            node_count: tree_level.count,
            candidates: Entries::default(),
            nodes_per_candidate: 0,
            kept: kept.append(),
            retries: phase.deferring(|retries| &retries.nodes[level]),
        };
        if let Some(parents) = lists.nodes.get(level + 1) {
            let pass =
                CullNodes { candidates: parents.entries(), nodes_per_candidate: CHUNK_SLOTS, ..every_node.clone() };
            graph.compute(PASS, parents.workgroups(), &pass)?;
        } else if !phase.is_late() {
            graph.compute(PASS, Over::items(tree_level.count), &every_node)?;
        }
        if let Phase::Late(retries) = phase {
            let retried = &retries.nodes[level];
            let pass = CullNodes { candidates: retried.entries(), nodes_per_candidate: 1, ..every_node };
            graph.compute(PASS, retried.workgroups(), &pass)?;
        }
    }
    Ok(())
}

/// Culls instances, and chooses between triangles and an impostor for each that passes.
pub(super) fn instances(
    graph: &mut Graph,
    job: &ViewJob,
    from: &Candidates,
    lists: &PhaseLists,
    phase: Phase,
) -> Result<()> {
    let over_slots = |slots: &OpenList<u32>| instance_pass(job, slots, lists, phase);
    let mut run = |candidates: &OpenList<u32>, parameters: CullInstances| {
        let code = job.rules.user.map(|user| user.shader.instance_code());
        graph.compute("cull instances", candidates.workgroups(), &Recompiled { parameters, code })
    };
    match from {
        Candidates::Tree => {
            let chunks = &lists.nodes[0];
            run(chunks, CullInstances { slots_per_candidate: CHUNK_SLOTS, ..over_slots(chunks) })?;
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

/// The parameters for culling single `slots`.
pub(super) fn instance_pass(job: &ViewJob, slots: &OpenList<u32>, lists: &PhaseLists, phase: Phase) -> CullInstances {
    CullInstances {
        view: job.view,
        scene: job.scene.buffers.clone(),
        culling: job.culling(job.rules.tests.instances, phase),
        user: user_state(job),
        low_detail: job.scene.low_detail.rule,
        near_squares: job.scene.low_detail.near_squares.clone(),
        candidates: slots.entries(),
        slots_per_candidate: 1,
        are_pieces: false,
        piece_words: In::default(),
        uses_impostors: job.rules.uses_impostors,
        counts_funnel: job.rules.counts_funnel,
        counts: job.counts.buffer.atomic(),
        retries: phase.deferring(|retries| &retries.slots),
        draws: job.draws.append(),
        motions: job.motions.as_ref().map(Buffer::atomic).unwrap_or_default(),
        runs: lists.runs.append(),
        small_impostors: lists.small_impostors.append(),
        large_impostors: lists.large_impostors.append(),
    }
}

/// Selects each draw's clusters by their error in pixels, and culls them.
pub(super) fn clusters(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists, phase: Phase) -> Result<()> {
    let over_runs = CullClusters {
        view: job.view,
        scene: job.scene.buffers.clone(),
        culling: job.culling(job.rules.tests.clusters, phase),
        user: user_state(job),
        draws: job.draws.buffer().read(),
        motions: job.motions.as_ref().map(Buffer::read).unwrap_or_default(),
        candidates: lists.runs.entries(),
        are_retries: false,
        counts_funnel: job.rules.counts_funnel,
        counts: job.counts.buffer.atomic(),
        retries: phase.deferring(|retries| &retries.clusters),
        opaque: lists.opaque.clusters.append(),
        alpha_tested: lists.alpha_tested.clusters.append(),
    };
    let mut run = |candidates: &OpenList<DrawCluster>, parameters: CullClusters| {
        let code = job.rules.user.and_then(|user| user.shader.cluster_code());
        graph.compute("cull clusters", candidates.workgroups(), &Recompiled { parameters, code })
    };
    run(&lists.runs, over_runs.clone())?;
    if let Phase::Late(retries) = phase {
        let candidates = retries.clusters.entries();
        run(&retries.clusters, CullClusters { candidates, are_retries: true, counts_funnel: false, ..over_runs })?;
    }
    Ok(())
}

fn user_state(job: &ViewJob) -> CullShaderState {
    job.rules.user.map(|user| user.state.clone()).unwrap_or_default()
}
