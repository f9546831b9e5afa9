//! Foliage keeps its coverage and colour at any distance, and what is far is cheap.

use glam::{Affine3A, Quat, Vec3};
use gleaner::{Material, Mesh};
use gleaner_assets::Encoding;
use gleaner_assets::procedural::{self, Plant};
use gleaner_benches::{FlyAway, Species};

use crate::materials::slot;
use crate::support::*;

/// 400 alpha-tested cards of six round leaves each, in a ball two metres wide.
pub fn card_bush() -> Mesh {
    let mut material = Material::colored(Vec3::ONE);
    material.alpha_cutoff = Some(0.5);
    material.double_sided = true;
    let leaf = |x: u32, y: u32| (x % 42).abs_diff(21).pow(2) + (y % 64).abs_diff(32).pow(2) < 250;
    let texel = |x: u32, y: u32| if leaf(x, y) { [40 + x as u8, 170, 40, 255] } else { [0; 4] };
    material.textures[0] = slot(128, Encoding::cutout(0.5, 1.0), texel);
    let card = quad(&material);
    let mut bush = Mesh::default();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let turn = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
        let place = turn * Vec3::new(0.6, 0.0, 0.8) * random.f32().cbrt();
        bush.append(&card, Affine3A::from_scale_rotation_translation(Vec3::splat(0.25), turn, place));
    }
    bush
}

#[test]
fn leaves_and_cards_keep_their_coverage_and_colour_at_any_distance() {
    for (name, mesh) in [("tree", Plant::Tree.mesh()), ("sunflower", Plant::Sunflower.mesh()), ("cards", card_bush())] {
        let species = Species::new(&mesh, None);
        for distance in [10.0, 50.0, 200.0, 800.0] {
            let grove = species.fidelity(&mut renderer(), distance, 6000.0, [320, 200]).unwrap();
            let whole = (0.9..1.1).contains(&grove.coverage) && grove.channel_error < 0.05;
            assert!(whole && grove.pixels > 500.0, "{name} at {distance} m: {grove:?}");
            assert!(distance < 800.0 || grove.triangles == 0.0, "{name} is no impostor at {distance} m");
        }
    }
}

#[test]
fn no_change_of_detail_pops() {
    for plant in [Plant::Bush, Plant::Wheat] {
        let flight = FlyAway { rows: 2, first_pixels: 120.0, last_pixels: 30.0, step: 0.06 };
        let pop = Species::new(&plant.mesh(), None).largest_pop(&mut renderer(), flight).unwrap();
        assert!(pop > 0.0 && pop < 0.04, "{plant:?}: {pop}");
    }
}

#[test]
fn a_card_bush_and_a_faceted_house_ten_pixels_tall_are_cheap_and_keep_their_outline() {
    for (mesh, height) in [(card_bush(), 2.0), (procedural::house(Vec3::new(9.0, 6.0, 7.0), Vec3::ONE, Vec3::X), 8.5)] {
        let place =
            |i: u32| at([(f64::from(i % 8) - 3.5) * 1.73 * height, (f64::from(i / 8) - 3.5) * 1.31 * height, 0.0]);
        let triangles = mesh.triangle_count() * 64;
        let set = Set::of(mesh, (0..64).map(place));
        let mut camera = look([20.0 * height, 20.0 * height, 89.0 * height], [0.0; 3]);
        camera.fov_degrees = 2.0 * (64.0f32 / 935.0).atan().to_degrees();
        let (picture, stats) = set.draw_counting(&camera, &settings([160, 128], 1.0));
        let full = set.draw(&camera, &settings([160, 128], 0.0));
        assert!(stats.triangles * 4 < triangles, "{} of {triangles} triangles", stats.triangles);
        assert!((0.9..1.1).contains(&(covered(&picture) as f32 / covered(&full) as f32)));
        // Next to no pixel lies more than one from the true outline.
        let near = |i: usize| {
            (0..9).any(|n| full.ids.get((i + n / 3 * 160 + n % 3).wrapping_sub(161)) == Some(&picture.ids[i]))
        };
        assert!((0..160 * 128).filter(|&i| picture.ids[i] != 0 && !near(i)).count() * 50 < covered(&full));
    }
}

#[test]
fn an_impostor_has_its_plants_id_and_depth_from_the_side_and_from_above() {
    let set = Set::of(Plant::Tree.mesh(), [at([0.0; 3])]);
    for eye in [[0.0, 4.0, 300.0], [0.0, 300.0, 0.0]] {
        let mut camera = look(eye, [0.0, 4.0, 0.0]);
        camera.fov_degrees = 4.0;
        let (picture, stats) = set.draw_counting(&camera, &settings([64, 64], 1.0));
        let full = set.draw(&camera, &settings([64, 64], 0.0));
        let mean_depth = |picture: &gleaner::Picture| {
            picture.depths.iter().filter(|z| z.is_finite()).sum::<f32>() / covered(picture) as f32
        };
        assert_eq!((stats.impostors, stats.triangles), (1, 0));
        assert!((0.9..1.1).contains(&(pixels_of(&picture, 1) as f32 / covered(&full) as f32)));
        assert!((mean_depth(&picture) - mean_depth(&full)).abs() < 0.3);
    }
}
