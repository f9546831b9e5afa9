//! Tilesets that the tests write.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3};
use gleaner_assets::LoadErrorKind;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{assert_near, bounds_of, corners, opened, read, walk};
use crate::hierarchy::Refinement;
use crate::tileset::globe::Geodetic;
use crate::tileset::is_tileset;
use crate::{Blueprint, LoadOptions};

/// Those of the triangle in [`glb`]. With y up, they are where they are in the world.
const TRIANGLE: [DVec3; 3] = [DVec3::ZERO, DVec3::X, DVec3::new(0.0, 2.0, 0.0)];

struct Folder(tempfile::TempDir);

impl Folder {
    /// It has `a.glb`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.glb", glb(TRIANGLE, json!({})));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn write_tileset(&self, name: &str, root: Value) -> PathBuf {
        self.write(name, json!({"root": tile(root), "asset": {"version": "1.1"}}).to_string())
    }

    fn open(&self, root: Value) -> Blueprint {
        read(&self.write_tileset("tileset.json", root)).unwrap()
    }

    /// Of a tileset whose only content is this.
    fn corners_of(&self, content: Vec<u8>) -> Vec<DVec3> {
        self.write("content.bin", content);
        root_corners(&self.open(json!({"content": {"uri": "content.bin?v=2"}})))
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn tile(members: Value) -> Value {
    merged(json!({"boundingVolume": {"box": [0, 0, 0, 8, 0, 0, 0, 8, 0, 0, 0, 8]}, "geometricError": 4}), members)
}

fn root_corners(blueprint: &Blueprint) -> Vec<DVec3> {
    let hierarchy = &opened(blueprint).hierarchy;
    corners(&hierarchy.content(&hierarchy.root()).unwrap())
}

fn floats(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
}

/// A header of its magic, its version, its length and these words, and then the body.
fn container(magic: &[u8], version: usize, words: &[usize], body: &[&[u8]]) -> Vec<u8> {
    let body = body.concat();
    let header = [&[version, 12 + 4 * words.len() + body.len()], words].concat();
    [magic, &Vec::from_iter(header.iter().flat_map(|&word| (word as u32).to_le_bytes())), &body].concat()
}

fn glb(triangle: [DVec3; 3], members: Value) -> Vec<u8> {
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36}],
    });
    let text = merged(document, members).to_string();
    let positions = floats(triangle.map(|corner| corner.to_array()).as_flattened());
    container(b"glTF", 2, &[text.len()], &[b"JSON", text.as_bytes(), &36u32.to_le_bytes(), b"BIN\0", &positions])
}

fn b3dm(features: Value, body: &[u8]) -> Vec<u8> {
    let text = features.to_string();
    container(b"b3dm", 1, &[text.len(), body.len(), 0, 0], &[text.as_bytes(), body, &glb(TRIANGLE, json!({}))])
}

fn i3dm(features: Value, body: &[u8], uri: &str) -> Vec<u8> {
    let text = features.to_string();
    container(b"i3dm", 1, &[text.len(), body.len(), 0, 0, 0], &[text.as_bytes(), body, uri.as_bytes()])
}

fn cmpt(inner: &[&[u8]]) -> Vec<u8> {
    container(b"cmpt", 1, &[inner.len()], inner)
}

#[test]
fn a_json_file_is_a_tileset_only_with_an_asset_and_a_root() {
    let folder = Folder::new();
    for (text, expected) in [
        ("\u{feff}{\"asset\": {}, \"name\": \"x\", \"root\": ", true),
        (r#"{"root": {"children": []}, "asset": {}}"#, true),
        (r#"{"name": "root", "asset": 1, "children": [{"root": 1}]}"#, false),
        (r#"[{"asset": {}, "root": {}}]"#, false),
    ] {
        assert_eq!(is_tileset(&folder.write("scene.json", text)), expected, "{text}");
    }
    let blueprint = folder.open(json!({"content": {"url": "a.glb"}}));
    assert_eq!([&blueprint.models[0].name, &blueprint.models[0].families[0]], ["tileset"; 2]);
    assert!(blueprint.placements.is_empty() && blueprint.warnings.is_empty());
}

#[test]
fn each_form_of_b3dm_has_its_centre_and_east_north_up_become_the_worlds_axes() {
    let folder = Folder::new();
    let plain = glb(TRIANGLE, json!({}));
    let batch_table = br#"{"id":[0]}"#;
    for old in [&[1, batch_table.len()][..], &[batch_table.len(), 0, 1]] {
        assert_near(&folder.corners_of(container(b"b3dm", 1, old, &[batch_table, &plain])), &TRIANGLE, 1e-6);
    }
    let in_gltf = json!({"extensionsRequired": ["CESIUM_RTC"], "extensions": {"CESIUM_RTC": {"center": [1, 2, 3]}}});
    for content in [
        b3dm(json!({"RTC_CENTER": [1, 2, 3]}), &[]),
        b3dm(json!({"RTC_CENTER": {"byteOffset": 4}}), &floats(&[9.0, 1.0, 2.0, 3.0])),
        cmpt(&[&cmpt(&[&glb(TRIANGLE, in_gltf)])]),
    ] {
        assert_near(&folder.corners_of(content), &TRIANGLE.map(|corner| corner + DVec3::new(1.0, 3.0, -2.0)), 1e-6);
    }
    for (axis, up) in [("X", DVec3::X), ("Y", DVec3::Y), ("Z", DVec3::Z)] {
        folder.write("b.glb", glb([DVec3::ZERO, DVec3::ONE, up], json!({})));
        let document = json!({"asset": {"gltfUpAxis": axis}, "root": tile(json!({"content": {"uri": "b.glb"}}))});
        let corners = root_corners(&read(&folder.write("tileset.json", document.to_string())).unwrap());
        assert_near(&corners[2..], &[DVec3::Y], 1e-6);
    }
}

#[test]
fn instances_are_scaled_and_share_a_model_that_they_name() {
    let folder = Folder::new();
    let at = |offset: usize| json!({"byteOffset": offset});
    let features = json!({"INSTANCES_LENGTH": 1, "POSITION": at(0), "SCALE": at(12), "SCALE_NON_UNIFORM": at(16)});
    folder.write("in/one.i3dm", i3dm(features, &floats(&[5.0, 0.0, 0.0, 2.0, 3.0, 1.0, 0.5]), "../a.glb  \0"));
    let blueprint = folder.open(json!({"contents": [{"uri": "in/one.i3dm"}, {"uri": "in\\ONE.i3dm"}]}));
    let hierarchy = &opened(&blueprint).hierarchy;
    let content = hierarchy.content(&hierarchy.root()).unwrap();
    let expected = [DVec3::X * 5.0, DVec3::X * 11.0, DVec3::new(5.0, 2.0, 0.0)];
    assert_near(&corners(&content), &expected.repeat(2), 1e-5);
    assert!(Arc::ptr_eq(&content.meshes[0].mesh, &content.meshes[1].mesh));
}

#[test]
fn transforms_compose_scale_the_error_and_may_shear() {
    let folder = Folder::new();
    let mut shear = DMat4::IDENTITY;
    shear.z_axis.x = 1.0;
    let child = tile(json!({"transform": shear, "content": {"uri": "a.glb"}}));
    let doubling = DMat4::from_translation(DVec3::Z * 10.0) * DMat4::from_scale(DVec3::splat(2.0));
    let sphere = json!({"sphere": [1, 0, 0, 5]});
    let root =
        json!({"transform": doubling, "boundingVolume": sphere, "content": {"uri": "a.glb"}, "children": [child]});
    let blueprint = folder.open(root);
    let opened = opened(&blueprint);
    let root = opened.hierarchy.root();
    assert_eq!((root.error, root.refinement), (8.0, Refinement::Replace));
    assert_near(&root.bounds, &[DVec3::new(-8.0, 0.0, -10.0), DVec3::new(12.0, 20.0, 10.0)], 1e-9);
    assert_eq!([opened.instances, opened.triangles], [1, 1]);
    assert_near(&opened.bounds, &[DVec3::Y * 10.0, DVec3::new(4.0, 14.0, 0.0)], 1e-5);
}

#[test]
fn a_tileset_on_the_globe_stands_upright_at_the_origin() {
    let folder = Folder::new();
    let place = Geodetic { longitude: 2.6, latitude: -0.6, height: 700.0 };
    let transform = DMat4::from(DAffine3::from_mat3_translation(place.axes(), place.position()));
    let placed = folder.open(json!({"transform": transform, "content": {"uri": "a.glb"}}));
    assert_near(&root_corners(&placed), &TRIANGLE.map(|corner| corner + DVec3::Y * 700.0), 1e-5);

    // Vertices that are relative to the Earth's centre, on whole metres so that floats hold them.
    let far = TRIANGLE.map(|corner| corner + place.position().round());
    folder.write("far.glb", glb(far.map(|corner| DVec3::new(corner.x, corner.z, -corner.y)), json!({})));
    let sphere = json!({"sphere": place.position().extend(9.0)});
    let unplaced = folder.open(json!({"boundingVolume": sphere, "content": {"uri": "far.glb"}}));
    let local = far.map(|corner| place.axes().transpose() * (corner - place.position()));
    assert_near(&root_corners(&unplaced), &local.map(|at| DVec3::new(at.x, at.z + 700.0, -at.y)), 1e-4);

    // This region crosses the antimeridian, and the ground in its middle is its highest.
    let region = json!({"region": [PI - 0.01, -0.01, 0.01 - PI, 0.01, 0, 0]});
    let [min, max] = opened(&folder.open(json!({"boundingVolume": region}))).bounds;
    assert!(max.y >= 0.0 && (63_700.0..65_000.0).contains(&max.x) && (min.x + max.x).abs() < 1e-3, "{min} {max}");
}

#[test]
fn an_empty_tile_leads_on_where_there_would_be_a_hole_and_else_keeps_its_error() {
    let folder = Folder::new();
    let leaf = tile(json!({"content": {"uri": "a.glb"}}));
    folder.write_tileset("more.json", json!({"children": [leaf]}));
    for (refine, of_empty) in [("REPLACE", f64::INFINITY), ("ADD", 4.0)] {
        let link = tile(json!({"content": {"uri": "more.json"}}));
        let filled = tile(json!({"refine": refine, "content": {"uri": "a.glb"}, "children": [link]}));
        let tiles = walk(&*opened(&folder.open(json!({"children": [filled]}))).hierarchy);
        let errors = Vec::from_iter(tiles.iter().map(|tile| tile.facts.error));
        assert_eq!(errors, [f64::INFINITY, 4.0, f64::INFINITY, of_empty, 0.0]);
    }
}

fn implicit(scheme: &str, subtree_levels: u32, levels: u32, subtrees: &str, content: &str) -> Value {
    let tiling = json!({
        "subdivisionScheme": scheme,
        "subtreeLevels": subtree_levels,
        "availableLevels": levels,
        "subtrees": {"uri": subtrees},
    });
    json!({"implicitTiling": tiling, "content": {"uri": content}})
}

fn full_subtree() -> Value {
    let all = json!({"constant": 1});
    json!({"tileAvailability": all, "contentAvailability": [all], "childSubtreeAvailability": all})
}

#[test]
fn an_octree_follows_the_bits_of_json_subtrees() {
    let folder = Folder::new();
    // The root has the child at x = z = 1, and that has the subtree at y = z = 1 within it.
    folder.write("trees/bits.bin", [0b0100_0001, 0, 0, 0, 0, 0, 0, 0b0100_0000, 0, 0]);
    let first = json!({
        "buffers": [{"uri": "bits.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 2}, {"buffer": 0, "byteOffset": 2, "byteLength": 8}],
        "tileAvailability": {"bitstream": 0},
        "childSubtreeAvailability": {"bitstream": 1},
    });
    folder.write("trees/0-0-0-0.json", first.to_string());
    folder.write("trees/2-2-1-3.json", full_subtree().to_string());
    folder.write("2/2/1/3.glb", glb(TRIANGLE, json!({})));
    let blueprint = folder.open(implicit("OCTREE", 2, 3, "trees/{level}-{x}-{y}-{z}.json", "{level}/{x}/{y}/{z}.glb"));
    let tiles = walk(&*opened(&blueprint).hierarchy);
    assert_eq!(Vec::from_iter(tiles.iter().map(|tile| tile.facts.has_content)), [false, false, true]);
    assert_near(&tiles[2].facts.bounds, &[DVec3::new(0.0, 4.0, 0.0), DVec3::new(4.0, 8.0, 4.0)], 1e-9);
    assert_eq!((opened(&blueprint).triangles, blueprint.warnings.len()), (1, 0));
}

#[test]
fn a_vast_tileset_opens_unread_and_gives_the_same_ids_to_any_thread_in_any_order() {
    let folder = Folder::new();
    folder.write("all.json", full_subtree().to_string());
    let root = implicit("QUADTREE", 5, 30, "all.json", "a.glb");
    let blueprints = [folder.open(root.clone()), folder.open(root)];
    let first = opened(&blueprints[0]);
    assert!(!first.is_counted_whole && (1..100).contains(&first.instances));
    assert_eq!(first.bounds, [DVec3::splat(-8.0), DVec3::splat(8.0)]);

    let id_of_deepest = |blueprint: &Blueprint, corner: usize| {
        let hierarchy = &opened(blueprint).hierarchy;
        let below = |tile: &_| hierarchy.children(tile).unwrap().get(corner).copied();
        let line = Vec::from_iter(std::iter::successors(Some(hierarchy.root()), below));
        assert_eq!((line.len(), line[3].error), (30, 0.5));
        hierarchy.content(&line[29]).unwrap().meshes[0].copies[0].id
    };
    let in_parallel: Vec<u32> = (0..4).into_par_iter().map(|corner| id_of_deepest(&blueprints[0], corner)).collect();
    for corner in (0..4).rev() {
        assert_eq!(blueprints.each_ref().map(|blueprint| id_of_deepest(blueprint, corner)), [in_parallel[corner]; 2]);
    }
    assert_eq!(BTreeSet::from_iter(in_parallel).len(), 4);
}

#[test]
fn tiles_that_cannot_be_drawn_are_named_and_the_others_still_are() {
    let folder = Folder::new();
    folder.write("cloud.pnts", container(b"pnts", 1, &[0; 4], &[]));
    let children = ["a.glb", "lost.b3dm", "cloud.pnts"].map(|uri| tile(json!({"content": {"uri": uri}})));
    let blueprint = folder.open(json!({"children": children}));
    assert_eq!(opened(&blueprint).bounds.map(DVec3::round), bounds_of(TRIANGLE));
    let [cloud, lost] = &blueprint.warnings[..] else { panic!("{:?}", blueprint.warnings) };
    assert!(cloud.ends_with("cloud.pnts: point clouds are not drawn") && lost.contains("lost.b3dm: "), "{lost}");
}

#[test]
fn a_uri_leaves_the_tilesets_folder_only_where_it_is_allowed() {
    let folder = Folder::new();
    let path = folder.write_tileset("inner/tileset.json", json!({"content": {"uri": "../a.glb"}}));
    assert_eq!(read(&path).unwrap_err().kind(), LoadErrorKind::Unreadable);
    let options = LoadOptions { allow_files: vec![folder.0.path().into()], ..LoadOptions::default() };
    assert_eq!(opened(&Blueprint::read(&path, &options, &mut |_| {}).unwrap()).triangles, 1);
}

#[test]
fn a_tileset_that_cannot_be_used_is_refused_with_the_file_and_the_cause() {
    use LoadErrorKind::{Malformed, TooLarge, Unsupported};
    let folder = Folder::new();
    let content = |uri: &str| json!({"content": {"uri": uri}});
    let file = |name: &str, bytes: Vec<u8>| {
        folder.write(name, bytes);
        content(name)
    };
    let instances = |count: u64| i3dm(json!({"INSTANCES_LENGTH": count, "POSITION": {"byteOffset": 0}}), &[], "a.glb");
    folder.write_tileset("back.json", content("./tileset.json"));
    for link in 0..300 {
        folder.write_tileset(&format!("{link}.json"), content(&format!("{}.json", link + 1)));
    }
    folder.write("cut.subtree", b"subt\x01\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0");
    for (root, kind, cause) in [
        (content("back.json"), Malformed, "tileset.json: the tileset leads back to itself"),
        (content("0.json"), TooLarge, "levels of tiles"),
        ((0..70).fold(json!({}), |below, _| json!({"children": [tile(below)]})), Malformed, "nest more than"),
        (content("https://tiles.invalid/a.glb"), Unsupported, "is not a local file"),
        (json!({"boundingVolume": {}}), Unsupported, "no box, region or sphere"),
        (json!({"boundingVolume": {"region": [10, 50, 11, 51, 0, 9]}}), Malformed, "not radians"),
        (json!({"boundingVolume": {"sphere": [0, 0, 0, 1e300]}}), TooLarge, "beyond a billion"),
        (json!({"refine": "MIX"}), Malformed, "unknown variant"),
        (implicit("OCTREE", 21, 30, "x", "y"), TooLarge, "levels in a subtree"),
        (implicit("OCTREE", 2, 4, "cut.subtree", "y"), Malformed, "cut.subtree: not a valid subtree: it is cut short"),
        (file("cut.b3dm", b3dm(json!({}), &[])[..60].into()), Malformed, "cut.b3dm: it is cut short"),
        (file("far.b3dm", b3dm(json!({"RTC_CENTER": [1e12, 0, 0]}), &[])), TooLarge, "beyond a billion"),
        (file("few.i3dm", instances(9)), Malformed, "few.i3dm: its POSITION reaches past"),
        (file("many.i3dm", instances(1 << 40)), TooLarge, "instances; the limit"),
        (file("deep.cmpt", (0..9).fold(cmpt(&[]), |inner, _| cmpt(&[&inner]))), TooLarge, "nest more than 8"),
        (file("hollow.cmpt", container(b"cmpt", 1, &[1 << 30], &[&[0; 12]])), Malformed, "cut short"),
        (file("packed.b3dm", vec![0x1f, 0x8b, 8, 0]), Unsupported, "gzip"),
    ] {
        let error = read(&folder.write_tileset("tileset.json", root)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.kind(), kind, "{error}");
    }
}
