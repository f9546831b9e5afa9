use glam::{DVec3, Vec3};
use gleaner_assets::{Material, Mesh, procedural};
use gleaner_world::{Instance, Preset, Transform};

use crate::{AuthoredModel, Blueprint, Catalog, LoadOptions, Placement, Scene, Streaming};

/// Specks along x, of the models given.
fn specks(places: impl IntoIterator<Item = (usize, f64)>) -> Scene {
    let speck = |i: u8| {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(Vec3::splat(i.into())), Vec3::ZERO, Vec3::splat(1e-3));
        AuthoredModel::new(i.to_string(), mesh)
    };
    let placements = places.into_iter().map(|(model, x)| Placement::new(model, Transform::at(DVec3::X * x))).collect();
    let blueprint = Blueprint { models: vec![speck(0), speck(1)], placements, ..Blueprint::default() };
    Scene::of(Catalog::of(blueprint, "specks".as_ref(), 1).unwrap(), &LoadOptions { cache: None, ..Default::default() })
        .unwrap()
}

fn ids(scene: &Scene) -> Vec<u32> {
    let mut ids: Vec<u32> = scene.world.handles().map(|handle| scene.world.get(handle).unwrap().id).collect();
    ids.sort_unstable();
    ids
}

fn settled(scene: &mut Scene, x: f64, streaming: &Streaming) -> Vec<u32> {
    scene.settle(DVec3::X * x, streaming, |_| {}).unwrap();
    ids(scene)
}

fn loaded_models(scene: &Scene) -> Vec<bool> {
    scene.world.model_table().entries().iter().map(|entry| entry.regular.is_some()).collect()
}

#[test]
fn at_high_a_parcel_loads_at_35_stays_at_45_and_is_still_out_back_at_40() {
    let mut scene = specks([(0, 0.0)]);
    let loaded = [35.1, 35.0, 45.0, 45.1, 40.0].map(|x| settled(&mut scene, x, &Preset::High.into()).len());
    assert_eq!(loaded, [0, 1, 1, 0, 0]);
}

#[test]
fn a_plant_beside_the_player_is_loaded_however_far_the_middle_of_its_parcel_is() {
    let mut scene = specks([(0, -31.0), (0, -30.0), (0, -29.0), (0, 31.0)]);
    assert!(settled(&mut scene, 33.0, &Preset::Low.into()).contains(&4));
}

#[test]
fn a_model_loads_with_its_first_user_and_goes_with_its_last() {
    let mut scene = specks([(0, 0.0), (0, 100.0), (1, 200.0)]);
    let streaming = Streaming::within(60.0);
    assert_eq!(loaded_models(&scene), [false, false]);
    for (x, models) in [(0.0, [true, false]), (150.0, [true, true]), (250.0, [false, true])] {
        settled(&mut scene, x, &streaming);
        assert_eq!(loaded_models(&scene), models);
    }
    // The caller's own instances are users too, and a model that the caller removed comes back.
    let models: Vec<_> = scene.world.models().map(|(id, _)| id).collect();
    scene.world.add(Instance::new(models[0], Transform::at(DVec3::ZERO), 9)).unwrap();
    assert_eq!((settled(&mut scene, 900.0, &streaming), loaded_models(&scene)), (vec![9], vec![true, false]));
    scene.world.remove_model(models[1]).unwrap();
    assert_eq!(settled(&mut scene, 200.0, &streaming), [3, 9]);
}

#[test]
fn a_full_memory_budget_keeps_the_nearest_and_says_so() {
    let mut scene = specks((0..50).map(|i| (0, f64::from(i) * 64.0)));
    let streaming = Streaming { memory_bytes: 1900, ..Streaming::default() };
    let west = settled(&mut scene, 0.0, &streaming);
    let east = settled(&mut scene, 5000.0, &streaming);
    assert!((5..11).contains(&west.len()) && west.iter().copied().eq(1..=west.len() as u32), "{west:?}");
    assert!(east.iter().copied().eq(51 - west.len() as u32..=50), "{east:?}");
    assert!(scene.world.slots().chunk_count() <= 2);
    assert!(scene.warnings.len() == 1 && scene.warnings[0].contains("budget"));
}

#[test]
fn a_camera_that_darts_about_ends_with_just_what_is_near_it() {
    let mut random = fastrand::Rng::with_seed(4);
    let places: Vec<(usize, f64)> = (0..6000).map(|i| (i / 3000, i as f64)).collect();
    let mut scene = specks(places);
    let streaming = Streaming { instance_bytes_per_frame: 0, unload_distance: 0.0, ..Streaming::within(200.0) };
    for _ in 0..200 {
        let eye = DVec3::X * random.f64() * 6000.0;
        for _ in 0..random.u32(1..30) {
            scene.stream(eye, &streaming).unwrap();
            std::thread::yield_now();
        }
        assert!(ids(&scene).windows(2).all(|pair| pair[0] < pair[1]), "an instance is there twice");
    }
    while !scene.stream(DVec3::X * 1024.0, &streaming).unwrap() {}
    assert!(ids(&scene).into_iter().eq(801..=1248));
    assert_eq!(loaded_models(&scene), [true, false]);
}
