//! Post-processing: turns the scene's light into a picture, and that into what is shown.

mod antialias;
mod bloom;
mod canvas;
#[cfg(test)]
pub(crate) mod outline;
mod output;

use gleaner_gpu::{Graph, Over, Stored, WorkFormat};
use gleaner_layout::Sky;
use gleaner_shaders::common::ColorTarget;
use gleaner_shaders::post::ToneMap;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::lighting::Light;
use crate::request::Request;
use crate::settings::Settings;
pub(crate) use antialias::Antialiasing;
pub use canvas::Canvas;
pub(crate) use canvas::CanvasImage;
pub(crate) use output::output;

/// Whether [`resolve`] has more to do than tone mapping, which shading can do itself.
pub(crate) fn has_effects(settings: &Settings) -> bool {
    settings.bloom || settings.antialiasing
}

/// Adds bloom, tone-maps, and blends the result with the frames before.
pub(crate) fn resolve(
    graph: &mut Graph,
    request: &Request,
    light: Light,
    sky: &Sky,
    history: &mut Antialiasing,
) -> Result<ColorBuffer> {
    const PASS: &str = "tone map";
    let size = request.view.size;
    let bloom = request.settings.bloom.then(|| bloom::spread(graph, &light.radiance)).transpose()?;
    let tone_map = ToneMap {
        view: request.view,
        exposure: sky.exposure,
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
    history.blend(graph, request, antialias::Fresh { temporal, toned, velocities: light.velocities })
}
