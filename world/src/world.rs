//! Models and their instances.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{UVec2, Vec3Swizzles};
use gleaner_assets::Model;
use gleaner_layout::{CELL_SIZE, NOT_DRAWN, Node};
use rayon::prelude::*;

use crate::transform::{decode_rotation, encode_rotation, split_position};
use crate::tree::Tree;
use crate::{Column, Slots, Transform};

/// A model in a [`World`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(u32);

/// An instance in a [`World`]. It stays valid wherever the instance moves, and is never valid again once it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceHandle {
    index: u32,
    generation: u32,
}

/// One copy of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// What is drawn.
    pub model: ModelId,
    /// Where it is drawn.
    pub transform: Transform,
    /// What its pixels hold in a picture's ids. Sky is 0.
    pub id: u32,
}

impl Instance {
    /// `id` is yours to choose.
    pub fn new(model: ModelId, transform: Transform, id: u32) -> Self {
        Self { model, transform, id }
    }
}

/// Why a [`World`] refused a change. It is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The handle's instance was removed.
    #[error("no such instance")]
    NoSuchInstance,
    /// The model was not added to this world.
    #[error("no such model")]
    NoSuchModel,
    /// A number is not finite or is too large, or the rotation is all zeros.
    #[error("a transform is not finite, or its position or scale exceeds a billion")]
    InvalidTransform,
}

/// A model, with what the world knows of it.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ModelEntry {
    pub name: String,
    pub model: Arc<Model>,
    pub hidden: bool,
}

#[derive(Clone, Copy, Debug)]
struct HandleEntry {
    slot: u32,
    generation: u32,
}

/// Models and instances of them. It tracks what changes, so that a renderer uploads only that.
#[derive(Debug)]
pub struct World {
    models: Vec<ModelEntry>,
    /// Counts the changes to `models`.
    model_revision: u64,
    slots: Slots,
    tree: Tree,
    handles: Vec<HandleEntry>,
    free_handles: Vec<u32>,
    triangle_count: u64,
    baseline: u64,
}

/// A number that no world has had as its baseline.
fn new_baseline() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for World {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            model_revision: 0,
            slots: Slots::default(),
            tree: Tree::default(),
            handles: Vec::new(),
            free_handles: Vec::new(),
            triangle_count: 0,
            baseline: new_baseline(),
        }
    }
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model for instances to use. Names need not be unique.
    pub fn add_model(&mut self, name: impl Into<String>, model: impl Into<Arc<Model>>) -> ModelId {
        self.models.push(ModelEntry { name: name.into(), model: model.into(), hidden: false });
        self.model_revision += 1;
        ModelId(self.models.len() as u32 - 1)
    }

    /// Every model and its name.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &str)> {
        (0..).map(ModelId).zip(self.models.iter().map(|entry| entry.name.as_str()))
    }

    /// Hides or shows all instances of a model. This uploads no instance data.
    pub fn set_model_hidden(&mut self, model: ModelId, hidden: bool) -> Result<(), WorldError> {
        self.models.get_mut(model.0 as usize).ok_or(WorldError::NoSuchModel)?.hidden = hidden;
        self.model_revision += 1;
        Ok(())
    }

    /// Adds one instance. For many, [`add_all`](Self::add_all) gives faster frames.
    pub fn add(&mut self, instance: Instance) -> Result<InstanceHandle, WorldError> {
        self.check(&instance)?;
        Ok(self.insert(&instance))
    }

    /// Adds instances, grouping neighbours of like size so that they are culled together. The handles are in order.
    pub fn add_all(&mut self, instances: &[Instance]) -> Result<Vec<InstanceHandle>, WorldError> {
        instances.iter().try_for_each(|instance| self.check(instance))?;
        let mut order: Vec<(u64, i32, u32, u32, u32)> = Vec::with_capacity(instances.len());
        order.extend(instances.iter().zip(0..).map(|(Instance { model, transform, .. }, index)| {
            let (cell, offset) = split_position(transform.position);
            let radius = self.models[model.0 as usize].model.header().radius * transform.scale.abs().max_element();
            let within = ((offset.xz() / CELL_SIZE + 0.5) * 1023.0).as_uvec2();
            // The float's exponent, halved: sizes within a factor of four.
            let size_class = radius.to_bits() >> 24;
            (morton((cell.xz() ^ i32::MIN).as_uvec2()), cell.y, size_class, morton(within) as u32, index)
        }));
        order.par_sort_unstable();
        let mut handles = vec![InstanceHandle { index: 0, generation: 0 }; instances.len()];
        order.into_iter().for_each(|(.., index)| handles[index as usize] = self.insert(&instances[index as usize]));
        Ok(handles)
    }

    /// The instance as it is stored: its position and rotation are rounded slightly.
    pub fn get(&self, handle: InstanceHandle) -> Result<Instance, WorldError> {
        let slot = self.slot(handle)?;
        let (slots, i) = (&self.slots, slot as usize);
        let transform = Transform {
            position: slots.cell(slot).as_dvec3() * f64::from(CELL_SIZE) + slots.positions.values()[i].as_dvec3(),
            rotation: decode_rotation(slots.rotations.values()[i]),
            scale: slots.scales.values()[i],
        };
        Ok(Instance { model: ModelId(slots.models.values()[i] & !NOT_DRAWN), transform, id: slots.ids[i] })
    }

    /// Moves, turns or scales an instance, however far.
    pub fn set_transform(&mut self, handle: InstanceHandle, transform: Transform) -> Result<(), WorldError> {
        let mut slot = self.slot(handle)?;
        if !transform.is_valid() {
            return Err(WorldError::InvalidTransform);
        }
        let cell = split_position(transform.position).0;
        if cell != self.slots.cell(slot) {
            let (model, id) = (self.slots.models.values()[slot as usize], self.slots.ids[slot as usize]);
            self.release(slot);
            slot = self.slots.take(cell);
            self.slots.models.set(slot, model);
            self.slots.ids[slot as usize] = id;
            self.handles[handle.index as usize].slot = slot;
        }
        self.place(slot, &transform);
        Ok(())
    }

    /// Hides or shows one instance.
    pub fn set_hidden(&mut self, handle: InstanceHandle, hidden: bool) -> Result<(), WorldError> {
        let slot = self.slot(handle)?;
        let model = self.slots.models.values()[slot as usize] & !NOT_DRAWN;
        self.slots.models.set(slot, if hidden { model | NOT_DRAWN } else { model });
        self.tree.touch(slot, self.slots.chunks.len());
        Ok(())
    }

    /// Removes an instance.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        let model = self.get(handle)?.model;
        self.triangle_count -= self.models[model.0 as usize].model.triangle_count();
        let entry = &mut self.handles[handle.index as usize];
        entry.generation = entry.generation.wrapping_add(1);
        let slot = entry.slot;
        self.free_handles.push(handle.index);
        self.release(slot);
        Ok(())
    }

    /// Hidden ones count too.
    pub fn instance_count(&self) -> u64 {
        (self.handles.len() - self.free_handles.len()) as u64
    }

    /// Of all instances, as authored.
    pub fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    fn slot(&self, handle: InstanceHandle) -> Result<u32, WorldError> {
        let entry = self.handles.get(handle.index as usize).filter(|entry| entry.generation == handle.generation);
        entry.map(|entry| entry.slot).ok_or(WorldError::NoSuchInstance)
    }

    fn check(&self, instance: &Instance) -> Result<(), WorldError> {
        self.models.get(instance.model.0 as usize).ok_or(WorldError::NoSuchModel)?;
        instance.transform.is_valid().then_some(()).ok_or(WorldError::InvalidTransform)
    }

    fn insert(&mut self, instance: &Instance) -> InstanceHandle {
        let slot = self.slots.take(split_position(instance.transform.position).0);
        self.slots.models.set(slot, instance.model.0);
        self.slots.ids[slot as usize] = instance.id;
        self.place(slot, &instance.transform);
        self.triangle_count += self.models[instance.model.0 as usize].model.triangle_count();
        let index = self.free_handles.pop().unwrap_or_else(|| {
            self.handles.push(HandleEntry { slot, generation: 0 });
            self.handles.len() as u32 - 1
        });
        self.handles[index as usize].slot = slot;
        InstanceHandle { index, generation: self.handles[index as usize].generation }
    }

    fn place(&mut self, slot: u32, transform: &Transform) {
        self.slots.positions.set(slot, split_position(transform.position).1);
        self.slots.rotations.set(slot, encode_rotation(transform.rotation));
        self.slots.scales.set(slot, transform.scale);
        self.tree.touch(slot, self.slots.chunks.len());
    }

    fn release(&mut self, slot: u32) {
        self.slots.release(slot);
        self.tree.touch(slot, self.slots.chunks.len());
    }
}

/// What a renderer needs to mirror the world. Not part of the stable API.
#[doc(hidden)]
impl World {
    /// Brings the tree's boxes up to date.
    pub fn refit(&mut self) {
        self.tree.refit(&self.slots, &self.models);
    }

    /// Names the state that the columns' changes are relative to. A mirror of any other state must copy everything.
    pub fn baseline(&self) -> u64 {
        self.baseline
    }

    /// Makes the present state the baseline.
    pub fn forget_changes(&mut self) {
        self.slots.forget_changes();
        self.tree.levels.iter_mut().for_each(Column::forget_changes);
        self.baseline = new_baseline();
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn tree(&self) -> &[Column<Node>] {
        &self.tree.levels
    }

    pub fn model_entries(&self) -> &[ModelEntry] {
        &self.models
    }

    pub fn model_revision(&self) -> u64 {
        self.model_revision
    }
}

/// The place of `point` along a Z-order curve.
pub(crate) fn morton(point: UVec2) -> u64 {
    let spread = |value: u32| {
        let masks = [
            0x0000_ffff_0000_ffff,
            0x00ff_00ff_00ff_00ff,
            0x0f0f_0f0f_0f0f_0f0f,
            0x3333_3333_3333_3333,
            0x5555_5555_5555_5555,
        ];
        masks
            .into_iter()
            .zip([16, 8, 4, 2, 1])
            .fold(u64::from(value), |bits, (mask, shift): (u64, u32)| (bits | bits << shift) & mask)
    };
    spread(point.x) | spread(point.y) << 1
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, IVec3, Quat, Vec3};

    use super::*;

    fn cubes() -> (World, ModelId) {
        let mut world = World::new();
        let cube = world.add_model("cube", Model::cook(&gleaner_assets::procedural::placeholder()));
        (world, cube)
    }

    #[test]
    fn handles_follow_their_instances_and_the_tree_holds_them_through_random_edits() {
        let (mut world, cube) = cubes();
        let mut random = fastrand::Rng::with_seed(3);
        let (mut live, mut dead) = (Vec::<(InstanceHandle, Transform, u32)>::new(), Vec::new());
        for id in 0..6000 {
            let position = DVec3::from([300.0, 80.0, 300.0].map(|side| (random.f64() - 0.5) * side));
            let transform =
                Transform { position, rotation: Quat::from_rotation_z(random.f32()), scale: Vec3::splat(-3.0) };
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
}
