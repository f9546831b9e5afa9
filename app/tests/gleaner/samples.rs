//! Real glTF files from many exporters. They are not part of the project, so these tests are ignored by default.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use gleaner::{Camera, LoadOptions, Picture, Scene};

use crate::support::*;

/// How a model's first file was drawn.
struct FirstVariant {
    camera: Camera,
    picture: Picture,
}

/// Some models are glass in only one of their variants. So a file that has glass is copied to `scratch`, with the
/// extensions for glass and lacquer under names that are ignored.
fn without_glass(path: PathBuf, scratch: &Path) -> PathBuf {
    const GLASS: &str = "KHR_materials_transmission";
    let Some(text) = std::fs::read_to_string(&path).ok().filter(|text| text.contains(GLASS)) else { return path };
    for entry in std::fs::read_dir(path.parent().unwrap()).unwrap().map(Result::unwrap) {
        std::fs::write(scratch.join(entry.file_name()), std::fs::read(entry.path()).unwrap()).unwrap();
    }
    let copy = scratch.join(path.file_name().unwrap());
    std::fs::write(&copy, text.replace(GLASS, "NO_glass").replace("KHR_materials_clearcoat", "NO_lacquer")).unwrap();
    copy
}

/// Each file must match its folder's `expected.json`, and draw like the others under its first folder.
fn check_folder(name: &str) {
    let folder = real_data(name);
    let mut options = LoadOptions::default();
    options.cache = Some(model_cache());
    options.max_texture_size = Some(128);
    let mut firsts = BTreeMap::<&str, FirstVariant>::new();
    let expected = read_json(&folder.join("expected.json"));
    let mut faults = Vec::new();
    for (file, facts) in expected["files"].as_object().unwrap() {
        let scratch = tempfile::tempdir().unwrap();
        let scene = Scene::load(without_glass(folder.join(file), scratch.path()), &options, |_| {}).unwrap();
        let counts = [scene.triangle_count(), scene.instance_count()];
        let corners = ["min", "max"].map(|key| serde_json::from_value::<DVec3>(facts["bbox"][key].clone()).unwrap());
        let bounds = scene.bounds();
        let slack = 1e-4 * corners[0].distance(corners[1]);
        let counted = facts["triangles"] == counts[0] && facts["mesh_instances"] == counts[1];
        if !counted || (0..2).any(|i| !bounds[i].abs_diff_eq(corners[i], slack)) {
            faults.push(format!("{file}: {counts:?} in {bounds:?}, against {facts}"));
        }
        let model = file.split('/').next().unwrap();
        let camera = firsts.get(model).map_or(scene.camera(None, 1.0), |first| first.camera);
        let picture = draw(&scene.world, &camera, &settings([96, 96], 0.25));
        let first = &firsts.entry(model).or_insert(FirstVariant { camera, picture: picture.clone() }).picture;
        let channels = |picture: &Picture| picture.colors.as_flattened().to_vec();
        let sum: usize = channels(first).into_iter().zip(channels(&picture)).map(|(a, b)| a.abs_diff(b) as usize).sum();
        // Of 255. The lossy textures of the stained-glass lamp come nearest to it.
        if sum >= 10 * 3 * covered(&picture) {
            faults.push(format!("{file}: {} pixels differ from its first variant's by {sum}", covered(&picture)));
        }
    }
    assert!(faults.is_empty() && !firsts.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs Khronos's glTF samples, from GLEANER_TEST_DATA"]
fn every_feature_test_matches_its_figures_and_its_variants() {
    check_folder("gltf");
}

#[test]
#[ignore = "needs artists' models, from GLEANER_TEST_DATA"]
fn every_artists_model_matches_its_figures() {
    check_folder("models");
}

#[test]
#[ignore = "needs whole glTF scenes, from GLEANER_TEST_DATA"]
fn every_scene_matches_its_figures_and_its_variants() {
    check_folder("scenes");
}
