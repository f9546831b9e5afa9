//! A terrain has its source's shape, and no cracks.

use glam::{DVec2, DVec3, Vec2};
use gleaner::{Camera, Picture};
use gleaner_geo::{Heightmap, HeightmapOptions};

use super::*;

/// Sees all of a scene from straight above.
fn from_above(scene: &Scene) -> Camera {
    let [min, max] = scene.bounds();
    Camera::look_at(DVec3::Y * (max.y + (max - min).max_element()), DVec3::Y * min.y)
}

/// The largest difference between what such a camera saw and the true height there.
fn largest_error(picture: &Picture, camera: &Camera, height_at: impl Fn(DVec2) -> Option<f64>) -> f64 {
    let [width, height] = picture.size;
    let middle = Vec2::new(width as f32, height as f32) / 2.0;
    let seen = (0..width * height).filter(|&pixel| picture.ids[pixel as usize] == TERRAIN_ID);
    let error = |pixel: u32| {
        let depth = picture.depths[pixel as usize];
        let centre = Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5;
        let place = ((centre - middle) * depth / camera.focal(height)).as_dvec2();
        Some((camera.eye.y - f64::from(depth) - height_at(place)?).abs())
    };
    let errors: Vec<f64> = seen.filter_map(error).collect();
    assert!(errors.len() > picture.ids.len() / 20, "{} pixels show the terrain", errors.len());
    errors.into_iter().fold(0.0, f64::max)
}

#[test]
fn from_above_its_depth_is_within_a_hundredth_of_its_height() {
    let mut scene = hills("");
    let camera = from_above(&scene);
    let picture = visit(&mut scene, &camera, &settings([160, 160], 1.0));
    let error = largest_error(&picture, &camera, |place| Some(hill_height(place.x, place.y)));
    assert!(error < 0.96, "{error} m");
    assert_eq!(scene.instance_count(), 1);
}

#[test]
#[ignore = "needs real files"]
fn so_is_that_of_real_heightmaps() {
    for name in ["exploradores_aster.tif", "helens_f32_zstd.tif", "west_bijou_gully.asc"] {
        let path = real_data(&format!("terrain/{name}"));
        let source = Heightmap::read(std::slice::from_ref(&path), &HeightmapOptions::default(), &mut Vec::new())
            .unwrap()
            .heightfield;
        let mut scene = open(&path);
        let camera = from_above(&scene);
        let picture = visit(&mut scene, &camera, &settings([1080, 1080], 1.0));
        // Through a hole in the data, the skirt that hangs from its rim shows.
        let is_inland = |place: DVec2| {
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                .iter()
                .all(|way| source.ground_at(place + way * source.cell_size()).is_some())
        };
        let error = largest_error(&picture, &camera, |place| {
            Some(source.ground_at(place).filter(|_| is_inland(place))?.height.into())
        });
        let [lowest, highest] = source.range();
        let share = error / f64::from(highest - lowest);
        println!("{name}: {:.2}%", 100.0 * share);
        assert!(share < 0.01, "{name}: {share}");
    }
}

#[test]
fn no_sky_shows_through_it_while_it_streams() {
    let mut scene = hills("");
    // A large error sets tiles of many levels side by side.
    let settings = settings([128, 64], 6.0);
    let camera_at = |x: f64| look([x, hill_height(x, 0.0) + 70.0, 0.0], [x + 60.0, hill_height(x, 0.0), 5.0]);
    visit(&mut scene, &camera_at(-450.0), &settings);
    let mut triangles = std::collections::BTreeSet::new();
    for step in 0..40 {
        let camera = camera_at(f64::from(step) * 12.0 - 450.0);
        scene.stream(camera.eye, &streaming_for(&camera, &settings)).unwrap();
        let picture = draw(&scene.world, &camera, &settings);
        assert_eq!(covered(&picture), picture.ids.len(), "step {step}");
        triangles.insert(scene.world.triangle_count());
    }
    assert!(triangles.len() > 1, "the tiles never changed");
}

#[test]
fn a_player_stands_on_it() {
    let mut collider = hills("").collider();
    for [x, z] in [[0.0, 0.0], [-333.0, 517.0], [612.0, -88.0]] {
        let depth = collider.cast(DVec3::new(x, 4000.0, z), DVec3::NEG_Y, 2000.0).unwrap().unwrap();
        assert!((4000.0 - depth - hill_height(x, z)).abs() < 0.3, "{depth} at {x}, {z}");
    }
}

#[test]
fn its_hills_cast_shadows_beyond_the_shadow_maps() {
    let mut scene = hills("[sun]\nazimuth = 0\nelevation = 4");
    let camera = from_above(&scene);
    let unshadowed = settings([96, 96], 1.0);
    let shadowed = with(&unshadowed, |settings| {
        settings.shadow_size = 256;
        settings.shadow_distance = 10.0;
    });
    let lit = visit(&mut scene, &camera, &unshadowed);
    let shaded = visit(&mut scene, &camera, &shadowed);
    let pairs = || lit.colors.iter().zip(&shaded.colors).map(|(&lit, &shaded)| (brightness(lit), brightness(shaded)));
    let darkened = pairs().filter(|(lit, shaded)| shaded + 10 < *lit).count();
    assert!((covered(&lit) / 20..covered(&lit) * 2 / 3).contains(&darkened), "{darkened} of {}", covered(&lit));
    assert!(pairs().all(|(lit, shaded)| shaded <= lit + 3));
}
