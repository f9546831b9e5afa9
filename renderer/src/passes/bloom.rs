//! Blurs the picture's light over a chain of ever smaller levels, and back up.

use gleaner_layout::{BLOOM_LEVELS, LOOK_BLOOM, Push};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn bloom(recorder: &mut Recorder) -> Result<()> {
    if !recorder.view.looks(LOOK_BLOOM) {
        return Ok(());
    }
    let (down, up) =
        ((0..BLOOM_LEVELS).map(|level| (level, level.min(1))), (0..BLOOM_LEVELS - 1).rev().map(|level| (level, 2)));
    for (level, step) in down.chain(up) {
        let size = recorder.view.constants.look.bloom[level as usize].size;
        recorder.commands.pass("bloom");
        recorder.over_grid(
            Program::Compute(&gleaner_shaders::BLOOM, [step, 0]),
            Push { level, ..Push::default() },
            size,
        )?;
    }
    Ok(())
}
