//! The small scenes in which the effects are drawn. Changing one changes its stored pictures.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use gleaner::{Camera, Cone, Fog, Hook, Light, Material, Mesh, Mount, Plume, Sun, Transform};
use gleaner_assets::Encoding;
use gleaner_assets::procedural::{self, Plant};

use crate::materials::slot;
use crate::support::*;

/// The instance of the yard that is a crate, by its place in `Set::handles`.
pub const CRATE: usize = 1;

/// It frames the yard, and each set that stands on the same ground.
pub fn camera() -> Camera {
    look([1.0, 2.4, 6.5], [0.0, 1.3, 0.0])
}

fn block(material: &Material) -> Mesh {
    let mut mesh = Mesh::default();
    procedural::add_box(&mut mesh, material, Vec3::ZERO, Vec3::ONE);
    mesh
}

/// Its top is at y = 0. The sun is ahead and to the left, so that shadows fall towards the camera and leaves glow.
fn ground() -> Set {
    let earth = Material::colored(Vec3::new(0.35, 0.3, 0.2));
    let mut set = Set::of(block(&earth), [scaled([0.0, -0.5, 0.0], [600.0, 1.0, 600.0])]);
    set.world.set_sun(Sun::at(-140.0, 35.0)).unwrap();
    set
}

/// A crate, a wall, boulders, a lamp and plants that sway. Nothing has a texture.
pub fn yard() -> Set {
    let mut lamp = Material::colored(Vec3::ZERO);
    lamp.emissive = Vec3::new(40.0, 20.0, 5.0);
    let mut set = ground()
        .and(block(&Material::colored(Vec3::new(0.6, 0.15, 0.1))), [at([-1.0, 0.5, 2.0])])
        .and(cube(Vec3::ZERO), [scaled([-3.5, 1.0, -1.0], [4.0, 2.0, 0.3])])
        .and(boulder(24), [at([3.2, 0.6, 0.5]), at([-4.0, 0.5, -4.0]), scaled([12.0, 2.0, -40.0], [-5.0, 5.0, 5.0])])
        .and(block(&lamp), [scaled([-2.6, 2.3, -0.8], [0.4; 3])]);
    let first_plant = set.groups.len();
    set = set
        .and(Plant::Tree.mesh(), [scaled([0.5, 0.0, -3.0], [0.7; 3])])
        .and(Plant::Sunflower.mesh(), [at([1.4, 0.0, 3.2]), at([2.0, 0.0, 2.6])]);
    for plant in &set.groups[first_plant..] {
        set.world.set_sway(plant.model, 0.2).unwrap();
    }
    let mut fog = Fog::default();
    fog.density = 0.08;
    set.world.set_fog(fog).unwrap();
    set
}

/// A metal and a glossy ball, and a block for each of three built-in hooks.
pub fn finishes() -> Set {
    let ball = |metallic: f32| {
        let mut material = Material::colored(Vec3::new(0.8, 0.5, 0.2));
        material.metallic = metallic;
        material.roughness = 0.3;
        let mut mesh = Mesh::default();
        procedural::add_sphere(&mut mesh, &material, 16, |_| 0.9);
        mesh
    };
    let mut set = ground().and(ball(1.0), [at([-0.6, 0.9, 2.0])]).and(ball(0.0), [at([1.6, 0.9, 2.0])]);
    for (hook, x) in [("stone-wall", -3.5), ("wood", 0.0), ("tiles", 3.5)] {
        let mut material = Material::colored(Vec3::splat(0.8));
        material.hook = Hook::built_in(hook);
        set = set.and(block(&material), [scaled([x, 1.6, -1.0], [3.0, 3.2, 1.0])]);
    }
    set.world.set_sun(Sun::at(60.0, 40.0)).unwrap();
    set
}

/// A board for each of a material's five textures. Their texels are large, so that no driver reads a mip.
pub fn textures() -> Set {
    let mut set = ground();
    for index in 0..5 {
        let mut material = Material::colored(Vec3::splat(0.5));
        material.metallic = if index == 1 { 1.0 } else { 0.0 };
        material.emissive = if index == 4 { Vec3::ONE } else { Vec3::ZERO };
        let encoding = if index == 0 || index == 4 { Encoding::Srgb } else { Encoding::Linear };
        let texels = [[220, 60, 230, 255], [40, 200, 200, 255], [130, 130, 255, 255], [10, 250, 140, 255]];
        material.textures[index] = slot(2, encoding, |x, y| texels[(2 * y + x) as usize]);
        let x = 1.7 * (index as f64 - 2.0);
        set = set.and(quad(&material), [scaled([x, 1.4, 1.0], [1.5, 2.6, 1.0])]);
    }
    set.world.set_sun(Sun::at(60.0, 40.0)).unwrap();
    set
}

/// A lattice whose holes are in its texture, before a boulder.
pub fn lattice() -> Set {
    let mut material = Material::colored(Vec3::ONE);
    material.alpha_cutoff = Some(0.5);
    material.double_sided = true;
    let texel = |x: u32, y: u32| [60, 170, 40, if (x + y).is_multiple_of(2) { 255 } else { 0 }];
    material.textures[0] = slot(4, Encoding::cutout(0.5, 1.0), texel);
    ground().and(quad(&material), [scaled([0.0, 1.8, 0.0], [3.5; 3])]).and(boulder(14), [at([0.0, 1.0, -2.0])])
}

/// Two panes of glass that cross each other, and a faint one, before a boulder.
pub fn panes() -> Set {
    let pane = |color: Vec4| {
        let mut material = Material::colored(Vec3::ZERO);
        material.base_color = color;
        material.blend = true;
        material.double_sided = true;
        quad(&material)
    };
    let turned =
        |radians: f32| Transform { rotation: Quat::from_rotation_y(radians), ..scaled([0.0, 1.5, 1.0], [3.0; 3]) };
    ground()
        .and(boulder(14), [at([0.0, 1.0, -2.0])])
        .and(pane(Vec4::new(0.9, 0.1, 0.1, 0.6)), [turned(0.6)])
        .and(pane(Vec4::new(0.1, 0.2, 0.9, 0.6)), [turned(-0.6)])
        .and(pane(Vec4::new(0.1, 0.9, 0.1, 0.2)), [scaled([2.0, 1.5, 3.0], [1.5; 3])])
}

/// Rows of trees, from near enough for clusters to far enough for impostors, and one assembly.
pub fn grove() -> Set {
    let place = |index: u32| {
        let distance = 25.0 * 1.5f64.powi((index / 12) as i32);
        let across = f64::from(index % 12) / 8.0 - 0.8;
        at([across * distance, 0.0, -distance])
    };
    let part = Arc::new(boulder(10));
    let mut cairn = Mesh::default();
    for level in [0.0, 1.0, 2.0] {
        let size = Vec3::splat(0.6 - 0.15 * level);
        let transform = Affine3A::from_translation(Vec3::Y * (0.4 + 0.7 * level)) * Affine3A::from_scale(size);
        assert!(cairn.add_part(&part, transform));
    }
    ground().and(Plant::Tree.mesh(), (0..72).step_by(5).chain(36..72).map(place)).and(cairn, [at([3.0, 0.0, 1.0])])
}

/// At dusk, an afterburner that blows past a post, and behind it a rocket of each tier: near, mid and far.
pub fn plumes() -> Set {
    let mut set = ground().and(cube(Vec3::ZERO), [scaled([1.0, 1.5, 0.0], [0.4, 3.0, 0.4])]);
    set.world.set_sun(Sun::at(-140.0, 2.0)).unwrap();
    let sideways = |position: [f64; 3], scale: f32| {
        Mount::at(Transform { rotation: Quat::from_rotation_y(FRAC_PI_2), ..scaled(position, [scale; 3]) })
    };
    set.world.add_nozzle(sideways([-5.0, 1.2, -1.0], 1.0), Plume::default(), 1.1).unwrap();
    let rocket = Plume::preset("rocket_kerolox").unwrap();
    for mount in [
        sideways([-20.0, 5.0, -30.0], 1.0),
        sideways([-800.0, 260.0, -1000.0], 15.0),
        sideways([0.0, 1000.0, -4000.0], 60.0),
    ] {
        set.world.add_nozzle(mount, rocket.clone(), 1.0).unwrap();
    }
    set
}

/// At dusk, a fire in the open and one that a crate half hides.
pub fn fires() -> Set {
    let mut set = ground().and(cube(Vec3::ZERO), [at([2.0, 0.5, 2.5])]);
    set.world.set_sun(Sun::at(-140.0, 2.0)).unwrap();
    for position in [[-1.0, 0.2, 2.0], [2.0, 0.2, 1.0]] {
        set.world.add_fire(Mount::at(scaled(position, [5.0; 3]))).unwrap();
    }
    set
}

/// At night, a warm lamp and a blue spot light shine on a crate, a lacquered ball and a ball of green glass.
pub fn lamps() -> Set {
    let ball = |material: &Material| {
        let mut mesh = Mesh::default();
        procedural::add_sphere(&mut mesh, material, 16, |_| 0.9);
        mesh
    };
    let mut lacquer = Material::colored(Vec3::new(0.6, 0.05, 0.05));
    lacquer.finish.clearcoat = 1.0;
    lacquer.finish.clearcoat_roughness = 0.3;
    let mut glass = Material::colored(Vec3::new(0.5, 0.9, 0.6));
    glass.roughness = 0.3;
    glass.finish.transmission = 1.0;
    let mut set = ground()
        .and(cube(Vec3::ZERO), [at([0.5, 0.5, 1.0])])
        .and(ball(&lacquer), [at([-2.0, 0.9, 0.0])])
        .and(ball(&glass), [at([1.6, 0.9, 2.5])]);
    set.world.set_sun(Sun::at(-140.0, -20.0)).unwrap();
    let warm = Light::point(Vec3::new(1.0, 0.7, 0.4), 600.0);
    set.world.add_light(Mount::at(at([-1.0, 2.5, 2.5])), warm).unwrap();
    let blue = Light::spot(Vec3::new(0.2, 0.4, 1.0), 3000.0, Cone { inner: 0.3, outer: 0.4 });
    let downwards = Transform { rotation: Quat::from_rotation_x(FRAC_PI_2), ..at([3.0, 4.0, 0.0]) };
    set.world.add_light(Mount::at(downwards), blue).unwrap();
    set
}
