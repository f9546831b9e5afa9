//! The passes of a frame, in order.

use gleaner_layout::CULL_OCCLUDED;

use crate::passes::{self, Phase, Recorder};
use crate::{Result, Settings, Strategy};

/// Fills the view's visibility buffer and shades it.
pub(crate) fn record(recorder: &mut Recorder, settings: &Settings) -> Result<()> {
    passes::mark_near(recorder)?;
    draw_visible(recorder, Phase::Early)?;
    if settings.strategy == Strategy::GpuOcclusion {
        passes::depth_pyramid(recorder)?;
    }
    // What last frame's depth hid is tested against this frame's, so that nothing appears a frame late.
    if recorder.view.has(CULL_OCCLUDED) {
        draw_visible(recorder, Phase::Late)?;
    }
    passes::shade(recorder)?;
    passes::effects(recorder, &settings.plumes)?;
    passes::tone_map(recorder)
}

fn draw_visible(recorder: &mut Recorder, phase: Phase) -> Result<()> {
    passes::cull_nodes(recorder, phase)?;
    passes::cull_instances(recorder, phase)?;
    passes::cull_clusters(recorder, phase)?;
    passes::raster_compute(recorder, phase)?;
    passes::raster_hardware(recorder, phase)?;
    passes::raster_impostors(recorder, phase)
}
