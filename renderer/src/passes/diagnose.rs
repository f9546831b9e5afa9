//! In place of shading, shows how each pixel came to be drawn.

use gleaner_layout::Push;

use super::Recorder;
use crate::gpu::Program;
use crate::{Diagram, Result};

pub(crate) fn diagnose(recorder: &mut Recorder, diagram: Diagram) -> Result<()> {
    let push = Push { level: diagram as u32, ..Push::default() };
    recorder.commands.pass("diagram");
    recorder.over_grid(Program::Compute(&gleaner_shaders::DIAGNOSE, [0; 2]), push, recorder.view.size())
}
