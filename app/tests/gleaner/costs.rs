//! What each model costs, and the gates and budgets that rest on that.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use gleaner::{Diagram, ModelCost, Strategy};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_models_counts_add_up_to_the_frames_with_every_strategy() {
    let set = Set::random(&mut fastrand::Rng::with_seed(3), 400);
    let camera = look([0.0, 5.0, 70.0], [0.0; 3]);
    let mut renderer = renderer();
    for (strategy, render_scale) in Strategy::ALL.iter().zip([1.0, 0.7, 1.5].into_iter().cycle()) {
        let settings = with(&settings([150, 100], 1.0), |settings| {
            settings.strategy = strategy.clone();
            settings.render_scale = render_scale;
            settings.count_models = true;
            settings.shadow_size = 128;
            settings.keep_shadows = false;
        });
        renderer.settle(&set.world, &camera, &settings).unwrap();
        let picture = renderer.capture(&set.world, &camera, &settings).unwrap();
        let stats = renderer.take_stats().pop().unwrap();
        let costs = renderer.model_costs().unwrap();
        let sum = |count: fn(&ModelCost) -> u64| costs.iter().map(count).sum::<u64>();
        let sums = [sum(|cost| cost.instances), sum(|cost| cost.triangles), sum(|cost| cost.shadow_triangles)];
        assert_eq!(sums, [stats.instances, stats.triangles, stats.shadow_triangles], "{strategy:?}");
        assert!(costs.len() == 4 && !sums.contains(&0));
        for (cost, first_id) in costs.iter().zip([1, 101, 201, 301]) {
            let pixels = picture.ids.iter().filter(|id| (first_id..first_id + 100).contains(*id)).count();
            assert_eq!(cost.pixels, pixels as u64, "{strategy:?}");
        }
    }
    renderer.settle(&set.world, &camera, &settings([8, 8], 1.0)).unwrap();
    assert!(renderer.model_costs().is_err() && renderer.last_picture(&set.world).is_ok());
}

#[test]
fn the_heat_view_is_warmer_where_a_model_has_more_triangles() {
    let set = Set::of(cube(Vec3::ZERO), [at([-1.5, 0.0, 0.0])]).and(boulder(200), [at([1.5, 0.0, 0.0])]);
    let settings = with(&settings([64, 32], 0.0), |settings| settings.diagram = Some(Diagram::Cost));
    let picture = set.draw(&look([0.0, 0.0, 5.0], [0.0; 3]), &settings);
    let [cheap, dear] = [24, 40].map(|column| picture.colors[16 * 64 + column]);
    assert!(cheap[2] > 150 && cheap[1] < 50 && dear[1] > 100 && dear[2] < 50, "{cheap:?} {dear:?}");
}

fn sum_of(models: &Value, key: &str) -> u64 {
    models.as_array().unwrap().iter().map(|model| model[key].as_u64().unwrap()).sum()
}

/// A wood of `trees` fans with so many triangles each, and a rock.
fn write_wood(folder: &Path, trees: usize, triangles: usize) {
    let write_model = |name: &str, triangles: usize| {
        let angle = |corner: usize| std::f32::consts::TAU * corner as f32 / triangles as f32;
        let mut text = String::from("v 0 1 0.5\n");
        text.extend(
            (0..triangles).map(|corner| format!("v {} {} 0\n", angle(corner).cos(), 1.0 + angle(corner).sin())),
        );
        text.extend((0..triangles).map(|corner| format!("f 1 {} {}\n", corner + 2, (corner + 1) % triangles + 2)));
        std::fs::create_dir_all(folder.join("models").join(name)).unwrap();
        std::fs::write(folder.join("models").join(name).join("model.obj"), text).unwrap();
    };
    write_model("tree", triangles);
    write_model("rock", 4);
    let node = |name: &str, x: usize, y: usize| json!({"name": name, "type": "Object3D", "position": [2 * x, 2 * y, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
    let nodes = (0..trees).map(|index| node("tree", index % 7, index / 7)).chain([node("rock", 7, 0)]);
    std::fs::write(folder.join("map.json"), nodes.collect::<Value>().to_string()).unwrap();
}

const VIEW: &str = "map.json --size 64x64 --camera 7,7,20,7,7,0 --lod-error 0";

#[test]
fn a_reports_models_agree_with_its_id_buffer_and_its_totals() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_wood(folder, 40, 8);
    succeed(&mut program(folder, &format!("render {VIEW} -o out.png --ids ids.npy --json r.json --validate")));
    let report = read_json(&folder.join("r.json"));
    let ids: Vec<u32> = bytemuck::pod_collect_to_vec(&std::fs::read(folder.join("ids.npy")).unwrap()[128..]);
    let mut pixels = BTreeMap::new();
    for id in ids.into_iter().filter(|&id| id != 0) {
        *pixels.entry(if id == 41 { "rock" } else { "tree" }).or_insert(0) += 1;
    }
    let [tree, rock] = &report["models"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(json!({"tree": tree["pixels"], "rock": rock["pixels"]}), json!(pixels));
    assert_eq!(json!([tree["name"], tree["instances"], tree["triangles"]]), json!(["tree", 40, 320]));
    assert_eq!(report["triangles"]["drawn"], sum_of(&report["models"], "triangles"));

    let outputs = "--json b.json --html b.html --models-csv b.csv --hide-dearest 1 --validate";
    let output = succeed(&mut program(folder, &format!("bench {VIEW} --frames 3 {outputs}")));
    let report = read_json(&folder.join("b.json"));
    let models = &report["counts"]["models"];
    assert_eq!(report["triangles"]["drawn"], sum_of(&report["models"], "triangles"));
    assert_eq!(json!([models[0]["triangles"], models[0]["most"]["triangles"]]), json!([960, 320]));
    assert!(models[0]["hiding_saves_ms"].is_f64() && models[1]["hiding_saves_ms"].is_null());
    assert!(sum_of(models, "shadow_triangles") > 0 && String::from_utf8_lossy(&output.stdout).contains("hiding saves"));
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    assert!(text("b.html").contains("<td>tree</td><td>40</td><td>320</td>") && text("b.csv").lines().count() == 7);
}

#[test]
fn the_gate_on_counts_passes_a_rerun_and_names_the_model_that_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let bench = |more: &str| succeed(&mut program(folder, &format!("bench {VIEW} --frames 2 --plain {more}")));
    let run_gate = |gate: &str| {
        let output = program(folder, &format!("compare before.json after.json {gate}")).output().unwrap();
        (!output.status.success()).then(|| stderr(&output).lines().last().unwrap().to_owned())
    };
    let fault_with = |trees: usize, triangles: usize, more: &str| {
        write_wood(folder, trees, triangles);
        bench(&format!("--json after.json {more}"));
        run_gate("--gate counts")
    };
    write_wood(folder, 40, 12);
    bench("--json before.json");
    assert_eq!(fault_with(40, 12, ""), None);
    assert_eq!(fault_with(40, 8, ""), None);
    assert!(fault_with(40, 24, "").unwrap().contains("\"tree\" has 1,920 triangles, 100.0% more"));
    assert!(fault_with(42, 12, "").unwrap().contains("\"tree\" has 84 instances, 5.0% more"));
    assert_eq!(run_gate("--gate counts --fail-above 6"), None);
    assert!(fault_with(10, 12, "").unwrap().contains("\"tree\" has 2"));
    assert!(fault_with(40, 12, "--hide rock").unwrap().contains("these differ: hide"));

    std::fs::remove_dir_all(folder.join("models/tree")).unwrap();
    bench("--json after.json");
    for gate in ["--gate counts", "--fail-above 1000"] {
        assert!(
            run_gate(gate).is_some_and(|fault| fault.contains("a new warning") && fault.contains("tree")),
            "{gate}"
        );
    }
    for command in ["render map.json --size 8x8 -o out.png", "inspect map.json", "pack map.json -o out.gworld"] {
        let output = program(folder, &format!("{command} --strict")).output().unwrap();
        assert!(output.status.code() == Some(1) && stderr(&output).contains("--strict"), "{command}");
    }
    assert!(!folder.join("out.png").exists() && !folder.join("out.gworld").exists());
}

#[test]
fn bench_holds_a_scene_to_its_budget_even_once_it_is_packed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_wood(folder, 40, 8);
    let bench = |budget: &str| {
        std::fs::write(folder.join("gleaner.toml"), format!("[budget]\n{budget}")).unwrap();
        program(folder, &format!("bench {VIEW} --frames 1 --plain"))
    };
    let within = succeed(&mut bench("triangles = 324\nmodels.tree.instances = 40\nmodels.trea.instances = 1"));
    assert!(stderr(&within).contains("\"trea\" has a budget"));
    fails_with(&mut bench("triangles = 323\ngpu_memory_mib = 0"), &["324 triangles", "MiB"]);
    fails_with(&mut bench("models.tree.instances = 39"), &["\"tree\" draws 40 instances", "39"]);
    succeed(&mut program(folder, "pack map.json -o map.gworld"));
    let packed = VIEW.replace("json", "gworld");
    fails_with(&mut program(folder, &format!("bench {packed} --frames 1 --plain")), &["\"tree\" draws 40 instances"]);
}

#[test]
fn a_hot_spots_options_show_what_was_counted_there() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_wood(folder, 40, 8);
    let grid = "--grid 2 --area 0,5,14,25 --directions 4 --frames 1 --json h.json --html h.html";
    succeed(&mut program(folder, &format!("hotspots map.json --size 32x32 --plain {grid}")));
    let report = read_json(&folder.join("h.json"));
    let eyes: Vec<_> =
        report["viewpoints"].as_array().unwrap().iter().map(|it| [&it["camera"][0], &it["camera"][2]]).collect();
    assert_eq!(json!(eyes), json!([[7.0, 10.0], [7.0, 20.0]]));
    let hottest = &report["hot_spots"][0];
    let options = hottest["options"].as_str().unwrap();
    succeed(&mut program(folder, &format!("render map.json --size 32x32 --plain {options} -o out.png --json r.json")));
    assert_eq!(read_json(&folder.join("r.json"))["triangles"]["drawn"], hottest["triangles"]);
    assert!(std::fs::read_to_string(folder.join("h.html")).unwrap().contains(options));
}
