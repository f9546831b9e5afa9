//! Lists and moves a world's instances by their ids.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DVec3, Quat, Vec3};
use gleaner::{InstanceHandle, Scene, Transform, World};

use super::usage::WrongUsage;

pub struct InstanceRow {
    pub id: u32,
    /// Its place among the scene's models.
    pub model: u32,
    pub transform: Transform,
}

/// What it leaves out stays as it is.
pub struct Move {
    pub id: u32,
    pub position: Option<DVec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
}

pub(super) fn list(scene: &Scene) -> Result<Vec<InstanceRow>> {
    let world = &scene.world;
    let mut rows = Vec::new();
    for handle in world.handles() {
        let instance = world.get(handle)?;
        rows.push(InstanceRow { id: instance.id, model: instance.model.index(), transform: instance.transform });
    }
    rows.sort_by_key(|row| row.id);
    Ok(rows)
}

#[derive(Default)]
pub(super) struct Handles {
    by_id: HashMap<u32, InstanceHandle>,
    /// Of the world, when they were listed.
    population_revision: Option<u64>,
}

impl Handles {
    pub fn apply(&mut self, world: &mut World, moves: &[Move]) -> Result<()> {
        if self.population_revision != Some(world.population_revision()) {
            let with_id = |handle: InstanceHandle| anyhow::Ok((world.get(handle)?.id, handle));
            self.by_id = world.handles().map(with_id).collect::<Result<_>>()?;
            self.population_revision = Some(world.population_revision());
        }
        let mut transforms = Vec::with_capacity(moves.len());
        for &Move { id, position, rotation, scale } in moves {
            let handle =
                *self.by_id.get(&id).ok_or_else(|| WrongUsage(format!("no loaded instance has the id {id}")))?;
            let old = world.get(handle)?.transform;
            let transform = Transform {
                position: position.unwrap_or(old.position),
                rotation: rotation.unwrap_or(old.rotation),
                scale: scale.unwrap_or(old.scale),
            };
            transforms.push((handle, transform));
        }
        Ok(world.set_transforms(&transforms).map_err(|error| WrongUsage(error.to_string()))?)
    }
}
