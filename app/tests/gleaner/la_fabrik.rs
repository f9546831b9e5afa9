//! The real map. It is not part of the project, so these tests are skipped, and say so, where it is missing.

use gleaner::{LoadOptions, Raster, Scene};
use gleaner_world::Blueprint;
use serde_json::json;

use crate::reference;
use crate::support::*;

const CAMERAS: [[[f64; 3]; 2]; 2] = [[[-30.0, 5.0, -112.0], [10.0, 8.0, 2.0]], [[-20.0, 45.0, -175.0], [0.0; 3]]];

#[test]
fn inspect_counts_the_map() {
    let Some(map) = real_data("la-fabrik/map.json") else { return };
    let folder = tempfile::tempdir().unwrap();
    succeed(program(folder.path(), "inspect --json report.json").arg(map));
    let report = read_json(&folder.path().join("report.json"));
    assert_eq!((&report["instances"], &report["triangles"]), (&json!(2484), &json!(33_995_652)));
    let generator = report["models"].as_array().unwrap().iter().find(|model| model["name"] == "generateur").unwrap();
    assert_eq!((&generator["source_primitives"], &generator["merged_primitives"]), (&json!(3152), &json!(8)));
}

#[test]
fn the_map_agrees_with_a_ray_caster_and_culling_changes_nothing() {
    let Some(map) = real_data("la-fabrik/map.json") else { return };
    let mut options = LoadOptions::default();
    options.cache = None;
    let blueprint = Blueprint::read(&map, &options, &mut |_| {}).unwrap();
    let instances: Vec<_> =
        blueprint.placements.iter().map(|at| (&*blueprint.models[at.model].1, at.transform)).collect();
    let mut set = Set { world: Scene::load(&map, &options, |_| {}).unwrap().world, ..Set::default() };
    let cameras = CAMERAS.map(|[eye, target]| look(eye, target));
    for (camera, raster) in cameras.iter().zip([Raster::Hardware, Raster::Compute]) {
        let picture = set.draw(camera, &with(&settings([480, 270], 0.0), |settings| settings.raster = raster));
        let [ids, _] = reference::agreement(&picture, &reference::cast(&instances, camera, [480, 270]));
        println!("{raster:?}: {ids} of ids");
        assert!(ids > 0.99, "{raster:?}: {ids}");
    }
    set.check_path(&[cameras[0], cameras[0], cameras[1]], &settings([480, 270], 1.0));
}
