//! Post-processing: turns the scene's light into a picture, and that into what is shown.

mod antialias;
mod bloom;
mod canvas;
mod exposure;
#[cfg(test)]
pub(crate) mod outline;
mod output;

use gleaner_gpu::{Buffer, Graph, Over, Stored, WorkFormat};
use gleaner_layout::{ACES_CURVE, Sky};
use gleaner_shaders::common::ColorTarget;
use gleaner_shaders::post::ToneMap;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::lighting::Light;
use crate::request::Request;
use crate::visibility::Seen;
pub(crate) use antialias::Antialiasing;
pub use canvas::Canvas;
pub(crate) use canvas::CanvasImage;
pub(crate) use exposure::AutoExposure;
pub(crate) use output::output;

/// Whether [`resolve`] has more to do than the usual tone map, which shading can apply itself.
pub(crate) fn has_effects(request: &Request) -> bool {
    let settings = request.settings;
    settings.bloom || settings.antialiasing || request.world.look().auto_exposure || request.tone_curve() != ACES_CURVE
}

/// Adds bloom, tone-maps, and blends the result with the frames before.
pub(crate) fn resolve(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    light: Light,
    sky: &Sky,
    auto_exposure: &mut AutoExposure,
    history: &mut Antialiasing,
) -> Result<ColorBuffer> {
    const PASS: &str = "tone map";
    let size = request.view.size;
    let bloom = request.settings.bloom.then(|| bloom::spread(graph, &light.radiance)).transpose()?;
    let metered_stops = auto_exposure.meter(graph, request, &light.radiance, sky.exposure)?;
    let tone_map = ToneMap {
        view: request.view,
        exposure: sky.exposure,
        is_metered: metered_stops.is_some(),
        metered_stops: metered_stops.as_ref().map(Buffer::read).unwrap_or_default(),
        curve: request.tone_curve(),
        picture: ColorTarget::default(),
        light: light.radiance.read(),
        has_bloom: bloom.is_some(),
        // The shader must be given an image, even if it reads none.
        bloom: bloom.as_ref().unwrap_or(&light.radiance).sampled(),
        is_antialiased: false,
        toned: Stored::default(),
    };
    let Some(temporal) = &request.temporal else {
        let picture = ColorBuffer::new(graph, request)?;
        graph.compute(PASS, Over::grid(size), &ToneMap { picture: picture.write(), ..tone_map })?;
        return Ok(picture);
    };
    let toned = graph.image("toned colours", WorkFormat::TenBits, size)?;
    graph.compute(PASS, Over::grid(size), &ToneMap { is_antialiased: true, toned: toned.write(), ..tone_map })?;
    history.blend(
        graph,
        request,
        antialias::Fresh { temporal, toned, velocities: light.velocities, visibility: seen.visibility.read() },
    )
}
