use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{Lens, Scene, load};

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
    let folder = tempfile::tempdir().unwrap();
    let mut file = square();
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
fn a_finish_is_read_and_its_textures_are_named() {
    let mut scene = read(|file| {
        file["meshes"][0]["primitives"][0]["material"] = json!(0);
        file["materials"] = json!([{"extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 0.5},
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25},
            "KHR_materials_specular": {"specularColorFactor": [1, 0, 0], "specularTexture": {"index": 0}},
            "KHR_materials_ior": {"ior": 2},
        }}]);
    })
    .unwrap();
    let expected = crate::Finish {
        transmission: 0.5,
        clearcoat: 1.0,
        clearcoat_roughness: 0.25,
        specular: 1.0,
        specular_color: Vec3::X,
        ior: 2.0,
    };
    assert_eq!(scene.flatten().unwrap().primitives()[0].material.finish, expected);
    let warning = "the textures of KHR_materials_specular are left out, and its factors apply everywhere";
    assert!(scene.warnings.iter().eq([warning]), "{:?}", scene.warnings);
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
        ("/nodes/1/scale", json!([1, "2", 1]), "nodes[1]: invalid type: string \"2\""),
        ("/nodes/0", json!({"scale": [1e39, 1, 1], "children": [1]}), "node 1 has a transform that is not finite"),
        ("/asset/version", json!("1.0"), "it is glTF 1.0"),
        ("/asset", json!({"version": "2.1", "minVersion": "2.1"}), "it is glTF 2.1"),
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
    let folder = tempfile::tempdir().unwrap();
    let mut file = square();
    let inner = folder.path().join("scene");
    let outside = folder.path().join("outside.bin");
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
        assert_eq!(
            load(&inner.join("square.gltf"), &[folder.path().into()]).unwrap().meshes[0].mesh.triangle_count(),
            2
        );
    }
}

#[test]
fn the_first_camera_and_directional_light_are_found_with_every_point_light() {
    let scene = read(|file| {
        let light = |index: u32| json!({"KHR_lights_punctual": {"light": index}});
        file["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
        file["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}, {"type": "directional"}]}});
        file["nodes"][0]["camera"] = json!(0);
        file["nodes"][0]["extensions"] = light(0);
        file["nodes"][1]["rotation"] = json!([-0.71, 0, 0, 0.71]);
        file["nodes"][1]["extensions"] = light(1);
    });
    let Scene { staging, warnings, .. } = scene.unwrap();
    let lens = Lens {
        eye: DVec3::X * 10.0,
        forward: DVec3::NEG_Z,
        fov_degrees: 0.5f32.to_degrees(),
        near: 0.1,
        roll_degrees: 0.0,
    };
    assert_eq!(staging.camera, Some(lens));
    assert!(staging.sun.unwrap().abs_diff_eq(DVec3::Y, 1e-6));
    let point =
        crate::PlacedLight { light: crate::Light::point(Vec3::ONE, 1.0), position: lens.eye, direction: Vec3::NEG_Z };
    assert_eq!(staging.lights, [point]);
    assert!(warnings.is_empty());
}

#[test]
fn a_primitive_reads_only_the_vertices_that_it_uses() {
    let scene = read(|file| {
        let indices = json!({"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"});
        file["accessors"].as_array_mut().unwrap().push(indices);
        file["meshes"][0]["primitives"][0]["indices"] = json!(1);
    });
    let scene = scene.unwrap();
    let primitive = &scene.meshes[0].mesh.primitives()[0];
    assert_eq!((primitive.vertices.len(), &primitive.triangles[..]), (2, &[[1, 0, 0]][..]));
    assert_eq!(primitive.vertices[1].position, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_rotation_that_is_far_from_a_unit_is_applied_as_stored_with_a_warning() {
    let mut scene = read(|file| file["nodes"][1]["rotation"] = json!([-1, 0, 0, 1])).unwrap();
    assert!(scene.flatten().unwrap().positions().any(|position| position == Vec3::new(10.0, -2.0, -4.0)));
    assert!(scene.warnings.first().unwrap().starts_with("node 1's rotation is not a unit"));
}

#[test]
fn what_the_format_allows_and_what_is_not_drawn_change_nothing() {
    let unusual = corners(|file| {
        file["scenes"].as_array_mut().unwrap().push(json!({"name": "empty"}));
        file["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}]);
        file["nodes"][0]["extras"] = json!("a");
        file["nodes"][1]["extras"] = json!(null);
        file["extras"] = json!([1]);
        file["accessors"][0]["count"] = json!(4.0);
        file["accessors"][0]["max"] = json!([1e308, 0, 0]);
        file["images"] = json!([{"uri": "gone.png"}]);
        file["textures"] = json!([{"source": 0}]);
        file["materials"] = json!([{"emissiveTexture": {"index": 0}}]);
        file["buffers"][0]["uri"] = json!("DE\u{301}JA\u{300} VU.bin");
    });
    assert_eq!(unusual, corners(|_| ()));
}

#[test]
fn a_binary_file_may_have_chunks_of_other_kinds_but_not_be_cut_or_a_pointer() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = square();
    file["buffers"][0] = json!({"byteLength": 24});
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let body = [chunk(b"JSON", file.to_string().as_bytes()), chunk(b"ACME", &[1; 4]), chunk(b"BIN\0", &BYTES)].concat();
    let whole = [b"glTF\x02\0\0\0", &(12 + body.len() as u32).to_le_bytes()[..], &body].concat();
    let read = |bytes: &[u8]| {
        std::fs::write(folder.path().join("a.glb"), bytes).unwrap();
        load(&folder.path().join("a.glb"), &[]).map_err(|error| error.to_string())
    };
    assert_eq!(read(&whole).unwrap().meshes[0].mesh.triangle_count(), 2);
    assert!((4..whole.len()).all(|length| read(&whole[..length]).unwrap_err().contains("cut short")));
    assert!(read(b"version https://git-lfs.github.com/spec/v1\n").unwrap_err().contains("git lfs pull"));
}

#[test]
fn a_plain_node_reads_as_one_that_needs_tidying() {
    let nodes = [
        json!({"name": "a", "translation": [4_510_023.37, 1, -2], "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 0.5]}),
        json!({"matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7.25, 4_510_023.37, 9, 1], "translation": [1, 2, 3]}),
        json!({"matrix": null, "translation": [1, 2, 3]}),
        json!({"scale": [1e300, 1, 1]}),
        json!({"translation": [1e300, 1, 1]}),
    ];
    for mut node in nodes {
        let place = |node: &Value| read(|file| file["nodes"][1] = node.clone()).ok().map(|scene| scene.placements);
        node["mesh"] = json!(0);
        let plain = place(&node);
        node["extras"] = json!(1);
        assert_eq!(plain, place(&node), "{node}");
        assert!(plain.is_some() || node.to_string().contains("300"), "{node}");
    }
}

#[test]
fn a_translation_keeps_its_centimetres_far_from_the_origin() {
    let scene = read(|file| file["nodes"][0]["translation"] = json!([4_510_023.37, 0, 0])).unwrap();
    assert_eq!(scene.placements[0].transform.w_axis.x, 4_510_023.37);
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node_and_a_morph_has_its_stored_weight() {
    let skinned = corners(|file| {
        let halving = glam::Mat4::from_scale(Vec3::splat(0.5)).to_cols_array();
        let uri: String =
            halving.map(f32::to_le_bytes).as_flattened().iter().map(|byte| format!("%{byte:02x}")).collect();
        let mut push = |list: &str, item: Value| file[list].as_array_mut().unwrap().push(item);
        push("buffers", json!({"uri": format!("data:,{uri}"), "byteLength": 64}));
        push("bufferViews", json!({"buffer": 1, "byteLength": 64}));
        push("accessors", json!({"bufferView": 2, "componentType": 5126, "count": 1, "type": "MAT4"}));
        push("accessors", json!({"componentType": 5121, "count": 4, "type": "VEC4"}));
        push(
            "accessors",
            json!({"bufferView": 0, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"}),
        );
        push("nodes", json!({"translation": [10, 1, 0], "scale": [6, 6, 6]}));
        file["scenes"][0]["nodes"] = json!([0, 2]);
        file["nodes"][1]["skin"] = json!(0);
        file["skins"] = json!([{"joints": [2], "inverseBindMatrices": 1}]);
        file["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3});
    });
    let wanted = [[0.0, 1.0], [3.0, 1.0], [0.0, 4.0]];
    assert!(skinned.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5), "{skinned:?}");
    let morphed = corners(|file| {
        file["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
        file["meshes"][0]["weights"] = json!([0.5]);
    });
    assert_eq!(morphed[..3], [[0.0, 0.0], [3.0, 0.0], [0.0, 3.0]]);
}

#[test]
fn a_camera_that_looks_straight_down_keeps_its_heading_and_has_no_roll() {
    let turned = |rotation: glam::Quat| {
        let scene = read(|file| {
            file["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
            file["nodes"][0]["camera"] = json!(0);
            file["nodes"][0]["rotation"] = json!(rotation.to_array());
        });
        scene.unwrap().staging.camera.unwrap()
    };
    for yaw in [0.0, 1.0, 3.0] {
        let lens = turned(glam::Quat::from_rotation_y(yaw) * glam::Quat::from_rotation_x(-90f32.to_radians()));
        let heading = lens.forward.with_y(0.0).normalize();
        assert!(
            lens.roll_degrees == 0.0
                && heading.abs_diff_eq(glam::DQuat::from_rotation_y(yaw.into()) * DVec3::NEG_Z, 1e-3)
        );
    }
    assert!((turned(glam::Quat::from_rotation_z(0.3)).roll_degrees - 0.3f32.to_degrees()).abs() < 1e-3);
}
