//! Finds the squares in which each model is regular, when models turn light a square at a time.

use gleaner_layout::{LIGHT_BY_SQUARE, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn mark_near(recorder: &mut Recorder) -> Result<()> {
    let Some(squares) = recorder.scene.near_squares.buffer().filter(|_| recorder.view.has(LIGHT_BY_SQUARE)) else {
        return Ok(());
    };
    recorder.commands.pass("mark near");
    recorder.commands.clear(squares);
    recorder.commands.barrier();
    let chunks = recorder.view.constants.scene.tree[0].count;
    recorder.over_items(Program::Compute(&gleaner_shaders::MARK_NEAR, [0; 2]), Push::default(), chunks)
}
