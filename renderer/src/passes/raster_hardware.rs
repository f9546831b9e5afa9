//! Draws what compute left over, or else every cluster, with one indirect draw for opaque and one for masked.

use gleaner_layout::{LIST_CLUSTERS, LIST_TRIANGLES, MASKED, RASTER_HARDWARE};
use gleaner_shaders::{RASTER_FRAGMENT, RASTER_FRAGMENT_MASKED, RASTER_VERTEX, RASTER_VERTEX_MASKED};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn raster_hardware(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    let list = if recorder.view.has(RASTER_HARDWARE) { LIST_CLUSTERS } else { LIST_TRIANGLES };
    recorder.commands.pass("raster hardware");
    recorder.over_list(Program::Raster(&RASTER_VERTEX, &RASTER_FRAGMENT), phase.push(list))?;
    if recorder.scene.has(MASKED) {
        recorder.over_list(Program::Raster(&RASTER_VERTEX_MASKED, &RASTER_FRAGMENT_MASKED), phase.push(list + 1))?;
    }
    Ok(())
}
