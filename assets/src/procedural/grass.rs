//! A tuft of grass.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use crate::material::Material;
use crate::mesh::{Mesh, Vertex};

const BLADES: u32 = 28;
const ROOT_COLOR: Vec3 = vec3(0.07, 0.14, 0.025);
const TIP_COLOR: Vec3 = vec3(0.2, 0.3, 0.06);

/// Bent blades that are up to 0.45 m tall and spread 0.6 m, rooted at the origin.
pub fn grass() -> Mesh {
    let mut random = Rng::with_seed(1);
    let mut mesh = Mesh::default();
    let material = Material { double_sided: true, ..Material::colored(Vec3::ONE) };
    for _ in 0..BLADES {
        let outwards = Vec2::from_angle(random.f32() * TAU).extend(0.0).xzy();
        let root = outwards * 0.12 * random.f32() - Vec3::Y * 0.05;
        let height = 0.25 + 0.25 * random.f32();
        let lean = outwards * (0.05 + 0.17 * random.f32());
        let across = outwards.cross(Vec3::Y) * 0.011;
        let normal = (Vec3::Y * lean.length() - outwards * height).normalize();
        let brightness = 0.8 + 0.4 * random.f32();
        let vertex = |up: f32, sideways: f32| Vertex {
            color: (ROOT_COLOR.lerp(TIP_COLOR, up) * brightness).extend(1.0),
            ..Vertex::new(root + Vec3::Y * height * up + lean * up * up + across * sideways, normal)
        };
        let vertices = [vertex(0.0, -1.0), vertex(0.0, 1.0), vertex(0.6, -0.8), vertex(0.6, 0.8), vertex(1.0, 0.0)];
        mesh.add(&material, &vertices, &[[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
    }
    mesh
}
