//! Strategies, and `verify`.

use std::path::Path;
use std::sync::Arc;

use gleaner::{Camera, CullShader, CullTests, Culler, Plan, Raster, Strategy, Survey};
use serde_json::{Value, json};

use crate::command_line::map_folder;
use crate::support::*;

const ALL: &str = "per-object,instanced,chunked,gpu-frustum,gpu-occlusion";

fn wandering(seed: u64) -> (Set, Vec<Camera>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let set = Set::random(&mut random, 400);
    let camera = |_| Camera::look_at(random_point(&mut random, 40.0), random_point(&mut random, 9.0));
    (set, (0..3).map(camera).collect())
}

#[test]
fn every_built_in_strategy_draws_the_reference_in_its_own_way() {
    let (set, cameras) = wandering(21);
    let exact = with(&settings([160, 120], 0.0), |settings| settings.raster = Raster::Hardware);
    let run = |name: &str| {
        let strategy = Strategy::ALL.iter().find(|strategy| strategy.name() == name).unwrap();
        let settings = with(&exact, |settings| settings.strategy = strategy.clone());
        set.check_path(&cameras, &settings);
        set.count(&look([0.0; 3], [1.0, 0.0, 0.0]), &settings)
    };
    let per_object = run("per-object");
    let instanced = run("instanced");
    let chunked = run("chunked");
    let frustum = run("gpu-frustum");
    let occlusion = run("gpu-occlusion");
    assert_eq!([per_object.instances, instanced.instances, run("none").instances], [400; 3]);
    assert!(chunked.instances < 400, "{chunked:?}");
    assert!(frustum.instances < chunked.instances, "{frustum:?}");
    assert!(occlusion.instances <= frustum.instances, "{occlusion:?}");
    assert_eq!(per_object.draw_calls, 400);
    assert_eq!(instanced.draw_calls, 4);
    assert!(occlusion.draw_calls <= 4, "{occlusion:?}");
}

#[test]
fn each_gpu_test_can_be_switched_off_alone() {
    let (mut set, cameras) = wandering(22);
    set = set.and(cube(glam::Vec3::ZERO), [scaled([8.0, 0.0, 0.0], [1.0, 40.0, 12.0])]);
    let switches: [fn(&mut CullTests); 7] = [
        |_| {},
        |tests| tests.frustum = false,
        |tests| tests.occlusion = false,
        |tests| tests.instances = false,
        |tests| tests.clusters = false,
        |tests| tests.size = false,
        |tests| tests.chunks = false,
    ];
    let drawn = switches.map(|switch| {
        let settings = with(&settings([160, 120], 1.0), |settings| switch(&mut settings.cull_tests));
        set.check_path(&cameras, &settings);
        let stats = count_steadily(&set.world, &look([0.0; 3], [1.0, 0.0, 0.0]), &settings);
        stats.instances + stats.triangles
    });
    assert!(drawn[1..5].iter().all(|&more| more > drawn[0]) && drawn[5..].iter().all(|&n| n >= drawn[0]), "{drawn:?}");
}

struct Own(fn(&Survey, &mut Plan));

impl Culler for Own {
    fn name(&self) -> &str {
        "own"
    }

    fn plan(&self, survey: &Survey) -> Plan {
        let mut plan = Plan::default();
        self.0(survey, &mut plan);
        plan
    }
}

#[test]
fn a_strategy_from_another_crate_and_the_example_shader_cull_and_lose_nothing() {
    let (set, cameras) = wandering(23);
    let on_the_cpu = Own(|survey, plan| {
        plan.selection = Some(survey.select(|chunk| survey.in_frustum(chunk), |one| survey.in_frustum(&one.extent())));
    });
    let in_a_shader = Own(|_, plan| {
        let source = include_str!("../../../examples/culling/two_phase.glsl");
        plan.shader = Some(CullShader::new("two_phase.glsl", source, &[]).unwrap());
    });
    for culler in [on_the_cpu, in_a_shader] {
        let settings =
            with(&settings([160, 120], 1.0), |settings| settings.strategy = Strategy::Custom(Arc::new(culler)));
        set.check_path(&cameras, &settings);
        assert!((1..200).contains(&set.count(&look([0.0; 3], [1.0, 0.0, 0.0]), &settings).instances));
    }
}

fn verify_cleanly(scene: &Path, arguments: &str) {
    let folder = tempfile::tempdir().unwrap();
    succeed(program(folder.path(), &format!("verify --size 160x90 --json v.json --validate {arguments}")).arg(scene));
    let report = read_json(&folder.path().join("v.json"));
    for run in report["runs"].as_array().unwrap() {
        let waste = |key: &str| run["waste"][key].as_u64().unwrap();
        assert_eq!((&run["wrong_pixels"], &run["wrongly_culled"]), (&json!(0), &json!([])));
        assert!((1..=waste("instances_drawn")).contains(&waste("instances_seen")), "{}", run["waste"]);
        assert!((1..=waste("triangles_drawn")).contains(&waste("triangles_seen")), "{}", run["waste"]);
        assert!((0.9..1.1).contains(&run["given_up"]["coverage"].as_f64().unwrap()), "{}", run["given_up"]);
    }
    assert!(!folder.path().join("gleaner-difference.png").exists());
}

#[test]
fn verify_passes_the_built_in_strategies() {
    verify_cleanly("demo:arena".as_ref(), &format!("--strategy {ALL} --path orbit --frames 3"));
    verify_cleanly("demo:squadron".as_ref(), "--strategy chunked,gpu-occlusion --path orbit --frames 3");
}

struct Verdict {
    status: Option<i32>,
    /// Null if none was written.
    report: Value,
    log: String,
    has_picture: bool,
}

/// Runs `verify` with a `keep` that returns `test`, on three signs that are a few pixels each.
fn verify_shader(test: &str, arguments: &str) -> Verdict {
    let folder = map_folder("sign");
    let source = format!("bool keep(Instance instance, View view) {{\n    return {test};\n}}\n");
    std::fs::write(folder.path().join("cull.glsl"), source).unwrap();
    let command = "verify map.json --size 64x64 --camera 0,0,26,0,0,0 --frames 4 --json v.json --validate";
    let output = program(folder.path(), &format!("{command} --cull-shader cull.glsl {arguments}")).output().unwrap();
    let report = folder.path().join("v.json");
    Verdict {
        status: output.status.code(),
        report: if report.exists() { read_json(&report) } else { Value::Null },
        log: stderr(&output),
        has_picture: folder.path().join("gleaner-difference.png").exists(),
    }
}

#[test]
fn verify_names_one_small_object_that_a_shader_drops() {
    let Verdict { status, report, has_picture, .. } = verify_shader("instance.id != uint(LOST)", "--cull-param LOST=2");
    let [lost] = &report["wrongly_culled"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((status, has_picture, &lost["id"], &lost["model"]), (Some(1), true, &json!(2), &json!("sign")));
    assert!((1..6).contains(&lost["pixels"].as_u64().unwrap()) && lost["camera"][2] == 26.0, "{lost}");
}

#[test]
fn verify_catches_a_shader_that_fails_in_one_frame_by_its_own_memory() {
    let Verdict { status, report, .. } =
        verify_shader("instance.id != 1 || view.time < 0.025 || instance_state(instance)++ > 0", "");
    let frames: Vec<bool> = report["wrong_pixels_by_frame"].as_array().unwrap().iter().map(|n| *n != 0).collect();
    assert_eq!((status, frames), (Some(1), vec![false, false, true, false]));
}

#[test]
fn a_shader_that_does_not_compile_is_blamed_by_file_and_line() {
    let Verdict { status, log, .. } = verify_shader("instance.weight > 1", "");
    assert!(status == Some(1) && log.contains("cull.glsl:2:"), "{log}");
}

#[test]
fn shaders_in_a_list_take_their_own_parameters_and_idle_options_are_named() {
    let folder = map_folder("sign");
    for name in ["A", "B"] {
        let source = format!("bool keep(Instance instance, View view) {{ return {name} > 0; }}");
        std::fs::write(folder.path().join(format!("{name}.glsl")), source).unwrap();
    }
    let bench = |more: &str| program(folder.path(), &format!("bench map.json --size 8x8 --frames 1 --plain {more}"));
    let log = stderr(&succeed(&mut bench("--strategy A.glsl,B.glsl --cull-param A=1,B=1 --cull-shader A.glsl")));
    assert!(log.contains("B.glsl is a strategy's only test"), "{log}");
    fails_with(&mut bench("--strategy A.glsl,B.glsl --cull-param A=1,B=1,C=1"), &["parameter called C"]);
    assert!(stderr(&succeed(&mut bench("--cull-param A=1"))).contains("no effect without a shader"));
}

#[test]
fn frozen_culling_keeps_its_view_distance_from_where_it_froze() {
    let set = Set::of(cube(glam::Vec3::ZERO), [at([-1.0, 0.0, -10.0]), at([1.0, 0.0, -30.0])]);
    let live = with(&settings([64, 64], 1.0), |settings| settings.view_distance = 20.0);
    let mut renderer = renderer();
    renderer.settle(&set.world, &look([0.0; 3], [0.0, 0.0, -1.0]), &live).unwrap();
    let frozen = with(&live, |settings| settings.freeze_culling = true);
    let behind = look([0.0, 0.0, -40.0], [0.0; 3]);
    let seen = [frozen, live].map(|settings| {
        let picture = renderer.capture(&set.world, &behind, &settings).unwrap();
        [1, 2].map(|id| pixels_of(&picture, id) > 0)
    });
    assert_eq!(seen, [[true, false], [false, true]]);
}

/// Each `glsl` block is saved under the name in its first line. A command is followed by `# fails` if it should.
#[test]
fn the_tutorials_commands_do_what_it_says() {
    let folder = tempfile::tempdir().unwrap();
    let section = |page: &'static str, title: &str| page.split("\n## ").find(|it| it.starts_with(title)).unwrap();
    let first_steps = section(include_str!("../../../docs/culling-lab.md"), "Tutorial");
    let tutorial = [first_steps, section(include_str!("../../../docs/strategies.md"), "An example")].concat();
    for (kind, text) in tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if kind == "glsl" {
            let name = text.lines().next().unwrap().strip_prefix("// ").unwrap();
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        for line in text.lines().filter(|_| kind == "sh") {
            let (line, remark) = line.split_once('#').unwrap_or((line, ""));
            let mut command = program(folder.path(), line.strip_prefix("gleaner ").unwrap());
            let output = command.args(line.contains("demo:").then_some("--validate")).output().unwrap();
            let fails = remark.trim() == "fails";
            assert_eq!(output.status.code(), Some(fails.into()), "{line}: {}", stderr(&output));
            assert_eq!(String::from_utf8_lossy(&output.stdout).contains("wrongly culled"), fails, "{line}");
        }
    }
    let page = std::fs::read_to_string(folder.path().join("lab.html")).unwrap();
    assert!(page.contains("frustum.glsl") && page.contains("<svg"));
}
