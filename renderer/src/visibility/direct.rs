//! Draws what the CPU has chosen with its own draw calls, one for each model or for each object.

use gleaner_gpu::{Graph, IndexedDraw, Over};
use gleaner_layout::{BatchDraw, FROM_BATCH};
use gleaner_shaders::visibility::{CullInstances, ListBatches};

use super::choice::{Call, DirectDraws};
use super::lists::Phase;
use super::view_job::ViewJob;
use super::{cull, raster};
use crate::error::Result;

pub(super) fn draw(graph: &mut Graph, job: &ViewJob, direct: &DirectDraws) -> Result<()> {
    if direct.calls.is_empty() {
        return Ok(());
    }
    list_pieces(graph, job, direct)?;
    graph.render("raster hardware", raster::hardware_target(job), |rendering| {
        for alpha_test in [false, true] {
            let calls = direct.calls.iter().filter(|call| call.alpha_tested == alpha_test);
            let draws = calls.flat_map(|call| split(call, direct.one_by_one));
            rendering.draw_indexed(&direct.indices, draws, &raster::hardware_pass(job, FROM_BATCH, alpha_test))?;
        }
        Ok(())
    })?;
    Ok(())
}

/// Writes each piece's transform, and what shading needs to find a pixel's triangle again.
fn list_pieces(graph: &mut Graph, job: &ViewJob, direct: &DirectDraws) -> Result<()> {
    const PASS: &str = "list batches";
    let place = CullInstances {
        are_pieces: true,
        piece_words: direct.piece_words.clone(),
        ..cull::instance_pass(job, &direct.piece_slots, &job.early, Phase::Early(None))
    };
    graph.compute(PASS, direct.piece_slots.workgroups(), &place)?;
    let list = ListBatches {
        batches: direct.batches.clone(),
        templates: direct.templates.clone(),
        draws: job.draws.buffer().read(),
        clusters: job.early.opaque.clusters.buffer().write(),
        batch_count: direct.calls.len() as u32,
        cluster_count: direct.cluster_count,
    };
    graph.compute(PASS, Over::items(direct.cluster_count), &list)?;
    Ok(())
}

fn split(call: &Call, one_by_one: bool) -> impl Iterator<Item = IndexedDraw<BatchDraw>> {
    let instances = if one_by_one { 1 } else { call.instances };
    (0..call.instances).step_by(instances as usize).map(move |first_instance| IndexedDraw {
        first_index: call.first_index,
        index_count: call.index_count,
        instances,
        constants: BatchDraw {
            first_cluster: call.first_cluster + first_instance * call.clusters_per_instance,
            clusters_per_instance: call.clusters_per_instance,
        },
    })
}
