//! Handles to instances, which stay valid while their instances move from slot to slot.

use slotmap::{DefaultKey, Key, SlotMap};

use crate::error::WorldError;

/// An instance in a [`World`](crate::World). It stays valid wherever the instance moves, and is never valid again once
/// the instance is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceHandle(DefaultKey);

impl InstanceHandle {
    /// No world has this one.
    pub(crate) fn null() -> Self {
        Self(DefaultKey::null())
    }

    /// Its place in the world's table of handles, from 0. It is reused once the instance is removed, and
    /// [`World::handles`](crate::World::handles) come in this order. Not part of the stable API.
    #[doc(hidden)]
    pub fn index(self) -> u32 {
        (self.0.data().as_ffi() as u32).wrapping_sub(1)
    }
}

/// The slot of each instance.
#[derive(Debug, Default)]
pub(crate) struct Handles {
    slots: SlotMap<DefaultKey, u32>,
    /// How many insertions and removals there have been.
    revision: u64,
}

impl Handles {
    pub fn insert(&mut self, slot: u32) -> InstanceHandle {
        self.revision += 1;
        InstanceHandle(self.slots.insert(slot))
    }

    /// Returns the slot that the instance had.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<u32, WorldError> {
        let slot = self.slots.remove(handle.0).ok_or(WorldError::NoSuchInstance)?;
        self.revision += 1;
        Ok(slot)
    }

    #[inline]
    pub fn slot(&self, handle: InstanceHandle) -> Result<u32, WorldError> {
        self.slots.get(handle.0).copied().ok_or(WorldError::NoSuchInstance)
    }

    /// `handle` must be valid.
    pub fn slot_mut(&mut self, handle: InstanceHandle) -> &mut u32 {
        &mut self.slots[handle.0]
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn iter(&self) -> impl Iterator<Item = InstanceHandle> {
        self.slots.keys().map(InstanceHandle)
    }
}
