//! The instance arrays, and the chunks that they are cut into.
//!
//! A chunk is 32 consecutive slots whose instances lie in one cell and are stored relative to it. An instance keeps
//! its slot until it leaves the cell, so a change to one never moves another.

use glam::{DVec3, IVec3, Vec3};
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, MODEL_BITS, NOT_DRAWN};
use rustc_hash::FxHashMap;

use crate::column::Column;
use crate::transform::{Transform, decode_rotation, split_position};

/// A slot's word in `models`: the model's index in the low bits, and above it a hash of the id, which shaders use to
/// set instances apart. The top bit is left for `NOT_DRAWN`.
pub(crate) fn model_word(model: u32, id: u32) -> u32 {
    let hash = id.wrapping_mul(0x9e37_79b9) >> (MODEL_BITS + 1);
    model | hash << MODEL_BITS
}

pub(crate) fn model_index(word: u32) -> u32 {
    word & ((1 << MODEL_BITS) - 1)
}

#[derive(Clone, Copy, Debug)]
struct Chunk {
    cell: IVec3,
    /// A bit for each slot in use.
    used: u32,
}

/// The instance arrays that the GPU mirrors.
#[derive(Debug, Default)]
pub struct Slots {
    /// From the centre of the chunk's cell.
    pub positions: Column<Vec3>,
    /// As [`encode_rotation`](crate::encode_rotation) gives them.
    pub rotations: Column<[u32; 2]>,
    /// Along the model's own axes.
    pub scales: Column<Vec3>,
    /// The model's index and a hash of the id, with `NOT_DRAWN` set if the slot is free or its instance is hidden.
    pub models: Column<u32>,
    /// The caller's id for each slot. It stays on the CPU.
    pub ids: Vec<u32>,
    chunks: Vec<Chunk>,
    /// For each cell, its chunks that are neither full nor empty.
    open: FxHashMap<IVec3, Vec<u32>>,
    empty: Vec<u32>,
}

impl Slots {
    /// The chunk in use that an instance at `position` would join, if any.
    pub fn open_chunk_at(&self, position: DVec3) -> Option<u32> {
        self.open_in(split_position(position).0)
    }

    /// How many chunks there are, empty ones included.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    fn open_in(&self, cell: IVec3) -> Option<u32> {
        self.open.get(&cell)?.last().copied()
    }

    /// Finds a free slot in a chunk of this cell.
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

    /// The index of the model in a slot that is in use.
    pub(crate) fn model(&self, slot: u32) -> u32 {
        model_index(self.models.values()[slot as usize])
    }

    /// In world space.
    pub(crate) fn position(&self, slot: u32) -> DVec3 {
        self.cell(slot).as_dvec3() * f64::from(CELL_SIZE) + self.positions.values()[slot as usize].as_dvec3()
    }

    pub(crate) fn transform(&self, slot: u32) -> Transform {
        Transform {
            position: self.position(slot),
            rotation: decode_rotation(self.rotations.values()[slot as usize]),
            scale: self.scales.values()[slot as usize],
        }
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
