//! Shades each pixel's blended surfaces in order.

use gleaner_layout::{KEEP_LAYERS, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn blend_layers(recorder: &mut Recorder) -> Result<()> {
    if !recorder.view.has(KEEP_LAYERS) {
        return Ok(());
    }
    recorder.commands.pass("blend");
    recorder.over_grid(
        Program::Compute(&gleaner_shaders::BLEND_LAYERS, recorder.shading_constants()),
        Push::default(),
        recorder.view.size(),
    )
}
