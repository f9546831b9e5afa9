//! Scattered instances follow their rule, and are the same at each visit.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};
use gleaner::Transform;

use super::*;

const BUSHES: &str = "[[scatter]]\nmodel = 'demo:bush'\nper_hectare = 500\n";

fn eye_at(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, hill_height(x, z) + 2.0, z)
}

/// Those within 100 m of the eye, by their ids.
fn plants_around(scene: &mut Scene, eye: DVec3) -> BTreeMap<u32, Transform> {
    scene.settle(eye, &Streaming::within(110.0), |_| {}).unwrap();
    let instances = scene.world.handles().map(|handle| scene.world.get(handle).unwrap());
    let plants = instances.filter(|instance| instance.id != TERRAIN_ID);
    let near = plants.filter(|plant| plant.transform.position.xz().distance(eye.xz()) < 100.0);
    near.map(|plant| (plant.id, plant.transform)).collect()
}

#[test]
fn they_stand_on_the_ground_as_densely_as_asked_and_come_back_the_same() {
    let mut scene = hills(BUSHES);
    let first = plants_around(&mut scene, eye_at(0.0, 0.0));
    let expected = 500.0 * std::f64::consts::PI;
    assert!((first.len() as f64 / expected - 1.0).abs() < 0.05, "{}", first.len());
    for Transform { position, .. } in first.values() {
        assert!((position.y - hill_height(position.x, position.z)).abs() < 0.6, "{position}");
    }
    let elsewhere = plants_around(&mut scene, eye_at(500.0, 500.0));
    assert!(elsewhere.keys().all(|id| !first.contains_key(id)));
    assert_eq!(plants_around(&mut scene, eye_at(0.0, 0.0)), first);
    assert_eq!(plants_around(&mut hills(BUSHES), eye_at(0.0, 0.0)), first);
    assert_ne!(plants_around(&mut hills(&format!("{BUSHES}seed = 7")), eye_at(0.0, 0.0)), first);
}

#[test]
fn no_strip_of_ground_has_more_or_fewer_than_chance_allows() {
    let plants = plants_around(&mut hills(&BUSHES.replace("500", "10000")), eye_at(0.0, 0.0));
    // Strips of 1 × 128 m, across the borders of cells. Each should have 128 ± 11.3.
    let mut strips = [0; 128];
    for Transform { position, .. } in plants.values().filter(|plant| plant.position.xz().abs().max_element() < 64.0) {
        strips[(position.x + 64.0) as usize] += 1;
    }
    assert!(strips.iter().all(|count| (83..173).contains(count)), "{strips:?}");
}

#[test]
fn they_keep_to_their_elevation_and_scale() {
    let mut scene = hills(&format!("{BUSHES}elevation = [3000, 3010]\nscale = [2, 3]"));
    let plants = plants_around(&mut scene, eye_at(0.0, 0.0));
    assert!((100..800).contains(&plants.len()), "{}", plants.len());
    for Transform { position, scale, .. } in plants.values() {
        assert!((2999.0..3011.0).contains(&position.y) && (2.0..=3.0).contains(&scale.y), "{position}, {scale}");
    }
}

#[test]
fn one_that_is_picked_and_removed_stays_away() {
    let mut scene = hills(BUSHES);
    let eye = eye_at(0.0, 0.0);
    let mut plants = plants_around(&mut scene, eye);
    let above = plants.values().next().unwrap().position + DVec3::Y * 5.0;
    let steps = (0..25).map(|step| DVec3::new(f64::from(step % 5), 0.0, f64::from(step / 5)) * 0.1 - 0.2);
    let mut hits = steps.filter_map(|step| renderer().pick_ray(&scene.world, above + step, DVec3::NEG_Y).unwrap());
    let hit = hits.find(|hit| hit.id != TERRAIN_ID).unwrap();
    scene.world.remove(hit.instance).unwrap();
    plants.remove(&hit.id).unwrap();
    plants_around(&mut scene, eye_at(500.0, 500.0));
    assert_eq!(plants_around(&mut scene, eye), plants);
}
