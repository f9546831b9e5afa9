//! What release 0.1.0 showed its users, and what it stored, still works.
//!
//! The folder `0.1.0` has that release's examples, byte for byte, and `../stored` has files that it wrote. If a test
//! here fails, mend Gleaner: never change those files.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

fn released(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("0.1.0").join(path)
}

fn stored(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../stored").join(path)
}

/// The example `frustum_strategy`, which is the whole program with one more strategy.
fn program(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_released-frustum-strategy"));
    command.args(arguments.split(' '));
    command
}

#[track_caller]
fn succeed_in(folder: &Path, command: &mut Command) -> Output {
    command.current_dir(folder).env("GLEANER_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// What the command writes for `--json`.
#[track_caller]
fn report(command: &mut Command) -> Value {
    let folder = tempfile::tempdir().unwrap();
    succeed_in(folder.path(), command.args(["--json", "report.json"]));
    read_json(&folder.path().join("report.json"))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn the_orchard_is_edited_and_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let mut orchard = Command::new(env!("CARGO_BIN_EXE_released-orchard"));
    // The example does not ask for validation. The layer prints what it finds on standard output.
    orchard.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    let printed = String::from_utf8(succeed_in(folder.path(), &mut orchard).stdout).unwrap();
    // That tree stands 10 m before the camera's target, and its tip reaches above the line of sight.
    let bytes = printed.strip_suffix(" bytes uploaded; id 45752 is in the middle\n");
    let bytes = bytes.and_then(|bytes| bytes.parse().ok());
    assert!(bytes.is_some_and(|bytes: u64| (1..4096).contains(&bytes)), "{printed}");
    let picture = image::open(folder.path().join("orchard.png")).unwrap().into_rgb8();
    let [red, green, blue] = picture[(960, 540)].0;
    assert!(picture.dimensions() == (1920, 1080) && green > red && green > blue, "{red}, {green}, {blue}");
}

#[test]
fn the_strategy_in_rust_and_the_one_in_glsl_cull_and_lose_nothing() {
    let mut verify = program("verify demo:arena --path walk --frames 3 --size 96x54 --validate --strategy");
    verify.arg(format!("none,cpu-frustum,{}", released("examples/culling/two_phase.glsl").display()));
    let report = report(&mut verify);
    let [none, in_rust, in_glsl] = &report["runs"].as_array().unwrap()[..] else { panic!("{report}") };
    let drawn = |run: &Value| run["waste"]["instances_drawn"].as_u64().unwrap();
    for run in [in_rust, in_glsl] {
        assert_eq!(run["wrong_pixels"], 0);
        assert!((1..drawn(none)).contains(&drawn(run)), "{} of {}", drawn(run), drawn(none));
    }
}

#[test]
fn the_config_of_la_fabrik_is_read_and_applied() {
    let folder = tempfile::tempdir().unwrap();
    let node =
        json!({"name": "sapin", "type": "Object3D", "position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
    let map = folder.path().join("map.json");
    std::fs::write(&map, json!([node]).to_string()).unwrap();
    let report = report(program("inspect --config").arg(released("examples/la-fabrik/gleaner.toml")).arg(map));
    let fir = report["models"].as_array().unwrap().iter().find(|model| model["name"] == "sapin").unwrap();
    assert!(fir["families"].as_array().unwrap().contains(&json!("trees")), "{fir}");
}

#[test]
fn the_stored_map_and_its_packed_world_hold_the_same() {
    let source = report(program("inspect").arg(stored("garden/map.json")));
    let packed = report(program("inspect").arg(stored("garden-1.gworld")));
    assert_eq!(source["instances"], 5);
    for key in ["instances", "triangles", "texture_bytes", "bounds", "models"] {
        assert_eq!(packed[key], source[key], "{key}");
    }
}

#[test]
fn the_stored_report_is_compared_and_a_new_one_of_the_stored_path_has_all_its_keys() {
    let mut compare = program("compare");
    compare.args([stored("bench-1.json"), stored("bench-1.json")]);
    let table = String::from_utf8(succeed_in(&stored(""), &mut compare).stdout).unwrap();
    assert!(table.contains("within noise"), "{table}");

    let mut bench = program("bench --size 32x32 --validate --path");
    let new = report(bench.args([stored("camera-1.path.json"), stored("garden-1.gworld")]));
    assert_eq!(new["frames"], 3);
    assert_eq!(missing_keys(&read_json(&stored("bench-1.json")), &new), [""; 0]);
}

/// The keys of `old`, at any depth, that `new` lacks.
fn missing_keys(old: &Value, new: &Value) -> Vec<String> {
    if let (Some(old), Some(new)) = (old.get(0), new.get(0)) {
        return missing_keys(old, new);
    }
    let mut missing = Vec::new();
    for (key, old) in old.as_object().into_iter().flatten() {
        match new.get(key) {
            None => missing.push(key.clone()),
            Some(new) => missing.extend(missing_keys(old, new).iter().map(|inner| format!("{key}.{inner}"))),
        }
    }
    missing
}
