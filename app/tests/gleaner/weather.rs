//! Wind and fog.

use glam::{DVec2, Vec3};
use gleaner::{Camera, Fog, Material, Mount, Plume, Raster, Wind, World};

use crate::support::*;

#[test]
fn wind_moves_a_top_as_the_formula_says_near_and_far_from_the_origin() {
    for (x, time) in [(0.0, 0.0), (3.0, 1.7), (100_000.0, 86_400.0)] {
        let mut set = Set::of(quad(&Material::colored(Vec3::ONE)), [scaled([x, 0.0, 0.0], [2.0; 3])]);
        set.world.set_sway(set.groups[0].model, 0.15).unwrap();
        let mut wind = Wind::default();
        wind.direction = 0.0;
        set.world.set_wind(wind).unwrap();
        // 100 pixels a metre, so the quad's corners are at 100 and 300.
        let camera = look([x, 0.0, 1.0 / 30f64.to_radians().tan()], [x, 0.0, 0.0]);
        let picture = set.draw(
            &camera,
            &with(&settings([400, 200], 0.0), |settings| {
                settings.wind = true;
                settings.time = time;
            }),
        );
        let left = |row: usize| picture.ids[row * 400..].iter().position(|&id| id == 1).unwrap() as f64;
        let phase = 0.8 * (x - 1.0);
        let swing = 0.8 * time;
        let metres = 1.5 * 0.15 * 2.0 * (0.65 * (phase + swing).sin() + 0.35 * (0.37 * phase + 0.63 * swing).sin());
        assert!(
            DVec2::new(left(0) - 100.0 * metres, left(199)).abs_diff_eq(DVec2::splat(100.0), 1.0),
            "{} for {metres}",
            left(0)
        );
    }
}

#[test]
fn culling_allows_for_a_gale_which_uploads_nothing_and_opens_no_cracks() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut set = Set::random(&mut random, 800);
    for group in &set.groups {
        set.world.set_sway(group.model, 1.0).unwrap();
    }
    let cameras: Vec<Camera> =
        (0..4).map(|_| Camera::look_at(random_point(&mut random, 40.0), random_point(&mut random, 9.0))).collect();
    let windy = |error: f32, time: f64| {
        with(&settings([160, 120], error), |settings| {
            settings.wind = true;
            settings.time = time;
        })
    };
    let pictures =
        [(1.0, 0.0), (1.0, 2.0), (0.0, 2.0)].map(|(error, time)| set.check_path(&cameras, &windy(error, time)));
    assert!(wrong_pixels(&pictures[0][0], &pictures[1][0]) > 500);
    let mut renderer = renderer();
    let [hardware, compute] = [Raster::Hardware, Raster::Compute].map(|raster| {
        renderer.capture(&set.world, &cameras[0], &with(&windy(0.0, 5.0), |settings| settings.raster = raster)).unwrap()
    });
    assert!(wrong_pixels(&hardware, &compute) < 4);
    renderer.settle(&set.world, &cameras[0], &windy(1.0, 9.0)).unwrap();
    assert_eq!(renderer.take_stats().pop().unwrap().instance_upload_bytes, 0);
}

/// A black metal wall in fog must look like one that gives off that share of the fog's colour.
#[test]
fn fog_has_la_fabriks_shares() {
    let wall = |depth: f64, glow: f32, fog: Option<Fog>| {
        let mut material = Material::colored(Vec3::ZERO);
        material.metallic = 1.0;
        material.roughness = 1.0;
        material.emissive = Fog::default().color * glow;
        let mut set = Set::of(quad(&material), [scaled([0.0, 0.0, -depth], [99.0; 3])]);
        set.world.set_fog(fog.unwrap_or_default()).unwrap();
        set.draw(
            &look([0.0; 3], [0.0, 0.0, -1.0]),
            &with(&settings([9, 9], 1.0), |settings| settings.fog = fog.is_some()),
        )
        .colors[40]
    };
    let mut linear = Fog::default();
    linear.range = Some([30.0, 45.0]);
    for (fog, depth, share) in
        [(linear, 30.0, 0.0), (linear, 37.5, 0.5), (linear, 45.0, 1.0), (Fog::default(), 30.0, 0.602)]
    {
        let fogged = wall(depth, 0.0, Some(fog));
        let expected = wall(depth, share, None);
        assert!((0..3).all(|i| fogged[i].abs_diff(expected[i]) <= 1), "{fogged:?} against {expected:?} at {depth} m");
    }
}

#[test]
fn fog_hides_plumes_and_fires() {
    let mut fog = Fog::default();
    fog.range = Some([5.0, 10.0]);
    let mut worlds = [World::new(), World::new(), World::new()];
    for world in &mut worlds {
        world.set_fog(fog).unwrap();
    }
    worlds[1].add_nozzle(Mount::at(at([0.0; 3])), Plume::default(), 1.1).unwrap();
    worlds[2].add_fire(Mount::at(scaled([0.0; 3], [9.0; 3]))).unwrap();
    let changed = [false, true].map(|fog| {
        let camera = look([20.0, 0.0, 0.0], [0.0; 3]);
        let settings = with(&settings([48, 48], 1.0), |settings| settings.fog = fog);
        let [empty, plume, fire] = worlds.each_mut().map(|world| draw(world, &camera, &settings));
        [plume, fire].map(|picture| !differing(&picture, &empty, 1).is_empty())
    });
    assert_eq!(changed, [[true; 2], [false; 2]]);
}
