//! A program can tell why a scene did not load, and which file is at fault.

use std::path::Path;

use gleaner::LoadErrorKind::*;
use gleaner::{LoadError, LoadErrorKind, LoadOptions, Scene, Streaming};
use serde_json::json;

use crate::command_line::map_folder;
use crate::support::*;

fn options(change: impl FnOnce(&mut LoadOptions)) -> LoadOptions {
    let mut options = LoadOptions::default();
    options.cache = None;
    change(&mut options);
    options
}

#[track_caller]
fn check<T: std::fmt::Debug>(result: Result<T, LoadError>, kind: LoadErrorKind, file: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.path().ends_with(file), "{error}");
    assert!(error.to_string().starts_with(&format!("{}: ", error.path().display())), "{error}");
}

fn load(scene: impl AsRef<Path>) -> Result<Scene, LoadError> {
    Scene::load(scene, &options(|_| {}), |_| {})
}

#[test]
fn every_kind_of_scene_file_can_be_missing_unreadable_or_malformed() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.json", "a.gltf", "a.glb", "a.gworld"] {
        let path = folder.path().join(name);
        check(load(&path), NotFound, name);
        std::fs::write(&path, "nonsense").unwrap();
        check(load(&path), Malformed, name);
        std::fs::remove_file(&path).unwrap();
        std::fs::create_dir(&path).unwrap();
        check(load(&path), Unreadable, name);
    }
    check(load("a.fbx"), Unsupported, "a.fbx");
    check(load("demo:desert"), NotFound, "demo:desert");
    check(load("demo:city:density=99"), InvalidOptions, "demo:city:density=99");
}

#[test]
fn a_fault_within_a_gltf_file_keeps_its_kind() {
    let folder = map_folder("sign");
    let home = folder.path().join("models/sign");
    std::fs::write(folder.path().join("outside.bin"), [0; 36]).unwrap();
    for (key, value, kind) in [
        ("extensionsRequired", json!(["EXT_unheard_of"]), Unsupported),
        ("buffers", json!([{"uri": "gone.bin", "byteLength": 36}]), NotFound),
        ("buffers", json!([{"uri": "../../outside.bin", "byteLength": 36}]), Unreadable),
        ("accessors", json!([{"componentType": 5126, "count": 4_000_000_000u32, "type": "VEC3"}]), TooLarge),
    ] {
        let mut file = read_json(&home.join("model.gltf"));
        file[key] = value;
        std::fs::write(home.join("bad.gltf"), file.to_string()).unwrap();
        check(load(home.join("bad.gltf")), kind, "bad.gltf");
    }
}

#[test]
fn a_config_a_hook_or_an_option_is_named_as_the_cause() {
    let folder = map_folder("sign");
    let map = folder.path().join("map.json");
    let load_with = |change: &dyn Fn(&mut LoadOptions)| Scene::load(&map, &options(change), |_| {});
    check(load_with(&|options| options.tile = 0), InvalidOptions, "map.json");
    check(load_with(&|options| options.config = Some("gone.toml".into())), NotFound, "gone.toml");
    check(load_with(&|options| options.models = Some("gone".into())), NotFound, "gone");
    check(load(&map).unwrap().stream(glam::DVec3::NAN, &Streaming::default()), InvalidOptions, "map.json");
    let config = folder.path().join("gleaner.toml");
    std::fs::write(&config, "models.sign.hook = 'gone.glsl'").unwrap();
    check(load(&map), NotFound, "gone.glsl");
    std::fs::write(&config, "models.sign.scale = 'large'").unwrap();
    check(load(&map), Malformed, "gleaner.toml");
}

#[test]
fn a_packed_world_can_be_unwritable_too_new_or_damaged_where_only_a_job_reads_it() {
    let folder = map_folder("sign");
    let path = folder.path().join("a.gworld");
    let pack = |output: &Path| gleaner::pack(folder.path().join("map.json"), &options(|_| {}), output, |_| {});
    check(pack(&folder.path().join("gone/a.gworld")), Unwritable, "a.gworld");
    pack(&path).unwrap();
    let with_models = options(|options| options.models = Some(folder.path().into()));
    check(Scene::load(&path, &with_models, |_| {}), InvalidOptions, "a.gworld");
    let good = std::fs::read(&path).unwrap();
    let version_byte = 8;
    let first_model_byte = 40;
    for (place, kind) in [(version_byte, Unsupported), (first_model_byte, Malformed)] {
        let mut bytes = good.clone();
        bytes[place] ^= 4;
        std::fs::write(&path, bytes).unwrap();
        check(load(&path), kind, "a.gworld");
    }
}
