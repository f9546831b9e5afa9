//! Selects each draw's clusters by their error in pixels, and culls them.

use gleaner_layout::{LIST_RETRY_CLUSTERS, LIST_RUNS};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

pub(crate) fn cull_clusters(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::CULL_CLUSTERS, [0; 2]);
    recorder.commands.pass("cull clusters");
    recorder.over_list(program, phase.push(LIST_RUNS))?;
    recorder.over_retries(program, phase.push(LIST_RETRY_CLUSTERS))
}
