//! Builds the depth pyramid, for this frame's late phase and the next frame's early one.

use gleaner_layout::Push;

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn depth_pyramid(recorder: &mut Recorder) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::DEPTH_PYRAMID, [0; 2]);
    for (level, texels) in (0..).zip(recorder.view.constants.pyramid) {
        recorder.commands.pass("depth pyramid");
        recorder.over_grid(program, Push { level, ..Push::default() }, texels.size)?;
    }
    Ok(())
}
