//! Blends the picture with those before it.

use gleaner_layout::{LOOK_TEMPORAL, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn antialias(recorder: &mut Recorder) -> Result<()> {
    if !recorder.view.looks(LOOK_TEMPORAL) {
        return Ok(());
    }
    recorder.commands.pass("anti-aliasing");
    recorder.over_grid(Program::Compute(&gleaner_shaders::ANTIALIAS, [0; 2]), Push::default(), recorder.view.size())
}
