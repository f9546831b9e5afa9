//! Draws what the CPU has chosen with its own draw calls, one for each model or for each object.

use gleaner_gpu::{Graph, IndexedDraw, Over};
use gleaner_layout::{BatchDraw, FROM_BATCH};
use gleaner_shaders::visibility::{ListBatches, PlaceMeshes, RasterHardware};

use super::choice::{Call, DirectDraws};
use super::view_job::ViewJob;
use super::{cull, raster};
use crate::error::Result;

/// The draws of one submission.
#[derive(Default)]
struct Submission {
    opaque: Vec<IndexedDraw<BatchDraw>>,
    alpha_tested: Vec<IndexedDraw<BatchDraw>>,
    clusters: u32,
}

pub(super) fn draw(graph: &mut Graph, job: &ViewJob, direct: &DirectDraws) -> Result<()> {
    if direct.calls.is_empty() {
        return Ok(());
    }
    list_pieces(graph, job, direct)?;
    let submissions = submissions(direct, job.settings.clusters_per_submission);
    let pass = |alpha_test: bool| RasterHardware {
        clusters: job.early.opaque.clusters.entries(),
        ..raster::hardware_pass(job, FROM_BATCH, alpha_test)
    };
    graph.apart(submissions.len() > 1, |graph| {
        for Submission { opaque, alpha_tested, .. } in submissions {
            graph.render(raster::HARDWARE, job.next_hardware_target(), |rendering| {
                rendering.draw_indexed(&direct.indices, opaque.into_iter(), &pass(false))?;
                rendering.draw_indexed(&direct.indices, alpha_tested.into_iter(), &pass(true))
            })?;
        }
        Ok(())
    })
}

/// Writes each piece's transform, and what shading needs to find a pixel's triangle again.
fn list_pieces(graph: &mut Graph, job: &ViewJob, direct: &DirectDraws) -> Result<()> {
    const PASS: &str = "list batches";
    let place = PlaceMeshes { are_direct: true, ..cull::mesh_pass(job, &direct.pieces, &job.early) };
    graph.compute(PASS, direct.pieces.workgroups(), &place)?;
    let list = ListBatches {
        scene: job.scene.buffers.clone(),
        batches: direct.batches.clone(),
        templates: direct.templates.clone(),
        draws: job.early.pieces.draws.buffer().read(),
        visible: job.clusters.entries.write_part(),
        places: job.clusters.places(),
        listed: job.early.opaque.clusters.buffer().write(),
        batch_count: direct.calls.len() as u32,
        cluster_count: direct.cluster_count,
    };
    graph.compute(PASS, Over::items(direct.cluster_count), &list)?;
    Ok(())
}

/// Shares the calls out, so that no submission has many more than `most_clusters`. `slices.rs` says why.
fn submissions(direct: &DirectDraws, most_clusters: u32) -> Vec<Submission> {
    let mut submissions = Vec::new();
    let mut current = Submission::default();
    for call in direct.calls {
        let instances_each = if direct.one_by_one { 1 } else { (most_clusters / call.clusters_per_instance).max(1) };
        for draw in split(call, instances_each) {
            if current.clusters >= most_clusters {
                submissions.push(std::mem::take(&mut current));
            }
            current.clusters += draw.instances * call.clusters_per_instance;
            let draws = if call.alpha_tested { &mut current.alpha_tested } else { &mut current.opaque };
            draws.push(draw);
        }
    }
    submissions.push(current);
    submissions
}

fn split(call: &Call, instances_each: u32) -> impl Iterator<Item = IndexedDraw<BatchDraw>> {
    (0..call.instances).step_by(instances_each as usize).map(move |first_instance| IndexedDraw {
        first_index: call.first_index,
        index_count: call.index_count,
        instances: instances_each.min(call.instances - first_instance),
        constants: BatchDraw {
            first_cluster: call.first_cluster + first_instance * call.clusters_per_instance,
            clusters_per_instance: call.clusters_per_instance,
        },
    })
}
