//! Adding, changing and removing instances, singly or in batches.

use glam::{IVec3, Vec3};
use gleaner_layout::{CHUNK_SLOTS, NOT_DRAWN};
use rayon::prelude::*;

use super::World;
use crate::error::WorldError;
use crate::handles::InstanceHandle;
use crate::models::ModelId;
use crate::order::{SortKey, sort_key};
use crate::slots::model_word;
use crate::transform::{Transform, encode_rotation, split_position};
use crate::tree::{holds, instance_box};

/// Instances that are worth handing to another thread.
const BATCH: usize = 2048;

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
        transform.check()?;
        let (cell, position) = split_position(transform.position);
        Ok(Self { cell, position, rotation: encode_rotation(transform.rotation), scale: transform.scale })
    }
}

/// An instance of a batch that has been checked and is about to be added.
struct Addition {
    key: SortKey,
    /// Its place in the batch.
    index: usize,
    transform: Encoded,
}

impl World {
    /// Adds one instance. For many, [`add_all`](Self::add_all) gives faster frames.
    pub fn add(&mut self, instance: Instance) -> Result<InstanceHandle, WorldError> {
        self.add_first_of(instance, 1)
    }

    /// Adds the first of so many instances that are `coming` to one cell. Not part of the stable API.
    #[doc(hidden)]
    pub fn add_first_of(&mut self, instance: Instance, coming: usize) -> Result<InstanceHandle, WorldError> {
        self.models.get(instance.model)?;
        let transform = Encoded::new(&instance.transform)?;
        Ok(self.insert(&instance, transform, coming))
    }

    /// Adds instances, grouping neighbours of like size so that they are culled together. The handles are in order.
    pub fn add_all(&mut self, instances: &[Instance]) -> Result<Vec<InstanceHandle>, WorldError> {
        let check = |(index, instance): (usize, &Instance)| {
            let bounds = self.models.get(instance.model)?.bounds;
            let radius = bounds.map_or(0.0, |bounds| bounds.half_size().length());
            let transform = Encoded::new(&instance.transform)?;
            Ok(Addition { key: sort_key(&instance.transform, radius), index, transform })
        };
        let checked = instances.par_iter().with_min_len(BATCH).enumerate().map(check);
        let mut additions: Vec<Addition> = checked.collect::<Result<_, WorldError>>()?;
        additions.par_sort_unstable_by_key(|addition| (addition.key, addition.index));
        let mut handles = vec![InstanceHandle::null(); instances.len()];
        for in_cell in additions.chunk_by(|a, b| a.transform.cell == b.transform.cell) {
            for (done, &Addition { index, transform, .. }) in in_cell.iter().enumerate() {
                handles[index] = self.insert(&instances[index], transform, in_cell.len() - done);
            }
        }
        Ok(handles)
    }

    /// The instance as it is stored: its position and rotation are rounded slightly.
    pub fn get(&self, handle: InstanceHandle) -> Result<Instance, WorldError> {
        Ok(self.instance_in(self.handles.slot(handle)?))
    }

    /// Every instance, hidden ones too.
    pub fn handles(&self) -> impl Iterator<Item = InstanceHandle> {
        self.handles.iter()
    }

    /// Hidden ones count too.
    pub fn instance_count(&self) -> u64 {
        self.handles.count() as u64
    }

    /// It changes whenever an instance is added or removed. Not part of the stable API.
    #[doc(hidden)]
    pub fn population_revision(&self) -> u64 {
        self.handles.revision()
    }

    /// Moves, turns or scales an instance, however far.
    pub fn set_transform(&mut self, handle: InstanceHandle, transform: Transform) -> Result<(), WorldError> {
        self.handles.slot(handle)?;
        transform.check()?;
        self.note_moves(&[(handle, transform)]);
        self.move_one(handle, &transform)
    }

    /// Hides or shows one instance.
    pub fn set_hidden(&mut self, handle: InstanceHandle, hidden: bool) -> Result<(), WorldError> {
        let slot = self.handles.slot(handle)?;
        if hidden {
            self.note_edit(handle, slot);
        }
        let word = self.slots.models.values()[slot as usize] & !NOT_DRAWN;
        self.slots.models.set(slot, if hidden { word | NOT_DRAWN } else { word });
        self.nozzles.instance_changed(handle);
        self.fires.instance_changed(handle);
        self.lights.instance_changed(handle);
        self.tree.touch(slot, &self.slots);
        Ok(())
    }

    /// Whether the instance itself is hidden, whatever its model is.
    pub fn is_hidden(&self, handle: InstanceHandle) -> Result<bool, WorldError> {
        let slot = self.handles.slot(handle)?;
        Ok(self.slots.models.values()[slot as usize] & NOT_DRAWN != 0)
    }

    /// Hides or shows instances. If one is refused, none is changed.
    pub fn set_all_hidden(&mut self, handles: &[InstanceHandle], hidden: bool) -> Result<(), WorldError> {
        self.check_all(handles)?;
        handles.iter().try_for_each(|&handle| self.set_hidden(handle, hidden))
    }

    /// Removes an instance.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        self.note_edit(handle, self.handles.slot(handle)?);
        self.remove_unnoted(handle)
    }

    pub(super) fn remove_unnoted(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        let slot = self.handles.remove(handle)?;
        self.models.count_instances(self.slots.model(slot), -1);
        self.nozzles.instance_removed(handle);
        self.fires.instance_removed(handle);
        self.lights.instance_removed(handle);
        self.release(slot);
        Ok(())
    }

    /// Removes instances. If one is refused, none is removed. A handle may be given twice.
    pub fn remove_all(&mut self, handles: &[InstanceHandle]) -> Result<(), WorldError> {
        self.check_all(handles)?;
        for &handle in handles {
            // This fails only for a handle that was given before.
            _ = self.remove(handle);
        }
        Ok(())
    }

    /// The chunk that holds an instance, unless that has been removed. Not part of the stable API.
    #[doc(hidden)]
    pub fn chunk_of(&self, handle: InstanceHandle) -> Option<u32> {
        self.handles.slot(handle).ok().map(|slot| slot / CHUNK_SLOTS)
    }

    pub(super) fn instance_in(&self, slot: u32) -> Instance {
        Instance {
            model: self.models.owner_of(self.slots.model(slot)),
            transform: self.slots.transform(slot),
            id: self.slots.ids[slot as usize],
        }
    }

    fn check_all(&self, handles: &[InstanceHandle]) -> Result<(), WorldError> {
        handles.par_iter().with_min_len(16 * BATCH).try_for_each(|&handle| self.handles.slot(handle).map(drop))
    }

    fn insert(&mut self, instance: &Instance, transform: Encoded, coming: usize) -> InstanceHandle {
        let slot = self.slots.take(transform.cell, coming);
        self.slots.models.set(slot, model_word(instance.model.index(), instance.id));
        self.slots.ids[slot as usize] = instance.id;
        self.place(slot, transform);
        self.tree.touch(slot, &self.slots);
        self.models.count_instances(instance.model.index(), 1);
        self.handles.insert(slot)
    }

    /// Does all that a move may need, except to tell the trackers.
    pub(super) fn move_one(&mut self, handle: InstanceHandle, to: &Transform) -> Result<(), WorldError> {
        let mut slot = self.handles.slot(handle)?;
        let to = Encoded::new(to)?;
        self.note_edit(handle, slot);
        let changes_cell = to.cell != self.slots.cell(slot);
        if changes_cell {
            let word = self.slots.models.values()[slot as usize];
            let id = self.slots.ids[slot as usize];
            let playing = self.slots.playings.get(slot);
            self.release(slot);
            slot = self.slots.take(to.cell, 1);
            self.slots.playings.set(slot, playing);
            self.slots.models.set(slot, word);
            self.slots.ids[slot as usize] = id;
            *self.handles.slot_mut(handle) = slot;
        }
        self.place(slot, to);
        self.nozzles.instance_changed(handle);
        self.fires.instance_changed(handle);
        self.lights.instance_changed(handle);
        if changes_cell || !self.chunk_holds(slot, to) {
            self.tree.touch(slot, &self.slots);
        }
        Ok(())
    }

    /// Whether the box of a slot's chunk holds its instance in this place, so that no box need change.
    fn chunk_holds(&mut self, slot: u32, place: Encoded) -> bool {
        let entry = &self.models.entries()[self.slots.model(slot) as usize];
        let bounds = instance_box(entry, self.wind.strength, place.position, place.rotation, place.scale);
        let chunk = self.tree.chunk_boxes().get((slot / CHUNK_SLOTS) as usize);
        chunk.is_some_and(|chunk| holds(chunk, place.cell, bounds))
    }

    fn place(&mut self, slot: u32, transform: Encoded) {
        self.slots.positions.set(slot, transform.position);
        self.slots.rotations.set(slot, transform.rotation);
        self.slots.scales.set(slot, transform.scale);
    }

    fn release(&mut self, slot: u32) {
        self.slots.release(slot);
        self.tree.touch(slot, &self.slots);
    }
}
