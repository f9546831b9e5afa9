//! Buildings and props. Each stands at the origin, with foundations for sloping ground.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::shapes::{add_box, add_polygon, add_tube};
use crate::material::Material;
use crate::mesh::Mesh;

const FOUNDATION: f32 = 2.0;
const STOREY: f32 = 2.8;

/// The wire cube, one metre wide, that stands in for a model that cannot be loaded.
pub fn placeholder() -> Mesh {
    const WIRE: f32 = 0.04;
    let mut mesh = Mesh::default();
    // #64748b
    let slate = Material::colored(vec3(0.127, 0.175, 0.258));
    for edge in 0..12 {
        let axis = edge / 4;
        let a = (edge % 2) as f32 - 0.5;
        let b = (edge / 2 % 2) as f32 - 0.5;
        let [along, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        add_box(&mut mesh, &slate, (u * a + v * b) * (1.0 - WIRE), along + (u + v) * WIRE);
    }
    mesh
}

fn add_walls(mesh: &mut Mesh, color: Vec3, size: Vec3) {
    let center = Vec3::Y * (size.y - FOUNDATION) / 2.0;
    add_box(mesh, &Material::colored(color), center, size + Vec3::Y * FOUNDATION);
    let glass = Material { roughness: 0.15, ..Material::colored(vec3(0.02, 0.04, 0.06)) };
    let frame = Material::colored(vec3(0.75, 0.73, 0.68));
    for (out, along) in [(Vec3::X, Vec3::Z), (Vec3::NEG_X, Vec3::Z), (Vec3::Z, Vec3::X), (Vec3::NEG_Z, Vec3::X)] {
        let columns = (size.dot(along) / 2.4) as u32;
        let storeys = (size.y / STOREY) as u32;
        for window in 0..columns * storeys {
            let column = (window % columns) as f32;
            let storey = (window / columns) as f32;
            let across = ((column + 0.5) / columns as f32 - 0.5) * size.dot(along);
            let at = out * size / 2.0 + along * across + Vec3::Y * (1.6 + storey * STOREY);
            add_box(mesh, &frame, at, along * 1.05 + Vec3::Y * 1.35 + out.abs() * 0.08);
            add_box(mesh, &glass, at, along * 0.85 + Vec3::Y * 1.15 + out.abs() * 0.14);
        }
    }
}

/// A gabled house with walls of `size`, its ridge along X.
pub fn house(size: Vec3, walls: Vec3, roof: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    add_walls(&mut mesh, walls, size);
    let half = size / 2.0;
    let rise = size.z * 0.42;
    let tiles = Material { double_sided: true, ..Material::colored(roof) };
    for side in [-1.0, 1.0] {
        let turned = |point: Vec3| point * vec3(side, 1.0, side) + Vec3::Y * size.y;
        let gable = [vec3(half.x, 0.0, half.z), vec3(half.x, 0.0, -half.z), vec3(half.x, rise, 0.0)];
        add_polygon(&mut mesh, &Material::colored(walls), &gable.map(turned));
        let x = half.x + 0.4;
        let eave = 0.05 - 0.15 * rise;
        let z = half.z * 1.15;
        let ridge = rise + 0.05;
        let slope = [vec3(-x, eave, z), vec3(x, eave, z), vec3(x, ridge, 0.0), vec3(-x, ridge, 0.0)];
        add_polygon(&mut mesh, &tiles, &slope.map(turned));
    }
    let chimney = vec3(half.x * 0.5, size.y + rise * 0.8, half.z * 0.3);
    add_box(&mut mesh, &Material::colored(vec3(0.3, 0.14, 0.09)), chimney, vec3(0.6, 2.0, 0.6));
    mesh
}

/// A bell tower with a spire.
pub fn tower() -> Mesh {
    let mut mesh = Mesh::default();
    let size = vec3(4.6, 15.0, 4.6);
    add_walls(&mut mesh, vec3(0.55, 0.5, 0.42), size);
    let slate = Material { double_sided: true, ..Material::colored(vec3(0.07, 0.08, 0.1)) };
    let eave = |x: f32, z: f32| vec3(x * 2.7, size.y - 0.1, z * 2.7);
    let eaves = [eave(-1.0, 1.0), eave(1.0, 1.0), eave(1.0, -1.0), eave(-1.0, -1.0)];
    for i in 0..4 {
        add_polygon(&mut mesh, &slate, &[eaves[i], eaves[(i + 1) % 4], Vec3::Y * 24.0]);
    }
    mesh
}

fn turbine_paint() -> Material {
    Material { roughness: 0.5, ..Material::colored(Vec3::splat(0.8)) }
}

/// Where on a [`turbine`] its [`rotor`] belongs.
pub const TURBINE_HUB: Vec3 = vec3(0.0, 34.0, 2.0);

/// A wind turbine that faces +Z, without its rotor.
pub fn turbine() -> Mesh {
    let mut mesh = Mesh::default();
    add_tube(&mut mesh, &turbine_paint(), [Vec3::NEG_Y * FOUNDATION, TURBINE_HUB.with_z(0.0)], [1.1, 0.55], 16);
    add_box(&mut mesh, &turbine_paint(), TURBINE_HUB.with_z(-0.2), vec3(1.5, 1.5, 4.0));
    mesh
}

/// Three blades around the Z axis.
pub fn rotor() -> Mesh {
    let mut mesh = Mesh::default();
    for (sin, cos) in (0..3).map(|blade| (TAU * blade as f32 / 3.0).sin_cos()) {
        let at = |reach: f32| vec3(sin, cos, 0.0) * reach;
        add_tube(&mut mesh, &turbine_paint(), [at(0.0), at(3.5)], [0.3, 0.6], 6);
        add_tube(&mut mesh, &turbine_paint(), [at(3.5), at(16.0)], [0.6, 0.08], 6);
    }
    mesh
}
