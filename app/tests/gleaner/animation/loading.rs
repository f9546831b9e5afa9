//! Clips reach every kind of scene, and the config chooses among them.

use gleaner::{LoadOptions, Scene};
use serde_json::json;

use super::puppet::{self, CURL, JERK, SWING};
use super::specification::File;
use super::{assert_shows, at_time, load, puppet_camera, try_load};
use crate::support::*;

#[track_caller]
fn check(scene: &Scene, seconds: f64, meshes: &[gleaner::Mesh]) {
    let picture = draw(&scene.world, &puppet_camera(), &at_time(&settings([128, 128], 0.0), seconds));
    assert_shows(&picture, meshes, &puppet_camera(), &format!("{scene:?}"));
}

#[test]
fn a_maps_model_and_a_tables_play_the_clip_that_the_config_names_and_so_does_a_packed_world() {
    let folder = tempfile::tempdir().unwrap();
    let file = File::read(&puppet::write(&folder.path().join("models/puppet"), |_| ()));
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let rules = "[models.puppet]\nclip = 'curl'\nclip_speed = 2\nsnap = 'none'\n";
    let curled = file.meshes(&file.at(CURL, 0.9));
    let node =
        json!({"name": "puppet", "type": "Object3D", "position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
    let map = write("map.json", &json!([node]).to_string());
    check(&load(&map, ""), 0.7, &file.meshes(&file.at(SWING, 0.7)));
    check(&load(&map, "models.puppet.animated = false"), 0.7, &file.meshes(&file.at_rest()));

    write("gleaner.toml", rules);
    check(&load(&map, ""), 0.45, &curled);
    let packed = folder.path().join("puppet.gworld");
    gleaner::pack(&map, &LoadOptions::default(), &packed, |_| {}).unwrap();
    let scene = load(&packed, "");
    check(&scene, 0.45, &curled);
    let clips = scene.world.clips(scene.world.models().next().unwrap().0).unwrap();
    assert_eq!(
        Vec::from_iter(clips.iter().map(|it| (&it.name[..], it.seconds))),
        [("swing", 2.0), ("jerk", 1.5), ("curl", 1.5)]
    );

    write("places.csv", "x,y\n0,0\n");
    let scene = load(&write("field.toml", &format!("[[table]]\nfile = 'places.csv'\nmodel = 'puppet'\n{rules}")), "");
    let placed = scene.world.get(scene.world.handles().next().unwrap()).unwrap().transform.matrix().as_affine3a();
    let mut turned = gleaner::Mesh::default();
    assert!(curled.iter().all(|mesh| turned.append(mesh, placed)));
    check(&scene, 0.45, &[turned]);
}

#[test]
fn one_key_chooses_the_clip_of_a_whole_scene_and_a_wrong_name_lists_the_right_ones() {
    let folder = tempfile::tempdir().unwrap();
    let path = puppet::write(folder.path(), |_| ());
    let file = File::read(&path);
    check(&load(&path, "nodes.clip = 'jerk'"), 0.8, &file.meshes(&file.at(JERK, 0.8)));
    let message = try_load(&path, "models.arm.clip = 'run'").unwrap_err().to_string();
    assert!(
        message.ends_with(r#"rules.toml: "arm" does not have a clip "run"; there are "curl", "jerk", "swing""#),
        "{message}"
    );
}

#[test]
fn a_faulty_animation_is_left_out_with_a_warning_and_the_next_one_plays() {
    let folder = tempfile::tempdir().unwrap();
    let file = File::read(&puppet::write(folder.path(), |_| ()));
    for (pointer, value, cause) in [
        ("/animations/0/channels/0/sampler", json!(9), "it has no sampler 9"),
        ("/animations/0/channels/0/target/node", json!(99), "there is no node 99"),
        ("/animations/0/channels/0/target/path", json!("scale"), "holds Vec4, not Vec3"),
        ("/animations/0/samplers/0/input", json!(999), "there is no accessor 999"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "has 3 values for 3 keys"),
    ] {
        let scene = load(&puppet::write(folder.path(), |file| *file.pointer_mut(pointer).unwrap() = value), "");
        let [warning] = &scene.warnings[..] else { panic!("{:?}", scene.warnings) };
        assert!(warning.contains("puppet.gltf: animation 0 is left out") && warning.ends_with(cause), "{warning}");
        check(&scene, 0.8, &file.meshes(&file.at(JERK, 0.8)));
    }
}
