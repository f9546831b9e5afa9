//! Tilesets from other programs, against what another reader found in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use serde::Deserialize;
use serde_json::Value;

use super::{assert_near, bounds_of, corners, opened, read, walk};
use crate::hierarchy::Refinement;
use crate::tileset::format::Document;
use crate::tileset::globe::Geodetic;
use crate::tileset::volume::Volume;

/// In metres. The expected bounds are rounded to millimetres.
const TOLERANCE: f64 = 0.002;

/// Real files that are not part of the project: under `GLEANER_TEST_DATA`, or `../shared/data` beside the checkout.
fn real_data(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("GLEANER_TEST_DATA").map_or_else(beside, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; GLEANER_TEST_DATA names the folder of real files", path.display());
    path
}

fn vector(value: &Value) -> DVec3 {
    DVec3::deserialize(value).unwrap()
}

/// To east, north and up at the origin that the expected bounds have, which is not the root's centre.
fn tileset_to_expected(expected: &Value) -> DAffine3 {
    let Some(origin) = expected.get("origin_lon_lat_height").map(vector) else { return DAffine3::IDENTITY };
    let origin = Geodetic { longitude: origin.x.to_radians(), latitude: origin.y.to_radians(), height: origin.z };
    DAffine3::from_mat3_translation(origin.axes(), origin.position()).inverse()
}

fn check(path: &Path, expected: &Value) {
    let blueprint = read(path).unwrap();
    let opened = opened(&blueprint);
    assert!(
        blueprint.warnings.iter().all(|warning| warning.contains("KHR_techniques_webgl")),
        "{:?}",
        blueprint.warnings
    );
    let root = Document::parse(&std::fs::read(path).unwrap()).unwrap().root;
    let to_tileset = Volume::of(&root.bounding_volume).unwrap().tileset_to_world(root.transform()).inverse();
    let to_expected = tileset_to_expected(expected) * to_tileset;
    let moved = |points: &[DVec3], by: DAffine3| bounds_of(points.iter().map(|&point| by.transform_point3(point)));
    let extent = |entry: &Value| [vector(&entry["min"]), vector(&entry["max"])];
    assert_near(&[DVec3::Y, DVec3::NEG_Z].map(|way| to_expected.transform_vector3(way)), &[DVec3::Z, DVec3::Y], 1e-4);

    let tiles = walk(&*opened.hierarchy);
    assert_eq!(tiles.len(), expected["tiles"]);
    assert_eq!(tiles.iter().map(|tile| tile.level).max().unwrap(), expected["deepest_level"]);
    let filled = Vec::from_iter(tiles.iter().filter(|tile| tile.facts.has_content));
    assert_eq!(filled.len(), expected["content_count"]);
    let mut full_detail = Vec::new();
    let mut ids = Vec::new();
    for (tile, entry) in filled.iter().zip(expected["contents"].as_array().unwrap()) {
        let content = opened.hierarchy.content(&tile.facts).unwrap();
        let corners = corners(&content);
        assert!(blueprint.files.iter().any(|file| file.ends_with(entry["uri"].as_str().unwrap())), "{entry}");
        assert_eq!(
            [tile.level, corners.len() as u64 / 3],
            ["level", "triangles"].map(|key| entry[key].as_u64().unwrap())
        );
        assert_near(&moved(&corners, to_expected), &extent(entry), TOLERANCE);
        let error = if tile.is_leaf { 0.0 } else { entry["geometric_error"].as_f64().unwrap() };
        assert!((tile.facts.error - error).abs() < 1e-5, "{entry}");
        let slack = expected["furthest_outside_declared_volume"].as_f64().unwrap() + TOLERANCE;
        let [min, max] = tile.facts.bounds;
        assert!(corners.iter().all(|corner| corner.clamp(min, max).abs_diff_eq(*corner, slack)), "{entry}");
        let copies = Vec::from_iter(content.meshes.iter().flat_map(|mesh| &mesh.copies).map(|copy| copy.id));
        assert!(copies.len() as u64 >= entry["instances"].as_u64().unwrap(), "{entry}");
        assert_eq!(tile.is_leaf || tile.facts.refinement == Refinement::Add, entry["in_full_detail"]);
        if entry["in_full_detail"] == true {
            full_detail.extend(corners);
            ids.extend(copies);
        }
    }

    let whole = &expected["full_detail"];
    assert!(opened.is_counted_whole);
    assert_eq!(opened.triangles, whole["triangles"]);
    assert_eq!(opened.instances as usize, BTreeSet::from_iter(ids).len());
    assert_near(&opened.bounds, &bounds_of(full_detail.iter().copied()), 1e-6);
    assert_near(&moved(&full_detail, to_expected), &extent(whole), TOLERANCE);
    if whole.get("ecef_min").is_some() {
        assert_near(
            &moved(&full_detail, to_tileset),
            &["ecef_min", "ecef_max"].map(|key| vector(&whole[key])),
            TOLERANCE,
        );
    }
}

#[test]
#[ignore = "needs real tilesets, from GLEANER_TEST_DATA"]
fn real_tilesets_have_their_expected_tiles_triangles_and_bounds() {
    let folder = real_data("tiles");
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let tilesets = expected["tilesets"].as_object().unwrap();
    assert!(!tilesets.is_empty());
    for (name, expected) in tilesets {
        println!("{name}");
        check(&folder.join(name).join("tileset.json"), expected);
    }
}

#[test]
#[ignore = "needs real tilesets, from GLEANER_TEST_DATA"]
fn content_that_needs_webgl_shaders_is_drawn_with_its_texture_and_a_warning() {
    let blueprint = read(&real_data("tiles/trees_i3dm/tileset.json")).unwrap();
    let hierarchy = &opened(&blueprint).hierarchy;
    let content = hierarchy.content(&hierarchy.root()).unwrap();
    assert_eq!(content.warnings, blueprint.warnings);
    assert!(content.warnings[0].contains("tree_billboard.i3dm: the shaders of KHR_techniques_webgl"));
    let material = content.meshes[0].mesh.materials().next().unwrap();
    assert!(material.textures[0].is_some() && material.metallic == 0.0);
}
