//! `demo:crowd`: a town whose streets and squares hold 100,000 walkers and 10,000 lamps.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use gleaner_assets::procedural::{self, Outfit, Plant, WALKING_SPEED, add_box, add_lathe, add_polygon, ring};
use gleaner_assets::{Circuit, Material, Mesh};

use crate::blueprint::Blueprint;

/// Along each side of the town. Each has 160 walkers and 16 lamps.
const BLOCKS: u32 = 25;
/// Along each of a block's four sides.
const WALKERS_A_SIDE: u32 = 40;
const LAMPS_A_SIDE: u32 = 4;
const HOUSES_A_SIDE: u32 = 4;
/// From the middle of one street to the next, and across what is built on between them.
const PITCH: f32 = 60.0;
const BUILT: f32 = 42.0;
/// Of a house, along its street and away from it. Each side of a block leaves its last corner to the next side.
const HOUSE_DEPTH: f32 = 9.0;
const HOUSE_WIDTH: f32 = (BUILT - HOUSE_DEPTH) / HOUSES_A_SIDE as f32;
const STOREY: f32 = 3.1;
const HOUSE_MODELS: u32 = 16;
/// Of the middle of a lamp's lantern.
const LANTERN_HEIGHT: f32 = 4.2;

const COATS: [Vec3; 8] = [
    vec3(0.5, 0.05, 0.04),
    vec3(0.05, 0.12, 0.38),
    vec3(0.55, 0.4, 0.2),
    vec3(0.06, 0.24, 0.12),
    vec3(0.62, 0.6, 0.56),
    vec3(0.65, 0.42, 0.04),
    vec3(0.07, 0.07, 0.08),
    vec3(0.28, 0.09, 0.3),
];
const TROUSERS: [Vec3; 3] = [vec3(0.03, 0.05, 0.11), vec3(0.04, 0.04, 0.04), vec3(0.2, 0.15, 0.1)];
const SKINS: [Vec3; 4] = [vec3(0.68, 0.44, 0.32), vec3(0.2, 0.1, 0.06), vec3(0.55, 0.33, 0.2), vec3(0.38, 0.2, 0.11)];
const HAIRS: [Vec3; 3] = [vec3(0.1, 0.05, 0.02), Vec3::splat(0.015), vec3(0.3, 0.22, 0.12)];
const PLASTERS: [Vec3; 5] =
    [vec3(0.6, 0.5, 0.36), vec3(0.4, 0.18, 0.12), vec3(0.56, 0.55, 0.5), vec3(0.55, 0.36, 0.18), vec3(0.3, 0.38, 0.4)];

/// Each kind of walker has its own colours, pace and circuit, so that they meet and overtake each other.
fn walker(kind: usize) -> Mesh {
    let outfit = Outfit {
        coat: COATS[kind],
        trousers: TROUSERS[kind % TROUSERS.len()],
        skin: SKINS[kind % SKINS.len()],
        hair: HAIRS[kind % HAIRS.len()],
    };
    let circuit = Circuit { length: 24.0 + 2.0 * kind as f32, radius: 0.7 + 0.1 * kind as f32, speed: WALKING_SPEED };
    procedural::walker(outfit, Some(circuit))
}

fn glowing(color: Vec3, emissive: Vec3) -> Material {
    let mut material = Material::colored(color);
    material.emissive = emissive;
    material
}

fn lamp() -> Mesh {
    let mut mesh = Mesh::default();
    let iron = Material::colored(Vec3::splat(0.04));
    let glass = glowing(Vec3::splat(0.8), vec3(6.0, 4.2, 2.0));
    let post = [ring(0.0, 0.14), ring(0.7, 0.1), ring(0.8, 0.06), ring(LANTERN_HEIGHT - 0.2, 0.04)];
    let lantern = [ring(-0.22, 0.0), ring(-0.2, 0.11), ring(0.2, 0.19)];
    let cap = [ring(0.2, 0.0), ring(0.2, 0.25), ring(0.42, 0.0)];
    add_lathe(&mut mesh, &iron, Vec3::ZERO, Vec3::Y, &post, 8);
    add_lathe(&mut mesh, &glass, Vec3::Y * LANTERN_HEIGHT, Vec3::Y, &lantern, 6);
    add_lathe(&mut mesh, &iron, Vec3::Y * LANTERN_HEIGHT, Vec3::Y, &cap, 6);
    mesh
}

/// Its front faces +Z, and its ridge runs along X. Some of its windows are lit.
fn house(random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    let wall = Material::colored(PLASTERS[random.usize(..PLASTERS.len())] * (0.8 + 0.3 * random.f32()));
    let roof = Material::colored(vec3(0.22, 0.08, 0.05) * (0.6 + 0.6 * random.f32()));
    let trim = Material::colored(Vec3::splat(0.55));
    let lit = glowing(Vec3::splat(0.05), vec3(1.0, 0.6, 0.24));
    let mut dark = Material::colored(vec3(0.02, 0.03, 0.04));
    dark.roughness = 0.2;
    let storeys = random.u32(2..5);
    let eaves = storeys as f32 * STOREY;
    let half = vec3(HOUSE_WIDTH, eaves, HOUSE_DEPTH) / 2.0;
    add_box(&mut mesh, &wall, Vec3::Y * half.y, 2.0 * half);
    add_box(&mut mesh, &trim, Vec3::Y * STOREY, vec3(HOUSE_WIDTH + 0.02, 0.2, HOUSE_DEPTH + 0.2));
    let ridge = eaves + 2.2 + random.f32();
    for turn in [Quat::IDENTITY, Quat::from_rotation_y(PI)] {
        let slope = [
            vec3(-half.x, eaves, half.z),
            vec3(half.x, eaves, half.z),
            vec3(half.x, ridge, 0.0),
            vec3(-half.x, ridge, 0.0),
        ];
        let gable = [vec3(half.x, eaves, half.z), vec3(half.x, eaves, -half.z), vec3(half.x, ridge, 0.0)];
        add_polygon(&mut mesh, &roof, &slope.map(|corner| turn * corner));
        add_polygon(&mut mesh, &wall, &gable.map(|corner| turn * corner));
    }
    for side in 0..4 {
        let turn = Quat::from_rotation_y(side as f32 * FRAC_PI_2);
        let out = 0.04 + if side % 2 == 0 { half.z } else { half.x };
        for window in 0..3 * storeys {
            let center = vec3((window % 3) as f32 * 2.5 - 2.5, (window / 3) as f32 * STOREY + 1.65, out);
            let corners =
                [vec3(-0.55, -0.75, 0.0), vec3(0.55, -0.75, 0.0), vec3(0.55, 0.75, 0.0), vec3(-0.55, 0.75, 0.0)];
            let pane = if random.f32() < 0.3 { &lit } else { &dark };
            add_polygon(&mut mesh, pane, &corners.map(|corner| turn * (center + corner)));
        }
    }
    mesh
}

fn paving() -> Mesh {
    let mut mesh = Mesh::default();
    add_box(&mut mesh, &Material::colored(vec3(0.2, 0.19, 0.18)), Vec3::NEG_Y * 0.5, vec3(PITCH, 1.0, PITCH));
    mesh
}

struct Builder {
    town: Blueprint,
    random: Rng,
    walkers: [usize; COATS.len()],
    houses: Vec<usize>,
    lamp: usize,
    tree: usize,
    paving: usize,
}

impl Builder {
    fn new() -> Self {
        let mut town = Blueprint::default();
        let mut random = Rng::with_seed(1);
        let mut add_house = |index: u32| town.model(&format!("house {index}"), &["buildings"], house(&mut random));
        Self {
            houses: (1..=HOUSE_MODELS).map(&mut add_house).collect(),
            walkers: std::array::from_fn(|kind| town.model("walker", &["people"], walker(kind))),
            lamp: town.model("lamp", &["props"], lamp()),
            tree: town.model("tree", &["vegetation", "trees"], Plant::Tree.mesh()),
            paving: town.model("paving", &["ground"], paving()),
            town,
            random,
        }
    }

    /// A square has trees in place of houses, and its walkers and lamps spread over it.
    fn block(&mut self, middle: Vec3, is_square: bool) {
        self.town.place(self.paving, middle, Quat::IDENTITY, Vec3::ONE);
        for turn in (0..4).map(|side| Quat::from_rotation_y(side as f32 * FRAC_PI_2)) {
            let at = |along: f32, out: f32| middle + turn * vec3(along, 0.0, out);
            for step in 0..LAMPS_A_SIDE {
                let along = ((step as f32 + 0.5) / LAMPS_A_SIDE as f32 - 0.5) * (BUILT + 6.0);
                let out = if is_square && step == 1 { 8.0 } else { BUILT / 2.0 + 1.2 };
                self.town.place(self.lamp, at(along, out), turn, Vec3::ONE);
            }
            for _ in 0..WALKERS_A_SIDE {
                let nearest = if is_square { 2.0 } else { BUILT / 2.0 + 3.2 };
                let out = nearest + (PITCH / 2.0 - nearest) * self.random.f32();
                let along = (self.random.f32() - 0.5) * 30.0;
                self.add_walker(at(along, out), turn);
            }
            if is_square {
                let any_way = Quat::from_rotation_y(self.random.f32() * TAU);
                self.town.place(self.tree, at(BUILT / 2.0 - 2.0, BUILT / 2.0 - 2.0), any_way, Vec3::splat(0.8));
                continue;
            }
            for step in 0..HOUSES_A_SIDE {
                let model = self.houses[self.random.usize(..self.houses.len())];
                let along = (step as f32 + 0.5) * HOUSE_WIDTH - BUILT / 2.0;
                self.town.place(model, at(along, (BUILT - HOUSE_DEPTH) / 2.0), turn, Vec3::ONE);
            }
        }
    }

    /// Its circuit runs along the street that `turn` faces.
    fn add_walker(&mut self, position: Vec3, turn: Quat) {
        let model = self.walkers[self.random.usize(..self.walkers.len())];
        let heading = turn * Quat::from_rotation_y(FRAC_PI_2 + 0.04 * (self.random.f32() - 0.5));
        let size = 0.88 + 0.18 * self.random.f32();
        self.town.place(model, position, heading, Vec3::splat(size));
    }
}

pub(super) fn blueprint() -> Blueprint {
    let mut builder = Builder::new();
    let from_middle = |step: u32| (step as f32 - (BLOCKS / 2) as f32) * PITCH;
    for row in 0..BLOCKS {
        for column in 0..BLOCKS {
            builder.block(vec3(from_middle(column), 0.0, from_middle(row)), row % 4 == 0 && column % 4 == 0);
        }
    }
    let mut town = builder.town;
    town.set_camera([31.0, 5.5, 34.0], [18.0, 2.0, -10.0]);
    town.set_sun(60.0, 35.0);
    town
}
