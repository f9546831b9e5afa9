//! A city in which every building has its own mesh and its own texture. None is held in memory.

use std::f32::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec3, Vec2, Vec3};
use gleaner::{Material, Mesh, TextureMap, TextureRole, Transform, Vertex};
use gleaner_assets::{Bounds, procedural};
use gleaner_scenes::{AuthoredModel, Blueprint, MeshSummary, Placement, ShelvedMesh};

/// Quads around a building, and from its foot to the middle of its roof.
const COLUMNS: u32 = 100;
const ROWS: u32 = 50;
const ROOF_ROWS: u32 = 6;
const TEXELS_A_SIDE: u32 = 640;
pub const BLOCK_METRES: f64 = 40.0;
/// No building is larger.
const HALF_WIDTH: f32 = 16.0;
pub const TALLEST_METRES: f32 = 60.0;

/// The ground, and so many buildings on a square grid around the origin.
pub fn blueprint(buildings: u32) -> Blueprint {
    let side = f64::from(buildings).sqrt().ceil() as u32;
    let mut blueprint = Blueprint::default();
    for number in 0..buildings {
        let summary = MeshSummary {
            triangles: (2 * COLUMNS * ROWS).into(),
            source_primitives: 1,
            merged_primitives: 1,
            image_bytes: [(number.into(), u64::from(TEXELS_A_SIDE).pow(2) * 16 / 3)].into(),
        };
        let bounds =
            Bounds::around(Vec3::Y * TALLEST_METRES / 2.0, Vec3::new(HALF_WIDTH, TALLEST_METRES / 2.0, HALF_WIDTH));
        let mesh = ShelvedMesh { summary, bounds, fetch: Arc::new(move || Ok(building(number))) };
        blueprint.models.push(AuthoredModel::shelved(format!("building {number}"), mesh));
        let along = |place: u32| (f64::from(place) + 0.5 - f64::from(side) / 2.0) * BLOCK_METRES;
        let position = DVec3::new(along(number % side), 0.0, along(number / side));
        blueprint.placements.push(Placement::new(number as usize, Transform::at(position)));
    }
    let mut ground = Mesh::default();
    let metres = side as f32 * BLOCK_METRES as f32;
    procedural::add_box(&mut ground, &Material::colored(Vec3::splat(0.1)), Vec3::NEG_Y, Vec3::new(metres, 2.0, metres));
    blueprint.models.push(AuthoredModel::new("ground", ground));
    blueprint.placements.push(Placement::new(buildings as usize, Transform::at(DVec3::ZERO)));
    blueprint
}

/// A tower with rounded corners, ribs and ledges, and the roughness of a scan.
fn building(number: u32) -> Mesh {
    let mut random = Rng::with_seed(number.into());
    let half_size = Vec2::new(9.0 + 5.0 * random.f32(), 9.0 + 5.0 * random.f32());
    let height = 15.0 + (TALLEST_METRES - 16.0) * random.f32().powi(2);
    let squareness = 3.0 + 9.0 * random.f32();
    let taper = 0.25 * random.f32();
    let ribs = random.u32(8..20) as f32;
    let point = |column: u32, row: u32| {
        let turn = (column % COLUMNS) as f32 / COLUMNS as f32;
        let way = Vec2::from_angle(turn * TAU);
        let up = (row as f32 / (ROWS - ROOF_ROWS) as f32).min(1.0);
        let inwards = ((ROWS - row.min(ROWS)) as f32 / ROOF_ROWS as f32).min(1.0);
        let roughness = Rng::with_seed(u64::from(number) << 32 | u64::from(row * COLUMNS + column % COLUMNS)).f32();
        let relief = 0.02 * (turn * ribs * TAU).sin() + if row % 4 == 3 { 0.03 } else { 0.0 } + 0.002 * roughness;
        let reach = way.abs().powf(squareness).element_sum().powf(-1.0 / squareness) * (1.0 + relief - taper * up);
        let flat = way * half_size * reach * inwards;
        Vec3::new(flat.x, up * height, flat.y)
    };
    let mut material = Material::colored(Vec3::ONE);
    material.set_texture(TextureRole::BaseColor, &facade(&mut random));
    let points: Vec<Vec3> = (0..(ROWS + 1) * COLUMNS).map(|i| point(i % COLUMNS, i / COLUMNS)).collect();
    let at = |column: u32, row: u32| points[(row.min(ROWS) * COLUMNS + column % COLUMNS) as usize];
    let mut mesh = Mesh::default();
    procedural::add_grid(&mut mesh, &material, [COLUMNS, ROWS], |column, row| {
        let across = at(column + 1, row) - at(column + COLUMNS - 1, row);
        let upwards = at(column, row + 1) - at(column, row.saturating_sub(1));
        let mut vertex = Vertex::new(at(column, row), upwards.cross(across).normalize_or(Vec3::Y));
        vertex.uv[0] = Vec2::new(column as f32 / COLUMNS as f32, 1.0 - row as f32 / ROWS as f32);
        vertex
    });
    mesh
}

/// Rows of windows in a grainy wall.
fn facade(random: &mut Rng) -> TextureMap {
    let wall = [random.u8(110..220), random.u8(100..190), random.u8(90..170)];
    let glass = [random.u8(20..50), random.u8(40..80), random.u8(60..110)];
    let bay = random.u32(14..26);
    let storey = random.u32(30..50);
    let roof = TEXELS_A_SIDE * ROOF_ROWS / ROWS;
    let window_columns: Vec<bool> = (0..TEXELS_A_SIDE).map(|x| x % bay > bay / 3).collect();
    let mut texels = Vec::with_capacity((TEXELS_A_SIDE * TEXELS_A_SIDE) as usize);
    for y in 0..TEXELS_A_SIDE {
        let has_windows = y > roof && y % storey > storey / 2;
        texels.extend(window_columns.iter().map(|&is_window| {
            let grain = random.u8(..) / 16;
            let [red, green, blue] = if has_windows && is_window { glass } else { wall };
            [red + grain, green + grain, blue + grain, u8::MAX]
        }));
    }
    TextureMap::from_rgba(TEXELS_A_SIDE, TEXELS_A_SIDE, texels).expect("it has as many texels as its size says")
}
