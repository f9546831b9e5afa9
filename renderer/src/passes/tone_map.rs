//! Turns light into the picture's bytes, when shading was not the last pass.

use gleaner_layout::{KEEP_RADIANCE, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn tone_map(recorder: &mut Recorder) -> Result<()> {
    if !recorder.view.has(KEEP_RADIANCE) {
        return Ok(());
    }
    recorder.commands.pass("tone map");
    recorder.over_grid(Program::Compute(&gleaner_shaders::TONE_MAP, [0; 2]), Push::default(), recorder.view.size())
}
