//! `demo:riverhurst`: a town of 4,000 copies of one plank, among 48 trees that are assembled from three parts. The idea
//! and the counts are from the level of that name in Wolfire's Overgrowth.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use gleaner_assets::{Hook, Material, Mesh, Vertex, procedural};

use crate::blueprint::Blueprint;

const PLANKS: usize = 4000;
/// Length, width and thickness.
const PLANK: Vec3 = vec3(3.0, 0.24, 0.06);
const PITCH: f32 = 0.25;
const BANK: f32 = 7.0;

/// The river runs along z.
fn height(at: Vec2) -> f32 {
    let hills = ((at.length() - 62.0).max(0.0) / 45.0).powi(2) * (3.0 + (at.x * 0.04).sin() + (at.y * 0.05).cos());
    hills * (at.x.abs() / 40.0).min(1.0) - 2.0 * (1.0 - (at.x / BANK).powi(2)).max(0.0)
}

fn ground() -> Mesh {
    let mut mesh = Mesh::default();
    procedural::add_grid(&mut mesh, &Material::colored(Vec3::ONE), [160; 2], |x, z| {
        let at = (vec2(x as f32, z as f32) - 80.0) * 1.75;
        let slope = |step: Vec2| (height(at - step) - height(at + step)) / 2.0;
        let mut vertex =
            Vertex::new(vec3(at.x, height(at), at.y), vec3(slope(Vec2::X), 1.0, slope(Vec2::Y)).normalize());
        let grass = vec3(0.09, 0.17, 0.035)
            .lerp(vec3(0.17, 0.21, 0.05), 0.5 + 0.5 * (at.x * 0.13 + (at.y * 0.11).sin() * 2.0).sin());
        vertex.color = vec3(0.22, 0.17, 0.1).lerp(grass, ((at.x.abs() - BANK) / 4.0).clamp(0.0, 1.0)).extend(1.0);
        vertex
    });
    let mut water = Material::colored(vec3(0.02, 0.07, 0.09));
    water.roughness = 0.12;
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| vec3(x * BANK, -0.6, z * 140.0));
    procedural::add_polygon(&mut mesh, &water, &corners);
    mesh
}

struct TreeParts {
    trunk: Arc<Mesh>,
    branch: Arc<Mesh>,
    spray: Arc<Mesh>,
}

/// A trunk, nine branches and 36 sprays of leaves.
fn tree(TreeParts { trunk, branch, spray }: &TreeParts, random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    let mut add = |part: &Arc<Mesh>, scale: f32, turn: Quat, at: Vec3| {
        assert!(mesh.add_part(part, Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, at)));
    };
    add(trunk, 1.0, Quat::IDENTITY, Vec3::ZERO);
    for limb in (0..9).map(|limb| limb as f32) {
        let turn = Quat::from_rotation_y(limb * 2.4 + random.f32()) * Quat::from_rotation_x(1.3 - 0.14 * limb);
        let root = Vec3::Y * (3.0 + 0.36 * limb);
        let size = 1.1 - 0.03 * limb;
        add(branch, size, turn, root);
        for along in [2.0, 2.7, 3.2, 3.6] {
            let jitter = Vec3::from([(); 3].map(|()| random.f32() - 0.5)) * 1.6;
            add(
                spray,
                1.0 + 0.4 * random.f32(),
                Quat::from_rotation_y(random.f32() * TAU),
                root + turn * Vec3::Y * along * size + jitter,
            );
        }
    }
    mesh
}

#[derive(Clone, Copy)]
struct Plank {
    middle: Vec3,
    turn: Quat,
    length: f32,
}

/// It is 6 m square, and stands at the origin.
fn hut() -> Vec<Plank> {
    let mut planks = Vec::new();
    for wall in 0..4 {
        let turn = Quat::from_rotation_y(wall as f32 * FRAC_PI_2);
        for row in 0..11 {
            // The first wall has the door, and the others a window.
            let gap = if (wall == 0 && row < 8) || (5..8).contains(&row) { 0.55 } else { 0.0 };
            for end in [-1.0, 1.0] {
                let middle = turn * vec3(end * (3.0 + gap) / 2.0, (row as f32 + 0.5) * PITCH, 3.0);
                planks.push(Plank { middle, turn, length: 3.0 - gap });
            }
        }
    }
    for gable in [Quat::IDENTITY, Quat::from_rotation_y(2.0 * FRAC_PI_2)] {
        for row in (0..8).map(|row| row as f32 + 0.5) {
            let middle = gable * vec3(0.0, 2.75 + row * PITCH, 3.0);
            planks.push(Plank { middle, turn: gable, length: 6.0 - row * 0.75 });
        }
        let roof = gable * Quat::from_rotation_y(FRAC_PI_2);
        for row in (0..18).map(|row| row as f32 + 0.4) {
            for end in [-1.0, 1.0] {
                let middle = roof * vec3(end * 1.7, 4.83 - row * 0.128, row * 0.192);
                planks.push(Plank { middle, turn: roof * Quat::from_rotation_x(-1.08), length: 3.4 });
            }
        }
    }
    planks
}

/// Four streets of four.
fn add_huts(planks: &mut Vec<Plank>, random: &mut Rng) {
    for street in [-27.0f32, -15.0, 15.0, 27.0] {
        for row in 0..4 {
            let turn = Quat::from_rotation_y(-street.signum() * FRAC_PI_2 + (random.f32() - 0.5) * 0.4);
            let at = vec3(street + random.f32() * 2.0, 0.0, (row as f32 - 1.5) * 12.0 + random.f32() * 2.0);
            for plank in hut() {
                planks.push(Plank { middle: at + turn * plank.middle, turn: turn * plank.turn, ..plank });
            }
        }
    }
}

fn lying_flat() -> Quat {
    Quat::from_rotation_x(FRAC_PI_2)
}

fn add_bridge(planks: &mut Vec<Plank>, z: f32) {
    for step in 0..68 {
        let x = (step as f32 - 33.5) * PITCH;
        let deck = vec3(x, 1.3 - 0.016 * x * x, z);
        let tilt = Quat::from_rotation_z(-0.032 * x);
        planks.push(Plank { middle: deck, turn: tilt * Quat::from_rotation_y(FRAC_PI_2) * lying_flat(), length: 3.0 });
        if step % 6 != 3 {
            continue;
        }
        for side in [-1.45, 1.45] {
            let post =
                Plank { middle: deck + vec3(0.0, -1.0, side), turn: Quat::from_rotation_z(FRAC_PI_2), length: 4.0 };
            let rail = Plank { middle: deck + vec3(0.0, 0.9, side * 1.04), turn: tilt, length: 1.55 };
            planks.extend([post, rail]);
        }
    }
}

/// The planks that are left go along the two banks.
fn add_boardwalks(planks: &mut Vec<Plank>) {
    let left = PLANKS - planks.len();
    for i in 0..left {
        let x = if i % 2 == 0 { -9.9 } else { 9.9 };
        let z = ((i / 2) as f32 - left as f32 / 4.0) * PITCH;
        planks.push(Plank { middle: vec3(x, 0.1, z), turn: lying_flat(), length: 3.0 });
    }
}

fn add_town(blueprint: &mut Blueprint, random: &mut Rng) {
    let mut board = Mesh::default();
    let mut timber = Material::colored(vec3(0.36, 0.22, 0.11));
    timber.hook = Hook::built_in("wood");
    procedural::add_box(&mut board, &timber, Vec3::ZERO, PLANK);
    let model = blueprint.model("plank", &["buildings"], board);

    let mut planks = Vec::new();
    add_huts(&mut planks, random);
    for z in [-25.0, 0.0, 25.0] {
        add_bridge(&mut planks, z);
    }
    add_boardwalks(&mut planks);
    for Plank { middle, turn, length } in planks {
        blueprint.place(model, middle, turn, vec3(length / PLANK.x, 1.0, 1.0));
    }
}

fn limb(heights: [f32; 2], radii: [f32; 2]) -> Arc<Mesh> {
    let mut mesh = Mesh::default();
    let bark = Material::colored(vec3(0.13, 0.085, 0.05));
    procedural::add_tube(&mut mesh, &bark, heights.map(|y| Vec3::Y * y), radii, 8);
    Arc::new(mesh)
}

fn add_trees(blueprint: &mut Blueprint, random: &mut Rng) {
    let parts = TreeParts {
        trunk: limb([-1.0, 6.2], [0.42, 0.12]),
        branch: limb([0.0, 3.2], [0.13, 0.03]),
        spray: Arc::new(procedural::leaf_spray(vec3(0.11, 0.24, 0.04))),
    };
    let kinds = ["oak", "lime", "ash"].map(|name| {
        let model = blueprint.model(name, &["vegetation", "trees"], tree(&parts, random));
        blueprint.models[model].sway = 0.12;
        model
    });
    for i in 0..48 {
        let mut at = Vec2::from_angle(i as f32 * 2.4) * (43.0 + 0.55 * i as f32);
        // Clear of the river.
        if at.x.abs() < 14.0 {
            at.x += 14.0 * at.x.signum();
        }
        let turn = Quat::from_rotation_y(random.f32() * TAU);
        let scale = Vec3::splat(0.9 + 0.5 * random.f32());
        blueprint.place(kinds[i % 3], vec3(at.x, height(at), at.y), turn, scale);
    }
}

pub(super) fn blueprint() -> Blueprint {
    let mut blueprint = Blueprint::default();
    let mut random = Rng::with_seed(3);
    add_town(&mut blueprint, &mut random);
    add_trees(&mut blueprint, &mut random);
    let terrain = blueprint.model("terrain", &[], ground());
    blueprint.place(terrain, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
    blueprint.set_camera([5.0, 7.5, 40.0], [-8.0, 1.0, 0.0]);
    blueprint
}
