//! Things that fly. Each points along -Z, with its nozzle's exit at the origin.

use glam::{Vec3, vec3};

use super::shapes::{Ring, add_lathe, add_polygon, ring};
use crate::material::Material;
use crate::mesh::Mesh;

fn painted(color: Vec3, metallic: f32, roughness: f32) -> Material {
    Material { metallic, roughness, double_sided: true, ..Material::colored(color) }
}

/// A fighter, 16 m long, whose nozzle has a radius of 0.5 m.
pub fn fighter() -> Mesh {
    let mut mesh = Mesh::default();
    let grey = painted(vec3(0.2, 0.23, 0.27), 0.2, 0.5);
    let hull =
        [ring(-16.0, 0.0), ring(-14.8, 0.36), ring(-12.5, 0.66), ring(-9.0, 0.85), ring(-4.0, 0.85), ring(-1.2, 0.7)];
    add_lathe(&mut mesh, &grey, Vec3::ZERO, Vec3::Z, &hull, 20);
    let pipe = [ring(-1.2, 0.7), ring(0.0, 0.51), ring(0.0, 0.5), ring(-1.4, 0.5)];
    add_lathe(&mut mesh, &painted(Vec3::splat(0.08), 0.9, 0.4), Vec3::ZERO, Vec3::Z, &pipe, 20);
    let turbine = Material { emissive: vec3(0.5, 0.04, 0.005), ..painted(Vec3::splat(0.02), 0.0, 1.0) };
    add_lathe(&mut mesh, &turbine, Vec3::ZERO, Vec3::Z, &[ring(-1.4, 0.5), ring(-1.0, 0.0)], 20);
    let canopy = [ring(-13.6, 0.0), ring(-12.8, 0.36), ring(-11.6, 0.46), ring(-9.4, 0.0)];
    add_lathe(&mut mesh, &painted(vec3(0.25, 0.17, 0.04), 1.0, 0.15), Vec3::Y * 0.62, Vec3::Z, &canopy, 14);
    let wing = [vec3(0.7, 0.0, -10.5), vec3(0.7, 0.0, -4.0), vec3(5.0, -0.1, -3.9), vec3(5.0, -0.1, -5.2)];
    let tailplane = [vec3(0.6, 0.0, -3.4), vec3(0.6, 0.0, -1.0), vec3(2.9, -0.3, -0.2), vec3(2.9, -0.3, -1.2)];
    for surface in [wing, tailplane] {
        for side in [1.0, -1.0] {
            add_polygon(&mut mesh, &grey, &surface.map(|corner| corner * vec3(side, 1.0, 1.0)));
        }
    }
    add_polygon(
        &mut mesh,
        &grey,
        &[vec3(0.0, 0.7, -5.4), vec3(0.0, 0.6, -1.3), vec3(0.0, 3.5, -0.5), vec3(0.0, 3.5, -1.7)],
    );
    mesh
}

/// A rocket whose bell has an exit of `radius`.
pub fn rocket(radius: f32) -> Mesh {
    let mut mesh = Mesh::default();
    let white = painted(Vec3::splat(0.75), 0.0, 0.45);
    let sized = |profile: &[Ring]| -> Vec<Ring> {
        profile.iter().map(|unit| ring(unit.along * radius, unit.radius * radius)).collect()
    };
    let body = [
        ring(-20.0, 0.0),
        ring(-18.6, 0.75),
        ring(-16.0, 1.25),
        ring(-15.0, 1.3),
        ring(-2.8, 1.3),
        ring(-2.2, 1.2),
        ring(-2.2, 0.0),
    ];
    add_lathe(&mut mesh, &white, Vec3::ZERO, Vec3::Z, &sized(&body), 20);
    let bell = [ring(-2.2, 0.35), ring(-1.5, 0.65), ring(-0.7, 0.88), ring(0.0, 1.0)];
    add_lathe(&mut mesh, &painted(Vec3::splat(0.1), 0.9, 0.4), Vec3::ZERO, Vec3::Z, &sized(&bell), 20);
    for out in [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y] {
        let corner = |reach: f32, z: f32| (out * reach + Vec3::Z * z) * radius;
        let fin = [corner(1.2, -6.5), corner(1.2, -2.6), corner(3.0, -2.0), corner(3.0, -3.6)];
        add_polygon(&mut mesh, &painted(vec3(0.45, 0.04, 0.03), 0.0, 0.5), &fin);
    }
    mesh
}
