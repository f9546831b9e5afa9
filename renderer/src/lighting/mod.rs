//! Lighting: shades each pixel of the visibility buffer once, by the sun, the sky, the local lights and the fog.

mod ambient_occlusion;
mod classes;
mod environment;
mod sky;

use gleaner_gpu::{Atomic, Buffer, Entries, Graph, Image, OpenList, Over, Recompiled, WorkFormat};
use gleaner_layout::{DETAIL_MAPS, HOOKED, TEXTURED};
use gleaner_shaders::far_field::Looks;
use gleaner_shaders::lighting::{Daylight, EnvironmentImage, Reprojection, Shade};
use gleaner_shaders::lights::LocalLights;
use gleaner_shaders::shadows::ShadowMaps;

use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::temporal::Temporal;
use crate::visibility::Seen;
use crate::{terrain, view};
pub(crate) use ambient_occlusion::ambient_occlusion;
use classes::Class;
pub(crate) use classes::Lighting;
pub(crate) use environment::EnvironmentCopy;
pub(crate) use sky::daylight;

const PASS: &str = "shade";
/// Of an image that the pass must be given, and does not write.
const UNUSED_SIZE: [u32; 2] = [1, 1];

/// All that decides how a surface looks.
pub(crate) struct Shading<'a> {
    pub scene: &'a GpuScene,
    /// Those of the frame's darts, if it has any.
    pub looks: Option<Looks>,
    pub daylight: Daylight,
    pub environment: EnvironmentImage,
    pub lights: LocalLights,
    pub shadows: ShadowMaps,
    /// How much of the sky each point sees, if ambient occlusion is on.
    pub openness: Option<Buffer<u32>>,
}

/// The light that reaches each pixel, before tone mapping.
pub(crate) struct Light {
    /// Its alpha is a mark for anti-aliasing, which `common/color.glsl` explains.
    pub radiance: Image,
    /// With anti-aliasing, the way to where each pixel's point was in the last frame.
    pub velocities: Image,
}

impl Light {
    fn new(graph: &mut Graph, radiance_size: [u32; 2], velocities_size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            radiance: graph.image("radiance", WorkFormat::Color, radiance_size)?,
            velocities: graph.image("velocities", WorkFormat::Pair, velocities_size)?,
        })
    }
}

impl Shading<'_> {
    /// Without a terrain or a far field, shaders are specialised to leave both out.
    pub fn has_land(&self, request: &Request) -> bool {
        self.looks.is_some() || request.world.ground().is_some()
    }

    /// Without local lights, an environment or a night sky, shaders are specialised to leave all three out.
    pub fn has_lights(&self) -> bool {
        self.lights.source_count > 0 || self.environment.enabled || self.daylight.sky.night > 0.0
    }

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
pub(crate) fn shade(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
    state: &mut Lighting,
) -> Result<Light> {
    let size = seen.view.size;
    let light = Light::new(graph, size, if request.temporal.is_some() { size } else { UNUSED_SIZE })?;
    let mut pass = Shade { keeps_light: true, ..parameters(request, seen, shading, &light) };
    if let Some(temporal) = &request.temporal {
        pass.reprojection = reprojection(graph, request, temporal)?;
    }
    let classes = classes::sort(graph, PASS, shading.scene, seen, state)?;
    run(graph, request, &pass, classes)?;
    Ok(light)
}

/// Shades and tone-maps in one pass, for a frame in which nothing else works on the light.
pub(crate) fn shade_to_picture(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
    state: &mut Lighting,
) -> Result<ColorBuffer> {
    let picture = ColorBuffer::new(graph, request)?;
    let light = Light::new(graph, UNUSED_SIZE, UNUSED_SIZE)?;
    let pass = Shade { picture: picture.pixels.write_part(), ..parameters(request, seen, shading, &light) };
    let classes = classes::sort(graph, PASS, shading.scene, seen, state)?;
    run(graph, request, &pass, classes)?;
    Ok(picture)
}

/// The parameters of shading, but for its class and for what it writes.
fn parameters(request: &Request, seen: &Seen, shading: &Shading, light: &Light) -> Shade {
    Shade {
        view: seen.view,
        scene: shading.scene.buffers.clone(),
        is_animated: shading.scene.is_animated(),
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        looks: shading.looks.clone().unwrap_or_default(),
        ground: terrain::look(request.world),
        has_land: shading.has_land(request),
        daylight: shading.daylight,
        environment: shading.environment.clone(),
        lights: shading.lights.clone(),
        has_lights: shading.has_lights(),
        shadows: shading.shadows.clone(),
        has_ambient_occlusion: shading.openness.is_some(),
        ambient_occlusion: shading.openness.as_ref().map(Buffer::read).unwrap_or_default(),
        reprojection: Reprojection::default(),
        is_sorted: false,
        tiles: Entries::default(),
        picture: Atomic::default(),
        bgra: request.bgra,
        keeps_light: false,
        light: light.radiance.write_part(),
        velocities: light.velocities.write_part(),
        has_effects: shading.has_effects(request),
        has_textures: false,
        has_detail_maps: false,
        textures: shading.scene.textures.clone(),
    }
}

fn run(graph: &mut Graph, request: &Request, pass: &Shade, classes: Vec<Class>) -> Result<()> {
    for Class { features, tiles } in classes {
        let parameters = Shade {
            is_sorted: tiles.is_some(),
            tiles: tiles.as_ref().map(OpenList::entries).unwrap_or_default(),
            has_textures: features & TEXTURED != 0,
            has_detail_maps: features & DETAIL_MAPS != 0,
            ..pass.clone()
        };
        let code = request.hooks.shade.code().filter(|_| features & HOOKED != 0);
        let pixels = tiles.as_ref().map_or(Over::grid(pass.view.size), OpenList::workgroups);
        graph.compute(PASS, pixels, &Recompiled { parameters, code })?;
    }
    Ok(())
}

fn reprojection(graph: &mut Graph, request: &Request, temporal: &Temporal) -> Result<Reprojection> {
    let last_camera = &temporal.last.camera;
    Ok(Reprojection {
        enabled: true,
        moved: graph.stage("moved instances", &temporal.moved)?.read(),
        moved_bits: temporal.moved.iter().fold(0, |bits, moved| bits | 1 << (moved.slot % 64)),
        moved_count: temporal.moved.len() as u32,
        last_from_view: view::between(request.camera, last_camera),
        last_focal: last_camera.focal(request.view.size[1]),
    })
}
