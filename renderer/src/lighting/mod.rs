//! Lighting: shades each pixel of the visibility buffer once, by the sun, the sky and the fog.

mod ambient_occlusion;
mod sky;

use gleaner_gpu::{Buffer, Graph, Out, Over, Recompiled};
use gleaner_shaders::common::ColorTarget;
use gleaner_shaders::lighting::{Daylight, Reprojection, Shade};
use gleaner_shaders::shadows::ShadowMaps;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::temporal::Temporal;
use crate::view::{self, area};
use crate::visibility::Seen;
pub(crate) use ambient_occlusion::ambient_occlusion;
pub(crate) use sky::daylight;

/// All that decides how a surface looks.
pub(crate) struct Shading<'a> {
    pub scene: &'a GpuScene,
    pub daylight: Daylight,
    pub shadows: ShadowMaps,
    /// How much of the sky each point sees, if ambient occlusion is on.
    pub openness: Option<Buffer<u32>>,
}

/// The light that reaches each pixel, before tone mapping.
pub(crate) struct Light {
    /// Three half floats, and how loosely anti-aliasing may hold the pixel to its past.
    pub radiance: Buffer<[u32; 2]>,
    /// With anti-aliasing, two half floats: the way to where each pixel's point was in the last frame.
    pub velocities: Option<Buffer<u32>>,
}

impl Shading<'_> {
    /// Without any effect, shaders are specialised to leave all of them out.
    pub fn has_effects(&self, request: &Request) -> bool {
        let settings = request.settings;
        self.shadows.enabled
            || settings.ambient_occlusion
            || settings.antialiasing
            || settings.bloom
            || settings.atmosphere
            || settings.leaf_light
    }
}

/// Shades what is `seen`, for more passes to work on.
pub(crate) fn shade(graph: &mut Graph, request: &Request, seen: &Seen, shading: &Shading) -> Result<Light> {
    let pixels = area(seen.view.size);
    let mut light = Light { radiance: graph.buffer("radiance", pixels)?, velocities: None };
    let mut pass =
        Shade { keeps_radiance: true, radiance: light.radiance.write(), ..parameters(request, seen, shading) };
    if let Some(temporal) = &request.temporal {
        let velocities = light.velocities.insert(graph.buffer("velocities", pixels)?);
        pass.reprojection = reprojection(graph, request, temporal, velocities)?;
    }
    run(graph, request, pass)?;
    Ok(light)
}

/// Shades and tone-maps in one pass, for a frame in which nothing else works on the light.
pub(crate) fn shade_to_picture(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
) -> Result<ColorBuffer> {
    let picture = ColorBuffer::new(graph, request)?;
    let pass = Shade { picture: picture.write(), ..parameters(request, seen, shading) };
    run(graph, request, pass)?;
    Ok(picture)
}

/// The parameters of shading, but for what it writes.
fn parameters(request: &Request, seen: &Seen, shading: &Shading) -> Shade {
    Shade {
        view: seen.view,
        scene: shading.scene.buffers.clone(),
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        daylight: shading.daylight,
        shadows: shading.shadows.clone(),
        has_ambient_occlusion: shading.openness.is_some(),
        ambient_occlusion: shading.openness.as_ref().map(Buffer::read).unwrap_or_default(),
        reprojection: Reprojection::default(),
        keeps_radiance: false,
        radiance: Out::default(),
        picture: ColorTarget::default(),
        has_effects: shading.has_effects(request),
        has_textures: shading.scene.has_textures,
        textures: shading.scene.textures.clone(),
    }
}

fn run(graph: &mut Graph, request: &Request, parameters: Shade) -> Result<()> {
    let pixels = Over::grid(parameters.view.size);
    Ok(graph.compute("shade", pixels, &Recompiled { parameters, code: request.hooks.shade.code() })?)
}

fn reprojection(
    graph: &mut Graph,
    request: &Request,
    temporal: &Temporal,
    velocities: &Buffer<u32>,
) -> Result<Reprojection> {
    let last_camera = &temporal.last.camera;
    Ok(Reprojection {
        enabled: true,
        velocities: velocities.write(),
        moved: graph.stage("moved instances", &temporal.moved)?.read(),
        moved_bits: temporal.moved.iter().fold(0, |bits, moved| bits | 1 << (moved.slot % 64)),
        moved_count: temporal.moved.len() as u32,
        last_from_view: view::between(request.camera, last_camera),
        last_focal: last_camera.focal(request.view.size[1]),
    })
}
