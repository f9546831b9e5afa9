//! `demo:arena`: six duelling grounds, a lobby and a hospital at dusk. The measurements are those of the game Hyperscape.

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use gleaner_assets::procedural::{self, Cylinder};
use gleaner_assets::{Hook, Material, Mesh, srgb};

use crate::blueprint::{Blueprint, Label};
use crate::config::FireTable;

const CORNERS: [Vec2; 4] = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)];
const HALF_SIZE: Vec2 = vec2(10.0, 12.0);

enum Shape {
    /// Of this size.
    Box(Vec3),
    Cylinder(Cylinder),
    Cloth,
}

impl Shape {
    fn mesh(self, material: &Material) -> Mesh {
        let mut mesh = Mesh::default();
        match self {
            Self::Box(size) => procedural::add_box(&mut mesh, material, Vec3::ZERO, size),
            Self::Cylinder(cylinder) => procedural::add_cylinder(&mut mesh, material, cylinder),
            Self::Cloth => {
                let corners = [0, 1, 3, 2].map(|i| vec3(0.0, 0.6 * CORNERS[i].y, 0.3 * CORNERS[i].x));
                procedural::add_polygon(&mut mesh, material, &corners);
            }
        }
        mesh
    }
}

fn block(x: f32, y: f32, z: f32) -> Shape {
    Shape::Box(vec3(x, y, z))
}

const BANNER_POLE: Shape = Shape::Cylinder(Cylinder { top_radius: 0.03, bottom_radius: 0.03, height: 3.0, sides: 6 });
const FORFEIT_PILLAR: Shape = Shape::Cylinder(Cylinder { top_radius: 0.4, bottom_radius: 0.4, height: 1.2, sides: 8 });
const BRAZIER_BOWL: Shape = Shape::Cylinder(Cylinder { top_radius: 0.072, bottom_radius: 0.12, height: 0.1, sides: 6 });
const LOBBY_STAND: Shape = Shape::Cylinder(Cylinder { top_radius: 0.08, bottom_radius: 0.1, height: 1.8, sides: 6 });
const LOBBY_BOWL: Shape = Shape::Cylinder(Cylinder { top_radius: 0.08, bottom_radius: 0.15, height: 0.12, sides: 6 });

fn paint(hex: u32, roughness: f32, hook: Option<&str>) -> Material {
    let mut material = Material::colored(srgb(hex));
    material.roughness = roughness;
    material.hook = hook.and_then(Hook::built_in);
    material
}

#[derive(Default)]
struct Builder(Blueprint);

impl Builder {
    /// Places one of the model `name`, which is made the first time. Returns its label.
    fn put(&mut self, name: &str, shape: Shape, material: &Material, at: Vec2, y: f32) -> &mut Label {
        let known = self.0.models.iter().position(|model| model.name == name);
        let model = known.unwrap_or_else(|| self.0.model(name, &[], shape.mesh(material)));
        &mut self.0.place(model, vec3(at.x, y, at.y), Quat::IDENTITY, Vec3::ONE).label
    }

    fn pillar(&mut self, at: Vec2) {
        let stone = paint(0x908878, 0.85, None);
        self.put("pillar base", block(0.5, 0.1, 0.5), &stone, at, 0.45);
        self.put("pillar shaft", block(0.35, 2.0, 0.35), &stone, at, 1.5);
        self.put("pillar capital", block(0.45, 0.12, 0.45), &stone, at, 2.56);
    }

    /// A bowl that glows, with a fire 10 cm above its middle.
    fn brazier(&mut self, name: &str, shape: Shape, at: Vec2, y: f32) {
        let mut glow = paint(0xff4400, 0.7, Some("brazier"));
        glow.emissive = vec3(1.0, 0.4, 0.0);
        self.put(name, shape, &glow, at, y);
        for model in self.0.models.iter_mut().filter(|model| model.name == name) {
            model.attachments.fires = vec![FireTable { position: glam::DVec3::Y * 0.1, scale: 1.0 }];
        }
    }

    fn fence(&mut self, center: Vec2, side: f32) {
        let stone = paint(0xffffff, 0.8, Some("stone-wall"));
        let along_x = (-5..=5).map(|i| vec2(2.0 * i as f32, side * HALF_SIZE.y));
        for offset in along_x.chain((-6..=6).map(|i| vec2(side * HALF_SIZE.x, 2.0 * i as f32))) {
            self.put("fence post", block(0.2, 1.5, 0.2), &stone, center + offset, 1.15);
            self.put("post cap", block(0.26, 0.06, 0.26), &stone, center + offset, 1.93);
        }
        for y in [0.7, 1.15, 1.6] {
            self.put("x rail", block(20.0, 0.08, 0.08), &stone, center + Vec2::Y * side * HALF_SIZE, y);
            self.put("z rail", block(0.08, 0.08, 24.0), &stone, center + Vec2::X * side * HALF_SIZE, y);
        }
    }

    /// `number` counts from 1.
    fn arena(&mut self, number: usize) {
        let column = (number - 1) % 2;
        let row = (number - 1) / 2;
        let center = vec2(70.0 + 24.0 * column as f32, 92.0 + 28.0 * row as f32);
        let floor =
            self.put("arena floor", block(19.0, 0.3, 23.0), &paint(0xffffff, 0.8, Some("paving")), center, 0.27);
        *floor = label(&format!("ArenaFloor_{number}"), &format!("arena-floor:{number}"));
        let border = paint(0xa08060, 0.85, None);
        let mut iron = paint(0x444444, 0.6, None);
        let mut cloth = paint([0xcc3333, 0x3366cc, 0x33aa44][row], 0.9, None);
        let mut timber = paint(0x8b4513, 0.8, None);
        iron.metallic = 0.4;
        cloth.double_sided = true;
        timber.emissive = srgb(0x4a2510) * 0.2;
        for (side, corner) in [(-1.0, "sw"), (1.0, "ne")] {
            self.fence(center, side);
            self.put(
                "border, north and south",
                block(19.0, 0.08, 0.25),
                &border,
                center + vec2(0.0, 11.375) * side,
                0.46,
            );
            self.put("border, east and west", block(0.25, 0.08, 22.5), &border, center + vec2(9.375, 0.0) * side, 0.46);
            self.put("banner pole", BANNER_POLE, &iron, center + vec2(9.8, 0.0) * side, 1.9);
            self.put(
                ["red banner", "blue banner", "green banner"][row],
                Shape::Cloth,
                &cloth,
                center + vec2(9.8, 0.0) * side,
                2.7,
            );
            let pillar = self.put("forfeit pillar", FORFEIT_PILLAR, &timber, center + vec2(8.0, -10.0) * side, 1.0);
            *pillar = label("Trapdoor", &format!("forfeit_pillar_{number}_{corner}"));
        }
        for corner in CORNERS {
            self.pillar(center + corner * HALF_SIZE);
            self.brazier("brazier bowl", BRAZIER_BOWL, center + corner * HALF_SIZE, 2.67);
        }
    }
}

fn label(name: &str, key: &str) -> Label {
    Label { name: Some(name.into()), key: Some(key.into()) }
}

pub(super) fn blueprint() -> Blueprint {
    let mut builder = Builder::default();
    let lobby = vec2(105.0, 62.0);
    let hospital = vec2(65.0, 62.0);
    for number in 1..=6 {
        builder.arena(number);
    }
    *builder.put("lobby floor", block(40.0, 0.3, 25.0), &paint(0xc9b896, 0.8, Some("tiles")), lobby, 0.27) =
        label("Lobby", "lobby-floor");
    *builder.put("hospital floor", block(30.0, 0.3, 25.0), &paint(0xffffff, 0.8, None), hospital, 0.27) =
        label("Hospital", "hospital-floor");
    builder.put("cross, north to south", block(2.0, 0.08, 8.0), &paint(0xff0000, 0.8, None), hospital, 0.47);
    builder.put("cross, east to west", block(8.0, 0.08, 2.0), &paint(0xff0000, 0.8, None), hospital, 0.47);
    for corner in CORNERS {
        builder.pillar(lobby + corner * (vec2(20.0, 12.5) - 0.25));
        builder.pillar(hospital + corner * (vec2(15.0, 12.5) - 0.25));
        let stand = lobby + corner * (vec2(20.0, 12.5) - 2.5);
        builder.put("lobby stand", LOBBY_STAND, &paint(0x555555, 0.7, None), stand, 0.9);
        builder.brazier("lobby bowl", LOBBY_BOWL, stand, 1.8);
    }
    builder.0.set_camera([85.6, 3.3, 111.2], [76.0, 1.5, 96.0]);
    builder.0.set_sun(200.0, 2.0);
    builder.0
}
