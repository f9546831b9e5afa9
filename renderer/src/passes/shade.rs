//! Shades each pixel once, and tone-maps it.

use gleaner_layout::Push;

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn shade(recorder: &mut Recorder) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::SHADE, [0, u32::from(!recorder.scene.textures.is_empty())]);
    recorder.commands.pass("shade");
    recorder.over_grid(program, Push::default(), recorder.view.targets.size)
}
