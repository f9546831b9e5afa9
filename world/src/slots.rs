//! The instance arrays, and the chunks that they are cut into.
//!
//! A chunk is 32 consecutive slots whose instances lie in one cell. A cell with few instances would leave most of a
//! chunk empty, so those are *guests* in chunks that a whole region of cells shares. Either way, an instance is stored
//! relative to its own cell, and keeps its slot until it leaves that. So a change to one never moves another.

use std::collections::hash_map::Entry;

use glam::{DVec3, IVec3, Vec3};
use gleaner_layout::{CELL_SIZE, CELL_STEP_BITS, CHUNK_SLOTS, HAS_PROXY, MODEL_BITS, NOT_DRAWN, REGION_CELLS};
use rustc_hash::FxHashMap;

use crate::column::Column;
use crate::playback::Playings;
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

/// A cell with this many instances gets chunks of its own.
pub const FEWEST_IN_OWN_CHUNK: usize = CHUNK_SLOTS as usize / 2;

/// Which instances a chunk takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Home {
    Cell(IVec3),
    /// The one that starts at this cell.
    Region(IVec3),
}

impl Home {
    /// What the steps of a chunk's slots count from.
    fn first_cell(self) -> IVec3 {
        let (Self::Cell(cell) | Self::Region(cell)) = self;
        cell
    }
}

#[derive(Clone, Copy, Debug)]
struct Chunk {
    home: Home,
    /// A bit for each slot in use.
    used: u32,
}

/// The instance arrays that the GPU mirrors.
#[derive(Debug, Default)]
pub struct Slots {
    /// From the chunk's cell to the instance's: a byte each for x, y and z, and then `HAS_PROXY`.
    pub cell_steps: Column<u32>,
    /// From the centre of the instance's cell.
    pub positions: Column<Vec3>,
    /// As [`encode_rotation`](crate::encode_rotation) gives them.
    pub rotations: Column<[u32; 2]>,
    /// Along the model's own axes.
    pub scales: Column<Vec3>,
    /// The model's index and a hash of the id, with `NOT_DRAWN` set if the slot is free or its instance is hidden.
    pub models: Column<u32>,
    /// What instances have been told to play.
    pub playings: Playings,
    /// The caller's id for each slot. It stays on the CPU.
    pub ids: Vec<u32>,
    chunks: Vec<Chunk>,
    /// The chunks that are neither full nor empty.
    open: FxHashMap<Home, Vec<u32>>,
    /// For each cell that has any, how many of its instances are guests.
    guests: FxHashMap<IVec3, u8>,
    empty: Vec<u32>,
}

impl Slots {
    /// The chunk in use that an instance at `position` would join, if any, as the first of so many that are
    /// `coming` to its cell.
    pub fn open_chunk_at(&self, position: DVec3, coming: usize) -> Option<u32> {
        self.open_in(self.home_of(split_position(position).0, coming))
    }

    /// How many chunks there are, empty ones included.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    fn open_in(&self, home: Home) -> Option<u32> {
        self.open.get(&home)?.last().copied()
    }

    fn home_of(&self, cell: IVec3, coming: usize) -> Home {
        let guests = || self.guests.get(&cell).map_or(0, |&count| usize::from(count));
        if self.open.contains_key(&Home::Cell(cell)) || coming + guests() >= FEWEST_IN_OWN_CHUNK {
            return Home::Cell(cell);
        }
        // The origin lies in the middle of a region, so that a small scene around it has one.
        let half = REGION_CELLS as i32 / 2;
        Home::Region(((cell + half) & !(REGION_CELLS as i32 - 1)) - half)
    }

    /// Finds a free slot for the first of so many instances that are `coming` to this cell.
    pub(crate) fn take(&mut self, cell: IVec3, coming: usize) -> u32 {
        let home = self.home_of(cell, coming);
        if let Home::Region(_) = home {
            *self.guests.entry(cell).or_default() += 1;
        }
        let index = self.open_in(home).unwrap_or_else(|| self.open_chunk(home));
        let chunk = &mut self.chunks[index as usize];
        let slot = chunk.used.trailing_ones();
        chunk.used |= 1 << slot;
        if chunk.used == u32::MAX {
            self.close(index);
        }
        let slot = index * CHUNK_SLOTS + slot;
        let step = (cell - home.first_cell()).as_uvec3();
        self.cell_steps.set(slot, step.x | step.y << CELL_STEP_BITS | step.z << (2 * CELL_STEP_BITS));
        slot
    }

    pub(crate) fn release(&mut self, slot: u32) {
        self.models.set(slot, NOT_DRAWN);
        self.playings.set(slot, None);
        let index = slot / CHUNK_SLOTS;
        if let Home::Region(_) = self.chunks[index as usize].home
            && let Entry::Occupied(mut guests) = self.guests.entry(self.cell(slot))
        {
            *guests.get_mut() -= 1;
            if *guests.get() == 0 {
                guests.remove();
            }
        }
        let chunk = &mut self.chunks[index as usize];
        if chunk.used == u32::MAX {
            self.open.entry(chunk.home).or_default().push(index);
        }
        chunk.used &= !(1 << (slot % CHUNK_SLOTS));
        if chunk.used == 0 {
            self.close(index);
            self.empty.push(index);
        }
    }

    #[inline]
    pub(crate) fn cell(&self, slot: u32) -> IVec3 {
        self.cell_of_chunk(slot / CHUNK_SLOTS) + self.cell_step(slot)
    }

    #[inline]
    pub(crate) fn cell_of_chunk(&self, chunk: u32) -> IVec3 {
        self.chunks[chunk as usize].home.first_cell()
    }

    #[inline]
    pub(crate) fn cell_step(&self, slot: u32) -> IVec3 {
        let [x, y, z, _] = self.cell_steps.values()[slot as usize].to_le_bytes().map(i32::from);
        IVec3::new(x, y, z)
    }

    #[inline]
    pub(crate) fn has_proxy(&self, slot: u32) -> bool {
        self.cell_steps.values()[slot as usize] & HAS_PROXY != 0
    }

    pub(crate) fn set_proxy(&mut self, slot: u32, has_proxy: bool) {
        let step = self.cell_steps.values()[slot as usize] & !HAS_PROXY;
        self.cell_steps.set(slot, if has_proxy { step | HAS_PROXY } else { step });
    }

    /// The index of the model in a slot that is in use.
    #[inline]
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

    fn open_chunk(&mut self, home: Home) -> u32 {
        let index = self.empty.pop().unwrap_or_else(|| {
            self.chunks.push(Chunk { home, used: 0 });
            let length = self.chunks.len() * CHUNK_SLOTS as usize;
            self.cell_steps.grow_to(length, 0);
            self.positions.grow_to(length, Vec3::ZERO);
            self.rotations.grow_to(length, [0; 2]);
            self.scales.grow_to(length, Vec3::ZERO);
            self.models.grow_to(length, NOT_DRAWN);
            self.ids.resize(length, 0);
            self.chunks.len() as u32 - 1
        });
        self.chunks[index as usize].home = home;
        self.open.entry(home).or_default().push(index);
        index
    }

    fn close(&mut self, index: u32) {
        let home = self.chunks[index as usize].home;
        if let Some(open) = self.open.get_mut(&home) {
            if let Some(place) = open.iter().rposition(|&other| other == index) {
                open.swap_remove(place);
            }
            if open.is_empty() {
                self.open.remove(&home);
            }
        }
    }
}
