//! The rasterisers. They all write the visibility buffer by atomics, so they may overlap each other.

use gleaner_gpu::{Append, Atomic, DepthTest, Entries, Graph, In, Over, Rendering};
use gleaner_layout::{FROM_CLUSTERS, FROM_TRIANGLES, MASKED};
use gleaner_shaders::visibility::{RasterCompute, RasterHardware, RasterImpostors, RasterMesh};

use super::leftovers::OpenLeftovers;
use super::lists::{PhaseLists, RasterLists};
use super::pieces::ImpostorList;
use super::slices::{self, Rows, Slice};
use super::view_job::ViewJob;
use crate::error::Result;
use crate::settings::{Diagram, Raster};

const COMPUTE: &str = "raster compute";
pub(super) const HARDWARE: &str = "raster hardware";

/// One slice of the clusters of one kind of material.
struct Work<'a> {
    lists: &'a RasterLists,
    slice: Slice,
    alpha_test: bool,
}

/// What compute has left of that.
struct LeftOver {
    triangles: OpenLeftovers,
    alpha_test: bool,
}

/// Draws the listed clusters.
pub(super) fn triangles(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    let mut kinds = vec![&lists.opaque];
    let has_holes = job.scene.has_material(MASKED) || job.scene.any_fades && job.settings.impostors;
    kinds.extend(has_holes.then_some(&lists.alpha_tested));
    let slice_count = kinds.iter().map(|kind| slices::count(&kind.clusters, job.settings)).fold(1, u32::max);
    let is_all_hardware = job.settings.raster == Raster::Hardware;
    let (name, rows) = if is_all_hardware { (HARDWARE, Rows::OfOneInstance) } else { (COMPUTE, Rows::OfWorkgroups) };
    for index in 0..slice_count {
        let mut work = Vec::new();
        for (&lists, alpha_test) in kinds.iter().zip([false, true]) {
            let slice = slices::slice(graph, name, &lists.clusters, rows, index, job.settings)?;
            work.extend(slice.map(|slice| Work { lists, slice, alpha_test }));
        }
        graph.apart(slice_count > 1, |graph| match is_all_hardware {
            true => whole_clusters(graph, job, &work),
            false => small_then_large(graph, job, &work),
        })?;
    }
    Ok(())
}

/// With one instance of an indirect draw for each cluster.
fn whole_clusters(graph: &mut Graph, job: &ViewJob, work: &[Work]) -> Result<()> {
    Ok(graph.render(HARDWARE, job.next_hardware_target(), |rendering| {
        for Work { lists, slice, alpha_test } in work {
            let pass = RasterHardware {
                clusters: lists.clusters.entries(),
                first_cluster: slice.first,
                ..hardware_pass(job, FROM_CLUSTERS, *alpha_test)
            };
            rendering.draw_indirect(&slice.command, &pass)?;
        }
        Ok(())
    })?)
}

fn small_then_large(graph: &mut Graph, job: &ViewJob, work: &[Work]) -> Result<()> {
    let left_over: Vec<LeftOver> = work.iter().map(|work| in_compute(graph, job, work)).collect::<Result<_>>()?;
    Ok(graph.render(HARDWARE, job.next_hardware_target(), |rendering| {
        left_over.iter().try_for_each(|left_over| in_hardware(rendering, job, left_over))
    })?)
}

/// Draws small triangles, and lists the rest.
fn in_compute(graph: &mut Graph, job: &ViewJob, work: &Work) -> Result<LeftOver> {
    let mut pass = RasterCompute {
        view: job.view,
        scene: job.scene.buffers.clone(),
        is_animated: job.scene.is_animated(),
        drawn: job.drawn_triangles(),
        target: job.target(),
        tallies: job.tally.is_some(),
        layers: job.layers.clone(),
        clusters: work.lists.clusters.entries(),
        first_cluster: work.slice.first,
        large_masks: Append::default(),
        large_indices: Append::default(),
        large_payloads: Atomic::default(),
        most_pixels: match job.settings.raster {
            Raster::Hardware | Raster::Mesh => 0,
            Raster::Hybrid => job.settings.hybrid_compute_pixels,
            Raster::Compute => u32::MAX,
        },
        feeds_mesh_shader: false,
        textures: job.scene.textures.clone(),
        alpha_test: work.alpha_test,
    };
    let triangles = work.lists.leftovers.restarted(graph)?;
    match &triangles {
        OpenLeftovers::Masks(masks) => {
            pass.large_masks = masks.append();
            pass.feeds_mesh_shader = true;
        }
        OpenLeftovers::Indexed { indices, payloads } => {
            pass.large_indices = indices.append();
            pass.large_payloads = payloads.write_part();
        }
    }
    graph.compute(COMPUTE, Over::indirect(&work.slice.command), &pass)?;
    Ok(LeftOver { triangles, alpha_test: work.alpha_test })
}

fn in_hardware(rendering: &mut Rendering, job: &ViewJob, left_over: &LeftOver) -> gleaner_gpu::Result<()> {
    let alpha_test = left_over.alpha_test;
    rendering.depth_test = match job.settings.diagram {
        // It counts hidden fragments too.
        Some(Diagram::Overdraw) => DepthTest::Off,
        _ if alpha_test => DepthTest::Reads,
        _ => DepthTest::Writes,
    };
    match &left_over.triangles {
        OpenLeftovers::Masks(masks) => {
            let pass = RasterMesh {
                view: job.view,
                scene: job.scene.buffers.clone(),
                is_animated: job.scene.is_animated(),
                drawn: job.drawn_triangles(),
                target: job.target(),
                tallies: job.tally.is_some(),
                layers: job.layers.clone(),
                large_masks: masks.entries(),
                textures: job.scene.textures.clone(),
                alpha_test,
            };
            rendering.draw_meshes(masks.command(), &pass)
        }
        OpenLeftovers::Indexed { indices, payloads } => {
            let large_payloads = payloads.read();
            let pass = RasterHardware { large_payloads, ..hardware_pass(job, FROM_TRIANGLES, alpha_test) };
            rendering.draw_indexed_indirect(indices.buffer(), indices.command(), &pass)
        }
    }
}

/// Draws each large impostor with a workgroup, and each small one with an invocation.
pub(super) fn impostors(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    for ImpostorList { list, large } in lists.pieces.impostors() {
        let pass = RasterImpostors {
            view: job.view,
            scene: job.scene.buffers.clone(),
            is_animated: job.scene.is_animated(),
            target: job.target(),
            tallies: job.tally.is_some(),
            pieces: list.entries(),
            impostors: job.impostors.entries.write_part(),
            places: job.impostors.places(),
            large,
        };
        graph.compute("raster impostors", list.workgroups(), &pass)?;
    }
    Ok(())
}

/// `source` is one of the layout's `FROM_` constants. The list that it reads is still to be named.
pub(super) fn hardware_pass(job: &ViewJob, source: u32, alpha_test: bool) -> RasterHardware {
    RasterHardware {
        view: job.view,
        scene: job.scene.buffers.clone(),
        is_animated: job.scene.is_animated(),
        drawn: job.drawn_triangles(),
        target: job.target(),
        tallies: job.tally.is_some(),
        layers: job.layers.clone(),
        large_payloads: In::default(),
        clusters: Entries::default(),
        first_cluster: 0,
        source,
        textures: job.scene.textures.clone(),
        alpha_test,
    }
}
