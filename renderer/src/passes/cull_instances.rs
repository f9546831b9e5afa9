//! Culls the instances of the surviving chunks, and chooses between triangles and an impostor for each.

use gleaner_layout::{FROM_SLOTS, LIST_NODES, LIST_RETRY_INSTANCES};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn cull_instances(recorder: &mut Recorder, phase: Phase, selected: bool) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::CULL_INSTANCES, [0; 2]);
    recorder.commands.pass("cull instances");
    if !selected {
        recorder.over_list(program, phase.push(LIST_NODES))?;
    } else if phase == Phase::Early {
        recorder.over_chosen(program, FROM_SLOTS)?;
    }
    recorder.over_retries(program, phase.push(LIST_RETRY_INSTANCES))
}
