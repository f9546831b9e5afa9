use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{Scene, load};

/// A unit square of signed, normalised, interleaved bytes, then a sparse index and value.
const BYTES: [u8; 24] = [0, 0, 0, 9, 127, 0, 0, 9, 0, 127, 0, 9, 127, 127, 0, 9, 3, 0, 0, 0, 128, 127, 0, 0];

fn square() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_mesh_quantization"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [10, 0, 0], "children": [1]}, {"mesh": 0, "scale": [2, 2, 2]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5120, "normalized": true, "count": 4, "type": "VEC3"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 16, "byteStride": 4},
            {"buffer": 0, "byteOffset": 16, "byteLength": 8},
        ],
        "buffers": [{"uri": "d%C3%A9j%C3%A0%20vu.bin", "byteLength": 24}],
    })
}

fn read(change: impl FnOnce(&mut Value)) -> Result<Scene, String> {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), square());
    change(&mut file);
    std::fs::write(folder.path().join("déjà vu.bin"), BYTES).unwrap();
    std::fs::write(folder.path().join("square.gltf"), format!("\u{feff}{file}")).unwrap();
    load(&folder.path().join("square.gltf"), &[]).map_err(|error| error.to_string())
}

fn corners(change: impl FnOnce(&mut Value)) -> Vec<[f32; 2]> {
    read(change).unwrap().flatten().unwrap().positions().map(|position: Vec3| [position.x - 10.0, position.y]).collect()
}

#[test]
fn strips_and_fans_keep_their_winding_under_a_hierarchy() {
    assert_eq!(corners(|_| ()), [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]]);
    let fan = corners(|file| file["meshes"][0]["primitives"][0]["mode"] = json!(6));
    assert_eq!(fan, [[2.0, 0.0], [0.0, 2.0], [0.0, 0.0], [0.0, 2.0], [2.0, 2.0], [0.0, 0.0]]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let sparse = json!({
        "count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 4},
    });
    assert_eq!(corners(|file| file["accessors"][0]["sparse"] = sparse.clone())[3..5], [[2.0, 0.0], [-2.0, 2.0]]);
    let unbacked = corners(|file| {
        file["accessors"][0]["sparse"] = sparse;
        file["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    });
    assert_eq!(unbacked[3..5], [[0.0, 0.0], [-2.0, 2.0]]);
}

#[test]
fn lines_are_left_out_with_a_warning() {
    let mut scene = read(|file| file["meshes"][0]["primitives"][0]["mode"] = json!(1)).unwrap();
    assert_eq!(scene.flatten().unwrap().triangle_count(), 0);
    assert!(scene.warnings.contains("points and lines are not drawn"));
}

#[test]
fn broken_files_name_themselves_and_the_cause() {
    for (pointer, value, cause) in [
        ("/accessors/0/count", json!(5), "accessor 0 reaches past the end"),
        ("/accessors/0/count", json!(1u64 << 60), "vertices; the limit is 50000000"),
        ("/buffers/0/uri", json!("https://example.com/a.bin"), "is not a local file"),
        ("/buffers/0/uri", json!("%5C%5Chost/a.bin"), "is not a local file"),
        ("/buffers/0/uri", json!("."), "is not a file"),
        ("/bufferViews/0/byteLength", json!(100), "buffer view 0 reaches past the end"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7, which does not exist"),
        ("/nodes/0/children", json!([0]), "node 0 is its own ancestor"),
        ("/nodes/1/mesh", json!(3), "nodes[1].mesh: index out of bounds"),
        ("/nodes/1/scale", json!([1e39, 1, 1]), "number out of range at line 1"),
        ("/nodes/0", json!({"scale": [3e38, 1, 1], "children": [1]}), "node 1 has a transform that is not finite"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin: "),
        ("/extensionsRequired/0", json!("ACME_holograms"), "needs the extension ACME_holograms"),
    ] {
        let error = read(|file| *file.pointer_mut(pointer).unwrap() = value).unwrap_err();
        assert!(error.contains("square.gltf: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_uri_leaves_the_scenes_folder_only_where_it_is_allowed() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), square());
    let (inner, outside) = (folder.path().join("scene"), folder.path().join("outside.bin"));
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(&outside, BYTES).unwrap();
    let mut uris = vec!["../outside.bin", "..\\outside.bin", "%2E%2E/outside.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, inner.join("link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        file["buffers"][0]["uri"] = json!(uri);
        std::fs::write(inner.join("square.gltf"), file.to_string()).unwrap();
        let error = load(&inner.join("square.gltf"), &[]).unwrap_err().to_string();
        assert!(error.contains("outside the scene's folder"), "{error}");
        assert_eq!(load(&inner.join("square.gltf"), &[folder.path().into()]).unwrap().meshes[0].1.triangle_count(), 2);
    }
}

#[test]
fn the_first_camera_and_directional_light_are_found_and_a_point_light_is_named() {
    let scene = read(|file| {
        let light = |index: u32| json!({"KHR_lights_punctual": {"light": index}});
        file["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
        file["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}, {"type": "directional"}]}});
        (file["nodes"][0]["camera"], file["nodes"][0]["extensions"]) = (json!(0), light(0));
        (file["nodes"][1]["rotation"], file["nodes"][1]["extensions"]) = (json!([-0.71, 0, 0, 0.71]), light(1));
    });
    let Scene { staging, warnings, .. } = scene.unwrap();
    assert_eq!(staging.camera, Some((DVec3::X * 10.0, DVec3::NEG_Z, 0.5f32.to_degrees())));
    assert!(staging.sun.unwrap().abs_diff_eq(DVec3::Y, 1e-6));
    assert!(warnings.iter().eq(["point lights and spot lights give no light"]));
}

#[test]
fn a_primitive_reads_only_the_vertices_that_it_uses() {
    let scene = read(|file| {
        let indices = json!({"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"});
        file["accessors"].as_array_mut().unwrap().push(indices);
        file["meshes"][0]["primitives"][0]["indices"] = json!(1);
    });
    let scene = scene.unwrap();
    let primitive = &scene.meshes[0].1.primitives()[0];
    assert_eq!((primitive.vertices.len(), &primitive.triangles[..]), (2, &[[1, 0, 0]][..]));
    assert_eq!(primitive.vertices[1].position, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_rotation_that_is_far_from_a_unit_is_applied_as_stored_with_a_warning() {
    let mut scene = read(|file| file["nodes"][1]["rotation"] = json!([-1, 0, 0, 1])).unwrap();
    assert!(scene.flatten().unwrap().positions().any(|position| position == Vec3::new(10.0, -2.0, -4.0)));
    assert!(scene.warnings.first().unwrap().starts_with("node 1's rotation is not a unit"));
}
