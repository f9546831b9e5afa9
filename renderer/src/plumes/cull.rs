//! Finds the fires that are in view, and how each plume is to be drawn.

use gleaner_gpu::{Buffer, Consumer, Graph, List, OpenList, Over, Ticket};
use gleaner_layout::{FIRE_PARTICLES, PlumeVerdict, TierCounts};
use gleaner_shaders::plumes::{CullFires, CullPlumes, EmitterRange};

use super::emitters::{FirePoses, Nozzles};
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;

const PASS: &str = "cull effects";
/// Each particle is two triangles.
const FIRE_VERTICES: u32 = 6 * FIRE_PARTICLES;

pub(super) struct Verdicts {
    /// For each nozzle.
    pub of_each: Buffer<PlumeVerdict>,
    pub tiers: Ticket<TierCounts>,
}

pub(super) fn fires(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    fires: &FirePoses,
    list: &mut List<u32>,
) -> Result<OpenList<u32>> {
    list.require(fires.count.into())?;
    let drawn = list.open(graph, Consumer::Instances { vertices: FIRE_VERTICES })?;
    let pass = CullFires {
        view: request.view,
        range: range(request, scene),
        fires: fires.poses.clone(),
        drawn: drawn.append(),
        fire_count: fires.count,
    };
    graph.compute(PASS, Over::items(fires.count), &pass)?;
    Ok(drawn)
}

pub(super) fn plumes(graph: &mut Graph, request: &Request, scene: &GpuScene, nozzles: &Nozzles) -> Result<Verdicts> {
    let settings = request.settings.plumes.held();
    let verdicts = graph.buffer("plumes' verdicts", nozzles.count as usize)?;
    let tiers = graph.counters("plumes' tiers", TierCounts::default())?;
    let pass = CullPlumes {
        view: request.view,
        range: range(request, scene),
        nozzles: nozzles.poses.clone(),
        jets: nozzles.jets.clone(),
        verdicts: verdicts.write(),
        counts: tiers.buffer.atomic(),
        nozzle_count: nozzles.count,
        near_steps: settings.near_steps,
        mid_steps: settings.mid_steps,
        detail_distance: settings.detail_distance,
        cheap_distance: settings.cheap_distance,
        least_screen_share: settings.least_screen_share,
        share_steps: settings.share_steps,
    };
    graph.compute(PASS, Over::items(nozzles.count), &pass)?;
    Ok(Verdicts { of_each: verdicts, tiers: tiers.ticket })
}

fn range(request: &Request, scene: &GpuScene) -> EmitterRange {
    EmitterRange {
        model_records: scene.buffers.model_records.clone(),
        view_distance: request.settings.view_distance.min(f32::MAX),
    }
}
