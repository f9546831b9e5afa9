use glam::{DVec3, IVec3, Quat, Vec3};
use gleaner_assets::{Model, procedural};
use gleaner_layout::CELL_SIZE;
use rayon::prelude::*;

use crate::{
    Instance, InstanceHandle, ModelId, Mount, MoveTracker, Plume, Revision, Snapshot, Transform, World, WorldError,
};

pub(super) fn at(x: f64) -> Transform {
    Transform::at(DVec3::X * x)
}

fn world_with_cube() -> (World, ModelId) {
    let mut world = World::new();
    let cube = world.add_model("cube", Model::cook(&procedural::placeholder()));
    (world, cube)
}

/// A cube at each whole x from 0.
pub(super) fn row_of_cubes(count: u32) -> (World, Vec<InstanceHandle>) {
    let (mut world, cube) = world_with_cube();
    let row: Vec<_> = (0..count).map(|i| Instance::new(cube, at(i.into()), i)).collect();
    let handles = world.add_all(&row).unwrap();
    (world, handles)
}

/// Of every column that a renderer copies.
fn revisions(world: &World, time: f64) -> Vec<Revision> {
    let slots = world.slots();
    let snapshot = world.snapshot(time);
    let mut revisions = vec![
        slots.positions.revision(),
        slots.rotations.revision(),
        slots.scales.revision(),
        slots.models.revision(),
        snapshot.nozzle_poses().revision(),
        snapshot.jets().revision(),
        snapshot.fire_poses().revision(),
    ];
    revisions.extend(snapshot.tree().iter().map(|level| level.revision()));
    revisions
}

#[test]
fn handles_follow_their_instances_and_the_tree_holds_them_through_random_edits() {
    struct Live {
        handle: InstanceHandle,
        transform: Transform,
        id: u32,
    }
    let (mut world, cube) = world_with_cube();
    let mut random = fastrand::Rng::with_seed(3);
    let mut live = Vec::<Live>::new();
    let mut dead = Vec::new();
    for id in 0..6000 {
        let position = DVec3::from([300.0, 80.0, 300.0].map(|side| (random.f64() - 0.5) * side));
        let transform = Transform { position, rotation: Quat::from_rotation_z(random.f32()), scale: Vec3::splat(-3.0) };
        let pick = random.usize(..live.len().max(1));
        match random.u32(..4) {
            0 if !live.is_empty() => {
                let handle = live.swap_remove(pick).handle;
                world.remove(handle).unwrap();
                dead.push(handle);
            }
            1 if !live.is_empty() => {
                world.set_transform(live[pick].handle, transform).unwrap();
                live[pick].transform = transform;
            }
            2 if id % 3 == 0 && !live.is_empty() => {
                // Small steps, which mostly stay within their chunks' boxes.
                let mut moves = Vec::new();
                for instance in live[pick..].iter_mut().take(40) {
                    instance.transform.position.x += random.f64() - 0.5;
                    moves.push((instance.handle, instance.transform));
                }
                world.set_transforms(&moves).unwrap();
            }
            _ => {
                let handle = world.add(Instance::new(cube, transform, id)).unwrap();
                live.push(Live { handle, transform, id });
            }
        }
        if id % 500 == 0 {
            world.fit_tree();
        }
    }
    assert_eq!(world.instance_count(), live.len() as u64);
    assert_eq!(world.triangle_count(), live.len() as u64 * 144);
    assert!(dead.into_iter().all(|handle| world.get(handle) == Err(WorldError::NoSuchInstance)));
    let snapshot = world.snapshot(0.0);
    for Live { handle, transform, id } in live {
        let stored = world.get(handle).unwrap();
        assert_eq!(stored.id, id);
        assert!(stored.transform.position.distance(transform.position) < 1e-5);
        assert_tree_holds(&world, &snapshot, handle);
    }
}

/// Every level must hold two opposite corners of the instance, which is a cube.
#[track_caller]
fn assert_tree_holds(world: &World, snapshot: &Snapshot, handle: InstanceHandle) {
    let matrix = world.get(handle).unwrap().transform.matrix();
    let chunk = world.chunk_of(handle).unwrap() as usize;
    for corner in [-0.5, 0.5].map(|side| matrix.transform_point3(DVec3::splat(side))) {
        for (level, nodes) in snapshot.tree().iter().enumerate() {
            let node = nodes.values()[chunk >> (5 * level)];
            let in_cell = corner - IVec3::from(node.cell).as_dvec3() * f64::from(CELL_SIZE);
            let from_center = in_cell.as_vec3() - Vec3::from(node.center);
            assert!(from_center.abs().cmple(node.half_size.into()).all());
        }
    }
}

#[test]
fn moves_in_bulk_come_to_the_same_as_one_by_one_even_if_an_instance_is_given_twice() {
    let (mut in_bulk, handles) = row_of_cubes(6000);
    let (mut singly, _) = row_of_cubes(6000);
    let mut random = fastrand::Rng::with_seed(5);
    for count in [10, 9000, 300, 9000] {
        in_bulk.fit_tree();
        let mut random_move = |_| {
            let handle = handles[random.usize(..handles.len())];
            let mut to = singly.get(handle).unwrap().transform;
            let stride = if random.u8(..20) == 0 { 200.0 } else { 8.0 };
            to.position += DVec3::from([(); 3].map(|()| random.f64() - 0.5)) * stride;
            to.rotation = Quat::from_rotation_x(random.f32() * 6.0);
            to.scale.y *= if random.u16(..1000) == 0 { -4.0 } else { 1.0 };
            (handle, to)
        };
        let moves: Vec<_> = (0..count).map(&mut random_move).collect();
        in_bulk.set_transforms(&moves).unwrap();
        for &(handle, to) in &moves {
            singly.set_transform(handle, to).unwrap();
        }
        let snapshot = in_bulk.snapshot(0.0);
        for &handle in &handles {
            assert_eq!(in_bulk.get(handle), singly.get(handle));
            assert_tree_holds(&in_bulk, &snapshot, handle);
        }
    }
}

#[test]
fn small_steps_in_bulk_seldom_change_a_box() {
    let (mut world, handles) = row_of_cubes(20);
    let mut changes = 0;
    for step in 0..100 {
        let before = world.snapshot(0.0).tree()[0].revision();
        world.set_transforms(&[(handles[19], at(19.0 + 0.02 * f64::from(step)))]).unwrap();
        let snapshot = world.snapshot(0.0);
        assert_tree_holds(&world, &snapshot, handles[19]);
        changes += u32::from(snapshot.tree()[0].revision() != before);
    }
    assert!((1..=5).contains(&changes), "{changes}");
}

#[test]
fn moving_one_instance_changes_one_position() {
    let (mut world, handles) = row_of_cubes(100);
    let positions = world.slots().positions.revision();
    let rotations = world.slots().rotations.revision();
    let models = world.slots().models.revision();
    world.set_transform(handles[5], Transform::at(DVec3::Y)).unwrap();
    assert!(world.slots().positions.changed_since(positions).unwrap().into_iter().flatten().eq([5]));
    assert_eq!(world.slots().rotations.revision(), rotations);
    assert_eq!(world.slots().models.revision(), models);
}

#[test]
fn a_still_world_changes_no_column_however_often_it_is_read() {
    let (mut world, handles) = row_of_cubes(100);
    world.add_nozzle(Mount::on(handles[0], at(1.0)), Plume::default(), 1.1).unwrap();
    world.add_fire(Mount::at(at(2.0))).unwrap();
    let first = revisions(&world, 0.0);
    for time in [0.0, 1.0, 0.5] {
        assert_eq!(revisions(&world, time), first);
    }
    assert_ne!(world.id(), World::new().id());
}

#[test]
fn a_nozzle_and_a_fire_move_hide_and_go_with_their_instance() {
    let (mut world, handles) = row_of_cubes(1);
    world.add_fire(Mount::at(at(2.0))).unwrap();
    world.add_fire(Mount::on(handles[0], at(3.0))).unwrap();
    world.add_nozzle(Mount::on(handles[0], at(1.0)), Plume::default(), 1.1).unwrap();
    let before = world.snapshot(0.0).fire_poses().revision();
    world.set_transform(handles[0], at(10.0)).unwrap();
    {
        let snapshot = world.snapshot(0.0);
        assert_eq!(snapshot.nozzle_poses().values()[0].position, [11.0, 0.0, 0.0]);
        assert!(snapshot.fire_poses().changed_since(before).unwrap().into_iter().flatten().eq([1]));
    }
    world.set_hidden(handles[0], true).unwrap();
    assert!(world.snapshot(0.0).nozzle_poses().values()[0].scale < 0.0);
    world.remove(handles[0]).unwrap();
    assert_eq!(world.nozzle_count(), 0);
    assert_eq!(world.fire_count(), 1);
}

#[test]
fn a_second_reader_of_the_same_time_does_not_hurry_a_throttle() {
    let mut world = World::new();
    let nozzle = world.add_nozzle(Mount::at(at(0.0)), Plume::default(), 0.0).unwrap();
    world.snapshot(0.0);
    world.set_throttle(nozzle, 1.0).unwrap();
    for frame in 1..=5 {
        let time = 0.05 * f64::from(frame);
        let first = revisions(&world, time);
        assert_eq!(revisions(&world, time), first);
    }
    assert!((world.throttle(nozzle).unwrap() - 0.632).abs() < 1e-3);
}

#[test]
fn a_snapshot_stays_as_it_was_while_rayons_threads_read_the_world_and_take_their_own() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(World, Snapshot, MoveTracker)>();

    let (mut world, _) = row_of_cubes(20_000);
    let nozzle = world.add_nozzle(Mount::at(at(0.0)), Plume::default(), 0.0).unwrap();
    world.set_throttle(nozzle, 1.0).unwrap();
    // These race to fit the tree.
    let trees: Vec<Revision> = (0..16).into_par_iter().map(|_| world.snapshot(0.0).tree()[0].revision()).collect();
    assert!(trees.iter().all(|revision| *revision == trees[0]));

    let held = world.snapshot(0.0);
    let idle = held.jets().values()[0];
    (0..16).into_par_iter().for_each(|_| {
        assert_ne!(world.snapshot(0.1).jets().values()[0], idle);
        assert!(world.throttle(nozzle).unwrap() > 0.0);
    });
    assert_eq!(held.jets().values()[0], idle);
}

#[test]
fn a_batch_with_a_bad_transform_adds_nothing() {
    let (mut world, cube) = world_with_cube();
    let batch = [0.0, f64::NAN].map(|x| Instance::new(cube, at(x), 1));
    assert_eq!(world.add_all(&batch), Err(WorldError::InvalidTransform));
    assert_eq!(world.instance_count(), 0);
}

#[test]
fn a_batch_with_a_dead_handle_changes_nothing() {
    let (mut world, handles) = row_of_cubes(3);
    world.remove(handles[2]).unwrap();
    let before = revisions(&world, 0.0);
    let moves: Vec<_> = handles.iter().map(|&handle| (handle, at(9.0))).collect();
    assert_eq!(world.set_transforms(&moves), Err(WorldError::NoSuchInstance));
    assert_eq!(world.set_all_hidden(&handles, true), Err(WorldError::NoSuchInstance));
    assert_eq!(world.remove_all(&handles), Err(WorldError::NoSuchInstance));
    assert_eq!(revisions(&world, 0.0), before);
    assert!(world.handles().eq(handles[..2].iter().copied()));
}

#[test]
fn a_model_goes_only_after_its_instances_and_its_id_dies_with_it() {
    let (mut world, cube) = world_with_cube();
    let instance = Instance::new(cube, at(0.0), 1);
    let handle = world.add(instance).unwrap();
    assert_eq!(world.remove_model(cube), Err(WorldError::ModelInUse));
    world.remove_all(&[handle, handle]).unwrap();
    world.remove_model(cube).unwrap();
    let next = world.add_model("next", Model::cook(&Default::default()));
    assert_eq!(world.add(instance), Err(WorldError::NoSuchModel));
    assert!(world.models().eq([(next, "next")]));
}
