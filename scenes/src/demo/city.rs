//! `demo:city`: dense blocks that hide nearly all of a town from its streets.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use gleaner_assets::procedural::{self, Plant, add_box, add_polygon, add_tube, ring};
use gleaner_assets::{Material, Mesh};
use serde::Deserialize;

use crate::blueprint::Blueprint;

const BLOCKS: u32 = 20;
/// From the middle of one street to the next, and across what is built on between them.
const PITCH: f32 = 66.0;
const BUILT: f32 = 48.0;
const KERB: f32 = 0.15;
/// Of a building's model. Instances are scaled to their lots.
const WIDTH: f32 = 16.0;
const STOREY: f32 = 3.2;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Parameters {
    seed: u64,
    /// Multiplies the buildings in a block, and the cars, lamps and trees in a street.
    density: f32,
    /// Distinct buildings.
    models: u32,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { seed: 1, density: 1.0, models: 200 }
    }
}

fn glossy(color: Vec3, roughness: f32) -> Material {
    let mut material = Material::colored(color);
    material.roughness = roughness;
    material
}

fn building(random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    let storeys = 4 + (11.0 * random.f32() * random.f32().sqrt()) as u32;
    let tints = [vec3(0.5, 0.44, 0.35), vec3(0.36, 0.17, 0.11), vec3(0.42, 0.43, 0.44), vec3(0.62, 0.56, 0.42)];
    let wall = Material::colored(tints[random.usize(..4)] * (0.7 + 0.5 * random.f32()));
    let trim = Material::colored(wall.base_color.truncate().lerp(Vec3::splat(0.6), 0.5));
    let glass = glossy(vec3(0.02, 0.04, 0.05 + 0.05 * random.f32()), 0.15);
    let height = storeys as f32 * STOREY;
    let half = WIDTH / 2.0 - 0.3;
    add_box(&mut mesh, &wall, Vec3::Y * height / 2.0, vec3(2.0 * half, height, 2.0 * half));
    add_box(&mut mesh, &trim, Vec3::Y * (height + 0.25), vec3(WIDTH, 0.5, WIDTH));
    add_box(&mut mesh, &trim, Vec3::Y * STOREY, vec3(WIDTH, 0.3, WIDTH));
    add_box(
        &mut mesh,
        &wall,
        vec3(random.f32() * 6.0 - 3.0, height + 1.5, 1.0),
        vec3(4.0, 2.5, 3.0 + 4.0 * random.f32()),
    );
    let piers = random.u32(4..7);
    let pane = 1.3 + 0.8 * random.f32();
    for turn in (0..4).map(|side| Quat::from_rotation_y(side as f32 * FRAC_PI_2)) {
        let mut sheet = |material: &Material, [left, right]: [f32; 2], [low, high]: [f32; 2], out: f32| {
            let corners = [(left, low), (right, low), (right, high), (left, high)];
            add_polygon(&mut mesh, material, &corners.map(|(x, y)| turn * vec3(x, y, half + out)));
        };
        for sill in (0..storeys).map(|storey| storey as f32 * STOREY + 0.8) {
            sheet(&glass, [0.6 - half, half - 0.6], [sill, sill + pane], 0.05);
        }
        for x in (1..=piers).map(|pier| (2.0 * pier as f32 / (piers + 1) as f32 - 1.0) * half) {
            sheet(&wall, [x - 0.35, x + 0.35], [0.0, height], 0.1);
        }
    }
    mesh
}

fn car(color: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    let paint = glossy(color, 0.3);
    let mut dark = glossy(Vec3::splat(0.02), 0.3);
    dark.double_sided = true;
    add_box(&mut mesh, &paint, Vec3::Y * 0.6, vec3(4.2, 0.6, 1.75));
    add_box(&mut mesh, &dark, vec3(-0.2, 1.12, 0.0), vec3(2.2, 0.45, 1.55));
    add_box(&mut mesh, &paint, vec3(-0.2, 1.38, 0.0), vec3(2.1, 0.07, 1.55));
    let tyre =
        [ring(-0.2, 0.0), ring(-0.2, 0.28), ring(-0.14, 0.33), ring(0.14, 0.33), ring(0.2, 0.28), ring(0.2, 0.0)];
    for x in [-1.3, 1.3] {
        for z in [-0.7, 0.7] {
            procedural::add_lathe(&mut mesh, &dark, vec3(x, 0.33, z), Vec3::Z, &tyre, 16);
        }
    }
    mesh
}

fn lamp() -> Mesh {
    let mut mesh = Mesh::default();
    let steel = Material::colored(Vec3::splat(0.1));
    add_tube(&mut mesh, &steel, [Vec3::ZERO, Vec3::Y * 6.0], [0.1, 0.06], 10);
    add_tube(&mut mesh, &steel, [Vec3::Y * 6.0, vec3(0.0, 6.4, 1.5)], [0.06, 0.04], 10);
    add_box(&mut mesh, &steel, vec3(0.0, 6.4, 1.7), vec3(0.3, 0.12, 0.7));
    mesh
}

fn slab(color: Vec3, center: Vec3, size: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    add_box(&mut mesh, &Material::colored(color), center, size);
    mesh
}

struct Builder {
    blueprint: Blueprint,
    random: Rng,
    parameters: Parameters,
    /// Each is made when it is first needed.
    buildings: Vec<usize>,
    cars: [usize; 5],
    lamp: usize,
    tree: usize,
    pavement: usize,
    street: usize,
}

impl Builder {
    fn new(parameters: Parameters) -> Self {
        let mut city = Blueprint::default();
        let colors =
            [vec3(0.5, 0.03, 0.02), vec3(0.03, 0.08, 0.3), Vec3::splat(0.6), Vec3::splat(0.05), vec3(0.7, 0.5, 0.03)];
        let pavement = slab(Vec3::splat(0.3), Vec3::ZERO, vec3(BUILT + 7.0, 2.0 * KERB, BUILT + 7.0));
        let street = slab(Vec3::splat(0.06), Vec3::NEG_Y * 0.5, vec3(PITCH, 1.0, PITCH));
        Self {
            cars: std::array::from_fn(|i| city.model(&format!("car {}", i + 1), &["cars"], car(colors[i]))),
            lamp: city.model("lamp", &["props"], lamp()),
            tree: city.model("tree", &["vegetation", "trees"], Plant::Tree.mesh()),
            pavement: city.model("pavement", &["ground"], pavement),
            street: city.model("street", &["ground"], street),
            buildings: Vec::new(),
            blueprint: city,
            random: Rng::with_seed(parameters.seed),
            parameters,
        }
    }

    fn block(&mut self, middle: Vec3) {
        self.blueprint.place(self.street, middle, Quat::IDENTITY, Vec3::ONE);
        self.blueprint.place(self.pavement, middle, Quat::IDENTITY, Vec3::ONE);
        let lots = (3.0 * self.parameters.density.sqrt()).round() as u32;
        let lot = BUILT / lots as f32;
        for place in 0..lots * lots {
            let model = self.next_building();
            let [x, z] = [place % lots, place / lots].map(|step| (step as f32 + 0.5) * lot - BUILT / 2.0);
            let turn = Quat::from_rotation_y(self.random.u32(..4) as f32 * FRAC_PI_2);
            self.blueprint.place(model, middle + vec3(x, KERB, z), turn, vec3(lot / WIDTH, 1.0, lot / WIDTH));
        }
        for side in 0..4 {
            self.kerbside(middle, Quat::from_rotation_y(side as f32 * FRAC_PI_2));
        }
    }

    /// Each is used once before any is used again.
    fn next_building(&mut self) -> usize {
        if self.buildings.len() == self.parameters.models as usize {
            return self.buildings[self.random.usize(..self.buildings.len())];
        }
        let name = format!("building {}", self.buildings.len() + 1);
        let model = self.blueprint.model(&name, &["buildings"], building(&mut self.random));
        self.buildings.push(model);
        model
    }

    /// The cars, trees and lamps along one side of a block.
    fn kerbside(&mut self, middle: Vec3, turn: Quat) {
        let parked = (6.0 * self.parameters.density).ceil() as u32;
        // Cars shrink where there is no room for their length.
        let car_scale = Vec3::splat((BUILT / parked as f32 / 5.5).min(1.0));
        for step in 0..parked {
            let along = ((step as f32 + 0.4 + 0.2 * self.random.f32()) / parked as f32 - 0.5) * BUILT;
            let at = |out: f32, y: f32| middle + turn * vec3(along, y, BUILT / 2.0 + out);
            let car = self.cars[self.random.usize(..self.cars.len())];
            self.blueprint.place(car, at(4.7, 0.0), turn, car_scale);
            if step % 3 == 1 {
                let any_way = Quat::from_rotation_y(self.random.f32() * TAU);
                self.blueprint.place(self.tree, at(2.6, KERB), any_way, Vec3::splat(0.6));
            } else {
                self.blueprint.place(self.lamp, at(3.1, KERB), turn, Vec3::ONE);
            }
        }
    }
}

/// `parameters` are like `seed=3,density=2,models=1000`.
pub(super) fn blueprint(parameters: &str) -> Result<Blueprint, String> {
    let parameters: Parameters = toml::from_str(&parameters.replace(',', "\n")).map_err(|error| {
        format!("{}; the parameters are like demo:city:seed=3,density=2,models=1000", error.message().trim())
    })?;
    if !(0.1..=16.0).contains(&parameters.density) || !(1..=20_000).contains(&parameters.models) {
        return Err("the density must be from 0.1 to 16, and the models from 1 to 20000".into());
    }
    let mut builder = Builder::new(parameters);
    let from_middle = |step: u32| (step as f32 - (BLOCKS - 1) as f32 / 2.0) * PITCH;
    for row in 0..BLOCKS {
        for column in 0..BLOCKS {
            builder.block(vec3(from_middle(column), 0.0, from_middle(row)));
        }
    }
    let mut city = builder.blueprint;
    city.set_camera([1.5, 1.8, 150.0], [-2.0, 9.0, 66.0]);
    city.set_sun(70.0, 48.0);
    Ok(city)
}
