//! Streaming and edits upload little, lose nothing and leak nothing.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};
use gleaner::measure::Movers;
use gleaner::{Camera, Instance, Material, Model, Renderer, Scene, Streaming, World};
use gleaner_assets::Encoding;
use gleaner_scenes::{AuthoredModel, Blueprint, Placement};

use crate::materials::slot;
use crate::support::*;

/// Six fields along x, 64 m apart, each of a boulder of its own.
fn fields() -> Scene {
    let mut blueprint = Blueprint::default();
    for field in 0..6 {
        blueprint.models.push(AuthoredModel::new("boulder", boulder(5 + field)));
        let place = |i: u32| at([f64::from(field * 64 + i % 16 * 4), 0.0, f64::from(i / 16) * 4.0 - 30.0]);
        blueprint.placements.extend((0..256).map(|i| Placement::new(field as usize, place(i))));
    }
    scene_of(blueprint, 1)
}

#[test]
fn a_flight_on_a_small_budget_loses_nothing_and_settles_to_the_loaded_picture() {
    let mut scene = fields();
    let mut whole = fields();
    let mut renderer = renderer();
    let settings = with(&settings([96, 64], 1.0), |settings| settings.view_distance = 70.0);
    let mut streaming = Streaming::within(70.0);
    streaming.instance_bytes_per_frame = 4096;
    let camera = |x: f64| look([x, 12.0, 0.0], [x + 30.0, 0.0, 0.0]);
    let mut x = -100.0f64;
    let mut shown = BTreeSet::<u32>::new();
    let mut uploads = 0;
    renderer.settle(&scene.world, &camera(x), &settings).unwrap();
    loop {
        x = (x + 2.0).min(260.0);
        let done = scene.stream(camera(x).eye, &streaming).unwrap();
        let picture = renderer.capture(&scene.world, &camera(x), &settings).unwrap();
        let bytes = renderer.take_stats().pop().unwrap().instance_upload_bytes;
        assert!(bytes <= 4096, "{bytes} bytes at {x}");
        uploads += usize::from(bytes > 0);
        // Whatever has been shown, and is not yet behind the camera, is still there.
        let loaded: BTreeSet<u32> = scene.world.handles().map(|handle| scene.world.get(handle).unwrap().id).collect();
        assert!(shown.iter().all(|id| loaded.contains(id) || f64::from((id - 1) / 256 * 64 + (id - 1) % 16 * 4) < x));
        shown.extend(picture.ids.iter().filter(|&&id| id != 0));
        if done && x == 260.0 {
            whole.settle(DVec3::ZERO, &Streaming::default(), |_| {}).unwrap();
            assert!(
                covered(&picture) > 300 && picture == renderer.capture(&whole.world, &camera(x), &settings).unwrap()
            );
            break;
        }
    }
    assert!(uploads > 20 && scene.world.instance_count() < 1000);
}

#[test]
fn the_same_share_of_instances_moves_whichever_are_loaded() {
    let mut scene = fields();
    let streaming = Streaming::within(70.0);
    let mut movers = Movers::choose(&scene.world, 0.25).unwrap();
    for x in [0.0, 130.0, 320.0, 0.0] {
        scene.settle(DVec3::X * x, &streaming, |_| {}).unwrap();
        let world = &mut scene.world;
        let before: Vec<_> = world.handles().map(|handle| (handle, world.get(handle))).collect();
        movers.step(world).unwrap();
        let moved = before.iter().filter(|(handle, instance)| world.get(*handle) != *instance).count();
        assert!(moved > 0 && moved.abs_diff(before.len() / 4) <= 4, "{moved} of {} at {x}", before.len());
    }
}

#[test]
fn instances_move_along_a_flight_over_a_map_and_over_a_packed_world() {
    let folder = crate::command_line::map_folder("sign");
    succeed(&mut program(folder.path(), "pack map.json --tile 60 -o tiles.gworld"));
    for scene in ["map.json --tile 60", "tiles.gworld"] {
        let flight = "--size 32x32 --plain --frames 6 --path fly-over --view-distance 30 --moving 0.1";
        succeed(&mut program(folder.path(), &format!("bench {scene} {flight} --json report.json")));
        assert_eq!(read_json(&folder.path().join("report.json"))["settings"]["moving"], 0.1);
    }
}

#[derive(Debug, PartialEq)]
struct Held {
    gpu_bytes: u64,
    slots: usize,
    instances: u64,
}

#[test]
fn a_thousand_loads_and_unloads_end_with_the_memory_of_the_first() {
    let mut renderer = Renderer::new(&options()).unwrap();
    let mut material = Material::colored(Vec3::ONE);
    material.textures[0] = slot(4, Encoding::Srgb, |x, y| [x as u8 * 60, y as u8 * 60, 0, 255]);
    let mut blueprint = Blueprint::default();
    blueprint.models =
        vec![AuthoredModel::new("cube", cube(Vec3::ZERO)), AuthoredModel::new("poster", quad(&material))];
    blueprint.placements = (0..100).map(|i| Placement::new(0, at([f64::from(i), 0.0, 0.0]))).collect();
    blueprint.placements.push(Placement::new(1, at([0.0, 0.0, 900.0])));
    let mut scene = scene_of(blueprint, 1);
    let settings = settings([8, 8], 1.0);
    let mut visit = |z: f64| {
        let camera = look([0.0, 0.0, z + 1.5], [0.0, 0.0, z]);
        scene.settle(camera.eye, &Streaming::within(200.0), |_| {}).unwrap();
        // Frames stay in flight, so that freeing too early would be seen.
        renderer.draw(&scene.world, &camera, &settings).unwrap();
        if z < 0.0 {
            renderer.finish().unwrap();
        }
        Held {
            gpu_bytes: renderer.gpu_bytes(),
            slots: scene.world.slots().ids.len(),
            instances: scene.world.instance_count(),
        }
    };
    let mut cycle = |index: u32| {
        let loaded = visit(if index % 50 == 1 { 900.0 } else { 0.0 });
        [loaded, visit(-900.0)]
    };
    // Each frame in flight has its staging memory after this.
    cycle(0);
    let [cubes, empty] = cycle(0);
    let [poster, after_poster] = cycle(1);
    assert_eq!(cubes.instances, 100);
    assert_eq!(empty.instances, 0);
    assert!(cubes.gpu_bytes > empty.gpu_bytes);
    assert!(poster.gpu_bytes > after_poster.gpu_bytes);
    // The table of textures keeps its length.
    assert!(after_poster.gpu_bytes < empty.gpu_bytes + 256, "{after_poster:?} {empty:?}");
    for index in 2..1000 {
        let [_, unloaded] = cycle(index);
        assert_eq!(unloaded, after_poster, "cycle {index}");
    }
}

#[test]
fn one_moving_instance_in_a_hundred_uploads_under_three_percent_and_is_drawn_where_it_went() {
    let mut world = World::new();
    let model = world.add_model("cube", Model::cook(&cube(Vec3::ZERO)));
    let place = |i: u32| at([f64::from(i % 400) * 3.0, 0.0, f64::from(i / 400) * 3.0]);
    world.add_all(&(0..160_000).map(|i| Instance::new(model, place(i), i + 1)).collect::<Vec<_>>()).unwrap();
    let camera = Camera::look_at(DVec3::new(60.0, 40.0, 60.0), DVec3::new(60.0, 0.0, 61.0));
    let settings = settings([200, 200], 1.0);
    let mut renderer = renderer();
    let mut movers = Movers::choose(&world, 0.01).unwrap();
    let mut draw = |world: &mut World| {
        renderer.take_stats();
        (renderer.capture(world, &camera, &settings).unwrap(), renderer.take_stats()[0].instance_upload_bytes)
    };
    let (before, full) = draw(&mut world);
    for _ in 0..4 {
        for _ in 0..10 {
            movers.step(&mut world).unwrap();
        }
        let (_, bytes) = draw(&mut world);
        assert!((1..full * 3 / 100).contains(&bytes));
    }
    let (after, still) = draw(&mut world);
    // Another world in between makes the renderer upload this one whole.
    draw(&mut World::new());
    let (afresh, _) = draw(&mut world);
    assert_eq!(still, 0);
    assert!(after != before && after == afresh);
}
