//! Culling changes no pixel.

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3};
use gleaner::{Camera, Raster, Strategy, Transform};
use gleaner_assets::procedural::Plant;

use crate::support::*;

#[test]
fn random_scenes_and_moving_cameras_equal_the_reference() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let set = Set::random(&mut random, 800);
        let mut eye = random_point(&mut random, 50.0);
        let mut target = random_point(&mut random, 10.0);
        let mut step = |_| {
            eye += random_point(&mut random, 3.0);
            target += random_point(&mut random, 12.0);
            Camera::look_at(eye, target)
        };
        let cameras: Vec<Camera> = (0..6).map(&mut step).collect();
        let mut settings = settings([random.u32(120..200), random.u32(80..140)], [1.0, 1.0, 0.0][seed as usize % 3]);
        settings.raster = [Raster::Hybrid, Raster::Hardware, Raster::Hybrid, Raster::Compute][seed as usize % 4];
        settings.strategy = if seed == 4 { Strategy::GpuFrustum } else { Strategy::GpuOcclusion };
        assert!(set.check_path(&cameras, &settings).iter().all(|picture| covered(picture) > 500));
    }
}

#[test]
fn what_is_behind_a_wall_or_the_camera_is_not_drawn() {
    let crowd = (0..400).map(|i| at([f64::from(i % 20) - 10.0, 0.0, f64::from(i / 20 - 10) * 4.0 + 2.0]));
    let set = Set::of(cube(Vec3::ZERO), [scaled([0.0, 0.0, -1.0], [9.0, 9.0, 1.0])]).and(boulder(6), crowd);
    let drawn = [Strategy::None, Strategy::GpuFrustum, Strategy::GpuOcclusion].map(|strategy| {
        let camera = look([0.0; 3], [0.0, 0.0, -1.0]);
        let settings = with(&settings([64, 64], 0.0), |settings| settings.strategy = strategy);
        let mut renderer = renderer();
        for _ in 0..2 {
            renderer.settle(&set.world, &camera, &settings).unwrap();
        }
        renderer.take_stats().pop().unwrap().instances
    });
    assert!(drawn[0] == 401 && (100..=201).contains(&drawn[1]) && drawn[2] == 1, "{drawn:?}");
}

#[test]
fn bounds_turn_with_the_instance() {
    let turned = Transform { rotation: Quat::from_rotation_y(std::f32::consts::PI), ..at([10.0, 0.0, 0.0]) };
    let set = Set::of(cube(Vec3::X * 10.0), [turned]);
    let slide = |(edge, step): (DVec3, u32)| {
        let offset = edge * (2.0 + 0.4 * f64::from(step));
        Camera::look_at(offset + DVec3::Z * 5.0, offset)
    };
    let edges = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y];
    let cameras: Vec<Camera> =
        edges.into_iter().flat_map(|edge| (0..6).map(move |step| (edge, step))).map(slide).collect();
    for pictures in set.check_path(&cameras, &settings([64, 64], 1.0)).chunks(6) {
        assert!(covered(&pictures[0]) > 100 && covered(&pictures[3]) > 0 && covered(&pictures[5]) == 0);
    }
}

#[test]
fn bounds_follow_scale_and_its_sign() {
    let cubes = [
        scaled([-75.0, 0.0, -100.0], [100.0; 3]),
        scaled([0.0, -1.5, 20.0], [1.0, 1.0, 50.0]),
        scaled([16.0, 0.0, -15.0], [-13.0; 3]),
    ];
    for cube_at in cubes {
        let set = Set::of(cube(Vec3::ZERO), [cube_at]);
        let pictures = set.check_path(&[look([0.0; 3], [0.0, 0.0, -1.0]); 2], &settings([64, 64], 1.0));
        assert!(covered(&pictures[1]) > 20, "{cube_at:?}");
    }
}

#[test]
fn the_pyramid_keeps_the_last_row_and_column() {
    for [width, height] in [[64, 64], [65, 33], [67, 131], [258, 130], [257, 17]] {
        // A wall at z = -1 leaves two pixels at the right and at the bottom. Behind those are cubes a pixel wide.
        let pixel = 2.0 * 30f64.to_radians().tan() / f64::from(height);
        let [right, bottom] = [width, height].map(|side| (f64::from(side) / 2.0 - 0.5) * pixel * 10.0);
        let wall =
            scaled([-2.0 * pixel, 2.0 * pixel, -1.0], [width, height, 1].map(|side| (f64::from(side) * pixel) as f32));
        let places = [[right, 0.0], [right, bottom * 0.7], [0.0, -bottom], [-right * 0.6, -bottom], [right, -bottom]];
        let cubes = places.map(|[x, y]| scaled([x, y, -10.0], [(pixel * 12.0) as f32, (pixel * 12.0) as f32, 0.01]));
        let set = Set::of(cube(Vec3::ZERO), cubes).and(quad(&gleaner::Material::colored(Vec3::ONE)), [wall]);
        let pictures = set.check_path(&[look([0.0; 3], [0.0, 0.0, -1.0]); 3], &settings([width, height], 1.0));
        assert_eq!(pixels_of(&pictures[2], 6), ((width - 2) * (height - 2)) as usize);
        assert!((1..=5).all(|id| pixels_of(&pictures[2], id) > 0), "{width}x{height}");
    }
}

#[test]
fn nothing_appears_a_frame_late() {
    let walls = [scaled([0.0, 0.0, -2.0], [20.0, 20.0, 0.2])];
    let mut set = Set::of(cube(Vec3::ZERO), walls).and(boulder(20), [at([0.0, 0.0, -12.0]), at([0.0, 0.0, 9.0])]);
    let ahead = look([0.0; 3], [0.0, 0.0, -1.0]);
    let behind = look([0.0; 3], [0.0, 0.0, 1.0]);
    let beyond = look([0.0, 0.0, -5.0], [0.0, 0.0, -9.0]);
    let pictures = set.check_path(&[ahead, ahead, behind, ahead, beyond], &settings([64, 48], 1.0));
    assert_eq!(pictures.iter().map(|picture| picture.ids[24 * 64 + 32]).collect::<Vec<_>>(), [1, 1, 3, 1, 2]);

    // Nor when it is the wall that goes.
    let mut renderer = renderer();
    renderer.settle(&set.world, &ahead, &settings([64, 48], 1.0)).unwrap();
    set.world.set_hidden(set.handles[0], true).unwrap();
    assert_eq!(renderer.capture(&set.world, &ahead, &settings([64, 48], 1.0)).unwrap().ids[24 * 64 + 32], 2);
}

#[test]
fn detail_follows_size_on_screen_and_not_where_the_camera_points() {
    for mesh in [boulder(60), Plant::Bush.mesh()] {
        let settings = with(&settings([480, 480], 1.0), |settings| settings.strategy = Strategy::None);
        let near = Set::of(mesh.clone(), [at([0.0, 0.0, -10.0])]);
        let targets = [[0.0, 0.0, -1.0], [0.5, 0.3, -1.0], [1.0, 0.0, 0.0]];
        let turning = targets.map(|target| near.count(&look([0.0; 3], target), &settings).triangles);
        let far = Set::of(mesh.clone(), [scaled([0.0, 0.0, -100.0], [10.0; 3])]);
        let enlarged = far.count(&look([0.0; 3], targets[0]), &settings).triangles;
        assert_eq!(turning, [enlarged; 3]);
        assert!(enlarged > 0 && enlarged < mesh.triangle_count() / 2);
    }
}

#[test]
fn a_scene_far_from_the_origin_gives_the_same_frames_shadows_and_sky() {
    let frames = [DVec3::ZERO, DVec3::new(100_000.0, 0.0, -100_000.0)].map(|shift| {
        let house = gleaner_assets::procedural::house(Vec3::new(9.0, 6.0, 7.0), Vec3::ONE, Vec3::X);
        let ground = scaled((shift - DVec3::Y * 0.5).into(), [30.0, 1.0, 30.0]);
        let set = Set::of(house, [Transform::at(shift)]).and(cube(Vec3::ZERO), [ground]);
        let camera = |step: u32| Camera::look_at(shift + DVec3::new(9.0 + 0.003 * f64::from(step), 4.0, 12.0), shift);
        let lit = with(&settings([128, 96], 1.0), |settings| {
            settings.shadow_size = 256;
            settings.shadow_distance = 40.0;
        });
        let full = with(&lit, |settings| {
            settings.atmosphere = true;
            settings.ambient_occlusion = true;
            settings.bloom = true;
        });
        [0, 1, 2, 3].map(|step| set.draw(&camera(step), if step < 2 { &lit } else { &full }))
    });
    for (home, away) in frames[0].iter().zip(&frames[1]) {
        let differing = home.colors.iter().zip(&away.colors).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 1));
        assert!(covered(home) > 1000 && differing.count() <= 1);
    }
}

#[test]
fn edits_show_in_the_next_frame_and_a_still_world_uploads_nothing() {
    let mut set = Set::of(cube(Vec3::ZERO), [at([0.0; 3]), at([500.0, 0.0, 0.0])]);
    let camera = look([0.0, 0.0, 5.0], [0.0; 3]);
    let settings = settings([32, 32], 1.0);
    let mut renderer = renderer();
    let mut middle = |world: &gleaner::World| {
        let id = renderer.capture(world, &camera, &settings).unwrap().ids[16 * 32 + 16];
        (id, renderer.take_stats().pop().unwrap().instance_upload_bytes > 0)
    };
    assert_eq!([middle(&mut set.world), middle(&mut set.world)], [(1, true), (1, false)]);
    set.world.set_transform(set.handles[1], at([0.0, 0.0, 2.0])).unwrap();
    assert_eq!(middle(&mut set.world), (2, true));
    set.world.remove(set.handles[1]).unwrap();
    assert_eq!(middle(&mut set.world), (1, true));
    set.world.set_model_hidden(set.groups[0].model, true).unwrap();
    assert_eq!(middle(&mut set.world), (0, false));
}
