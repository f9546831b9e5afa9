//! Draws what the CPU has chosen with its own draw calls, one for each model or for each object.

use gleaner_layout::{FROM_BATCH, FROM_PIECES, Push};
use gleaner_shaders as shaders;

use super::Recorder;
use crate::gpu::{Commands, Program};
use crate::{Draws, Result};

pub(crate) fn raster_batches(recorder: &mut Recorder, draws: Draws) -> Result<()> {
    let (scene, view) = (recorder.scene, recorder.view);
    let batches = &scene.batches;
    let Some(indices) = batches.indices.buffer().filter(|_| !batches.calls.is_empty()) else { return Ok(()) };
    // The transforms, and what shading needs to find a pixel's triangle again.
    recorder.commands.pass("list batches");
    recorder.over_chosen(Program::Compute(&shaders::CULL_INSTANCES, [0; 2]), FROM_PIECES)?;
    recorder.commands.barrier();
    let (source, destination, level) =
        (batches.table.address(), batches.templates.address(), batches.calls.len() as u32);
    let push = Push { source, destination, level, count: batches.clusters, ..Push::default() };
    recorder.over_items(Program::Compute(&shaders::LIST_BATCHES, [0; 2]), push, batches.clusters)?;

    let programs = [
        Program::Raster(&shaders::RASTER_VERTEX, &shaders::RASTER_FRAGMENT),
        Program::Raster(&shaders::RASTER_VERTEX_MASKED, &shaders::RASTER_FRAGMENT_MASKED),
    ];
    recorder.commands.pass("raster hardware");
    let draw = |commands: &Commands| {
        for call in &batches.calls {
            let (shape, together) = (call.shape, if draws == Draws::PerObject { 1 } else { call.instances });
            for first in (0..call.instances).step_by(together as usize) {
                let count = call.first_cluster + first * shape.clusters;
                let push = Push { list: FROM_BATCH, level: shape.clusters, count, ..Push::default() };
                commands.bind(recorder.pipelines, programs[usize::from(call.masked)], &push)?;
                commands.draw_indexed(indices, shape.first_index, shape.index_count, together);
                recorder.draw_calls += 1;
            }
        }
        Ok(())
    };
    recorder.commands.render_visibility(view.size(), draw)
}
