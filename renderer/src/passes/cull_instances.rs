//! Culls the instances of the surviving chunks, and chooses between triangles and an impostor for each.

use gleaner_layout::{LIST_NODES, LIST_RETRY_INSTANCES};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn cull_instances(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::CULL_INSTANCES, [0; 2]);
    recorder.commands.pass("cull instances");
    recorder.over_list(program, phase.push(LIST_NODES))?;
    recorder.over_retries(program, phase.push(LIST_RETRY_INSTANCES))
}
