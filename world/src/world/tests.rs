use glam::{DVec3, IVec3, Quat, Vec3};

use super::*;
use crate::Transform;

fn cubes() -> (World, ModelId) {
    let mut world = World::new();
    let cube = world.add_model("cube", Model::cook(&gleaner_assets::procedural::placeholder()));
    (world, cube)
}

#[test]
fn handles_follow_their_instances_and_the_tree_holds_them_through_random_edits() {
    let (mut world, cube) = cubes();
    let mut random = fastrand::Rng::with_seed(3);
    let mut live = Vec::<(InstanceHandle, Transform, u32)>::new();
    let mut dead = Vec::new();
    for id in 0..6000 {
        let position = DVec3::from([300.0, 80.0, 300.0].map(|side| (random.f64() - 0.5) * side));
        let transform = Transform { position, rotation: Quat::from_rotation_z(random.f32()), scale: Vec3::splat(-3.0) };
        let pick = random.usize(..live.len().max(1));
        match random.u32(..4) {
            0 if !live.is_empty() => {
                let (handle, ..) = live.swap_remove(pick);
                world.remove(handle).unwrap();
                dead.push(handle);
            }
            1 if !live.is_empty() => {
                world.set_transform(live[pick].0, transform).unwrap();
                live[pick].1 = transform;
            }
            2 if id % 3 == 0 && !live.is_empty() => {
                // Small steps, which mostly stay within their chunks' boxes.
                let some = &mut live[pick..];
                some.iter_mut().take(40).for_each(|(_, transform, _)| transform.position.x += random.f64() - 0.5);
                world
                    .set_transforms(&some.iter().take(40).map(|&(handle, to, _)| (handle, to)).collect::<Vec<_>>())
                    .unwrap();
            }
            _ => live.push((world.add(Instance::new(cube, transform, id)).unwrap(), transform, id)),
        }
        if id % 500 == 0 {
            world.refit();
        }
    }
    world.refit();
    assert_eq!((world.instance_count(), world.triangle_count()), (live.len() as u64, live.len() as u64 * 144));
    assert!(dead.into_iter().all(|handle| world.get(handle) == Err(WorldError::NoSuchInstance)));
    for (handle, transform, id) in live {
        let stored = world.get(handle).unwrap();
        assert!(stored.id == id && stored.transform.position.distance(transform.position) < 1e-5);
        let corner = transform.matrix().transform_point3(DVec3::splat(0.5));
        for (level, nodes) in world.tree().iter().enumerate() {
            let node = nodes.values()[world.slot(handle).unwrap() as usize >> (5 * level + 5)];
            let relative = (corner - IVec3::from(node.cell).as_dvec3() * 64.0).as_vec3() - Vec3::from(node.center);
            assert!(relative.abs().cmple(node.half_size.into()).all());
        }
    }
}

#[test]
fn moving_one_instance_changes_one_position() {
    let (mut world, cube) = cubes();
    let row: Vec<_> = (0..100).map(|i| Instance::new(cube, Transform::at(DVec3::X * f64::from(i)), i)).collect();
    let handles = world.add_all(&row).unwrap();
    world.forget_changes();
    world.set_transform(handles[5], Transform::at(DVec3::Y)).unwrap();
    assert_eq!(world.slots().positions.changed(), vec![5..6]);
    assert!(world.slots().rotations.changed().is_empty() && world.slots().models.changed().is_empty());
}

#[test]
fn a_batch_with_a_bad_transform_adds_nothing() {
    let (mut world, cube) = cubes();
    let batch = [DVec3::ZERO, DVec3::NAN].map(|position| Instance::new(cube, Transform::at(position), 1));
    assert_eq!(world.add_all(&batch), Err(WorldError::InvalidTransform));
    assert_eq!(world.instance_count(), 0);
}

#[test]
fn a_batch_with_a_dead_handle_changes_nothing() {
    let (mut world, cube) = cubes();
    let handles = world.add_all(&[Instance::new(cube, Transform::at(DVec3::ZERO), 1); 3]).unwrap();
    world.remove(handles[2]).unwrap();
    world.forget_changes();
    let moves: Vec<_> = handles.iter().map(|&handle| (handle, Transform::at(DVec3::ONE))).collect();
    let results = [world.set_transforms(&moves), world.set_all_hidden(&handles, true), world.remove_all(&handles)];
    assert_eq!(results, [Err(WorldError::NoSuchInstance); 3]);
    assert!(world.slots().positions.changed().is_empty() && world.slots().models.changed().is_empty());
    assert!(world.handles().eq(handles[..2].iter().copied()));
}

#[test]
fn a_model_goes_only_after_its_instances_and_its_id_dies_with_it() {
    let (mut world, cube) = cubes();
    let instance = Instance::new(cube, Transform::at(DVec3::ZERO), 1);
    let handle = world.add(instance).unwrap();
    assert_eq!(world.remove_model(cube), Err(WorldError::ModelInUse));
    world.remove_all(&[handle, handle]).unwrap();
    world.remove_model(cube).unwrap();
    let next = world.add_model("next", Model::cook(&Default::default()));
    assert_eq!(world.add(instance), Err(WorldError::NoSuchModel));
    assert!(world.models().eq([(next, "next")]));
}
