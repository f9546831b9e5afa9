//! The program as a user runs it.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A map of two `sign`s, each one triangle, at x = -1 and x = 1, then a node called `third` between them.
pub fn map_folder(third: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let node = |name: &str, x: f32| json!({"name": name, "type": "Object3D", "position": [x, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
    let map = json!([node("sign", -1.5), node("sign", 1.5), node(third, 0.0)]);
    std::fs::write(folder.path().join("map.json"), map.to_string()).unwrap();
    let model = folder.path().join("models/sign");
    std::fs::create_dir_all(&model).unwrap();
    let corners: [f32; 9] = [-0.5, -0.5, 0.0, 0.5, -0.5, 0.0, 0.0, 1.0, 0.0];
    std::fs::write(model.join("corners.bin"), bytemuck::bytes_of(&corners)).unwrap();
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-0.5, -0.5, 0], "max": [0.5, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "corners.bin", "byteLength": 36}],
    });
    std::fs::write(model.join("model.gltf"), gltf.to_string()).unwrap();
    folder
}

pub const RENDER: &str = "render map.json -o out.png --ids ids.npy --size 64x32 --camera 0,0,3,0,0,-1 --validate";

/// The middle row of a 64 × 32 array.
fn middle_row(path: &Path, kind: char) -> Vec<[u8; 4]> {
    let bytes = std::fs::read(path).unwrap();
    let (header, values) = bytes.split_at(10 + usize::from(bytes[8]));
    let expected = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': (32, 64), }}");
    assert!(header.starts_with(b"\x93NUMPY\x01\x00") && header[10..].starts_with(expected.as_bytes()));
    assert_eq!((header.len() % 64, values.len()), (0, 64 * 32 * 4));
    values.as_chunks().0[16 * 64..17 * 64].to_vec()
}

pub fn ids_across(folder: &TempDir) -> Vec<u32> {
    let mut ids: Vec<u32> =
        middle_row(&folder.path().join("ids.npy"), 'u').into_iter().map(u32::from_le_bytes).collect();
    ids.dedup();
    ids
}

#[test]
fn render_writes_the_picture_depths_ids_and_report() {
    let folder = map_folder("sign");
    succeed(&mut program(folder.path(), &format!("{RENDER} --depth depth.npy --json report.json")));
    assert_eq!(image::image_dimensions(folder.path().join("out.png")).unwrap(), (64, 32));
    assert_eq!(ids_across(&folder), [0, 1, 0, 3, 0, 2, 0]);
    let depths = middle_row(&folder.path().join("depth.npy"), 'f');
    assert_eq!(f32::from_le_bytes(depths[0]), f32::INFINITY);
    assert!([18, 32].iter().all(|&x| (f32::from_le_bytes(depths[x]) - 3.0).abs() < 1e-4));
    assert_eq!(read_json(&folder.path().join("report.json"))["triangles"], json!({"total": 3, "drawn": 3}));
}

#[test]
fn bench_reports_every_key_of_the_schema() {
    let folder = map_folder("sign");
    succeed(&mut program(
        folder.path(),
        "bench map.json --frames 4 --tile 3 --size 64x32 --plain --time 2 --json report.json --validate",
    ));
    let report = read_json(&folder.path().join("report.json"));
    for timing in ["/frame_ms", "/gpu_ms", "/cpu_ms", "/passes/shade"].map(|key| report.pointer(key).unwrap()) {
        assert!(["median", "p99", "max"].map(|key| timing[key].as_f64().unwrap()).is_sorted());
    }
    let counts = [
        ("/schema", 1),
        ("/frames", 4),
        ("/instances/total", 27),
        ("/instances/resident", 27),
        ("/triangles/total", 27),
        ("/instance_upload_bytes", 0),
        ("/plumes/nozzles", 0),
    ];
    for (key, value) in counts {
        assert_eq!(report.pointer(key), Some(&json!(value)), "{key}");
    }
    assert!(
        ["/instances/drawn", "/draw_calls", "/memory/gpu_bytes", "/memory/host_bytes"]
            .iter()
            .all(|key| report.pointer(key).and_then(Value::as_u64) > Some(0))
    );
    assert!(
        report["overflow"] == false
            && report["scene"] == "map.json"
            && report["settings"]["strategy"] == "gpu-occlusion"
    );
    assert!(report["device"].is_string() && report["driver"].is_string());
}

#[test]
fn a_missing_model_is_a_warning_and_a_cube_and_hiding_removes_a_model() {
    let folder = map_folder("lost");
    let output = succeed(&mut program(folder.path(), &format!("{RENDER} --hide sign")));
    let warning = stderr(&output);
    assert!(warning.starts_with("warning: models") && warning.contains("\"lost\" (1 node)"), "{warning}");
    let ids = ids_across(&folder);
    assert!(ids.contains(&3) && ids.iter().all(|id| [0, 3].contains(id)), "{ids:?}");
}

#[test]
fn the_view_distance_leaves_out_what_is_farther() {
    let folder = map_folder("sign");
    succeed(&mut program(folder.path(), &format!("{RENDER} --view-distance 3.1")));
    assert_eq!(ids_across(&folder), [0, 3, 0]);
}

#[test]
fn bad_input_gets_one_line_and_status_1() {
    let folder = map_folder("sign");
    let run = |arguments: &str| program(folder.path(), arguments);
    std::fs::write(folder.path().join("broken.json"), "[{\"name\": \"a\",\n\"position\": [1, 2]}]").unwrap();
    std::fs::write(folder.path().join("broken.glb"), "glTF").unwrap();
    fails_with(&mut run("render absent.json -o out.png"), &["absent.json", "os error 2"]);
    fails_with(&mut run("inspect broken.json"), &["broken.json", "line 2"]);
    fails_with(&mut run("bench broken.glb"), &["broken.glb"]);
    fails_with(&mut run("inspect demo:moon"), &["demo:moon", "demo:valley"]);
    fails_with(&mut run("inspect map.json --tile 70000"), &["map.json", "room for"]);
    fails_with(&mut run("inspect map.json --json absent/report.json"), &["absent/report.json"]);
    fails_with(&mut run(&format!("{RENDER} --hide sgin")), &["map.json", "sgin"]);
    fails_with(&mut run(&format!("{RENDER} --device 99")), &["no device 99"]);
    fails_with(run("map.json").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), &["no display"]);
    assert!(!folder.path().join("out.png").exists());
}

#[test]
fn devices_are_listed_and_a_machine_with_no_driver_is_told_so() {
    let folder = map_folder("sign");
    let listed = String::from_utf8(succeed(&mut program(folder.path(), "devices")).stdout).unwrap();
    assert!(listed.starts_with("0: ") && listed.contains("): usable\n"), "{listed}");
    let mut render = program(folder.path(), "render map.json -o out.png");
    fails_with(
        render.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json"),
        &["no Vulkan driver"],
    );
}

#[test]
fn misuse_is_status_2() {
    for arguments in [
        "render",
        "bench --size 0x9",
        "bench --camera 1,2,3",
        "bench --camera 1,1,1,1,1,1",
        "bench --lod-error nan",
        "bench --raster x",
        "bench --strategy fastest",
        "render -o out.png --tile 1,2",
    ] {
        assert_eq!(program(Path::new("."), arguments).output().unwrap().status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = String::from_utf8(succeed(&mut program(Path::new("."), "completions bash")).stdout).unwrap();
    assert!(script.contains("verify") && script.contains("--lod-error"));
}

#[test]
fn low_detail_by_chunk_is_known_by_its_released_name_too() {
    let folder = map_folder("sign");
    for option in ["--low-detail-by-chunk", "--light-by-chunk"] {
        succeed(program(folder.path(), "render map.json --size 8x8 --plain -o out.png --json out.json").arg(option));
        assert_eq!(read_json(&folder.path().join("out.json"))["settings"]["light_by_chunk"], true, "{option}");
    }
}
