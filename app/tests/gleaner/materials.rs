//! Each part of a material reaches the picture.

use std::sync::Arc;

use glam::{Affine2, Vec3};
use gleaner::{Material, Picture, Raster, TextureMap, TextureRole};
use gleaner_assets::{Encoding, Image, Texture, TextureSlot, Wrap};

use crate::support::*;

pub fn slot(side: u32, encoding: Encoding, texel: impl Fn(u32, u32) -> [u8; 4]) -> Option<TextureSlot> {
    let image =
        Arc::new(Image::new([side; 2], (0..side * side).map(|i| texel(i % side, i / side)).collect(), encoding));
    Some(TextureSlot {
        texture: Texture { image, wrap: [Wrap::Clamp; 2], nearest: true, unmipped: false },
        uv_set: 0,
        transform: Affine2::IDENTITY,
    })
}

fn face_on(material: &Material, side: u32, raster: Raster) -> Picture {
    fill(&mut Set::of(quad(material), [at([0.0; 3])]), side, raster)
}

/// A quad at the origin, filling a picture of `side` pixels.
fn fill(set: &mut Set, side: u32, raster: Raster) -> Picture {
    let camera = look([0.0, 0.0, 0.5 / 30f64.to_radians().tan()], [0.0; 3]);
    set.draw(&camera, &with(&settings([side; 2], 1.0), |settings| settings.raster = raster))
}

#[test]
fn a_texture_lies_the_right_way_up() {
    let colors = [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [0, 0, 0, 255]];
    let mut material = Material::colored(Vec3::ONE);
    material.textures[0] = slot(2, Encoding::Srgb, |x, y| colors[(y * 2 + x) as usize]);
    let picture = face_on(&material, 32, Raster::Hybrid);
    for (channel, pixel) in [8 * 32 + 8, 8 * 32 + 24, 24 * 32 + 8].into_iter().enumerate() {
        let color = picture.colors[pixel];
        assert!(u32::from(color[channel]) * 2 > brightness(color), "{color:?}");
    }
}

/// Of the pixels in the middle of each quarter of a picture of 32, row after row.
fn quarters<T: Copy>(pixels: &[T]) -> [T; 4] {
    [8 * 32 + 8, 8 * 32 + 24, 24 * 32 + 8, 24 * 32 + 24].map(|pixel| pixels[pixel])
}

#[test]
fn a_texture_from_memory_is_decoded_moved_wrapped_and_cut_out() {
    let red = [200, 0, 0, 255];
    let green = [0, 200, 0, 255];
    let blue = [0, 0, 200, 255];
    let hole = [0; 4];
    let mut png = Vec::new();
    let image = image::RgbaImage::from_raw(2, 2, [red, green, blue, hole].concat()).unwrap();
    image.write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    let mut map = TextureMap::decode(&png).unwrap();
    map.nearest = true;
    // The strongest channel in each quarter, if the quad is there.
    let seen = |map: &TextureMap| {
        let mut material = Material::colored(Vec3::ONE);
        material.set_texture(TextureRole::BaseColor, map);
        material.alpha_cutoff = Some(0.5);
        let picture = face_on(&material, 32, Raster::Hybrid);
        let strongest = quarters(&picture.colors).map(|color| (0..3).max_by_key(|&channel| color[channel]));
        [0, 1, 2, 3].map(|quarter| strongest[quarter].filter(|_| quarters(&picture.ids)[quarter] != 0))
    };
    assert_eq!(seen(&map), [Some(0), Some(1), Some(2), None]);
    map.transform = Affine2::from_translation(glam::Vec2::X * 0.5);
    assert_eq!(seen(&map), [Some(1), Some(0), None, Some(2)]);
    map.wrap = [Wrap::Clamp; 2];
    assert_eq!(seen(&map), [Some(1), Some(1), None, None]);
    // The quad's second texture coordinates are all zero.
    map.second_uv_set = true;
    map.transform = Affine2::IDENTITY;
    assert_eq!(seen(&map), [Some(0); 4]);
}

#[test]
fn the_other_four_maps_change_the_light_as_they_should() {
    let middle = |role: TextureRole, texel: [u8; 4]| {
        let mut material = Material::colored(Vec3::splat(0.3));
        material.metallic = f32::from(role == TextureRole::MetallicRoughness);
        material.emissive = Vec3::splat(f32::from(role == TextureRole::Emissive));
        material.set_texture(role, &TextureMap::from_rgba(2, 2, vec![texel; 4]).unwrap());
        brightness(face_on(&material, 16, Raster::Hybrid).colors[8 * 16 + 8])
    };
    // The sun is to the right and above.
    let right = [218, 128, 218, 255];
    let left = [37, 128, 218, 255];
    let up = [128, 218, 218, 255];
    let down = [128, 37, 218, 255];
    let white = [255; 4];
    let black = [0, 0, 0, 255];
    let not_metal = [0, 255, 0, 255];
    for (role, bright, dark) in [
        (TextureRole::MetallicRoughness, not_metal, white),
        (TextureRole::Normal, right, left),
        (TextureRole::Normal, up, down),
        (TextureRole::Occlusion, white, black),
        (TextureRole::Emissive, white, black),
    ] {
        let bright = middle(role, bright);
        let dark = middle(role, dark);
        assert!(bright > dark + 15, "{role:?}: {bright} against {dark}");
    }
}

#[test]
fn a_back_face_is_drawn_only_if_the_material_is_double_sided() {
    for (double_sided, raster) in
        [false, true].into_iter().flat_map(|both| rasters().into_iter().map(move |raster| (both, raster)))
    {
        let mut material = Material::colored(Vec3::ONE);
        material.double_sided = double_sided;
        let settings = with(&settings([32, 32], 1.0), |settings| settings.raster = raster);
        let picture = Set::of(quad(&material), [at([0.0; 3])]).draw(&look([0.0, 0.0, -2.0], [0.0; 3]), &settings);
        assert_eq!(covered(&picture) > 0, double_sided);
    }
}

#[test]
fn alpha_tested_leaves_keep_their_coverage_and_colour_in_the_mips() {
    let mut material = Material::colored(Vec3::ONE);
    material.alpha_cutoff = Some(0.5);
    let solid = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from(y / 3 * 512 + x / 3)).f32() < 0.3;
    material.textures[0] =
        slot(512, Encoding::cutout(0.5, 1.0), |x, y| if solid(x, y) { [90, 200, 60, 255] } else { [0; 4] });
    let mut set = Set::of(quad(&material), [at([0.0; 3])]);
    let mut greens = Vec::new();
    // One small picture has too few pixels for a steady share, so several sizes are taken together.
    for (sides, raster) in [
        (512..513, Raster::Hybrid),
        (64..65, Raster::Hardware),
        (48..49, Raster::Compute),
        (13..21, Raster::Hardware),
        (13..21, Raster::Compute),
    ] {
        let pictures: Vec<_> = sides.clone().map(|side| fill(&mut set, side, raster)).collect();
        let pixels = pictures.iter().flat_map(|picture| picture.colors.iter().zip(&picture.ids));
        let solid: Vec<u8> = pixels.clone().filter(|(_, id)| **id != 0).map(|(color, _)| color[1]).collect();
        let share = solid.len() as f32 / pixels.count() as f32;
        assert!((0.25..0.35).contains(&share), "{share} at {sides:?} pixels, {raster:?}");
        greens.extend(solid);
    }
    assert!(greens.iter().max().unwrap() - greens.iter().min().unwrap() < 12, "a dark fringe");
}
