//! A small game inside the viewer: walk to each gem, and click it. Enter starts again.
//!
//! It takes the arguments of `gleaner view`, so it can be played in any scene.

use std::process::ExitCode;

use gleaner::glam::{DVec2, DVec3, Quat, Vec3};
use gleaner::{
    Anchor, CameraMode, Game, GameFrame, GameResult, Instance, InstanceHandle, Material, Mesh, Model, ModelId, Ray,
    Transform, Vertex,
};

const GEMS: u32 = 6;
/// The first gem lies this many metres from the player, and each further one as much farther.
const SPACING: f64 = 6.0;
/// From each gem to the next, as seen from where the player starts. It is the golden angle.
const TURN_RADIANS: f64 = 2.4;
const HOVER_METRES: f64 = 1.0;
const REACH_METRES: f64 = 8.0;
/// No scene's own instances get so far.
const FIRST_ID: u32 = 4_100_000_000;

struct Gem {
    handle: InstanceHandle,
    id: u32,
    position: DVec3,
}

#[derive(Default)]
struct Hunt {
    model: Option<ModelId>,
    gems: Vec<Gem>,
    seconds: f64,
}

impl Game for Hunt {
    fn start(&mut self, frame: &mut GameFrame) -> GameResult {
        *frame.camera_mode = CameraMode::Walk;
        *self = Self { model: Some(frame.scene.world.add_model("gem", gem_model())), ..Self::default() };
        self.hide_gems(frame)
    }

    fn update(&mut self, frame: &mut GameFrame) -> GameResult {
        if frame.was_pressed("Enter") {
            self.hide_gems(frame)?;
        }
        if let Some(click) = frame.click {
            self.grab(click, frame)?;
        }
        let rotation = Quat::from_rotation_y(frame.time as f32);
        for gem in &self.gems {
            frame.scene.world.set_transform(gem.handle, Transform { rotation, ..Transform::at(gem.position) })?;
        }
        if !self.gems.is_empty() {
            self.seconds += frame.seconds;
        }
        self.show(frame);
        Ok(())
    }
}

impl Hunt {
    /// In a spiral that starts in front of the player.
    fn hide_gems(&mut self, frame: &mut GameFrame) -> GameResult {
        let world = &mut frame.scene.world;
        let model = self.model.ok_or("the game has not started")?;
        self.gems.drain(..).try_for_each(|gem| world.remove(gem.handle))?;
        self.seconds = 0.0;
        let ahead = frame.camera.target - frame.camera.eye;
        for index in 0..GEMS {
            let way = DVec2::from_angle(ahead.z.atan2(ahead.x) + TURN_RADIANS * f64::from(index));
            let place = frame.camera.eye + DVec3::new(way.x, 0.0, way.y) * SPACING * f64::from(index + 1);
            let position = place.with_y(world.ground_height(place.x, place.z).unwrap_or(0.0) + HOVER_METRES);
            let id = FIRST_ID + index;
            let handle = world.add(Instance::new(model, Transform::at(position), id))?;
            self.gems.push(Gem { handle, id, position });
        }
        println!("{GEMS} gems are hidden");
        Ok(())
    }

    /// A hand reaches through leaves, but not through walls.
    fn grab(&mut self, mut ray: Ray, frame: &mut GameFrame) -> GameResult {
        ray.reach = REACH_METRES;
        ray.ignores_foliage = true;
        let touched = frame.scene.world.cast_ray(ray, |_| true).map(|hit| hit.instance.id);
        match self.gems.iter().position(|gem| Some(gem.id) == touched) {
            Some(found) => {
                frame.scene.world.remove(self.gems.remove(found).handle)?;
                println!("Found one; {} are left", self.gems.len());
            }
            None => println!("No gem is in reach there"),
        }
        Ok(())
    }

    fn show(&self, frame: &mut GameFrame) {
        let found = GEMS - self.gems.len() as u32;
        frame.hud.bar(Anchor::TopLeft, found as f32 / GEMS as f32, format!("{found} of {GEMS} gems"));
        frame.hud.text(Anchor::TopLeft, format!("{:.0} s", self.seconds));
        for gem in &self.gems {
            frame.hud.label(gem.position + DVec3::Y * 0.6, format!("{:.0} m", gem.position.distance(frame.camera.eye)));
        }
        if self.gems.is_empty() {
            frame.hud.text(Anchor::Center, "You have found them all. Enter starts again.");
        }
    }
}

/// An octahedron that glows.
fn gem_model() -> Model {
    let corners = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Y, Vec3::NEG_Y];
    let vertices = corners.map(|corner| Vertex::new(corner * Vec3::new(0.35, 0.5, 0.35), Vec3::ZERO));
    let faces = (0..4).flat_map(|side| [[side, (side + 1) % 4, 4], [(side + 1) % 4, side, 5]]);
    let mut material = Material::colored(Vec3::new(0.9, 0.05, 0.2));
    material.emissive = Vec3::new(0.6, 0.0, 0.1);
    let mut mesh = Mesh::default();
    mesh.add(&material, &vertices, &faces.collect::<Vec<_>>());
    Model::cook(&mesh)
}

fn main() -> ExitCode {
    gleaner::play("demo:valley", Hunt::default())
}
