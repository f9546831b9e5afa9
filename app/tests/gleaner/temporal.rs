//! Upscaling, and what anti-aliasing leaves behind moving things.

use glam::Vec3;
use gleaner::{Material, Picture};
use gleaner_assets::Encoding;

use crate::materials::slot;
use crate::support::*;

/// Unlit, with texels of black and white at random.
pub fn speckled(side: u32) -> Material {
    let mut material = Material::colored(Vec3::ONE);
    material.unlit = true;
    material.textures[0] = slot(side, Encoding::Srgb, |x, y| {
        let shade = if fastrand::Rng::with_seed(u64::from(x * 4096 + y)).bool() { 255 } else { 0 };
        [shade, shade, shade, 255]
    });
    material
}

pub fn mean_error(picture: &Picture, reference: &Picture) -> f64 {
    let errors = picture.colors.iter().zip(&reference.colors).map(|(a, b)| f64::from(a[1].abs_diff(b[1])));
    errors.sum::<f64>() / picture.colors.len() as f64
}

#[test]
fn upscaling_recovers_detail_that_stretching_loses() {
    let mut white = Material::colored(Vec3::ONE);
    white.unlit = true;
    let slat = |index: i32| gleaner::Transform {
        rotation: glam::Quat::from_rotation_z(0.3),
        ..scaled([f64::from(index) * 0.25, 0.0, 0.0], [0.11, 9.0, 1.0])
    };
    let set = Set::of(quad(&Material::colored(Vec3::ZERO)), [scaled([0.0, 0.0, -1.0], [50.0; 3])])
        .and(quad(&white), (-20..20).map(slat));
    let draw = |render_scale: f32, antialiasing: bool| {
        let settings = with(&settings([128, 96], 1.0), |settings| {
            settings.render_scale = render_scale;
            settings.antialiasing = antialiasing;
        });
        set.draw(&look([0.0, 0.0, 4.0], [0.0; 3]), &settings)
    };
    let native = draw(1.0, true);
    let upscaled = mean_error(&draw(0.5, true), &native);
    let stretched = mean_error(&draw(0.5, false), &native);
    assert!(upscaled < stretched / 2.0, "{upscaled} against {stretched}");
}

/// Over speckles, the colours around a pixel span everything, so holding the history to them removes no trail.
#[test]
fn a_thing_that_moves_over_speckles_leaves_no_ghost() {
    let mut white = Material::colored(Vec3::ONE);
    white.unlit = true;
    let mut set =
        Set::of(quad(&speckled(128)), [scaled([0.0, 0.0, -1.0], [10.0; 3])]).and(quad(&white), [at([-2.0, 0.0, 0.0])]);
    let camera = look([0.0, 0.0, 5.0], [0.0; 3]);
    let settings = with(&settings([128, 96], 1.0), |settings| settings.antialiasing = true);
    let mut renderer = renderer();
    renderer.settle(&set.world, &camera, &settings).unwrap();
    for step in 1..=16 {
        set.world.set_transform(set.handles[1], at([f64::from(step) * 0.2 - 2.0, 0.0, 0.0])).unwrap();
        renderer.draw(&set.world, &camera, &settings).unwrap();
    }
    let moved = renderer.last_picture(&set.world).unwrap();
    let settled = renderer.capture(&set.world, &camera, &settings).unwrap();
    // The pixels that it has left in the last ten frames.
    let wake = |picture: &Picture| {
        let pixels = (42..54).flat_map(|y| (44..74).map(move |x| y * 128 + x));
        pixels.map(|pixel| f64::from(picture.colors[pixel][1])).sum::<f64>() / (12.0 * 30.0)
    };
    assert_eq!(moved.ids[48 * 128 + 78], 2);
    assert!((wake(&moved) - wake(&settled)).abs() < 6.0, "{} against {}", wake(&moved), wake(&settled));
}

#[test]
fn wires_that_are_thinner_than_a_pixel_keep_their_share_of_it() {
    const WIRES: i32 = 9;
    const PIXELS_WIDE: f32 = 0.3;
    let [black, white] = [Vec3::ZERO, Vec3::ONE].map(|color| {
        let mut material = Material::colored(color);
        material.unlit = true;
        material
    });
    // A pixel is then one metre wide at the origin.
    let camera = look([0.0, 0.0, 16.0 / 30f64.to_radians().tan()], [0.0; 3]);
    let wire = |index: i32| scaled([f64::from(index - WIRES / 2) * 6.11, 0.0, 0.0], [PIXELS_WIDE, 50.0, 1.0]);
    let set = Set::of(quad(&black), [scaled([0.0, 0.0, -1.0], [200.0; 3])]).and(quad(&white), (0..WIRES).map(wire));
    let picture = set.draw(&camera, &with(&settings([64, 32], 0.0), |settings| settings.antialiasing = true));
    let row = &picture.colors[16 * 64..17 * 64];
    let each = row.iter().map(|color| f32::from(color[1]) / 255.0).sum::<f32>() / WIRES as f32;
    assert!((0.22..0.45).contains(&each), "{each}");
}
