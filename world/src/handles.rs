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
}

/// The slot of each instance.
#[derive(Debug, Default)]
pub(crate) struct Handles(SlotMap<DefaultKey, u32>);

impl Handles {
    pub fn insert(&mut self, slot: u32) -> InstanceHandle {
        InstanceHandle(self.0.insert(slot))
    }

    /// Returns the slot that the instance had.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<u32, WorldError> {
        self.0.remove(handle.0).ok_or(WorldError::NoSuchInstance)
    }

    pub fn slot(&self, handle: InstanceHandle) -> Result<u32, WorldError> {
        self.0.get(handle.0).copied().ok_or(WorldError::NoSuchInstance)
    }

    /// `handle` must be valid.
    pub fn slot_mut(&mut self, handle: InstanceHandle) -> &mut u32 {
        &mut self.0[handle.0]
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = InstanceHandle> {
        self.0.keys().map(InstanceHandle)
    }
}
