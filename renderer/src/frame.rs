//! The passes of a frame, in order.

use gleaner_layout::{CULL_OCCLUDED, FROZEN};

use crate::passes::{self, Phase, Recorder};
use crate::{Diagram, Result, Settings, Strategy};

pub(crate) fn record(recorder: &mut Recorder, settings: &Settings) -> Result<()> {
    passes::mark_near(recorder)?;
    draw_visible(recorder, Phase::Early)?;
    if !recorder.view.has(FROZEN) {
        if settings.strategy == Strategy::GpuOcclusion || settings.diagram == Some(Diagram::Pyramid) {
            passes::depth_pyramid(recorder)?;
        }
        // What last frame's depth hid is tested against this frame's, so that nothing appears a frame late.
        if recorder.view.has(CULL_OCCLUDED) {
            draw_visible(recorder, Phase::Late)?;
        }
    }
    if let Some(diagram) = settings.diagram {
        passes::diagnose(recorder, diagram)?;
    } else {
        recorder.for_each_sun_view(|recorder| draw_visible(recorder, Phase::Early))?;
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

fn draw_visible(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    passes::cull_nodes(recorder, phase)?;
    passes::cull_instances(recorder, phase)?;
    passes::cull_clusters(recorder, phase)?;
    passes::raster_compute(recorder, phase)?;
    passes::raster_hardware(recorder, phase)?;
    passes::raster_impostors(recorder, phase)
}
