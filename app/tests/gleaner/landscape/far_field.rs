//! Proxies stand for what they replace, in every kind of world.

use glam::DVec3;
use gleaner::Strategy;
use gleaner_assets::procedural::Plant;
use gleaner_benches::{Forest, Outlook};
use gleaner_scenes::{AuthoredModel, Blueprint, Catalog, Placement};

use super::*;

const FIRS: &str = "[[scatter]]\nmodel = 'demo:fir'\nper_hectare = 150\n";

/// A wood of 256 × 256 m, on no ground.
fn wood() -> Blueprint {
    let mut random = fastrand::Rng::with_seed(5);
    let mut blueprint = Blueprint::default();
    blueprint.models.push(AuthoredModel::new("bush", Plant::Bush.mesh()));
    let place = |_| Placement::new(0, at([random.f64() * 256.0 - 128.0, 0.0, random.f64() * 256.0 - 128.0]));
    blueprint.placements = (0..6000).map(place).collect();
    blueprint
}

/// The same wood, nine times.
fn woods() -> Scene {
    scene_of(wood(), 3)
}

fn see(scene: &mut Scene, camera: &Camera, has_far_field: bool) -> Picture {
    let settings = settings([256, 192], 1.0);
    let mut streaming = streaming_for(camera, &settings);
    streaming.far_field = Some(has_far_field);
    scene.settle(camera.eye, &streaming, |_| {}).unwrap();
    draw(&scene.world, camera, &settings)
}

fn from_afar() -> Camera {
    look([0.0, 500.0, 700.0], [0.0; 3])
}

#[test]
fn a_far_forest_keeps_its_cover_and_its_colour() {
    let forest = Forest { model: "demo:fir".into(), per_hectare: 400.0, side_metres: 600.0 };
    for elevation_degrees in [80.0, 12.0] {
        let fidelity = forest.fidelity(&mut renderer(), Outlook { metres: 5000.0, elevation_degrees }, 2).unwrap();
        let is_faithful = (0.9..1.1).contains(&fidelity.coverage) && fidelity.color_error < 0.05;
        assert!(is_faithful && fidelity.by_proxies > 0.99, "{elevation_degrees}°: {fidelity:?}");
    }
}

#[test]
fn tiled_and_packed_worlds_have_one_that_can_be_switched_off() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("woods.gworld");
    Catalog::of(wood(), "wood".as_ref(), 3).unwrap().pack(&load_options(), &path, &mut |_| {}).unwrap();
    for mut scene in [woods(), open(&path)] {
        let merged = see(&mut scene, &from_afar(), true);
        assert_eq!((scene.world.instance_count(), proxy_pixels(&merged)), (0, covered(&merged)));
        let single = see(&mut scene, &from_afar(), false);
        assert_eq!((scene.world.instance_count(), proxy_pixels(&single)), (54_000, 0));
        let share = covered(&merged) as f64 / covered(&single) as f64;
        assert!(covered(&single) > 1000 && (0.9..1.1).contains(&share), "{share} of {}", covered(&single));
    }
}

#[test]
fn hiding_a_family_hides_its_proxies() {
    let mut scene = hills(FIRS);
    let camera = look([0.0, 4200.0, 1200.0], [0.0, 3000.0, 0.0]);
    let settings = settings([128, 96], 1.0);
    assert!(proxy_pixels(&visit(&mut scene, &camera, &settings)) > 200);
    scene.world.set_family_hidden("trees", true);
    let bare = visit(&mut scene, &camera, &settings);
    assert!(covered(&bare) > 2000 && pixels_of(&bare, TERRAIN_ID) == covered(&bare));
}

#[test]
fn a_clearing_shows_from_afar() {
    let mut scene = scene_of(wood(), 1);
    let above = look([0.0, 400.0, 0.0], [0.0; 3]);
    let in_the_middle = |picture: &Picture| {
        let pixels = (86..106).flat_map(|row| (118..138).map(move |column| row * 256 + column));
        pixels.filter(|&pixel| picture.ids[pixel] != 0).count()
    };
    let before = see(&mut scene, &above, true);
    assert!(in_the_middle(&before) > 10 && proxy_pixels(&before) == covered(&before));

    let mut streaming = Streaming::default();
    streaming.far_field = Some(true);
    scene.settle(DVec3::Y, &streaming, |_| {}).unwrap();
    let is_felled = |&handle: &_| scene.world.get(handle).unwrap().transform.position.length() < 70.0;
    let felled: Vec<_> = scene.world.handles().filter(is_felled).collect();
    scene.world.remove_all(&felled).unwrap();
    let after = see(&mut scene, &above, true);
    assert_eq!(in_the_middle(&after), 0);
    let share = covered(&after) as f64 / covered(&before) as f64;
    assert!((share - (1.0 - felled.len() as f64 / 6000.0)).abs() < 0.1, "{share}");
}

#[test]
fn a_models_own_view_distance_says_where_its_proxies_begin() {
    let mut scene = hills(&format!("{FIRS}[models.fir]\nview_distance = 100"));
    let camera = look([0.0, hill_height(0.0, 0.0) + 40.0, 0.0], [100.0, 3000.0, 0.0]);
    let picture = visit(&mut scene, &camera, &settings([160, 96], 0.25));
    let is_single = |id: u32| (TERRAIN_ID + 1..=LAST_INSTANCE_ID).contains(&id);
    let singles = picture.ids.iter().zip(&picture.depths).filter(|(id, _)| is_single(**id));
    let farthest = singles.map(|(_, &depth)| depth).fold(0.0, f32::max);
    assert!((60.0..110.0).contains(&farthest) && proxy_pixels(&picture) > 300, "{farthest}");
}

#[test]
fn culling_loses_no_pixel_of_a_landscape() {
    let mut scene = hills(&format!("{FIRS}[[scatter]]\nmodel = 'demo:grass'\nper_hectare = 3000"));
    let settings = settings([128, 80], 1.0);
    let mut renderer = renderer();
    let mut far_pixels = 0;
    for (step, height) in [2.0, 6.0, 30.0, 200.0].into_iter().enumerate() {
        let x = 40.0 * step as f64 - 500.0;
        let camera = look([x, hill_height(x, 0.0) + height, 0.0], [0.0, 3010.0, 60.0 * step as f64]);
        scene.settle(camera.eye, &streaming_for(&camera, &settings), |_| {}).unwrap();
        let unculled = with(&settings, |settings| settings.strategy = Strategy::None);
        let reference = renderer.capture(&scene.world, &camera, &unculled).unwrap();
        for _ in 0..2 {
            let picture = renderer.capture(&scene.world, &camera, &settings).unwrap();
            assert_eq!(wrong_pixels(&picture, &reference), 0, "from {height} m");
        }
        far_pixels += proxy_pixels(&reference);
    }
    assert!(far_pixels > 300, "{far_pixels}");
}

#[test]
fn a_far_forest_shades_its_ground() {
    let mut scene = hills(&format!("{FIRS}[sun]\nelevation = 50"));
    let camera = look([0.0, 4500.0, 0.0], [0.0, 3000.0, 0.0]);
    let shadowed = with(&settings([96, 96], 1.0), |settings| {
        settings.shadow_size = 256;
        settings.shadow_distance = 10.0;
    });
    let wooded = visit(&mut scene, &camera, &shadowed);
    scene.world.set_family_hidden("trees", true);
    let bare = visit(&mut scene, &camera, &shadowed);
    let ground = || (0..wooded.ids.len()).filter(|&pixel| wooded.ids[pixel] == TERRAIN_ID);
    let light = |picture: &Picture| ground().map(|pixel| f64::from(brightness(picture.colors[pixel]))).sum::<f64>();
    let share = light(&wooded) / light(&bare);
    assert!((0.6..0.97).contains(&share), "{share}");
}
