//! `demo:range`: a mountain range of 31 × 31 km with a billion plants, as a config of a few lines would give it.

use std::sync::Arc;

use glam::{DVec2, Mat2, UVec2, Vec2, Vec3Swizzles};
use gleaner_assets::Mesh;
use gleaner_assets::procedural::{self, Plant};
use gleaner_geo::Heightfield;
use rayon::prelude::*;

use crate::blueprint::Blueprint;
use crate::landscape::{Landscape, ScatterRule, Terrain};

const SAMPLES: u32 = 1025;
const CELL_METRES: f32 = 30.0;
/// Of the broadest ridges.
const RIDGE_METRES: f32 = 7000.0;
const OCTAVES: u32 = 8;
/// Twice as fine, and turned so that no two octaves line up.
const NEXT_OCTAVE: Mat2 = Mat2::from_cols_array(&[1.6, 1.2, -1.2, 1.6]);
const VALLEY_FLOOR: f32 = 750.0;
const RELIEF: f32 = 2500.0;
/// Where the camera stands, how far above the ground, and what it looks at.
const LOOKOUT: DVec2 = DVec2::new(0.0, 9000.0);
const LOOKOUT_METRES: f32 = 45.0;
const SUMMIT: [f64; 3] = [0.0, 1300.0, 0.0];

/// One of the rules.
struct Planting {
    name: &'static str,
    families: &'static [&'static str],
    mesh: fn() -> Mesh,
    sway: f32,
    per_hectare: f64,
    steepest_degrees: f32,
    elevation: [f32; 2],
    scale: [f32; 2],
}

const PLANTINGS: [Planting; 4] = [
    Planting {
        name: "fir",
        families: &["vegetation", "trees"],
        mesh: || Plant::Fir.mesh(),
        sway: 0.13,
        per_hectare: 170.0,
        steepest_degrees: 34.0,
        elevation: [900.0, 1900.0],
        scale: [1.0, 1.9],
    },
    Planting {
        name: "broadleaf",
        families: &["vegetation", "trees"],
        mesh: || Plant::Tree.mesh(),
        sway: 0.13,
        per_hectare: 45.0,
        steepest_degrees: 22.0,
        elevation: [0.0, 1150.0],
        scale: [1.0, 1.9],
    },
    Planting {
        name: "bush",
        families: &["vegetation"],
        mesh: || Plant::Bush.mesh(),
        sway: 0.04,
        per_hectare: 90.0,
        steepest_degrees: 38.0,
        elevation: [0.0, 2200.0],
        scale: [0.6, 1.4],
    },
    Planting {
        name: "grass",
        families: &["vegetation"],
        mesh: procedural::grass,
        sway: 0.04,
        per_hectare: 15_000.0,
        steepest_degrees: 34.0,
        elevation: [0.0, 2350.0],
        scale: [0.8, 1.5],
    },
];

/// Smooth noise, and its gradient.
struct Noise {
    /// From -1 to 1.
    value: f32,
    gradient: Vec2,
}

fn noise(at: Vec2) -> Noise {
    let corner = at.floor();
    let random = |x: f32, z: f32| {
        let cell = (corner + Vec2::new(x, z)).as_ivec2();
        (xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&cell)) >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    let [first, east, south, last] = [random(0.0, 0.0), random(1.0, 0.0), random(0.0, 1.0), random(1.0, 1.0)];
    let within = at - corner;
    let blend = within * within * (3.0 - 2.0 * within);
    let twist = first - east - south + last;
    let steps = Vec2::new(east - first + twist * blend.y, south - first + twist * blend.x);
    Noise {
        value: first + (east - first) * blend.x + steps.y * blend.y,
        gradient: 6.0 * within * (1.0 - within) * steps,
    }
}

/// Ridges upon ridges. Fine ones are left out of valleys and of steep slopes, as if water had worn those smooth.
fn height(place: Vec2) -> f32 {
    let bend = Vec2::new(noise(place / 5000.0 + 17.0).value, noise(place / 5000.0 - 31.0).value);
    let mut at = place / RIDGE_METRES + 0.3 * bend + 4.3;
    let mut sum = 0.0;
    let mut weight = 0.55;
    let mut steepness = Vec2::ZERO;
    for _ in 0..OCTAVES {
        let Noise { value, gradient } = noise(at);
        let ridge = (1.0 - value.abs()).powi(2);
        steepness += 0.25 * gradient;
        sum += weight * ridge / (1.0 + 0.3 * steepness.length_squared());
        weight *= 0.47 * (0.72 + 0.4 * ridge);
        at = NEXT_OCTAVE * at + 11.7;
    }
    // The summits gather north of the middle.
    let massif = 0.3 + 0.85 * (-(place + Vec2::Y * 3000.0).length_squared() / 1.3e8).exp();
    VALLEY_FLOOR + RELIEF * massif * sum.powf(1.25)
}

fn heightfield() -> Heightfield {
    let place =
        |index: u32| (UVec2::new(index % SAMPLES, index / SAMPLES).as_vec2() - (SAMPLES / 2) as f32) * CELL_METRES;
    let heights = (0..SAMPLES * SAMPLES).into_par_iter().map(|index| height(place(index))).collect();
    Heightfield::new(UVec2::splat(SAMPLES), DVec2::splat(CELL_METRES.into()), heights)
}

pub(super) fn blueprint() -> Blueprint {
    let mut blueprint = Blueprint::default();
    let terrain = Terrain { model: blueprint.model("terrain", &[], Mesh::default()), drape: None, layers: Vec::new() };
    let mut rules = Vec::new();
    for Planting { name, families, mesh, sway, per_hectare, steepest_degrees, elevation, scale } in PLANTINGS {
        let model = blueprint.model(name, families, mesh());
        blueprint.models[model].sway = sway;
        let slope_degrees = [0.0, steepest_degrees];
        rules.push(ScatterRule {
            model,
            per_hectare,
            slope_degrees,
            elevation,
            mask: None,
            scale,
            foot_height: 0.0,
            seed: 1,
        });
    }
    let heightfield = Arc::new(heightfield());
    let eye_height = heightfield.ground_at(LOOKOUT).map_or(VALLEY_FLOOR, |ground| ground.height) + LOOKOUT_METRES;
    blueprint.set_camera(LOOKOUT.extend(eye_height.into()).xzy().into(), SUMMIT);
    blueprint.set_sun(155.0, 24.0);
    blueprint.landscape = Some(Landscape { heightfield, terrain: Some(terrain), rules });
    blueprint
}
