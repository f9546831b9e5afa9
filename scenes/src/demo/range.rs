//! `demo:range`: a mountain range of 31 × 31 km with a billion plants, as a config of a few lines would give it.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use gleaner_assets::Mesh;
use gleaner_assets::procedural::{self, Plant};

use super::mountains;
use crate::blueprint::Blueprint;
use crate::landscape::{Landscape, ScatterRule, Terrain};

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
        mesh: procedural::conifer,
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
    let heightfield = Arc::new(mountains::heightfield());
    let eye_height = heightfield.ground_at(LOOKOUT).map_or(0.0, |ground| ground.height) + LOOKOUT_METRES;
    blueprint.set_camera(LOOKOUT.extend(eye_height.into()).xzy().into(), SUMMIT);
    blueprint.set_sun(155.0, 24.0);
    blueprint.landscape = Some(Landscape { heightfield, terrain: Some(terrain), rules });
    blueprint
}
