//! The three rasterisers. They all write the visibility buffer by atomics, so they may overlap each other.

use gleaner_gpu::{Entries, GROUP_SIZE, Graph, Target};
use gleaner_layout::{FROM_CLUSTERS, FROM_TRIANGLES, GUARD_BAND};
use gleaner_shaders::visibility::{RasterCompute, RasterHardware, RasterImpostors};

use super::lists::{PhaseLists, RasterLists};
use super::view_job::ViewJob;
use crate::error::Result;
use crate::settings::Raster;

/// The lists of one kind of material.
struct Kind<'a> {
    lists: &'a RasterLists,
    alpha_test: bool,
}

/// Draws small triangles in compute, and lists the rest for the hardware.
pub(super) fn in_compute(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    let most_pixels = match job.rules.settings.raster {
        Raster::Hardware => return Ok(()),
        Raster::Hybrid => job.rules.settings.hybrid_compute_pixels,
        Raster::Compute => u32::MAX,
    };
    for Kind { lists, alpha_test } in kinds(job, lists) {
        let pass = RasterCompute {
            view: job.view,
            scene: job.scene.buffers.clone(),
            drawn: job.drawn(),
            target: job.target(),
            layers: job.rules.layers.clone(),
            clusters: lists.clusters.entries(),
            large_triangles: lists.large_triangles.append(),
            most_pixels,
            team_size: graph.device().profile().team_size,
            textures: job.scene.textures.clone(),
            alpha_test,
        };
        graph.compute("raster compute", lists.clusters.workgroups(), &pass)?;
    }
    Ok(())
}

/// Draws what compute left over, or else every cluster, with one indirect draw for each kind of material.
pub(super) fn in_hardware(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    graph.render("raster hardware", hardware_target(job), |rendering| {
        for Kind { lists, alpha_test } in kinds(job, lists) {
            if job.rules.settings.raster == Raster::Hardware {
                let clusters = lists.clusters.entries();
                let pass = RasterHardware { clusters, ..hardware_pass(job, FROM_CLUSTERS, alpha_test) };
                rendering.draw_indirect(lists.clusters.command(), &pass)?;
            } else {
                let triangles = lists.large_triangles.entries();
                let pass = RasterHardware { triangles, ..hardware_pass(job, FROM_TRIANGLES, alpha_test) };
                rendering.draw_indirect(lists.large_triangles.command(), &pass)?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

/// Draws each large impostor with a workgroup, and each small one with an invocation.
pub(super) fn impostors(graph: &mut Graph, job: &ViewJob, lists: &PhaseLists) -> Result<()> {
    const PASS: &str = "raster impostors";
    let large = RasterImpostors {
        view: job.view,
        scene: job.scene.buffers.clone(),
        drawn: job.drawn(),
        target: job.target(),
        impostors: lists.large_impostors.entries(),
        workgroup_size: graph.device().profile().team_size,
        large: true,
    };
    graph.compute(PASS, lists.large_impostors.workgroups(), &large)?;
    let impostors = lists.small_impostors.entries();
    let small = RasterImpostors { impostors, workgroup_size: GROUP_SIZE, large: false, ..large };
    graph.compute(PASS, lists.small_impostors.workgroups(), &small)?;
    Ok(())
}

pub(super) fn hardware_target(job: &ViewJob) -> Target<'static> {
    Target::Buffers { size: job.view.size, guard_band: GUARD_BAND }
}

/// `source` is one of the layout's `FROM_` constants. The list that it reads, if any, is still to be named.
pub(super) fn hardware_pass(job: &ViewJob, source: u32, alpha_test: bool) -> RasterHardware {
    RasterHardware {
        view: job.view,
        scene: job.scene.buffers.clone(),
        drawn: job.drawn(),
        target: job.target(),
        layers: job.rules.layers.clone(),
        triangles: Entries::default(),
        clusters: Entries::default(),
        source,
        textures: job.scene.textures.clone(),
        alpha_test,
    }
}

/// The opaque kind, and the alpha-tested one if the scene has any of it.
fn kinds<'a>(job: &ViewJob, lists: &'a PhaseLists) -> impl Iterator<Item = Kind<'a>> {
    let opaque = Kind { lists: &lists.opaque, alpha_test: false };
    let alpha_tested = job.scene.has_alpha_test.then_some(Kind { lists: &lists.alpha_tested, alpha_test: true });
    std::iter::once(opaque).chain(alpha_tested)
}
