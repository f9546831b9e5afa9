//! Moving many instances at once.
//!
//! Most moves stay within their cell, and only overwrite their slot. The cores check and encode a share of the moves
//! each, and then write an array each. The few moves that need more are *detours*, which are made one by one.

use bytemuck::Pod;
use glam::Vec3;
use gleaner_layout::{CHUNK_SLOTS, Node};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::World;
use crate::column::Column;
use crate::error::WorldError;
use crate::handles::{Handles, InstanceHandle};
use crate::models::ModelEntry;
use crate::slots::Slots;
use crate::transform::{Transform, encode_rotation, offset_in_cell};
use crate::tree::Reach;

/// Moves that are worth handing to another thread.
const SHARE: usize = 4096;
/// In place of the slot of a move that is a detour.
const DETOUR: u32 = u32::MAX;

type Move = (InstanceHandle, Transform);

/// The moves of one call, checked and encoded.
#[derive(Debug, Default)]
pub(super) struct Batch {
    shares: Vec<Share>,
}

/// Some consecutive moves. The first three arrays have a value for each.
#[derive(Debug, Default)]
struct Share {
    slots: Vec<u32>,
    positions: Vec<Vec3>,
    rotations: Vec<[u32; 2]>,
    changes_a_scale: bool,
    escapes: Vec<Escape>,
    /// The slots of the instances that leave their cell or their proxy.
    leavers: Vec<u32>,
}

/// A move that the box of its chunk may not hold.
#[derive(Debug)]
struct Escape {
    slot: u32,
    reach: Reach,
}

/// The parts of a world that preparing a move reads, which all cores can share.
struct Preparer<'a> {
    handles: &'a Handles,
    slots: &'a Slots,
    models: &'a [ModelEntry],
    chunk_boxes: &'a [Node],
    wind_strength: f32,
}

impl Preparer<'_> {
    fn prepare(&self, moves: &[Move], share: &mut Share) -> Result<(), WorldError> {
        share.slots.resize(moves.len(), 0);
        share.positions.resize(moves.len(), Vec3::ZERO);
        share.rotations.resize(moves.len(), [0; 2]);
        share.escapes.clear();
        share.leavers.clear();
        let scales = self.slots.scales.values();
        share.changes_a_scale = false;
        for (index, (handle, to)) in moves.iter().enumerate() {
            let slot = self.handles.slot(*handle)?;
            to.check()?;
            share.slots[index] = slot;
            share.rotations[index] = encode_rotation(to.rotation);
            share.changes_a_scale |= to.scale != scales[slot as usize];
            let cell = self.slots.cell(slot);
            let Some(offset) = offset_in_cell(to.position, cell).filter(|_| !self.slots.has_proxy(slot)) else {
                share.leavers.push(slot);
                continue;
            };
            share.positions[index] = offset;
            let entry = &self.models[self.slots.model(slot) as usize];
            let reach = Reach::of(entry, self.wind_strength, cell, offset, to.scale);
            if !self.chunk_boxes.get((slot / CHUNK_SLOTS) as usize).is_some_and(|chunk| reach.is_within(chunk)) {
                share.escapes.push(Escape { slot, reach });
            }
        }
        Ok(())
    }
}

impl Batch {
    fn prepare(&mut self, moves: &[Move], preparer: &Preparer) -> Result<(), WorldError> {
        self.shares.resize_with(moves.len().div_ceil(SHARE), Share::default);
        match &mut self.shares[..] {
            [only] => preparer.prepare(moves, only),
            all => moves.par_chunks(SHARE).zip(all).try_for_each(|(moves, share)| preparer.prepare(moves, share)),
        }
    }

    /// Marks and returns every move of an instance that any move takes out of its cell or its proxy. So an instance
    /// that is given twice has its moves made in their order.
    fn take_detours<'a>(&mut self, moves: &'a [Move]) -> Vec<&'a Move> {
        let leavers: FxHashSet<u32> = self.shares.iter().flat_map(|share| &share.leavers).copied().collect();
        let mut detours = Vec::new();
        if leavers.is_empty() {
            return detours;
        }
        for (share, moves) in self.shares.iter_mut().zip(moves.chunks(SHARE)) {
            for (slot, detour) in share.slots.iter_mut().zip(moves).filter(|(slot, _)| leavers.contains(slot)) {
                *slot = DETOUR;
                detours.push(detour);
            }
        }
        detours
    }

    /// Makes all the moves but the detours.
    fn write(&self, moves: &[Move], slots: &mut Slots) {
        let Slots { positions, rotations, scales, .. } = slots;
        let count = moves.len();
        let mut write_positions = || self.write_column(positions, count, |share, _| share.positions.iter().copied());
        let mut write_rotations = || self.write_column(rotations, count, |share, _| share.rotations.iter().copied());
        if self.shares.len() > 1 {
            rayon::join(write_positions, write_rotations);
        } else {
            write_positions();
            write_rotations();
        }
        if self.shares.iter().any(|share| share.changes_a_scale) {
            self.write_column(scales, count, |_, first| moves[first..].iter().map(|(_, to)| to.scale));
        }
    }

    /// `values_of` is given a share and the index of its first move, of all `count`.
    fn write_column<'a, T: Pod + PartialEq, Values: Iterator<Item = T>>(
        &'a self,
        column: &mut Column<T>,
        count: usize,
        values_of: impl Fn(&'a Share, usize) -> Values,
    ) {
        let writes_of =
            |(index, share): (usize, &'a Share)| share.slots.iter().copied().zip(values_of(share, index * SHARE));
        let writes = self.shares.iter().enumerate().flat_map(writes_of);
        column.set_all(count, writes.filter(|&(slot, _)| slot != DETOUR));
    }
}

impl World {
    /// Many [`set_transform`](Self::set_transform)s in their order, on all cores. If one is refused, none is made.
    pub fn set_transforms(&mut self, moves: &[(InstanceHandle, Transform)]) -> Result<(), WorldError> {
        if moves.is_empty() {
            return Ok(());
        }
        let preparer = Preparer {
            handles: &self.handles,
            slots: &self.slots,
            models: self.models.entries(),
            chunk_boxes: self.tree.chunk_boxes(),
            wind_strength: self.wind.strength,
        };
        self.batch.prepare(moves, &preparer)?;
        self.note_moves(moves);
        let detours = self.batch.take_detours(moves);
        self.batch.write(moves, &mut self.slots);
        for escape in self.batch.shares.iter().flat_map(|share| &share.escapes) {
            self.tree.widen(escape.slot, escape.reach, &self.slots);
        }
        for mounts in [&mut self.nozzles, &mut self.fires, &mut self.lights] {
            mounts.instances_changed(moves.iter().map(|&(handle, _)| handle));
        }
        detours.into_iter().try_for_each(|(handle, to)| self.move_one(*handle, to))
    }
}
