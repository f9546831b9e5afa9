//! The instance arrays, and the chunks that they are cut into.
//!
//! A chunk is 32 consecutive slots whose instances lie in one cell and are stored relative to it. An instance keeps
//! its slot until it leaves the cell, so a change to one never moves another.

use glam::{DVec3, IVec3, Vec3};
use gleaner_layout::{CHUNK_SLOTS, MODEL_BITS, NOT_DRAWN};
use rustc_hash::FxHashMap;

use crate::{Column, split_position};

/// A slot's word in `models`.
pub(crate) fn model_word(model: u32, id: u32) -> u32 {
    model | id.wrapping_mul(0x9e37_79b9) >> (MODEL_BITS + 1) << MODEL_BITS
}

pub(crate) fn model_index(word: u32) -> u32 {
    word & ((1 << MODEL_BITS) - 1)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub cell: IVec3,
    /// A bit for each slot in use.
    used: u32,
}

/// The arrays that the GPU mirrors, in the encodings of `gleaner_layout::SceneBuffers`.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "documented in the layout")]
pub struct Slots {
    pub positions: Column<Vec3>,
    pub rotations: Column<[u32; 2]>,
    pub scales: Column<Vec3>,
    pub models: Column<u32>,
    /// The caller's id for each slot. It stays on the CPU.
    pub ids: Vec<u32>,
    pub(crate) chunks: Vec<Chunk>,
    /// For each cell, its chunks that are neither full nor empty.
    open: FxHashMap<IVec3, Vec<u32>>,
    empty: Vec<u32>,
}

impl Slots {
    /// The chunk in use that an instance at `position` would join, if any.
    pub(crate) fn open_chunk_at(&self, position: DVec3) -> Option<u32> {
        self.open_in(split_position(position).0)
    }

    fn open_in(&self, cell: IVec3) -> Option<u32> {
        self.open.get(&cell)?.last().copied()
    }

    pub(crate) fn take(&mut self, cell: IVec3) -> u32 {
        let index = self.open_in(cell).unwrap_or_else(|| self.open_chunk(cell));
        let chunk = &mut self.chunks[index as usize];
        let slot = chunk.used.trailing_ones();
        chunk.used |= 1 << slot;
        if chunk.used == u32::MAX {
            self.close(index);
        }
        index * CHUNK_SLOTS + slot
    }

    pub(crate) fn release(&mut self, slot: u32) {
        self.models.set(slot, NOT_DRAWN);
        let index = slot / CHUNK_SLOTS;
        let chunk = &mut self.chunks[index as usize];
        if chunk.used == u32::MAX {
            self.open.entry(chunk.cell).or_default().push(index);
        }
        chunk.used &= !(1 << (slot % CHUNK_SLOTS));
        if chunk.used == 0 {
            self.close(index);
            self.empty.push(index);
        }
    }

    pub(crate) fn cell(&self, slot: u32) -> IVec3 {
        self.chunks[(slot / CHUNK_SLOTS) as usize].cell
    }

    pub(crate) fn forget_changes(&mut self) {
        self.positions.forget_changes();
        self.rotations.forget_changes();
        self.scales.forget_changes();
        self.models.forget_changes();
    }

    fn open_chunk(&mut self, cell: IVec3) -> u32 {
        let index = self.empty.pop().unwrap_or_else(|| {
            self.chunks.push(Chunk { cell, used: 0 });
            let length = self.chunks.len() * CHUNK_SLOTS as usize;
            self.positions.grow_to(length, Vec3::ZERO);
            self.rotations.grow_to(length, [0; 2]);
            self.scales.grow_to(length, Vec3::ZERO);
            self.models.grow_to(length, NOT_DRAWN);
            self.ids.resize(length, 0);
            self.chunks.len() as u32 - 1
        });
        self.chunks[index as usize].cell = cell;
        self.open.entry(cell).or_default().push(index);
        index
    }

    fn close(&mut self, index: u32) {
        let cell = self.chunks[index as usize].cell;
        if let Some(open) = self.open.get_mut(&cell) {
            if let Some(place) = open.iter().rposition(|&other| other == index) {
                open.swap_remove(place);
            }
            if open.is_empty() {
                self.open.remove(&cell);
            }
        }
    }
}
