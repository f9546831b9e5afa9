//! Scales the picture to the size that was asked for, and draws the canvas over it.

use gleaner_layout::Push;
use gleaner_shaders::{CANVAS_FRAGMENT, CANVAS_VERTEX, OUTPUT, OUTPUT_WITH_CANVAS};

use super::Recorder;
use crate::Result;
use crate::gpu::Program;

pub(crate) fn output(recorder: &mut Recorder) -> Result<()> {
    if recorder.rig.screen.output.buffer().is_none() {
        return Ok(());
    }
    let (canvas, mut shader) = (&recorder.rig.gpu_canvas, &OUTPUT);
    recorder.commands.pass("output");
    if let Some(overlays) = &canvas.overlays {
        recorder.commands.bind_sets(recorder.pipelines, 2, [&overlays.set]);
        recorder.commands.draw_overlay(&overlays.images[0], |commands| {
            commands.bind(
                recorder.pipelines,
                Program::Blend(&CANVAS_VERTEX, &CANVAS_FRAGMENT, [0; 2]),
                &Push::default(),
            )?;
            commands.draw(canvas.vertex_count);
            Ok(())
        })?;
        shader = &OUTPUT_WITH_CANVAS;
    }
    recorder.over_grid(Program::Compute(shader, [0; 2]), Push::default(), recorder.view.constants.look.output_size)
}
