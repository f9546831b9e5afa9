//! Reads amounts of light back from pictures, in a world that has no daylight.

use std::sync::{Arc, LazyLock};

use glam::{DVec3, Quat, Vec3};
use gleaner::{Camera, EnvironmentMap, Material, Picture, Settings, ToneMap, Transform, World};
use image::Rgb;
use image::codecs::hdr::HdrEncoder;

use crate::support::*;

/// The manual's: an emissive colour of 1 is this many candelas a square metre.
pub const LUX_PER_UNIT: f32 = 100.0;
/// It lays a [`quad`] at y = 0.
pub const FLOOR: Transform = Transform {
    position: DVec3::ZERO,
    rotation: Quat::from_xyzw(-std::f32::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2),
    scale: Vec3::splat(100.0),
};

/// The bytes of a Radiance file. `texel` is given the column and the row.
pub fn hdr_file(width: usize, height: usize, texel: impl Fn(usize, usize) -> Vec3) -> Vec<u8> {
    let texels: Vec<Rgb<f32>> = (0..width * height).map(|i| Rgb(texel(i % width, i / width).into())).collect();
    let mut bytes = Vec::new();
    HdrEncoder::new(&mut bytes).encode(&texels, width, height).unwrap();
    bytes
}

/// One of 64 × 32 texels.
pub fn environment(texel: impl Fn(usize, usize) -> Vec3) -> Arc<EnvironmentMap> {
    Arc::new(EnvironmentMap::decode(&hdr_file(64, 32, texel)).unwrap())
}

/// It mirrors nothing, so it sends back exactly its colour's share of the light, over pi.
pub fn matt(color: Vec3) -> Material {
    let mut material = Material::colored(color);
    material.finish.specular = 0.0;
    material
}

/// Takes away the sky, the sun and the tone curve.
pub fn darken(world: &mut World) {
    static BLACK: LazyLock<Arc<EnvironmentMap>> = LazyLock::new(|| environment(|_, _| Vec3::ZERO));
    world.set_environment(Some(BLACK.clone()));
    let mut look = world.look();
    look.tone_map = ToneMap::Linear;
    world.set_look(look).unwrap();
}

/// It is white and matt.
pub fn dark_floor() -> Set {
    let mut set = Set::of(quad(&matt(Vec3::ONE)), [FLOOR]);
    darken(&mut set.world);
    set
}

/// The colour of the middle pixel, with sRGB's transfer function undone.
pub fn linear_middle(picture: &Picture) -> Vec3 {
    let [red, green, blue, _] = picture.colors[(picture.size[1] / 2 * picture.size[0] + picture.size[0] / 2) as usize];
    gleaner_assets::srgb(u32::from_be_bytes([0, red, green, blue]))
}

/// Of the middle pixel. It seeks the exposure at which a byte's step is least, under 1% of the brightest channel.
pub fn radiance_at(world: &mut World, camera: &Camera, settings: &Settings) -> Vec3 {
    let original = world.look();
    let mut look = original;
    look.tone_map = ToneMap::Linear;
    look.exposure = 0.0;
    let mut radiance = Vec3::ZERO;
    for _ in 0..4 {
        world.set_look(look).unwrap();
        let seen = linear_middle(&draw(world, camera, settings));
        radiance = seen / look.exposure.exp2();
        match seen.max_element() {
            0.8..0.99 => break,
            0.99.. => look.exposure -= 4.0,
            brightest => look.exposure += (0.9 / brightest.max(0.01)).log2().min(12.0 - look.exposure),
        }
    }
    world.set_look(original).unwrap();
    radiance
}
