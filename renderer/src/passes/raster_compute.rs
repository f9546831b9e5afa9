//! Draws small triangles in compute, and lists the rest for the hardware.

use gleaner_layout::{LIST_CLUSTERS, MASKED, RASTER_HARDWARE};
use gleaner_shaders::{RASTER_COMPUTE, RASTER_COMPUTE_MASKED};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn raster_compute(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    if recorder.view.has(RASTER_HARDWARE) {
        return Ok(());
    }
    let constants = [recorder.team_size(), 0];
    recorder.commands.pass("raster compute");
    recorder.over_list(Program::Compute(&RASTER_COMPUTE, constants), phase.push(LIST_CLUSTERS))?;
    if recorder.scene.has(MASKED) {
        recorder.over_list(Program::Compute(&RASTER_COMPUTE_MASKED, constants), phase.push(LIST_CLUSTERS + 1))?;
    }
    Ok(())
}
