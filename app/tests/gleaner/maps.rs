//! A map's config, its light models and its doctor.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use gleaner::{Model, Preset};
use serde_json::json;

use crate::command_line::{RENDER, ids_across, map_folder};
use crate::support::*;

/// Copies the model `sign` under another name.
pub fn copy_sign(folder: &Path, name: &str) {
    std::fs::create_dir(folder.join("models").join(name)).unwrap();
    for file in ["model.gltf", "corners.bin"] {
        std::fs::copy(folder.join("models/sign").join(file), folder.join("models").join(name).join(file)).unwrap();
    }
}

#[test]
fn a_config_beside_the_map_gives_aliases_and_families_and_hiding_changes_no_file() {
    let folder = map_folder("board");
    copy_sign(folder.path(), "post");
    let config = "aliases.board = 'post'\n[models]\nsign.families = ['props', 'signs']\npost.families = ['props']";
    std::fs::write(folder.path().join("gleaner.toml"), config).unwrap();
    let files = || ["map.json", "gleaner.toml"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    let before = files();
    for (hide, ids) in [("signs", &[0, 3, 0][..]), ("props", &[0]), ("post", &[0, 1, 0, 2, 0])] {
        assert_eq!(stderr(&succeed(&mut program(folder.path(), &format!("{RENDER} --hide {hide}")))), "");
        assert_eq!(ids_across(&folder), ids);
    }
    assert_eq!(files(), before);
    std::fs::write(folder.path().join("gleaner.toml"), "aliases.board = 'post'\nmodels.post.stream = false").unwrap();
    succeed(&mut program(folder.path(), &format!("{RENDER} --view-distance 1")));
    assert_eq!(ids_across(&folder), [0, 3, 0]);
    for text in [
        "wind.direction = nan",
        "sun.elevation = 91",
        "fires = [{ position = [inf, 0, 0] }]",
        "models.sign.motion.spin = [nan, 0, 0]",
    ] {
        std::fs::write(folder.path().join("gleaner.toml"), text).unwrap();
        fails_with(&mut program(folder.path(), "pack map.json -o map.gworld"), &["gleaner.toml: ", "not finite"]);
    }
    std::fs::write(folder.path().join("gleaner.toml"), "\n[modles]").unwrap();
    fails_with(&mut program(folder.path(), "inspect map.json"), &["gleaner.toml: line 2", "did you mean `models`"]);
}

#[test]
fn inspect_finds_each_kind_of_problem() {
    let folder = map_folder("sign");
    let names = ["sign", "sign", "lost", "torn", "blank", "post"];
    let map = names.map(|name| json!({"name": name, "type": "Object3D", "position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}));
    std::fs::write(folder.path().join("map.json"), json!(map).to_string()).unwrap();
    for name in ["sign-LOD", "torn", "blank", "post", "spare", "ghost-LOD"] {
        copy_sign(folder.path(), name);
    }
    let models = folder.path().join("models");
    std::fs::create_dir(models.join("post-LOD")).unwrap();
    std::fs::remove_file(models.join("torn/corners.bin")).unwrap();
    let mut blank = read_json(&models.join("blank/model.gltf"));
    blank["images"] = json!([{"uri": "paint.png"}]);
    blank["textures"] = json!([{"source": 0}]);
    blank["materials"] = json!([{"emissiveTexture": {"index": 0}}]);
    blank["meshes"][0]["primitives"][0]["material"] = json!(0);
    std::fs::write(models.join("blank/model.gltf"), blank.to_string()).unwrap();

    succeed(&mut program(folder.path(), "inspect map.json --json report.json"));
    let report = read_json(&folder.path().join("report.json"));
    let problems: Vec<&str> =
        report["problems"].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect();
    let expected = [
        "lost: no model.glb",
        "buffer 0: models/torn/corners.bin",
        "image 0 is left out: models/blank/paint.png",
        "post-LOD: no model.glb",
        "sign-LOD: no simpler",
        "ghost-LOD: a low-detail version, but there is no model",
        "spare: this model is never placed",
        "a duplicate of \"sign\"",
    ];
    assert!(
        problems.len() == 8 && problems.iter().zip(expected).all(|(text, part)| text.contains(part)),
        "{problems:#?}"
    );
}

/// The regular model is one quad and the low-detail one a cube, so the triangles drawn tell which each instance used.
#[test]
fn a_model_turns_to_low_detail_beyond_the_presets_distance_singly_or_a_square_at_a_time() {
    let low_detail_count = |preset: Preset, by_chunk: bool, eye_x: f64| {
        // The first two share a 35 m square, and the third lies in the one before.
        let mut set =
            Set::of(quad(&gleaner::Material::colored(Vec3::ONE)), [10.0, 30.0, -12.0].map(|x| at([x, 0.0, 1.0])));
        set.world.set_light_version(set.groups[0].model, Some(Arc::new(Model::cook(&cube(Vec3::ZERO))))).unwrap();
        let settings = with(&settings([16, 16], 0.0), |settings| {
            settings.use_preset(preset);
            settings.view_distance = 99.0;
            settings.light_by_chunk = by_chunk;
            settings.strategy = gleaner::Strategy::None;
        });
        (set.count(&look([eye_x, 50.0, 1.0], [0.0; 3]), &settings).triangles - 6) / 10
    };
    assert_eq!([0.0, -0.1].map(|x| low_detail_count(Preset::High, false, x)), [2, 3]);
    assert_eq!([0.0, -0.1].map(|x| low_detail_count(Preset::High, true, x)), [1, 3]);
    assert_eq!([Preset::Low, Preset::Ultra, Preset::Max].map(|preset| low_detail_count(preset, false, 9.9)), [3, 2, 0]);
}

#[test]
fn a_gltfs_nodes_share_a_model_despite_rounded_matrices_and_can_be_ignored_by_name() {
    let folder = map_folder("sign");
    let folder = folder.path().join("models/sign");
    let node = |i: u8| {
        let turned = glam::Mat4::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), f32::from(i) / 3.0);
        let matrix = turned.to_cols_array().map(|value| (value * 1e3).round() / 1e3);
        json!({"mesh": 0, "name": format!("n{i}"), "matrix": matrix})
    };
    let mut file = read_json(&folder.join("model.gltf"));
    file["nodes"] = (0..12).map(node).collect();
    file["scenes"][0]["nodes"] = (0..12).collect();
    std::fs::write(folder.join("model.gltf"), file.to_string()).unwrap();
    std::fs::write(folder.join("rules.toml"), "nodes.ignore = ['n3']").unwrap();
    succeed(&mut program(&folder, "inspect model.gltf --config rules.toml --json report.json"));
    let report = read_json(&folder.join("report.json"));
    assert_eq!((report["models"].as_array().unwrap().len(), &report["instances"]), (1, &json!(11)));
}

fn problems(folder: &Path) -> String {
    succeed(&mut program(folder, "inspect map.json --json report.json"));
    read_json(&folder.join("report.json"))["problems"].to_string()
}

#[test]
fn a_rule_that_matches_nothing_is_a_problem() {
    let folder = map_folder("sign");
    std::fs::write(folder.path().join("gleaner.toml"), "nodes.ignore = ['sgin']\naliases.bord = 'sign'").unwrap();
    let problems = problems(folder.path());
    assert!(problems.contains("sgin\\\" is ignored") && problems.contains("bord\\\" has an alias"), "{problems}");
}

#[test]
fn a_name_in_two_encodings_of_its_accent_is_one_model_and_one_family() {
    let [composed, decomposed] = ["\u{e9}pi", "e\u{301}pi"];
    let folder = map_folder(decomposed);
    copy_sign(folder.path(), composed);
    let mut map = read_json(&folder.path().join("map.json"));
    map[0]["name"] = json!(composed);
    std::fs::write(folder.path().join("map.json"), map.to_string()).unwrap();
    std::fs::write(folder.path().join("gleaner.toml"), format!("models.'{decomposed}'.families = ['bl\u{e9}']"))
        .unwrap();
    assert_eq!(problems(folder.path()), "[]");
    assert_eq!(read_json(&folder.path().join("report.json"))["models"].as_array().unwrap().len(), 2);
    for name in [composed, decomposed, "ble\u{301}"] {
        succeed(&mut program(folder.path(), &format!("{RENDER} --hide {name}")));
        assert_eq!(ids_across(&folder), [0, 2, 0]);
    }
}
