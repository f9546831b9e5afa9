//! Shades each pixel once, and tone-maps it unless more passes follow.

use gleaner_layout::Push;

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn shade(recorder: &mut Recorder) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::SHADE, recorder.shading_constants());
    recorder.commands.pass("shade");
    recorder.over_grid(program, Push::default(), recorder.view.size())
}
