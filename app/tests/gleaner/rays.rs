//! Rays on the CPU find what the GPU draws.

use fastrand::Rng;
use glam::{DVec3, Vec2, Vec3};
use gleaner::{Material, Ray};
use gleaner_assets::procedural::Plant;

use crate::support::*;

#[test]
fn a_ray_through_a_pixel_hits_what_that_shows() {
    let mut random = Rng::with_seed(3);
    let mut place = |_| scaled(random_point(&mut random, 40.0).into(), [2.0, -1.0, 3.0]);
    let set = Set::of(boulder(8), (0..1500).map(&mut place)).and(cube(Vec3::X), (0..1500).map(&mut place));
    let camera = look([10.0, 30.0, 70.0], [0.0; 3]);
    let size = [64, 48];
    let picture = set.draw(&camera, &settings(size, 0.0));
    let forward = (camera.target - camera.eye).normalize();
    let agrees = |&pixel: &usize| {
        let ray = Ray::through(&camera, size, Vec2::new((pixel % 64) as f32, (pixel / 64) as f32) + 0.5);
        let Some(hit) = set.world.cast_ray(ray, |_| true) else { return picture.ids[pixel] == 0 };
        assert!(hit.normal.is_normalized() && hit.normal.as_dvec3().dot(ray.direction) <= 0.0);
        let depth = (hit.position - camera.eye).dot(forward) as f32;
        hit.instance.id == picture.ids[pixel] && (depth - picture.depths[pixel]).abs() < 0.1
    };
    // A rasteriser rounds its vertices, and so may decide otherwise on an edge.
    let agreeing = (0..picture.ids.len()).filter(agrees).count();
    assert!(covered(&picture) > 1000 && agreeing > picture.ids.len() * 99 / 100, "{agreeing}");
}

#[test]
fn rays_follow_edits_reach_and_filters_far_from_the_origin() {
    let floor = |height: f64| at([5e6, height, 0.0]);
    let mut set = Set::of(cube(Vec3::ZERO), [floor(3000.0), floor(2990.0)]).and(Plant::Bush.mesh(), [floor(3001.0)]);
    let ground = |set: &Set| set.world.ground_height(5e6 + 0.1, 0.1).map(|height| (height * 1e3).round() / 1e3);
    assert_eq!(ground(&set), Some(3000.5));
    assert_eq!(set.world.ground_height(5e6 + 0.6, 0.0), None);

    let mut down = Ray::new(DVec3::new(5e6, 3010.0, 0.0), DVec3::NEG_Y * 7.0);
    assert_eq!(set.world.cast_ray(down, |_| true).unwrap().instance.id, 3);
    let lower = set.world.cast_ray(down, |instance| instance.id == 2).unwrap();
    assert_eq!((lower.distance, lower.normal, lower.handle(&set.world)), (19.5, Vec3::Y, Some(set.handles[1])));
    down.reach = 19.0;
    assert_eq!(set.world.cast_ray(down, |instance| instance.id == 2), None);

    set.world.set_hidden(set.handles[0], true).unwrap();
    assert_eq!(ground(&set), Some(2990.5));
    set.world.set_transform(set.handles[1], floor(-700.0)).unwrap();
    assert_eq!((ground(&set), lower.handle(&set.world)), (Some(-699.5), None));
    set.world.set_model_hidden(set.groups[0].model, true).unwrap();
    assert_eq!(ground(&set), None);
}

#[test]
fn a_ray_that_is_not_one_hits_nothing() {
    let set = Set::of(quad(&Material::colored(Vec3::ONE)), [at([0.0; 3]), scaled([0.0, 0.0, 1.0], [0.0; 3])]);
    let cast = |origin: DVec3, direction: DVec3| set.world.cast_ray(Ray::new(origin, direction), |_| true);
    assert_eq!(cast(DVec3::Z * 2.0, DVec3::NEG_Z).map(|hit| hit.distance as f32), Some(2.0));
    assert_eq!(cast(DVec3::Z, DVec3::ZERO), None);
    assert_eq!(cast(DVec3::NAN, DVec3::NEG_Z), None);
    assert_eq!(set.world.ground_height(f64::INFINITY, 0.0), None);
}
