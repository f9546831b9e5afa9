//! Adding, changing and removing instances, singly or in batches.

use glam::{IVec3, Vec3};
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, NOT_DRAWN};
use rayon::prelude::*;

use super::{World, WorldError};
use crate::order::{SortKey, sort_key};
use crate::slots::{model_index, model_word};
use crate::transform::{decode_rotation, encode_rotation, split_position};
use crate::tree::instance_box;
use crate::{ModelId, Transform};

/// Instances that are worth handing to another thread.
const BATCH: usize = 2048;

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

#[derive(Clone, Copy, Debug)]
struct HandleEntry {
    slot: u32,
    /// Odd while the handle is free.
    generation: u32,
}

#[derive(Debug, Default)]
pub(super) struct Handles {
    entries: Vec<HandleEntry>,
    free: Vec<u32>,
}

/// A transform in the arrays' encodings.
#[derive(Clone, Copy)]
struct Encoded {
    cell: IVec3,
    position: Vec3,
    rotation: [u32; 2],
    scale: Vec3,
}

impl Encoded {
    fn new(transform: &Transform) -> Result<Self, WorldError> {
        transform.is_valid().then_some(()).ok_or(WorldError::InvalidTransform)?;
        let (cell, position) = split_position(transform.position);
        Ok(Self { cell, position, rotation: encode_rotation(transform.rotation), scale: transform.scale })
    }
}

impl World {
    /// Adds one instance. For many, [`add_all`](Self::add_all) gives faster frames.
    pub fn add(&mut self, instance: Instance) -> Result<InstanceHandle, WorldError> {
        self.models.get(instance.model)?;
        Ok(self.insert(&instance, Encoded::new(&instance.transform)?))
    }

    /// Adds instances, grouping neighbours of like size so that they are culled together. The handles are in order.
    pub fn add_all(&mut self, instances: &[Instance]) -> Result<Vec<InstanceHandle>, WorldError> {
        let prepare = |(index, Instance { model, transform, .. }): (usize, &Instance)| {
            let radius = self.models.get(*model)?.bounds.map_or(0.0, |bounds| bounds.half_size().length());
            Encoded::new(transform).map(|encoded| (sort_key(transform, radius), index, encoded))
        };
        let prepared = instances.par_iter().with_min_len(BATCH).enumerate().map(prepare);
        let mut order: Vec<(SortKey, usize, Encoded)> = prepared.collect::<Result<_, _>>()?;
        order.par_sort_unstable_by_key(|&(key, index, _)| (key, index));
        let mut handles = vec![InstanceHandle { index: 0, generation: 0 }; instances.len()];
        order.into_iter().for_each(|(_, index, encoded)| handles[index] = self.insert(&instances[index], encoded));
        Ok(handles)
    }

    /// The instance as it is stored: its position and rotation are rounded slightly.
    pub fn get(&self, handle: InstanceHandle) -> Result<Instance, WorldError> {
        let slot = self.slot(handle)?;
        let slots = &self.slots;
        let i = slot as usize;
        let transform = Transform {
            position: slots.cell(slot).as_dvec3() * f64::from(CELL_SIZE) + slots.positions.values()[i].as_dvec3(),
            rotation: decode_rotation(slots.rotations.values()[i]),
            scale: slots.scales.values()[i],
        };
        Ok(Instance { model: self.models.id(model_index(slots.models.values()[i])), transform, id: slots.ids[i] })
    }

    /// Every instance, hidden ones too.
    pub fn handles(&self) -> impl Iterator<Item = InstanceHandle> {
        let live = (0..).zip(&self.handles.entries).filter(|(_, entry)| entry.generation % 2 == 0);
        live.map(|(index, entry)| InstanceHandle { index, generation: entry.generation })
    }

    /// Hidden ones count too.
    pub fn instance_count(&self) -> u64 {
        (self.handles.entries.len() - self.handles.free.len()) as u64
    }

    /// Moves, turns or scales an instance, however far.
    pub fn set_transform(&mut self, handle: InstanceHandle, transform: Transform) -> Result<(), WorldError> {
        let (encoded, fits) = self.prepare_move(handle, &transform)?;
        self.apply_move(handle, encoded, fits);
        Ok(())
    }

    /// Many [`set_transform`](Self::set_transform)s, prepared on all cores. If one is refused, none is made.
    pub fn set_transforms(&mut self, moves: &[(InstanceHandle, Transform)]) -> Result<(), WorldError> {
        let prepared = moves.par_iter().with_min_len(BATCH).map(|(handle, to)| self.prepare_move(*handle, to));
        let prepared: Vec<(Encoded, Option<u32>)> = prepared.collect::<Result<_, _>>()?;
        moves.iter().zip(prepared).for_each(|((handle, _), (encoded, fits))| self.apply_move(*handle, encoded, fits));
        Ok(())
    }

    /// Hides or shows one instance.
    pub fn set_hidden(&mut self, handle: InstanceHandle, hidden: bool) -> Result<(), WorldError> {
        let slot = self.slot(handle)?;
        let word = self.slots.models.values()[slot as usize] & !NOT_DRAWN;
        self.slots.models.set(slot, if hidden { word | NOT_DRAWN } else { word });
        self.effects.instance_changed(handle, false);
        self.tree.touch(slot, &self.slots);
        Ok(())
    }

    /// Whether the instance itself is hidden, whatever its model is.
    pub fn is_hidden(&self, handle: InstanceHandle) -> Result<bool, WorldError> {
        self.slot(handle).map(|slot| self.slots.models.values()[slot as usize] & NOT_DRAWN != 0)
    }

    /// The instance in a slot. It searches, and so is for picking only.
    #[doc(hidden)]
    pub fn handle_of_slot(&self, slot: u32) -> Option<InstanceHandle> {
        self.handles().find(|handle| self.handles.entries[handle.index as usize].slot == slot)
    }

    /// Hides or shows instances. If one is refused, none is changed.
    pub fn set_all_hidden(&mut self, handles: &[InstanceHandle], hidden: bool) -> Result<(), WorldError> {
        self.check_all(handles)?;
        handles.iter().try_for_each(|&handle| self.set_hidden(handle, hidden))
    }

    /// Removes an instance.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        let slot = self.slot(handle)?;
        self.models.count(model_index(self.slots.models.values()[slot as usize]), -1);
        self.handles.entries[handle.index as usize].generation = handle.generation.wrapping_add(1);
        self.handles.free.push(handle.index);
        self.effects.instance_changed(handle, true);
        self.release(slot);
        Ok(())
    }

    /// Removes instances. If one is refused, none is removed. A handle may be given twice.
    pub fn remove_all(&mut self, handles: &[InstanceHandle]) -> Result<(), WorldError> {
        self.check_all(handles)?;
        handles.iter().for_each(|&handle| self.remove(handle).unwrap_or_default());
        Ok(())
    }

    /// The chunk that holds an instance.
    pub(crate) fn chunk_of(&self, handle: InstanceHandle) -> Option<u32> {
        self.slot(handle).ok().map(|slot| slot / CHUNK_SLOTS)
    }

    pub(super) fn slot(&self, handle: InstanceHandle) -> Result<u32, WorldError> {
        let entry = self.handles.entries.get(handle.index as usize);
        entry
            .filter(|entry| entry.generation == handle.generation)
            .map(|entry| entry.slot)
            .ok_or(WorldError::NoSuchInstance)
    }

    fn check_all(&self, handles: &[InstanceHandle]) -> Result<(), WorldError> {
        handles.par_iter().with_min_len(16 * BATCH).try_for_each(|&handle| self.slot(handle).map(drop))
    }

    fn insert(&mut self, instance: &Instance, encoded: Encoded) -> InstanceHandle {
        let slot = self.slots.take(encoded.cell);
        self.slots.models.set(slot, model_word(instance.model.index, instance.id));
        self.slots.ids[slot as usize] = instance.id;
        self.place(slot, encoded);
        self.tree.touch(slot, &self.slots);
        self.models.count(instance.model.index, 1);
        let Handles { entries, free } = &mut self.handles;
        let index = free.pop().unwrap_or_else(|| {
            entries.push(HandleEntry { slot, generation: u32::MAX });
            entries.len() as u32 - 1
        });
        let generation = entries[index as usize].generation.wrapping_add(1);
        entries[index as usize] = HandleEntry { slot, generation };
        InstanceHandle { index, generation }
    }

    /// Also gives the instance's slot if its chunk's box holds it where it goes, so that no box need change.
    fn prepare_move(&self, handle: InstanceHandle, to: &Transform) -> Result<(Encoded, Option<u32>), WorldError> {
        let slot = self.slot(handle)?;
        let encoded = Encoded::new(to)?;
        let entry = &self.models.entries()[model_index(self.slots.models.values()[slot as usize]) as usize];
        let bounds = instance_box(entry, self.wind.strength, encoded.position, encoded.rotation, encoded.scale);
        Ok((encoded, self.tree.holds(slot, encoded.cell, bounds).then_some(slot)))
    }

    fn apply_move(&mut self, handle: InstanceHandle, encoded: Encoded, fits: Option<u32>) {
        if let Some((Ok(before), moved)) = self.moved.is_some().then(|| self.get(handle)).zip(self.moved.as_mut()) {
            moved.entry(handle).or_insert(before.transform);
        }
        let mut slot = self.handles.entries[handle.index as usize].slot;
        if encoded.cell != self.slots.cell(slot) {
            let word = self.slots.models.values()[slot as usize];
            let id = self.slots.ids[slot as usize];
            self.release(slot);
            slot = self.slots.take(encoded.cell);
            self.slots.models.set(slot, word);
            self.slots.ids[slot as usize] = id;
            self.handles.entries[handle.index as usize].slot = slot;
        }
        self.place(slot, encoded);
        self.effects.instance_changed(handle, false);
        if fits != Some(slot) {
            self.tree.touch(slot, &self.slots);
        }
    }

    fn place(&mut self, slot: u32, encoded: Encoded) {
        self.slots.positions.set(slot, encoded.position);
        self.slots.rotations.set(slot, encoded.rotation);
        self.slots.scales.set(slot, encoded.scale);
    }

    fn release(&mut self, slot: u32) {
        self.slots.release(slot);
        self.tree.touch(slot, &self.slots);
    }
}
