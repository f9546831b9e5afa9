//! Finds, at half size, how much of the sky each point sees.

use gleaner_layout::{LOOK_OCCLUSION, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn occlusion(recorder: &mut Recorder) -> Result<()> {
    if !recorder.view.looks(LOOK_OCCLUSION) {
        return Ok(());
    }
    recorder.commands.pass("ambient occlusion");
    recorder.over_grid(
        Program::Compute(&gleaner_shaders::OCCLUSION, [0; 2]),
        Push::default(),
        recorder.view.size().map(|side| side.div_ceil(2)),
    )
}
