//! Pages and mips come and go within a budget. What is missing is drawn coarser, and a settled frame lacks nothing.

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use gleaner::{Camera, FrameStats, LoadOptions, Material, Mesh, Picture, Renderer, Scene, Settings, Streaming};
use gleaner::{TextureMap, TextureRole, Vertex};
use gleaner_assets::procedural::{self, Plant};
use gleaner_scenes::{AuthoredModel, Blueprint, Catalog, Placement};

use crate::support::*;

const GLOBES: u32 = 12;
const SPACING: f64 = 6.0;
const SIZE: [u32; 2] = [200, 120];

/// A closed ball of 14,000 triangles with a radius of 0.9 to 1.1, and a texture of its own.
fn globe(number: u32) -> Mesh {
    let texel = |i: u32| [(i % 512 * (number + 3)) as u8, (i / 512 * 7) as u8, (number * 20) as u8, 255];
    let mut material = Material::colored(Vec3::ONE);
    material.set_texture(
        TextureRole::BaseColor,
        &TextureMap::from_rgba(512, 300, (0..512 * 300).map(texel).collect()).unwrap(),
    );
    let ball = boulder(60);
    let source = &ball.primitives()[0];
    let with_uv = |vertex: &Vertex| {
        let mut vertex = *vertex;
        vertex.uv[0] = Vec2::new(vertex.position.x, vertex.position.y) / 2.0;
        vertex
    };
    let mut mesh = Mesh::default();
    mesh.add(&material, &Vec::from_iter(source.vertices.iter().map(with_uv)), &source.triangles);
    mesh
}

/// A row of globes along x, with the ids from 1, and then a fence with holes, a plant and the ground.
fn blueprint() -> Blueprint {
    let mut blueprint = Blueprint::default();
    let mut add = |mesh: Mesh, transform| {
        blueprint.placements.push(Placement::new(blueprint.models.len(), transform));
        blueprint.models.push(AuthoredModel::new("model", mesh));
    };
    for number in 0..GLOBES {
        add(globe(number), at([f64::from(number) * SPACING, 0.0, 0.0]));
    }
    let bar = |i: u32| [200, 150, 90, if (i % 300 + i / 300) % 23 < 9 { 255 } else { 0 }];
    let mut fence = Material::colored(Vec3::ONE);
    fence.alpha_cutoff = Some(0.5);
    fence.double_sided = true;
    fence
        .set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(300, 300, (0..90_000).map(bar).collect()).unwrap());
    let mut fence = quad(&fence);
    fence.restyle(&|material| material.make_leafy(0.5));
    add(fence, scaled([3.0, 0.0, -3.0], [3.0; 3]));
    add(Plant::Sunflower.mesh(), at([20.0, -1.2, -40.0]));
    let mut ground = Mesh::default();
    procedural::add_box(&mut ground, &Material::colored(Vec3::splat(0.4)), Vec3::ZERO, Vec3::new(200.0, 1.0, 100.0));
    add(ground, at([30.0, -1.8, 0.0]));
    blueprint
}

fn budget(mebibytes: f64) -> Streaming {
    let mut streaming = Streaming::default();
    streaming.memory_bytes = (mebibytes * f64::from(1 << 20)) as u64;
    streaming
}

fn loaded(streaming: &Streaming) -> Scene {
    let mut scene = scene_of(blueprint(), 1);
    scene.settle(DVec3::ZERO, streaming, |_| {}).unwrap();
    scene
}

fn facing(globe: f64, metres: f64) -> Camera {
    look([globe * SPACING, 0.3, metres], [globe * SPACING, 0.0, 0.0])
}

fn capture(renderer: &mut Renderer, scene: &Scene, camera: &Camera, settings: &Settings) -> (Picture, FrameStats) {
    let picture = renderer.capture(&scene.world, camera, settings).unwrap();
    (picture, renderer.take_stats().pop().unwrap())
}

fn held_bytes(stats: &FrameStats) -> u64 {
    stats.residency.instance_bytes + stats.residency.pool_bytes + stats.residency.texture_bytes
}

#[test]
fn a_settled_frame_is_the_one_with_everything_resident_wherever_the_camera_has_been() {
    let streaming = budget(6.0);
    let settings = with(&settings(SIZE, 0.25), |settings| {
        settings.shadow_size = 128;
        settings.shadow_distance = 20.0;
    });
    let mut cameras = Vec::from_iter((0..GLOBES).map(|globe| facing(globe.into(), 2.0)));
    cameras.extend([
        look([-6.0, 2.0, 4.0], [10.0, 0.0, -6.0]),
        look([3.0, 0.0, -1.5], [3.0, 0.0, -3.0]),
        facing(0.0, 2.0),
    ]);
    let mut renderer = renderer();
    let whole = loaded(&Streaming::default());
    let expected = Vec::from_iter(cameras.iter().map(|camera| capture(&mut renderer, &whole, camera, &settings)));
    let paged = loaded(&streaming);
    for (camera, (expected, whole_stats)) in cameras.iter().zip(expected) {
        let (picture, stats) = capture(&mut renderer, &paged, camera, &settings);
        assert!(!whole_stats.residency.is_paged && held_bytes(&whole_stats) > streaming.memory_bytes * 3 / 2);
        assert!(
            stats.residency.is_paged && !stats.residency.is_short() && stats.missing == 0,
            "{} {:?}",
            stats.missing,
            stats.residency
        );
        assert!(held_bytes(&stats) <= streaming.memory_bytes, "{stats:?}");
        assert!(picture.ids == expected.ids && picture.depths == expected.depths, "{camera:?}");
        assert_eq!(differing(&picture, &expected, 2).len(), 0, "{camera:?}");
    }
}

#[test]
fn a_live_flight_that_outruns_its_pages_shows_no_hole_and_then_catches_up() {
    let mut streaming = budget(6.0);
    streaming.model_bytes_per_frame = 60_000;
    let mut scene = loaded(&streaming);
    let settings = settings(SIZE, 0.1);
    let mut renderer = renderer();
    let mut draw = |scene: &mut Scene, camera: &Camera| {
        scene.stream(camera.eye, &streaming).unwrap();
        renderer.draw(&scene.world, camera, &settings).unwrap();
        (renderer.last_picture(&scene.world).unwrap(), renderer.take_stats().pop().unwrap())
    };
    let mut triangle_counts = std::collections::BTreeSet::new();
    for frame in 0..10 * GLOBES {
        let globe = frame / 10;
        let (picture, stats) = draw(&mut scene, &facing(globe.into(), 3.0));
        // Even its coarsest level covers this disc, and a crack would show the sky or the ground in it.
        let from_middle = |i: u32| Vec2::new((i % SIZE[0]) as f32 - 99.5, (i / SIZE[0]) as f32 - 59.5).length();
        let mut disc = (0..SIZE[0] * SIZE[1]).filter(|&i| from_middle(i) < 26.0);
        assert!(disc.all(|i| picture.ids[i as usize] == globe + 1), "frame {frame}");
        assert!(held_bytes(&stats) <= streaming.memory_bytes && (frame % 10 > 0 || stats.missing > 0), "{stats:?}");
        triangle_counts.insert(stats.triangles);
    }
    assert!(triangle_counts.len() > 5, "{triangle_counts:?}");
    let camera = facing(2.0, 3.0);
    let (caught_up, _) = (0..2000).map(|_| draw(&mut scene, &camera)).find(|(_, stats)| stats.missing == 0).unwrap();
    assert!(caught_up.depths == renderer.capture(&scene.world, &camera, &settings).unwrap().depths);
}

#[test]
fn a_view_that_cannot_fit_loses_detail_evenly_and_no_instance() {
    let streaming = budget(1.5);
    let camera = look([33.0, 1.0, 36.0], [33.0, 0.0, 0.0]);
    let settings = with(&settings([600, 300], 0.0), |settings| settings.mipmaps = false);
    let mut renderer = renderer();
    let (expected, _) = capture(&mut renderer, &loaded(&Streaming::default()), &camera, &settings);
    let scene = loaded(&streaming);
    let (picture, stats) = capture(&mut renderer, &scene, &camera, &settings);
    assert!(
        stats.residency.shortfall.error_pixels > 0.0 && stats.residency.shortfall.dropped_mips > 0 && stats.missing > 0,
        "{stats:?}"
    );
    assert!(held_bytes(&stats) <= streaming.memory_bytes && scene.memory_horizon().is_none(), "{stats:?}");
    for id in 1..=GLOBES {
        let share = pixels_of(&picture, id) as f32 / pixels_of(&expected, id) as f32;
        assert!((0.93..1.07).contains(&share), "globe {id} has {share}");
    }
    capture(&mut renderer, &scene, &facing(3.0, 2.0), &settings);
    assert!(capture(&mut renderer, &scene, &camera, &settings).0 == picture);
}

fn pack_into(path: &Path) -> Vec<u8> {
    Catalog::of(blueprint(), "globes".as_ref(), 1).unwrap().pack(&LoadOptions::default(), path, &mut |_| {}).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn pages_that_are_damaged_or_cut_off_are_named_and_drawn_coarser() {
    let folder = tempfile::tempdir().unwrap();
    let good = pack_into(&folder.path().join("good.gworld"));
    let number = |place: usize| u32::from_le_bytes(good[place..place + 4].try_into().unwrap()) as usize;
    let first_page = number(20) + number(28);
    let mut damaged = good.clone();
    (first_page + 500..good.len()).step_by(3000).for_each(|place| damaged[place] ^= 0x10);
    std::fs::write(folder.path().join("damaged.gworld"), damaged).unwrap();
    std::fs::write(folder.path().join("cut.gworld"), &good[..first_page + 100]).unwrap();

    let render = |name: &str, budget: u32| {
        let view = "--size 64x64 --plain --lod-error 0 --camera 0,0,3,0,0,0 --pick 32,32 -o out.png --json out.json";
        let output = succeed(&mut program(folder.path(), &format!("render {name} {view} --memory-budget {budget}")));
        assert!(String::from_utf8_lossy(&output.stdout).contains("id 1,"));
        (stderr(&output), read_json(&folder.path().join("out.json"))["triangles"]["drawn"].as_u64().unwrap())
    };
    let (message, all_triangles) = render("good.gworld", 500);
    assert_eq!(message, "");
    for (name, budget) in [("damaged.gworld", 500), ("cut.gworld", 8)] {
        let (message, triangles) = render(name, budget);
        assert!(message.contains(&format!("{name}: ")) && message.contains("a coarser level is drawn"), "{message}");
        assert!((10..all_triangles / 2).contains(&triangles), "{triangles} of {all_triangles}");
        let listing = succeed(&mut program(folder.path(), &format!("inspect {name}"))).stdout;
        assert!(String::from_utf8_lossy(&listing).contains("is damaged"));
        fails_with(&mut program(folder.path(), &format!("pack {name} -o good.gworld")), &[name, "is damaged"]);
    }
    assert!(std::fs::read(folder.path().join("good.gworld")).unwrap() == good);
}

#[test]
fn bench_waits_for_streaming_or_says_how_far_behind_it_was_and_verify_checks_a_paged_world() {
    let folder = tempfile::tempdir().unwrap();
    pack_into(&folder.path().join("globes.gworld"));
    let keys = [(0, 0), (1, 66)]
        .map(|(time, x)| serde_json::json!({"time": time, "eye": [x, 0, 3], "target": [x, 0, 0], "fov": 60}));
    std::fs::write(folder.path().join("path.json"), serde_json::json!({"schema": 1, "keys": keys}).to_string())
        .unwrap();
    let flight = "globes.gworld --size 96x64 --plain --path path.json --frames 12 --memory-budget 6";
    let bench = |more: &str| {
        let output = succeed(&mut program(folder.path(), &format!("bench {flight} --json out.json {more}")));
        (stderr(&output), read_json(&folder.path().join("out.json")))
    };
    let (message, settled) = bench("");
    let streaming = &settled["streaming"];
    assert!(message.is_empty() && streaming["missing"] == 0 && streaming["paged"] == true, "{message} {streaming}");
    assert!(settled["samples"].as_array().unwrap().iter().all(|frame| frame["triangles"].as_u64() > Some(100)));
    let (message, live) = bench("--streaming live");
    assert!(message.contains("streaming was behind") && live["streaming"]["missing"].as_u64() > Some(0), "{message}");
    succeed(&mut program(folder.path(), &format!("verify {flight} --view-distance 10")));
}

#[test]
fn a_sparse_world_costs_under_eighty_bytes_an_instance_and_is_drawn_where_it_stands() {
    let place = |i: u32| {
        scaled([f64::from(i % 50) * 64.0 - 1600.0, f64::from(i % 2) * 40.0, f64::from(i / 50) * 64.0], [30.0; 3])
    };
    let mut blueprint = Blueprint::default();
    blueprint.models.push(AuthoredModel::new("cube", cube(Vec3::ZERO)));
    blueprint.placements.extend((0..2500).map(|i| Placement::new(0, place(i))));
    let mut scene = scene_of(blueprint, 1);
    scene.settle(DVec3::ZERO, &Streaming::default(), |_| {}).unwrap();
    let mut renderer = renderer();
    let (picture, stats) =
        capture(&mut renderer, &scene, &look([0.0, 3500.0, 1600.0], [0.0, 0.0, 1601.0]), &settings([400; 2], 1.0));
    assert!(stats.residency.instance_bytes < 50 * 2500, "{}", stats.residency.instance_bytes);
    assert!((1..=2500).all(|id| picture.ids.contains(&id)));
    for i in [0, 1234, 2499] {
        let hit = renderer.pick_ray(&scene.world, place(i).position + DVec3::Y * 100.0, DVec3::NEG_Y).unwrap().unwrap();
        assert!(hit.id == i + 1 && hit.position.distance(place(i).position + DVec3::Y * 15.0) < 0.01, "{hit:?}");
    }
}
