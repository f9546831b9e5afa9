//! Writes each pixel's slot and distance, for the CPU to read. It is not part of a frame.

use gleaner_layout::Push;

use super::Recorder;
use crate::Result;
use crate::gpu::{Buffer, Program};

pub(crate) fn identify(recorder: &mut Recorder, destination: &Buffer, payloads: bool) -> Result<()> {
    let push = Push { level: payloads.into(), destination: destination.address, ..Push::default() };
    recorder.commands.pass("identify");
    recorder.over_grid(Program::Compute(&gleaner_shaders::IDENTIFY, [0; 2]), push, recorder.view.size())
}
