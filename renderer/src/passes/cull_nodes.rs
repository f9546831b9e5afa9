//! Walks down the tree to the chunks that may be visible.

use gleaner_layout::{LIST_COUNT, LIST_NODES, LIST_RETRY_NODES, Push, TREE_LEVELS};

use super::{Phase, Recorder};
use crate::Result;
use crate::gpu::Program;

/// Testing this many nodes outright costs less than a pass over the level above them.
const FLAT_NODES: u32 = 4096;

pub(crate) fn cull_nodes(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    let program = Program::Compute(&gleaner_shaders::CULL_NODES, [0; 2]);
    let counts = recorder.view.constants.scene.tree.map(|level| level.count);
    let top = (0..TREE_LEVELS).find(|&level| counts[level as usize] <= FLAT_NODES).unwrap_or(TREE_LEVELS - 1);
    for level in (0..=top).rev() {
        let push = |list: u32| Push { level, ..phase.push(list) };
        recorder.commands.pass("cull nodes");
        if level < top {
            recorder.over_list(program, push(LIST_NODES + level + 1))?;
        } else if phase == Phase::Early {
            recorder.over_items(program, push(LIST_COUNT), counts[top as usize])?;
        }
        recorder.over_retries(program, push(LIST_RETRY_NODES + level))?;
    }
    Ok(())
}
