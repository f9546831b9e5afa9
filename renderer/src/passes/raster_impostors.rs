//! Draws the impostors into the visibility buffer.

use gleaner_layout::{GROUP_SIZE, LIST_IMPOSTORS};
use gleaner_shaders::RASTER_IMPOSTORS;

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn raster_impostors(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    recorder.commands.pass("raster impostors");
    recorder
        .over_list(Program::Compute(&RASTER_IMPOSTORS, [recorder.team_size(), 1]), phase.push(LIST_IMPOSTORS + 1))?;
    recorder.over_list(Program::Compute(&RASTER_IMPOSTORS, [GROUP_SIZE, 0]), phase.push(LIST_IMPOSTORS))
}
