//! Culling, detail, shadows, motion vectors and picking follow the pose.

use glam::{DVec3, Quat, Vec3};
use gleaner::{Instance, Light, Model, Mount, Picture, Playback, Scene, Settings, Strategy, Transform, World};
use gleaner_assets::Circuit;
use gleaner_assets::procedural::{self, Outfit};

use super::puppet::{self, CURL};
use super::{at_time, load, puppet_camera};
use crate::support::*;

/// The ids of the puppet's nodes.
const TIP: u32 = 1;
const ARM: u32 = 2;

fn puppet() -> Scene {
    let folder = tempfile::tempdir().unwrap();
    load(&puppet::write(folder.path(), |_| ()), "")
}

fn add_block(world: &mut World, transform: Transform) {
    let model = world.add_model("block", Model::cook(&cube(Vec3::ZERO)));
    world.add(Instance::new(model, transform, 99)).unwrap();
}

/// One frame at each time, as a player would get them. Each must equal the reference strategy's.
fn film(world: &World, camera: &gleaner::Camera, settings: &Settings, times: &[f64]) -> Vec<Picture> {
    let mut renderer = renderer();
    let mut film = |settings: &Settings| -> Vec<Picture> {
        renderer.settle(world, camera, &at_time(settings, times[0])).unwrap();
        let frame = |&seconds: &f64| {
            renderer.draw(world, camera, &at_time(settings, seconds)).unwrap();
            renderer.last_picture(world).unwrap()
        };
        times.iter().map(frame).collect()
    };
    let references = film(&with(settings, |settings| settings.strategy = Strategy::None));
    let pictures = film(settings);
    for ((picture, reference), seconds) in pictures.iter().zip(&references).zip(times) {
        assert_eq!(wrong_pixels(picture, reference), 0, "at {seconds} s");
    }
    pictures
}

#[test]
fn a_limb_that_swings_out_from_behind_a_wall_is_there_in_its_first_frame() {
    let mut world = puppet().world;
    add_block(&mut world, scaled([-3.5, 1.0, 1.0], [9.0, 12.0, 0.2]));
    let camera = look([0.0, 1.0, 9.0], [0.0, 1.0, 0.0]);
    for lod_error in [0.0, 1.0] {
        let pictures = film(&world, &camera, &settings([96, 96], lod_error), &[0.0, 0.0, 1.0, 0.0, 0.2, 0.3, 0.4, 0.6]);
        let limb: Vec<usize> = pictures.iter().map(|it| pixels_of(it, ARM) + pixels_of(it, TIP)).collect();
        assert!(limb[1] == 0 && limb[2] > 30 && limb[3] == 0 && limb[7] > 30, "{limb:?}");
    }
}

#[test]
fn a_limb_that_swings_in_from_the_edge_of_the_screen_is_there_in_its_first_frame() {
    let mut world = puppet().world;
    let camera = look([4.0, 0.5, 3.0], [4.0, 0.5, 0.0]);
    for lod_error in [0.0, 1.0] {
        let pictures = film(&world, &camera, &settings([96, 96], lod_error), &[0.0, 1.0, 0.0, 0.5, 0.6, 0.7, 0.8]);
        assert!(covered(&pictures[0]) == 0 && covered(&pictures[1]) > 100 && covered(&pictures[6]) > 100);
    }
    // A blend goes where neither of its clips does.
    for handle in Vec::from_iter(world.handles()) {
        _ = world.fade_to(handle, Playback::new(CURL, 0.0), 0.5..3.0);
    }
    let pictures = film(&world, &camera, &settings([96, 96], 1.0), &[0.6, 0.8, 1.0, 1.2, 1.4]);
    assert!(covered(&pictures[2]) > 0);
}

/// The pixels that only one of two pictures covers, and that have no neighbour which the other covers.
fn strays(a: &Picture, b: &Picture) -> usize {
    let width = a.size[0] as usize;
    let count = |a: &Picture, b: &Picture| {
        let near = |pixel: usize| (0..9).map(move |i| (pixel + i % 3 + i / 3 * width).saturating_sub(width + 1));
        let is_near_b = |pixel: usize| near(pixel).any(|other| b.ids.get(other).is_some_and(|&id| id != 0));
        (0..a.ids.len()).filter(|&pixel| a.ids[pixel] != 0 && !is_near_b(pixel)).count()
    };
    count(a, b) + count(b, a)
}

#[test]
fn a_coarser_arm_still_bends_where_the_full_one_does() {
    let scene = puppet();
    let camera = look([0.5, 1.5, 9.0], [0.5, 1.5, 0.0]);
    let draw = |lod_error: f32| draw_counting(&scene.world, &camera, &at_time(&settings([96, 96], lod_error), 1.5));
    let (full, full_stats) = draw(0.0);
    let (coarse, coarse_stats) = draw(3.0);
    assert!(coarse_stats.triangles < full_stats.triangles * 2 / 3, "{}", coarse_stats.triangles);
    assert_eq!(strays(&coarse, &full), 0);
}

/// On circuits, turned, stretched and mirrored, from 4 m to 60 m along -Z.
fn walkers() -> World {
    let outfit = Outfit { coat: Vec3::X, trousers: Vec3::Z, skin: Vec3::ONE, hair: Vec3::ZERO };
    let circuit = Circuit { length: 3.0, radius: 1.0, speed: procedural::WALKING_SPEED };
    let mut world = World::new();
    let model = world.add_model("walker", Model::cook(&procedural::walker(outfit, Some(circuit))));
    let walker = |index: u32| {
        let position = DVec3::new(f64::from(index % 10) * 4.0 - 18.0, 0.0, f64::from(index / 10) * -4.0 - 4.0);
        let scale = [Vec3::ONE, Vec3::new(-1.0, 1.2, 1.0), Vec3::new(0.7, 1.0, 1.5)][index as usize % 3];
        Instance::new(model, Transform { position, rotation: Quat::from_rotation_y(index as f32), scale }, index + 1)
    };
    world.add_all(&Vec::from_iter((0..150).map(walker))).unwrap();
    world
}

#[test]
fn far_walkers_are_impostors_that_keep_walking_and_a_crowd_uploads_nothing() {
    let mut world = walkers();
    let camera = look([0.0, 6.0, 6.0], [0.0, 0.0, -20.0]);
    let settings = settings([256, 192], 1.0);
    let times = [0.0, 0.3, 4.0];
    let pictures = film(&world, &camera, &settings, &times);
    assert!(strays(&pictures[0], &pictures[2]) > covered(&pictures[0]) / 4);
    for (picture, seconds) in pictures.iter().zip(times) {
        let full = draw(&world, &camera, &with(&at_time(&settings, seconds), |it| it.lod_error_pixels = 0.0));
        assert!(strays(picture, &full) <= covered(&full) / 50, "{} at {seconds} s", strays(picture, &full));
        assert!(covered(picture).abs_diff(covered(&full)) < covered(&full) / 10);
    }

    let mut renderer = renderer();
    let mut frame = |world: &World, seconds: f64| {
        renderer.draw(world, &camera, &at_time(&settings, seconds)).unwrap();
        renderer.finish().unwrap();
        (renderer.last_picture(world).unwrap(), renderer.take_stats().pop().unwrap())
    };
    frame(&world, 5.0);
    let (_, stats) = frame(&world, 6.0);
    assert!(stats.instance_upload_bytes == 0 && stats.impostors > stats.instances / 2, "{stats:?}");

    // What it plays goes with an instance into another cell.
    let handle = world.handles().next().unwrap();
    world.set_transform(handle, at([0.0, 2.0, 1.0])).unwrap();
    world.play(handle, Playback::REST).unwrap();
    let (before, _) = frame(&world, 7.0);
    world.set_transform(handle, at([500.0, 0.0, 0.0])).unwrap();
    world.set_transform(handle, at([0.0, 2.0, 1.0])).unwrap();
    assert_eq!(frame(&world, 7.0).0.ids, before.ids);
    assert_eq!(frame(&world, 8.0).1.instance_upload_bytes, 0);
}

#[test]
fn a_kept_shadow_follows_the_pose_and_costs_nothing_while_that_holds() {
    let mut world = puppet().world;
    add_block(&mut world, scaled([0.0, -1.7, 0.0], [40.0, 1.0, 40.0]));
    let settings = with(&settings([96, 64], 1.0), |settings| {
        settings.shadow_size = 256;
        settings.shadow_distance = 30.0;
    });
    let camera = look([0.0, 9.0, 5.0], [0.0; 3]);
    let mut renderer = renderer();
    let mut film = |settings: &Settings| {
        renderer.settle(&world, &camera, settings).unwrap();
        [0.5, 1.0, 1.0, 1.4].map(|seconds| {
            renderer.draw(&world, &camera, &at_time(settings, seconds)).unwrap();
            (renderer.last_picture(&world).unwrap(), renderer.take_stats().pop().unwrap().shadow_triangles)
        })
    };
    let kept = film(&settings);
    let fresh = film(&with(&settings, |settings| settings.keep_shadows = false));
    for ((kept, _), (fresh, _)) in kept.iter().zip(&fresh) {
        assert_eq!(differing(kept, fresh, 0), [[0; 2]; 0]);
    }
    assert_eq!(kept.each_ref().map(|(_, triangles)| *triangles > 0), [true, true, false, true]);
    let [(early, _), (late, _), ..] = &kept;
    let is_ground = |&&[x, y]: &&[u32; 2]| [early, late].iter().all(|it| it.ids[(y * 96 + x) as usize] == 99);
    assert!(differing(early, late, 30).iter().filter(is_ground).count() > 10);
}

#[test]
fn a_lamps_kept_shadows_follow_walkers() {
    let mut world = walkers();
    add_block(&mut world, scaled([0.0, -0.5, 0.0], [200.0, 1.0, 200.0]));
    crate::light_meter::darken(&mut world);
    world.add_light(Mount::at(at([0.0, 3.0, -6.0])), Light::point(Vec3::ONE, 3000.0)).unwrap();
    let settings = with(&settings([96, 64], 1.0), |settings| settings.shadow_size = 1024);
    let camera = look([0.0, 15.0, 6.0], [0.0, 0.0, -6.0]);
    let mut renderer = renderer();
    let mut film = |settings: &Settings| {
        renderer.settle(&world, &camera, settings).unwrap();
        [0.5, 0.51, 0.52, 1.4].map(|seconds| {
            renderer.draw(&world, &camera, &at_time(settings, seconds)).unwrap();
            renderer.last_picture(&world).unwrap()
        })
    };
    let kept = film(&settings);
    assert!(kept == film(&with(&settings, |settings| settings.keep_shadows = false)));
    let [early, .., late] = &kept;
    let is_ground = |&&[x, y]: &&[u32; 2]| [early, late].iter().all(|it| it.ids[(y * 96 + x) as usize] == 99);
    assert!(differing(early, late, 30).iter().filter(is_ground).count() > 10);
}

#[test]
fn picking_finds_a_limb_where_it_is() {
    let scene = puppet();
    let settings = at_time(&settings([64, 64], 1.0), 1.0);
    let mut renderer = renderer();
    let picture = renderer.capture(&scene.world, &puppet_camera(), &settings).unwrap();
    let pixel = picture.ids.iter().position(|&id| id == TIP).unwrap() as u32;
    let pixel = [pixel % 64, pixel / 64];
    let hit = renderer.pick(&scene.world, &puppet_camera(), &settings, pixel).unwrap().unwrap();
    assert!(hit.id == TIP && hit.position.x > 2.5, "{hit:?}");
    assert_eq!(renderer.pick(&scene.world, &puppet_camera(), &at_time(&settings, 0.0), pixel).unwrap(), None);
    // A ray meets the world as the last frame showed it.
    let eye = puppet_camera().eye;
    assert_eq!(renderer.pick_ray(&scene.world, eye, hit.position - eye).unwrap().map(|hit| hit.id), Some(TIP));
}

/// Without motion vectors, anti-aliasing would blend each speckle with those that were at its pixel before.
#[test]
fn anti_aliasing_follows_what_a_clip_moves() {
    let folder = tempfile::tempdir().unwrap();
    let path = puppet::write(folder.path(), |file| file["scenes"][0]["nodes"] = [0].into());
    let mut mesh = gleaner_assets::model_file::load(&path, &[]).unwrap().mesh;
    let speckles = crate::temporal::speckled(8);
    mesh.restyle(&|material| *material = speckles.clone());
    let set = Set::of(mesh, [at([0.0; 3])]);
    let camera = look([2.2, 1.8, 0.6], [2.2, 2.1, -0.45]);
    let settings = with(&settings([96, 96], 0.0), |settings| settings.antialiasing = true);
    let mut renderer = renderer();
    renderer.settle(&set.world, &camera, &at_time(&settings, 0.48)).unwrap();
    let mut moved = None;
    for step in 1..=8 {
        renderer.draw(&set.world, &camera, &at_time(&settings, 0.48 + 0.005 * f64::from(step))).unwrap();
        moved = Some(renderer.last_picture(&set.world).unwrap());
    }
    let settled = renderer.capture(&set.world, &camera, &at_time(&settings, 0.52)).unwrap();
    let error = crate::temporal::mean_error(&moved.unwrap(), &settled);
    assert!(covered(&settled) > 1000 && error < 3.0, "{error} over {} pixels", covered(&settled));
}

#[test]
fn culling_loses_no_pixel_of_the_crowd() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "verify demo:crowd --size 160x90 --frames 2 --time 5 --view-distance 300 --json report.json";
    succeed(&mut program(folder.path(), arguments));
    assert_eq!(read_json(&folder.path().join("report.json"))["wrong_pixels"], 0);
}
