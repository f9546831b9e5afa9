//! The colours of daylight, from the height of the sun or from an environment.

use glam::{Mat3, Vec3};
use gleaner_assets::EnvironmentMap;
use gleaner_layout::{FogRecord, Sky, UNLIT};
use gleaner_shaders::lighting::Daylight;
use gleaner_world::{Fog, Sun, World};

use crate::request::Request;
use crate::residency::GpuScene;

/// Daylight with the sun at one height. The other fields are those of [`Sky`].
struct Hour {
    elevation_degrees: f32,
    sun_color: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    afterglow: Vec3,
    skylight: Vec3,
    exposure: f32,
}

/// From night to day.
const HOURS: [Hour; 6] = [
    Hour {
        elevation_degrees: -12.0,
        sun_color: Vec3::ZERO,
        zenith: Vec3::new(0.001, 0.002, 0.006),
        horizon: Vec3::new(0.004, 0.006, 0.012),
        afterglow: Vec3::ZERO,
        skylight: Vec3::new(0.006, 0.008, 0.016),
        exposure: 1.6,
    },
    Hour {
        elevation_degrees: -3.0,
        sun_color: Vec3::ZERO,
        zenith: Vec3::new(0.008, 0.016, 0.05),
        horizon: Vec3::new(0.04, 0.04, 0.07),
        afterglow: Vec3::new(0.3, 0.08, 0.02),
        skylight: Vec3::new(0.04, 0.05, 0.1),
        exposure: 1.5,
    },
    Hour {
        elevation_degrees: 0.0,
        sun_color: Vec3::new(0.5, 0.12, 0.02),
        zenith: Vec3::new(0.02, 0.04, 0.11),
        horizon: Vec3::new(0.11, 0.09, 0.14),
        afterglow: Vec3::new(0.7, 0.2, 0.03),
        skylight: Vec3::new(0.07, 0.08, 0.14),
        exposure: 1.4,
    },
    Hour {
        elevation_degrees: 4.0,
        sun_color: Vec3::new(2.0, 0.8, 0.25),
        zenith: Vec3::new(0.04, 0.08, 0.22),
        horizon: Vec3::new(0.26, 0.23, 0.29),
        afterglow: Vec3::new(0.9, 0.34, 0.06),
        skylight: Vec3::new(0.13, 0.15, 0.24),
        exposure: 1.2,
    },
    Hour {
        elevation_degrees: 12.0,
        sun_color: Vec3::new(3.6, 2.6, 1.5),
        zenith: Vec3::new(0.09, 0.2, 0.52),
        horizon: Vec3::new(0.5, 0.55, 0.66),
        afterglow: Vec3::new(0.5, 0.25, 0.05),
        skylight: Vec3::new(0.25, 0.3, 0.43),
        exposure: 0.9,
    },
    Hour {
        elevation_degrees: 30.0,
        sun_color: Vec3::new(4.2, 3.8, 3.1),
        zenith: Vec3::new(0.13, 0.29, 0.72),
        horizon: Vec3::new(0.62, 0.74, 0.9),
        afterglow: Vec3::ZERO,
        skylight: Vec3::new(0.34, 0.42, 0.58),
        exposure: 0.72,
    },
];
/// Of the land below the horizon.
const GROUND_ALBEDO: Vec3 = Vec3::new(0.187, 0.185, 0.143);
/// A full moon's irradiance. It is far brighter than a real one, and as blue as that seems at night.
const MOONLIGHT: Vec3 = Vec3::new(0.03, 0.042, 0.07);
/// The moon has all its light once the sun is this many degrees below nightfall, and it is as many above the horizon.
const MOONRISE_DEGREES: f32 = 6.0;
/// Air that is this deep is clear, and its depth is still finite.
const CLEAREST_AIR_METRES: f32 = 1e30;

pub(crate) fn daylight(request: &Request, scene: &GpuScene) -> Daylight {
    let settings = request.settings;
    let world = request.world;
    let view_from_world = request.camera.view_from_world();
    let mut sky = match world.environment() {
        Some(map) => sky_of_environment(map, view_from_world),
        None => with_moon(sky(world.sun(), view_from_world), world, view_from_world),
    };
    sky.exposure *= world.look().exposure.exp2();
    Daylight {
        sky,
        fog: if settings.fog { fog_record(request.world.fog()) } else { FogRecord::default() },
        atmosphere: settings.atmosphere,
        air_depth: (world.air_depth() / world.look().haze.abs()).min(CLEAREST_AIR_METRES),
        leaf_light: settings.leaf_light,
        curve: request.tone_curve(),
        has_unlit: scene.has_material(UNLIT),
    }
}

fn sky(sun: Sun, view_from_world: Mat3) -> Sky {
    let next = HOURS.partition_point(|hour| hour.elevation_degrees < sun.elevation_degrees).clamp(1, HOURS.len() - 1);
    let from = &HOURS[next - 1];
    let to = &HOURS[next];
    let span = to.elevation_degrees - from.elevation_degrees;
    let share = ((sun.elevation_degrees - from.elevation_degrees) / span).clamp(0.0, 1.0);
    let sun_color = from.sun_color.lerp(to.sun_color, share);
    let skylight = from.skylight.lerp(to.skylight, share);
    let on_ground = skylight + sun_color * sun.direction().y.max(0.0) / std::f32::consts::PI;
    Sky {
        sun_direction: (view_from_world * sun.direction()).into(),
        glow_direction: (view_from_world * sun.direction()).into(),
        sun_color: sun_color.into(),
        zenith: from.zenith.lerp(to.zenith, share).into(),
        horizon: from.horizon.lerp(to.horizon, share).into(),
        afterglow: from.afterglow.lerp(to.afterglow, share).into(),
        ground: (GROUND_ALBEDO * on_ground).into(),
        skylight: skylight.into(),
        exposure: from.exposure + (to.exposure - from.exposure) * share,
        night: 0.0,
    }
}

/// After nightfall the moon takes the sun's place.
fn with_moon(sky: Sky, world: &World, view_from_world: Mat3) -> Sky {
    let risen = |degrees: f32| (degrees / MOONRISE_DEGREES).clamp(0.0, 1.0);
    let night = risen(Sun::NIGHTFALL_DEGREES - world.sun().elevation_degrees);
    if night == 0.0 {
        return sky;
    }
    let moon = world.key_light();
    let moonlight = MOONLIGHT * night * risen(moon.elevation_degrees);
    Sky { sun_direction: (view_from_world * moon.direction()).into(), sun_color: moonlight.into(), night, ..sky }
}

/// Surfaces read the image itself. These colours are for the haze and for smoke.
fn sky_of_environment(map: &EnvironmentMap, view_from_world: Mat3) -> Sky {
    Sky {
        sun_direction: (view_from_world * map.sun.direction).into(),
        sun_color: map.sun.irradiance.into(),
        horizon: map.horizon.into(),
        skylight: map.skylight.into(),
        exposure: 1.0,
        ..Sky::default()
    }
}

fn fog_record(fog: Fog) -> FogRecord {
    let [near, far] = fog.range.unwrap_or_default();
    FogRecord { color: fog.color.into(), density: fog.density, near, far }
}
