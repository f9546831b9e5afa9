//! Handles to instances, which stay valid while their instances move from slot to slot.

use crate::error::WorldError;

/// An instance in a [`World`](crate::World). It stays valid wherever the instance moves, and is never valid again once
/// the instance is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceHandle {
    index: u32,
    generation: u32,
}

impl InstanceHandle {
    /// No world has this one.
    pub(crate) fn null() -> Self {
        Self { index: u32::MAX, generation: u32::MAX }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    slot: u32,
    /// Odd while the handle is free.
    generation: u32,
}

/// The slot of each instance.
#[derive(Debug, Default)]
pub(crate) struct Handles {
    entries: Vec<Entry>,
    free: Vec<u32>,
}

impl Handles {
    pub fn insert(&mut self, slot: u32) -> InstanceHandle {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry { slot, generation: u32::MAX });
            self.entries.len() as u32 - 1
        });
        let generation = self.entries[index as usize].generation.wrapping_add(1);
        self.entries[index as usize] = Entry { slot, generation };
        InstanceHandle { index, generation }
    }

    /// Returns the slot that the instance had.
    pub fn remove(&mut self, handle: InstanceHandle) -> Result<u32, WorldError> {
        let slot = self.slot(handle)?;
        self.entries[handle.index as usize].generation = handle.generation.wrapping_add(1);
        self.free.push(handle.index);
        Ok(slot)
    }

    pub fn slot(&self, handle: InstanceHandle) -> Result<u32, WorldError> {
        match self.entries.get(handle.index as usize) {
            Some(entry) if entry.generation == handle.generation => Ok(entry.slot),
            _ => Err(WorldError::NoSuchInstance),
        }
    }

    /// `handle` must be valid.
    pub fn slot_mut(&mut self, handle: InstanceHandle) -> &mut u32 {
        &mut self.entries[handle.index as usize].slot
    }

    pub fn count(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = InstanceHandle> {
        let live = (0..).zip(&self.entries).filter(|(_, entry)| entry.generation % 2 == 0);
        live.map(|(index, entry)| InstanceHandle { index, generation: entry.generation })
    }
}
