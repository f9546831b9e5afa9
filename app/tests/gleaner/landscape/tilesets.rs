//! Tilesets are drawn, and refined by their own error.

use super::*;

#[test]
#[ignore = "needs real files"]
fn each_real_one_is_drawn_and_has_all_its_triangles_from_near() {
    let expected = read_json(&real_data("tiles/expected.json"));
    for (name, facts) in expected["tilesets"].as_object().unwrap() {
        let mut scene = open(&real_data(&format!("tiles/{name}/tileset.json")));
        // One of them is a wall that faces north.
        let mut camera = scene.camera(None, 1.0);
        camera.eye.z = 2.0 * camera.target.z - camera.eye.z;
        visit(&mut scene, &camera, &settings([96, 96], 1.0));
        let picture = visit(&mut scene, &camera, &settings([96, 96], 0.0));
        assert!(covered(&picture) > 10, "{name}");
        assert_eq!(scene.world.triangle_count(), facts["full_detail"]["triangles"].as_u64().unwrap(), "{name}");
        let distinct = std::collections::BTreeSet::from_iter(&scene.warnings);
        assert_eq!(distinct.len(), scene.warnings.len(), "{:?}", scene.warnings);
    }
}

#[test]
#[ignore = "needs real files"]
fn a_coarse_tile_stands_in_from_afar() {
    let mut scene = open(&real_data("tiles/lod_replace/tileset.json"));
    let mut triangles_from = |metres: f64| {
        scene.settle(glam::DVec3::Y * metres, &Streaming::default(), |_| {}).unwrap();
        scene.world.triangle_count()
    };
    let far = triangles_from(1e6);
    assert!(0 < far && far < triangles_from(0.0));
    assert_eq!(triangles_from(1e6), far);
}
