//! Pictures against an evaluation of the specification on the CPU.

use std::path::Path;

use gleaner::{InstanceHandle, Playback, Raster, World, WorldError};

use super::puppet::{self, CURL, JERK, SWING};
use super::specification::{File, blend};
use super::{assert_shows, at_time, load, puppet_camera};
use crate::support::*;

/// The instances whose models have a clip of this name, with its index there.
fn players(world: &World, name: &str) -> Vec<(InstanceHandle, usize)> {
    let clip_of = |handle: InstanceHandle| {
        world.clips(world.get(handle).unwrap().model).unwrap().iter().position(|clip| clip.name == name)
    };
    world.handles().filter_map(|handle| Some((handle, clip_of(handle)?))).collect()
}

/// Plays each of the file's clips alone, and looks at it at several times, the last of them in its third loop.
fn check_file(path: &Path) {
    let file = File::read(path);
    let mut scene = load(path, "");
    assert_eq!(scene.warnings, [""; 0]);
    let camera = if path.ends_with("puppet.gltf") { puppet_camera() } else { scene.camera(None, 1.0) };
    let settings = settings([160, 160], 0.0);
    assert!(!file.clip_names().is_empty());
    for (clip, name) in file.clip_names().iter().enumerate() {
        for handle in Vec::from_iter(scene.world.handles()) {
            scene.world.play(handle, Playback::REST).unwrap();
        }
        for (handle, index) in players(&scene.world, name) {
            scene.world.play(handle, Playback::new(index, 0.0)).unwrap();
        }
        for loops in [0.0, 0.17, 0.41, 0.62, 0.83, 2.29] {
            let picture = draw(&scene.world, &camera, &at_time(&settings, loops * file.seconds(clip)));
            let meshes = file.meshes(&file.at(clip, loops.fract() * file.seconds(clip)));
            assert_shows(&picture, &meshes, &camera, &format!("{}, {name} at {loops}", path.display()));
        }
    }
}

#[test]
fn nodes_skins_and_morph_targets_follow_the_specification_with_every_interpolation() {
    let folder = tempfile::tempdir().unwrap();
    check_file(&puppet::write(folder.path(), |_| ()));
}

#[test]
#[ignore = "needs Khronos's glTF samples, from GLEANER_TEST_DATA"]
fn every_animated_sample_follows_the_specification() {
    for name in [
        "animated/BoxAnimated.glb",
        "animated/CesiumMan.glb",
        "animated/InterpolationTest.glb",
        "animated/SimpleSkin.gltf",
        "gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
        "gltf/AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        "gltf/CesiumMilkTruck/glTF-Binary/CesiumMilkTruck.glb",
        "gltf/Fox/Fox.glb",
        "gltf/RiggedFigure/glTF-Binary/RiggedFigure.glb",
    ] {
        check_file(&real_data(name));
    }
}

/// Those bounds were worked out with numpy, and again with three.js.
#[test]
#[ignore = "needs Khronos's glTF samples, from GLEANER_TEST_DATA"]
fn the_evaluation_on_the_cpu_gives_the_bounds_that_others_do() {
    let expected = read_json(&real_data("animated/expected.json"));
    let mut checked = 0;
    for name in ["BoxAnimated.glb", "CesiumMan.glb", "InterpolationTest.glb", "SimpleSkin.gltf"] {
        let file = File::read(&real_data("animated").join(name));
        for (clip, animation) in expected["files"][name]["animations"].as_array().unwrap().iter().enumerate() {
            for pose in animation["poses"].as_array().unwrap() {
                let meshes = file.meshes(&file.at(clip, pose["time"].as_f64().unwrap()));
                let bounds = gleaner_assets::Bounds::of(meshes.iter().flat_map(|mesh| mesh.positions()));
                let [min, max] = ["min", "max"].map(|key| serde_json::from_value(pose[key].clone()).unwrap());
                assert!(bounds.min.abs_diff_eq(min, 1e-3) && bounds.max.abs_diff_eq(max, 1e-3), "{name}: {pose}");
                checked += 1;
            }
        }
    }
    assert!(checked > 30, "{checked}");
}

#[test]
fn a_playback_has_a_start_a_speed_and_an_end_and_fades_into_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let path = puppet::write(folder.path(), |_| ());
    let file = File::read(&path);
    let mut world = load(&path, "").world;
    let movers: Vec<InstanceHandle> = players(&world, "swing").into_iter().map(|(handle, _)| handle).collect();
    let camera = puppet_camera();
    let check = |world: &World, seconds: f64, nodes: &[_]| {
        let picture = draw(world, &camera, &at_time(&settings([160, 160], 0.0), seconds));
        assert_shows(&picture, &file.meshes(nodes), &camera, &format!("at {seconds} s"));
    };
    let play = |world: &mut World, playback: Playback, during: std::ops::Range<f64>| {
        movers.iter().try_for_each(|&handle| world.fade_to(handle, playback, during.clone()))
    };
    // Unasked it plays its first clip, and a month of loops costs no precision.
    check(&world, 2_600_000.7, &file.at(SWING, 0.7));

    let mut curl = Playback::new(CURL, 10.0);
    curl.speed = 0.5;
    play(&mut world, curl, 10.0..12.0).unwrap();
    check(&world, 9.3, &file.at(SWING, 1.3));
    check(&world, 10.8, &blend(&file.at(SWING, 0.8), &file.at(CURL, 0.4), 0.4));
    check(&world, 12.2, &file.at(CURL, 1.1));

    let mut once = Playback::new(SWING, 20.0);
    once.looped = false;
    once.speed = -1.0;
    play(&mut world, once, 0.0..0.0).unwrap();
    check(&world, 20.6, &file.at(SWING, 1.4));
    check(&world, 25.0, &file.at(SWING, 0.0));

    play(&mut world, Playback::new(JERK, 0.0), 0.0..0.0).unwrap();
    check(&world, 1.0, &file.at(JERK, 1.0));
    play(&mut world, Playback::REST, 1.0..2.0).unwrap();
    check(&world, 1.25, &blend(&file.at(JERK, 1.25), &file.at_rest(), 0.25));
    check(&world, 3.0, &file.at_rest());

    assert_eq!(play(&mut world, Playback::new(3, 0.0), 0.0..0.0), Err(WorldError::NoSuchClip));
    assert!(play(&mut world, Playback::new(0, f64::NAN), 0.0..0.0).is_err());
    assert!(play(&mut world, Playback::REST, 2.0..1.0).is_err());
}

#[test]
fn every_rasteriser_draws_the_same_pose_and_shades_it_as_if_it_stood_so() {
    let folder = tempfile::tempdir().unwrap();
    let scene = load(&puppet::write(folder.path(), |_| ()), "");
    let settings = at_time(&settings([128, 128], 0.0), 1.0);
    let draw_with = |raster: Raster| draw(&scene.world, &puppet_camera(), &with(&settings, |it| it.raster = raster));
    let hybrid = draw_with(Raster::Hybrid);
    for raster in rasters() {
        assert_eq!(draw_with(raster).ids, hybrid.ids, "{raster:?}");
    }
    let posed_for_good = puppet::write(&folder.path().join("still"), |file| {
        file["animations"] = serde_json::json!([]);
        file["nodes"][1]["rotation"] = glam::Quat::from_rotation_z(-1.57).to_array().into();
        file["nodes"][2]["rotation"] = glam::Quat::from_rotation_z(0.1).to_array().into();
        file["meshes"][0]["weights"] = [0.5, 0.0, -0.25, 0.0, 1.0].into();
    });
    let still = draw(&load(&posed_for_good, "").world, &puppet_camera(), &settings);
    assert!(differing(&hybrid, &still, 3).len() <= covered(&still) / 100, "{:?}", differing(&hybrid, &still, 3));
}
