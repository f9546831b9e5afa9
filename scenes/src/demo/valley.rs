//! `demo:valley`: hills, a village, fields and woods, with the 4,681 plants and 69 million triangles that La-Fabrik
//! published for its map.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use gleaner_assets::procedural::{self, Plant};
use gleaner_assets::{Hook, Material, Mesh, Vertex};
use gleaner_world::{FULL_THROTTLE, Plume};
use rayon::prelude::*;

use crate::blueprint::Blueprint;
use crate::config::Motion;

/// The side of the terrain. Its height repeats at this distance, so that tiles meet.
const SIDE: f32 = 520.0;
const CROP_SPACING: Vec2 = vec2(1.6, 1.85);

/// A field starts at its corner nearest to -x and -z, and is filled row by row.
struct Field {
    plant: Plant,
    corner: Vec2,
    columns: u32,
    count: u32,
}

const FIELDS: [Field; 6] = [
    Field { plant: Plant::Sunflower, corner: vec2(-42.0, 44.0), columns: 22, count: 594 },
    Field { plant: Plant::Wheat, corner: vec2(8.0, 42.0), columns: 25, count: 700 },
    Field { plant: Plant::Soy, corner: vec2(-46.0, -4.0), columns: 25, count: 600 },
    Field { plant: Plant::Sunflower, corner: vec2(8.0, -4.0), columns: 26, count: 569 },
    Field { plant: Plant::Wheat, corner: vec2(-88.0, 10.0), columns: 22, count: 607 },
    Field { plant: Plant::Soy, corner: vec2(56.0, 8.0), columns: 20, count: 581 },
];

impl Field {
    fn size(&self) -> Vec2 {
        vec2(self.columns as f32 - 1.0, (self.count.div_ceil(self.columns) - 1) as f32) * CROP_SPACING
    }

    /// Negative inside.
    fn distance(&self, at: Vec2) -> f32 {
        ((at - self.corner - self.size() / 2.0).abs() - self.size() / 2.0).max_element()
    }
}

fn height(at: Vec2) -> f32 {
    let Vec2 { x, y: z } = at * (TAU / SIDE);
    let sides = (0.5 - 0.5 * x.cos()).powf(1.3);
    let head = (0.5 - 0.5 * z.cos()).powi(2);
    let folds =
        (3.0 * z + 1.0 + x.sin()).sin() * 0.22 + (5.0 * x + 2.0 * z).sin() * 0.1 + (7.0 * z - 4.0 * x).sin() * 0.05;
    (52.0 * sides + 30.0 * head * (1.0 - sides)) * (1.0 + folds) + 0.5 * (9.0 * x + 1.0).sin() * (8.0 * z).cos()
}

fn field_distance(at: Vec2) -> f32 {
    FIELDS.iter().map(|field| field.distance(at)).fold(f32::MAX, f32::min)
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

fn terrain() -> Mesh {
    const QUADS: u32 = 208;
    let mut mesh = Mesh::default();
    let mut material = Material::colored(Vec3::ONE);
    material.roughness = 1.0;
    material.hook = Hook::built_in("meadow");
    procedural::add_grid(&mut mesh, &material, [QUADS; 2], |x, z| {
        let at = (vec2(x as f32, z as f32) / QUADS as f32 - 0.5) * SIDE;
        let slope = |step: Vec2| (height(at - step) - height(at + step)) / 2.0;
        let patches =
            (at.x * 0.061 + (at.y * 0.047).sin() * 2.0).sin() * (at.y * 0.053 + (at.x * 0.029).cos() * 2.0).cos();
        let grass = vec3(0.1, 0.19, 0.035).lerp(vec3(0.2, 0.24, 0.06), 0.35 + 0.3 * patches + height(at) / 200.0);
        let soil = grass.lerp(vec3(0.13, 0.085, 0.04), ramp(2.5, 0.0, field_distance(at)));
        let color = soil.lerp(vec3(0.4, 0.32, 0.2), ramp(3.2, 1.0, at.x.abs()) * ramp(-125.0, -110.0, at.y));
        let mut vertex =
            Vertex::new(vec3(at.x, height(at), at.y), vec3(slope(Vec2::X), 1.0, slope(Vec2::Y)).normalize());
        vertex.color = color.extend(1.0);
        vertex
    });
    mesh
}

#[derive(Clone, Copy)]
struct Disc {
    center: Vec2,
    radius: f32,
}

struct Builder {
    blueprint: Blueprint,
    random: Rng,
}

impl Builder {
    fn place(&mut self, model: usize, at: Vec2, yaw: f32, scale: f32) {
        self.blueprint.place(model, vec3(at.x, height(at), at.y), Quat::from_rotation_y(yaw), Vec3::splat(scale));
    }

    fn spread(&mut self) -> f32 {
        self.random.f32() * 2.0 - 1.0
    }

    fn plant(&mut self, plant: Plant, at: Vec2, size_spread: f32) {
        // Sunflowers all face one way.
        let yaw = self.spread() * if plant == Plant::Sunflower { 0.5 } else { PI };
        let scale = 1.0 + self.spread() * size_spread;
        self.place(plant as usize, at, yaw, scale);
    }

    /// Plants in each disc in turn, clear of the fields and the road.
    fn scatter(&mut self, plant: Plant, count: usize, discs: &[Disc]) {
        for &Disc { center, radius } in discs.iter().cycle().take(count) {
            let mut candidates = std::iter::repeat_with(|| {
                center + Vec2::from_angle(self.random.f32() * TAU) * self.random.f32().sqrt() * radius
            });
            let at = candidates.find(|&at| field_distance(at) > 4.0 && at.x.abs() > 5.0).unwrap_or(center);
            self.plant(plant, at, 0.3);
        }
    }

    fn village(&mut self) {
        let mut house = |name: &str, mesh: Mesh| self.blueprint.model(name, &["buildings"], mesh);
        let houses = [
            house("cottage", procedural::house(vec3(8.0, 3.2, 6.0), vec3(0.72, 0.66, 0.54), vec3(0.36, 0.11, 0.05))),
            house("farmhouse", procedural::house(vec3(12.0, 6.0, 7.5), vec3(0.62, 0.46, 0.28), vec3(0.27, 0.09, 0.05))),
            house("townhouse", procedural::house(vec3(7.5, 6.0, 7.0), vec3(0.75, 0.72, 0.66), vec3(0.1, 0.1, 0.12))),
        ];
        for x in [-30.0, -11.0, 11.0, 30.0] {
            for row in 0..5 {
                let at = vec2(x + self.spread() * 2.0, -22.0 - row as f32 * 17.0 + self.spread() * 2.0);
                let yaw = f32::from(self.random.bool()) * FRAC_PI_2 + self.spread() * 0.12;
                let house = houses[self.random.usize(..houses.len())];
                self.place(house, at, yaw, 1.0);
            }
        }
        let tower = self.blueprint.model("tower", &["buildings"], procedural::tower());
        self.place(tower, vec2(0.0, -112.0), 0.0, 1.2);
        let facing = Quat::from_rotation_y(-0.5);
        let turbine = self.blueprint.model("turbine", &["props"], procedural::turbine());
        let rotor = self.blueprint.model("rotor", &["props"], procedural::rotor());
        self.blueprint.models[rotor].attachments.motion = Some(Motion::Spin(Vec3::NEG_Z * 1.1));
        for at in (0..5).map(|i| vec2(60.0, -225.0) + vec2(42.0, 24.0) * i as f32) {
            self.place(turbine, at, -0.5, 1.0);
            self.blueprint.place(
                rotor,
                vec3(at.x, height(at), at.y) + facing * procedural::TURBINE_HUB,
                facing,
                Vec3::ONE,
            );
        }
    }
}

pub(super) fn blueprint() -> Blueprint {
    let (plants, ground): (Vec<Mesh>, Mesh) =
        rayon::join(|| Plant::ALL.par_iter().map(|plant| plant.mesh()).collect(), terrain);
    let mut builder = Builder { blueprint: Blueprint::default(), random: Rng::with_seed(1) };
    for (plant, mesh) in Plant::ALL.into_iter().zip(plants) {
        let families: &[&str] = match plant {
            Plant::Fir | Plant::Tree => &["vegetation", "trees"],
            Plant::Bush => &["vegetation"],
            _ => &["vegetation", "crops"],
        };
        let model = builder.blueprint.model(plant.name(), families, mesh);
        builder.blueprint.models[model].sway = match plant {
            Plant::Fir | Plant::Tree => 0.13,
            Plant::Bush => 0.04,
            _ => 0.06,
        };
    }
    let model = builder.blueprint.model("terrain", &[], ground);
    builder.blueprint.place(model, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE);
    builder.village();
    for field in &FIELDS {
        for i in 0..field.count {
            let at = field.corner + vec2((i % field.columns) as f32, (i / field.columns) as f32) * CROP_SPACING;
            builder.plant(field.plant, at, 0.1);
        }
    }
    // 260 bushes line the road and the village's edge; the rest grow around the woods.
    for i in 0..260 {
        let side = if i % 2 == 0 { -1.0 } else { 1.0 };
        let step = (i / 2) as f32;
        let at = if step < 70.0 {
            vec2(side * 4.6, step * 1.8 - 10.0)
        } else {
            vec2(side * (4.6 + (step - 70.0) * 1.6), -10.0)
        };
        builder.plant(Plant::Bush, at, 0.25);
    }
    let woods = [
        Disc { center: vec2(-88.0, -55.0), radius: 42.0 },
        Disc { center: vec2(90.0, -50.0), radius: 42.0 },
        Disc { center: vec2(-45.0, -135.0), radius: 36.0 },
        Disc { center: vec2(50.0, -130.0), radius: 30.0 },
    ];
    builder.scatter(Plant::Tree, 264, &woods);
    builder.scatter(Plant::Tree, 27, &[Disc { center: vec2(0.0, 10.0), radius: 120.0 }]);
    builder.scatter(Plant::Bush, 386, &woods.map(|wood| Disc { radius: wood.radius + 14.0, ..wood }));
    builder.scatter(
        Plant::Fir,
        93,
        &[
            Disc { center: vec2(-135.0, -95.0), radius: 38.0 },
            Disc { center: vec2(140.0, -70.0), radius: 30.0 },
            Disc { center: vec2(-5.0, -180.0), radius: 32.0 },
        ],
    );
    let circuit = Motion::Circle { radius: 230.0, speed: 90.0 };
    let jet = builder.blueprint.craft("jet", procedural::fighter().into(), Plume::default(), FULL_THROTTLE, circuit);
    for (height, heading) in [(88.0, 1.62), (96.0, 1.44), (80.0, 1.36), (110.0, 4.6)] {
        builder.blueprint.place(jet, Vec3::Y * height, Quat::from_rotation_y(heading), Vec3::ONE);
    }
    builder.blueprint.set_sun(-8.0, 21.0);
    builder.blueprint.set_camera([-17.0, 13.0, 100.0], [4.0, 3.0, 0.0]);
    builder.blueprint
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_valley_has_la_fabriks_published_load() {
        let valley = super::blueprint();
        let count = |model: usize| valley.placements.iter().filter(|placement| placement.model == model).count() as u64;
        assert_eq!([0, 1, 2, 3, 4, 5].map(count), [1307, 1181, 1163, 93, 291, 646]);
        assert_eq!(
            (0..6).map(|model| count(model) * valley.models[model].mesh.triangle_count()).sum::<u64>(),
            68_966_402
        );
    }
}
