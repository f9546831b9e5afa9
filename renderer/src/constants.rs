//! The part of a frame's uniform block that follows from the world, the camera and the settings alone.

use glam::{DVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use gleaner_layout::{self as layout, Affine, FogRecord, Frame, Gusts, LightRule, Look};
use gleaner_world::{Camera, Fog, World, split_position};

use crate::scene::GpuScene;
use crate::sky::sky;
use crate::{Diagram, Raster, Settings};

/// In hybrid mode, compute draws a triangle whose bounding rectangle has up to this many pixels.
const HYBRID_COMPUTE_PIXELS: u32 = 256;
/// The side of La-Fabrik's chunks, which turn light as a whole.
const LIGHT_SQUARE: f32 = gleaner_world::la_fabrik::CHUNK_METRES;

/// The flags that are on, together.
pub(crate) fn flags<const N: usize>(each: [(u32, bool); N]) -> u32 {
    each.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag).sum()
}

pub(crate) fn affine(linear: Mat3, translation: Vec3) -> Affine {
    Affine::from_columns([linear.x_axis, linear.y_axis, linear.z_axis, translation].map(Vec3::into))
}

/// From one camera's view space to another's.
pub(crate) fn between(from: &Camera, to: &Camera) -> Affine {
    affine(
        to.view_from_world() * from.view_from_world().transpose(),
        to.view_from_world() * (from.eye - to.eye).as_vec3(),
    )
}

pub(crate) fn describe(world: &World, scene: &GpuScene, camera: &Camera, settings: &Settings) -> Frame {
    let (size, turn, (cell, eye)) = (settings.drawn_size(), camera.view_from_world(), split_position(camera.eye));
    let (focal, wind, sky) = (camera.focal(size[1]), world.wind(), sky(world.sun(), turn));
    let shaded = settings.diagram.is_none();
    let look = flags([
        (layout::LOOK_SHADOWS, settings.shadow_size > 0 && sky.sun_color != [0.0; 3]),
        (layout::LOOK_OCCLUSION, settings.ambient_occlusion),
        (layout::LOOK_TEMPORAL, settings.antialiasing),
        (layout::LOOK_BLOOM, settings.bloom),
        (layout::LOOK_ATMOSPHERE, settings.atmosphere),
        (layout::LOOK_LEAVES, settings.leaf_light),
    ]) * u32::from(shaded);
    let effects = if shaded { scene.effects.describe(&settings.plumes) } else { Default::default() };
    let layered = shaded && scene.has(layout::BLENDED);
    let finished = look & (layout::LOOK_TEMPORAL | layout::LOOK_BLOOM) != 0;
    Frame {
        scene: scene.buffers(),
        effects,
        lab: scene.lab.record,
        look: Look {
            flags: look,
            output_size: settings.size,
            surface_error: settings.lod_error_pixels / focal,
            ..Look::default()
        },
        light: light_rule(scene, camera, settings.regular_distance),
        gusts: Gusts {
            direction: Vec2::from_angle(wind.direction).extend(0.0).xzy().into(),
            turns_per_metre: wind.gusts / std::f32::consts::TAU,
            phases: wind.phases(camera.eye, settings.time),
            last_phases: [0.0; 2],
        },
        fog: if settings.fog { fog_record(world.fog()) } else { FogRecord::default() },
        view: layout::View {
            view_from_world: affine(turn, Vec3::ZERO),
            cell: cell.into(),
            eye: eye.into(),
            principal: (Vec2::from(size.map(|side| side as f32)) / 2.0 + camera.shift_pixels * settings.render_scale)
                .into(),
            focal,
            near: camera.near,
            size,
            ..layout::View::default()
        },
        flags: flags([
            (layout::CULL_SMALL, settings.lod_error_pixels > 0.0),
            (layout::RASTER_HARDWARE, settings.raster == Raster::Hardware),
            (layout::FINEST_MIP, !settings.mipmaps),
            (layout::USE_IMPOSTORS, settings.impostors),
            (layout::WINDY, settings.wind && scene.sways),
            (
                layout::LIGHT_BY_SQUARE,
                settings.light_by_chunk && (0.0..f32::INFINITY).contains(&settings.regular_distance),
            ),
            (layout::KEEP_RADIANCE, finished || layered || effects.nozzle_count + effects.fire_count > 0),
            (layout::KEEP_LAYERS, layered),
            (layout::COUNT_FUNNEL, settings.count_funnel),
            (layout::TALLY_OVERDRAW, settings.diagram == Some(Diagram::Overdraw)),
            (layout::TALLY_RASTERISER, settings.diagram == Some(Diagram::Rasteriser)),
        ]),
        error_per_metre: settings.lod_error_pixels / focal,
        view_distance: settings.view_distance.min(f32::MAX),
        compute_pixels: if settings.raster == Raster::Compute { u32::MAX } else { HYBRID_COMPUTE_PIXELS },
        sky,
        time: settings.time.rem_euclid(3600.0) as f32,
        ..Frame::default()
    }
}

pub(crate) fn light_rule(scene: &GpuScene, camera: &Camera, distance: f32) -> LightRule {
    // Two squares to each side of the eye's must reach as far as the distance.
    let (distance, square_size) = (distance.min(f32::MAX), (distance / 2.0).clamp(LIGHT_SQUARE, 1e30));
    let eye = camera.eye.xz().rem_euclid(DVec2::splat(square_size.into())).as_vec2().into();
    LightRule { near_squares: scene.near_squares.address(), eye, square_size, distance }
}

fn fog_record(fog: Fog) -> FogRecord {
    let [near, far] = fog.range.unwrap_or_default();
    FogRecord { color: fog.color.into(), density: fog.density, near, far }
}
