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

/// A trunk, nine branches and 36 sprays of leaves.
fn tree([trunk, branch, spray]: &[Arc<Mesh>; 3], random: &mut Rng) -> Mesh {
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

/// The planks of a hut 6 m square: each one's middle, turn and length.
fn hut() -> Vec<(Vec3, Quat, f32)> {
    let mut planks = Vec::new();
    for (wall, row, end) in (0..88).map(|i| (i / 22, (i / 2 % 11) as f32, (i % 2) as f32 * 2.0 - 1.0)) {
        let turn = Quat::from_rotation_y(wall as f32 * FRAC_PI_2);
        // The first wall has the door, and the others a window.
        let gap = if (wall == 0 && row < 8.0) || (5.0..8.0).contains(&row) { 0.55 } else { 0.0 };
        planks.push((turn * vec3(end * (3.0 + gap) / 2.0, (row + 0.5) * PITCH, 3.0), turn, 3.0 - gap));
    }
    for side in [Quat::IDENTITY, Quat::from_rotation_y(2.0 * FRAC_PI_2)] {
        planks.extend(
            (0..8)
                .map(|row| row as f32 + 0.5)
                .map(|row| (side * vec3(0.0, 2.75 + row * PITCH, 3.0), side, 6.0 - row * 0.75)),
        );
        let side = side * Quat::from_rotation_y(FRAC_PI_2);
        for (row, end) in (0..36).map(|i| ((i / 2) as f32 + 0.4, (i % 2) as f32 * 2.0 - 1.0)) {
            let middle = vec3(end * 1.7, 4.83 - row * 0.128, row * 0.192);
            planks.push((side * middle, side * Quat::from_rotation_x(-1.08), 3.4));
        }
    }
    planks
}

pub(super) fn blueprint() -> Blueprint {
    let mut blueprint = Blueprint::default();
    let mut random = Rng::with_seed(3);
    let mut board = Mesh::default();
    let mut timber = Material::colored(vec3(0.36, 0.22, 0.11));
    timber.hook = Hook::built_in("wood");
    procedural::add_box(&mut board, &timber, Vec3::ZERO, PLANK);
    let plank = blueprint.model("plank", &["buildings"], board);

    let mut planks: Vec<(Vec3, Quat, f32)> = Vec::new();
    for (street, row) in [-27.0f32, -15.0, 15.0, 27.0].into_iter().flat_map(|x| (0..4).map(move |row| (x, row as f32)))
    {
        let turn = Quat::from_rotation_y(-street.signum() * FRAC_PI_2 + (random.f32() - 0.5) * 0.4);
        let at = vec3(street + random.f32() * 2.0, 0.0, (row - 1.5) * 12.0 + random.f32() * 2.0);
        planks.extend(hut().into_iter().map(|(middle, own, length)| (at + turn * middle, turn * own, length)));
    }
    let flat = Quat::from_rotation_x(FRAC_PI_2);
    for (z, step) in [-25.0, 0.0, 25.0].into_iter().flat_map(|z| (0..68).map(move |step| (z, step))) {
        let x = (step as f32 - 33.5) * PITCH;
        let top = vec3(x, 1.3 - 0.016 * x * x, z);
        let tilt = Quat::from_rotation_z(-0.032 * x);
        planks.push((top, tilt * Quat::from_rotation_y(FRAC_PI_2) * flat, 3.0));
        for side in [-1.45, 1.45].into_iter().filter(|_| step % 6 == 3) {
            planks.push((top + vec3(0.0, -1.0, side), Quat::from_rotation_z(FRAC_PI_2), 4.0));
            planks.push((top + vec3(0.0, 0.9, side * 1.04), tilt, 1.55));
        }
    }
    // What is left becomes a boardwalk along each bank.
    let left = PLANKS - planks.len();
    let along = |i: usize| ((i / 2) as f32 - left as f32 / 4.0) * PITCH;
    planks.extend((0..left).map(|i| (vec3(if i % 2 == 0 { -9.9 } else { 9.9 }, 0.1, along(i)), flat, 3.0)));
    planks
        .into_iter()
        .for_each(|(at, turn, length)| _ = blueprint.place(plank, at, turn, vec3(length / PLANK.x, 1.0, 1.0)));

    let limb = |ends: [f32; 2], radii: [f32; 2]| {
        let mut mesh = Mesh::default();
        procedural::add_tube(
            &mut mesh,
            &Material::colored(vec3(0.13, 0.085, 0.05)),
            ends.map(|y| Vec3::Y * y),
            radii,
            8,
        );
        mesh
    };
    let parts = [
        limb([-1.0, 6.2], [0.42, 0.12]),
        limb([0.0, 3.2], [0.13, 0.03]),
        procedural::leaf_spray(vec3(0.11, 0.24, 0.04)),
    ]
    .map(Arc::new);
    let kinds =
        ["oak", "lime", "ash"].map(|name| blueprint.model(name, &["vegetation", "trees"], tree(&parts, &mut random)));
    kinds.iter().for_each(|&kind| blueprint.models[kind].sway = 0.12);
    for i in 0..48 {
        let mut at = Vec2::from_angle(i as f32 * 2.4) * (43.0 + 0.55 * i as f32);
        at.x += 14.0 * at.x.signum() * f32::from(at.x.abs() < 14.0);
        blueprint.place(
            kinds[i % 3],
            vec3(at.x, height(at), at.y),
            Quat::from_rotation_y(random.f32() * TAU),
            Vec3::splat(0.9 + 0.5 * random.f32()),
        );
    }
    let terrain = blueprint.model("terrain", &[], ground());
    blueprint.place(terrain, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
    blueprint.set_camera([5.0, 7.5, 40.0], [-8.0, 1.0, 0.0]);
    blueprint
}
