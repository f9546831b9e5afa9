//! Culling shaders with buffers, passes and detail of their own, and the published baselines.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use gleaner::{Camera, CullShader, CullTests, Culler, Material, Plan, Settings, Strategy, Survey, Transform};
use serde_json::json;

use crate::command_line::map_folder;
use crate::support::*;

struct WithShader(CullShader);

impl Culler for WithShader {
    fn name(&self) -> &str {
        "shader"
    }

    fn plan(&self, _: &Survey) -> Plan {
        let mut plan = Plan::default();
        plan.tests = CullTests::ALL;
        plan.tests.occlusion = false;
        plan.shader = Some(self.0.clone());
        plan
    }
}

fn compiled(source: &str) -> CullShader {
    CullShader::new("own.glsl", source, &[]).unwrap()
}

fn using(shader: CullShader) -> Settings {
    with(&settings([96, 64], 1.0), |settings| settings.strategy = Strategy::Custom(Arc::new(WithShader(shader))))
}

fn ahead() -> Camera {
    look([0.0, 0.0, 10.0], [0.0; 3])
}

#[test]
fn passes_run_in_order_and_their_buffers_last_from_frame_to_frame() {
    let shader = compiled(
        "#pragma buffer uint order[2]
        #pragma buffer uint pixels_of[instances]
        #pragma buffer float nearest[tiles(32)]
        #pragma buffer uint allowed[4]
        #pragma pass third after over 1
        #pragma pass first before over 1
        #pragma pass second between over 1
        #pragma pass count after over pixels
        #pragma pass measure after over tiles(32)
        void first(uint index, View view) { order(0) = order(0) * 10 + 1; order(99)++; }
        void second(uint index, View view) { order(0) = order(0) * 10 + 2; }
        void third(uint index, View view) { order(0) = order(0) * 10 + 3; }
        void count(uvec2 pixel, View view) { if (pixel_slot(pixel) != NO_SLOT) atomicAdd(pixels_of(pixel_slot(pixel)), 1); }
        void measure(uvec2 tile, View view) { nearest(tile) = pixel_distance(tile * 32 + uvec2(16, 0)); }
        bool keep(Instance instance, View view) { return allowed(instance.id) != 0; }",
    );
    let set = Set::of(cube(Vec3::ZERO), [at([0.0; 3]), at([3.0, 0.0, 0.0])]);
    let settings = using(shader.with_contents("allowed", [0, 1, 0]).unwrap());
    let mut renderer = renderer();
    renderer.draw(&set.world, &ahead(), &settings).unwrap();
    renderer.draw(&set.world, &ahead(), &settings).unwrap();
    let picture = renderer.last_picture(&set.world).unwrap();
    assert!(pixels_of(&picture, 1) > 20 && pixels_of(&picture, 2) == 0);
    assert_eq!(renderer.strategy_buffer("order").unwrap(), [123_123, 2]);
    assert_eq!(renderer.strategy_buffer("pixels_of").unwrap().iter().sum::<u32>() as usize, 2 * covered(&picture));
    let nearest: Vec<f32> = renderer.strategy_buffer("nearest").unwrap().into_iter().map(f32::from_bits).collect();
    assert!(nearest.len() == 6 && nearest[0].is_infinite() && (nearest[4] - 9.5).abs() < 1e-3, "{nearest:?}");

    renderer.draw(&set.world, &ahead(), &using(shader.with_contents("allowed", [0, 0, 1]).unwrap())).unwrap();
    assert!(pixels_of(&renderer.last_picture(&set.world).unwrap(), 2) > 20);
    assert_eq!(renderer.strategy_buffer("order").unwrap()[1], 3);
    let too_long = using(shader.with_contents("allowed", [0; 5]).unwrap());
    assert!(renderer.draw(&set.world, &ahead(), &too_long).unwrap_err().to_string().contains("`allowed` holds 4"));
    assert!(shader.with_contents("absent", [0]).is_err());
}

#[test]
fn a_shader_sees_oriented_boxes_cones_and_the_cameras_step() {
    let shader = compiled(
        "#pragma buffer vec3 seen[4]
        bool keep(Instance instance, View view) {
            seen(0) = instance.axes[0];
            seen(1) = view.moved;
            vec3 pixel = to_pixel(instance.center);
            seen(2) = from_pixel(pixel.xy, pixel.z) + view.eye;
            return true;
        }
        bool keep_cluster(Cluster cluster, View view) { seen(3) = cluster.cone_axis * (1.0 - cluster.cone_sine); return true; }",
    );
    let rotation = Quat::from_rotation_y(0.5);
    let turned = Transform { position: DVec3::new(1.0, 2.0, 0.0), rotation, scale: Vec3::splat(4.0) };
    let set = Set::of(quad(&Material::colored(Vec3::ONE)), [turned]);
    let settings = using(shader);
    let mut renderer = renderer();
    renderer.draw(&set.world, &look([-1.0, 0.5, 12.0], [3.0, 0.0, 0.0]), &settings).unwrap();
    renderer.draw(&set.world, &ahead(), &settings).unwrap();
    let seen: Vec<Vec3> = bytemuck::pod_collect_to_vec(&renderer.strategy_buffer("seen").unwrap());
    let expected = [rotation * Vec3::X * 2.0, Vec3::new(1.0, -0.5, -2.0), Vec3::new(1.0, 2.0, 0.0), rotation * Vec3::Z];
    assert!(seen.iter().zip(expected).all(|(seen, expected)| seen.distance(expected) < 0.03), "{seen:?}");
}

#[test]
fn a_shader_chooses_each_instances_detail_as_the_lod_error_would() {
    let set = Set::of(boulder(60), [scaled([0.0; 3], [3.0; 3])]);
    let triangles = |settings: &Settings| set.count(&ahead(), settings).triangles;
    let counts = [0.0, 1.0, 4.0].map(|factor: f32| {
        let source =
            format!("#pragma lod factor\nfloat factor(Instance instance, View view) {{ return {factor:?} * 1.3; }}");
        let chosen = triangles(&using(compiled(&source)));
        let settings =
            with(&settings([96, 64], factor.max(1e-12)), |settings| settings.strategy = Strategy::GpuFrustum);
        assert_eq!(chosen, triangles(&settings), "{factor}");
        chosen
    });
    assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
}

#[test]
fn what_cannot_be_bound_or_called_is_refused_by_name_and_line() {
    let keep = "bool keep(Instance instance, View view) { return true; }\n";
    for (line, cause) in [
        ("layout(binding = 0, std430) readonly buffer Visible { uint flags[]; } visible;", "buffer `Visible`"),
        ("layout(set = 2, binding = 7) uniform sampler2D heights;", "uniform `heights`"),
        ("layout(push_constant) uniform Pushed { float reach; };", "uniform `Pushed`"),
        ("#pragma buffer double flags[4]", "not `double`"),
        ("#pragma buffer uint flags[many]", "not `many`"),
        ("#pragma buffer uint keep[4]", "`keep` is taken"),
        ("#pragma pass absent before over 1", "no function `absent`"),
        ("#pragma pass keep sometime over 1", "not `sometime`"),
        ("#pragma pass keep after over pixels", "`void keep(uvec2, View)`"),
    ] {
        let error = CullShader::new("own.glsl", &format!("{keep}{line}\n"), &[]).unwrap_err().to_string();
        assert!(error.starts_with("own.glsl:2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn raster_boxes_lose_nothing_and_both_shader_baselines_cull_what_a_wall_hides() {
    let mut random = fastrand::Rng::with_seed(8);
    let set = Set::random(&mut random, 400).and(cube(Vec3::ZERO), [scaled([8.0, 0.0, 0.0], [1.0, 60.0, 60.0])]);
    let cameras: Vec<_> = (0..4).map(|_| Camera::look_at(random_point(&mut random, 40.0), DVec3::ZERO)).collect();
    let boxes = using(compiled(include_str!("../../../examples/culling/raster_boxes.glsl")));
    let reprojected = using(compiled(include_str!("../../../examples/culling/reprojected_depth.glsl")));
    set.check_path(&cameras, &boxes);
    let at_the_wall = look([0.0; 3], [1.0, 0.0, 0.0]);
    let in_frustum = set.count(&at_the_wall, &with(&boxes, |settings| settings.strategy = Strategy::GpuFrustum));
    for settings in [boxes, reprojected] {
        let drawn = count_steadily(&set.world, &at_the_wall, &settings).instances;
        assert!((1..in_frustum.instances / 3).contains(&drawn), "{drawn} of {}", in_frustum.instances);
    }
}

#[test]
fn masked_occlusion_loses_nothing_and_keeps_less_than_the_frustum_does() {
    let example = Path::new(env!("CARGO_BIN_EXE_gleaner")).with_file_name("examples").join("masked_occlusion");
    let folder = tempfile::tempdir().unwrap();
    let arguments = "verify demo:riverhurst --strategy gpu-frustum,masked-occlusion --path walk --frames 3 --size 403x230 --lod-error 0.25 --json v.json";
    let mut command = Command::new(example);
    succeed(command.args(arguments.split(' ')).current_dir(folder.path()).env("GLEANER_CACHE", model_cache()));
    let report = read_json(&folder.path().join("v.json"));
    let [frustum, masked] = [0, 1].map(|run| report["runs"][run]["visible_set"]["false_positives"].as_u64().unwrap());
    assert!(masked < frustum * 9 / 10, "{masked} against {frustum}");
}

#[test]
fn verify_applies_the_strategy_in_every_figure_and_fails_if_it_checked_nothing() {
    let folder = map_folder("sign");
    let folder = folder.path();
    std::fs::write(folder.join("none.glsl"), "bool keep(Instance instance, View view) { return false; }").unwrap();
    let verify = |more: &str| program(folder, &format!("verify map.json --size 64x32 --frames 2 --json v.json {more}"));
    let output = verify("--cull-shader none.glsl --camera 0,0,3,0,0,0 --csv v.csv").output().unwrap();
    let report = read_json(&folder.join("v.json"));
    assert_eq!((output.status.code(), &report["given_up"]["coverage"]), (Some(1), &json!(0.0)));
    assert_eq!(report["visible_set"], json!({"drawn": 0, "visible": 6, "false_positives": 0, "false_negatives": 6}));
    assert!(std::fs::read_to_string(folder.join("v.csv")).unwrap().trim().ends_with(",0,3,0,3"));
    succeed(&mut verify("--strategy none --camera 0,0,0.5,0,0,0"));
    let one_of_three = json!({"drawn": 6, "visible": 2, "false_positives": 4, "false_negatives": 0});
    assert_eq!(read_json(&folder.join("v.json"))["visible_set"], one_of_three);
    fails_with(&mut verify("--camera 0,500,0,0,1000,1"), &["nothing was checked"]);

    let coarse = "#pragma lod factor\nfloat factor(Instance instance, View view) { return 8 << (instance.id + view.frame) % 3; }";
    std::fs::write(folder.join("coarse.glsl"), coarse).unwrap();
    succeed(&mut program(
        folder,
        "verify demo:riverhurst --size 96x54 --frames 2 --cull-shader coarse.glsl --validate",
    ));
}

#[test]
fn square_brackets_on_a_buffer_get_a_hint() {
    let source = "#pragma buffer uint kept[models]\nbool keep(Instance instance, View view) { return kept[0] > 0; }";
    let folder = crate::command_line::map_folder("sign");
    std::fs::write(folder.path().join("own.glsl"), source).unwrap();
    fails_with(
        &mut program(folder.path(), "render map.json --cull-shader own.glsl -o x.png"),
        &["own.glsl:2", "`kept(index)`"],
    );
}
