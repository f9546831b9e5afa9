//! The passes of a frame, in order.

use gleaner_layout::{FROZEN, TWO_PHASES};

use crate::passes::{self, Phase, Recorder};
use crate::{Diagram, Draws, Plan, Result, Settings};

pub(crate) fn record(recorder: &mut Recorder, settings: &Settings, plan: &Plan) -> Result<()> {
    passes::mark_near(recorder)?;
    let selected = plan.selection.is_some();
    match plan.draws {
        Draws::Indirect => draw_visible(recorder, Phase::Early, selected)?,
        direct => passes::raster_batches(recorder, direct)?,
    }
    if !recorder.view.has(FROZEN) {
        if plan.reads_pyramid() || settings.diagram == Some(Diagram::Pyramid) {
            passes::depth_pyramid(recorder)?;
        }
        // What last frame's depth hid is tested against this frame's, so that nothing appears a frame late.
        if recorder.view.has(TWO_PHASES) {
            draw_visible(recorder, Phase::Late, selected)?;
        }
    }
    if let Some(diagram) = settings.diagram {
        passes::diagnose(recorder, diagram)?;
    } else {
        recorder.for_each_sun_view(|recorder| draw_visible(recorder, Phase::Early, false))?;
        passes::occlusion(recorder)?;
        passes::shade(recorder)?;
        passes::blend_layers(recorder)?;
        passes::effects(recorder, &settings.plumes)?;
        passes::bloom(recorder)?;
        passes::tone_map(recorder)?;
        passes::antialias(recorder)?;
    }
    passes::output(recorder)
}

/// If the CPU has `selected` the instances, the tree is not walked.
fn draw_visible(recorder: &mut Recorder, phase: Phase, selected: bool) -> Result<()> {
    if !selected {
        passes::cull_nodes(recorder, phase)?;
    }
    passes::cull_instances(recorder, phase, selected)?;
    passes::cull_clusters(recorder, phase)?;
    passes::raster_compute(recorder, phase)?;
    passes::raster_hardware(recorder, phase)?;
    passes::raster_impostors(recorder, phase)
}
