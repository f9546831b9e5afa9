//! Bounding boxes of the chunks, and of the nodes above them.
//!
//! The tree has no pointers: node `i` holds nodes `32 i` to `32 i + 31` of the level below. It is tight because
//! chunks are filled along a space-filling curve, and it stays correct however they are reused.

use glam::{IVec3, Mat3, Vec3};
use gleaner_assets::Bounds;
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, NOT_DRAWN, Node, TREE_LEVELS};
use rayon::prelude::*;

use crate::slots::model_index;
use crate::transform::decode_rotation;
use crate::{Column, ModelEntry, Slots};

const EMPTY: Node = Node { cell: [0; 3], center: [0.0; 3], half_size: [-1.0; 3], unlimited: 0 };
/// Nodes that are worth handing to another thread.
const BATCH: usize = 128;

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub levels: [Column<Node>; TREE_LEVELS as usize],
    /// Chunks whose boxes are out of date. May hold repeats.
    stale: Vec<u32>,
}

impl Tree {
    pub fn touch(&mut self, slot: u32, slots: &Slots) {
        if self.stale.last() != Some(&(slot / CHUNK_SLOTS)) {
            self.stale.push(slot / CHUNK_SLOTS);
        }
        if self.stale.len() > 4 * slots.chunks.len() {
            self.stale.sort_unstable();
            self.stale.dedup();
        }
    }

    pub fn touch_all(&mut self, slots: &Slots) {
        self.stale = (0..slots.chunks.len() as u32).collect();
    }

    /// Whether the box of `slot`'s chunk holds `bounds`, which are relative to `cell`.
    pub fn holds(&self, slot: u32, cell: IVec3, bounds: Bounds) -> bool {
        self.levels[0].values().get((slot / CHUNK_SLOTS) as usize).is_some_and(|node| {
            let center = Vec3::from(node.center);
            let half_size = Vec3::from(node.half_size);
            let inner = Bounds::around(center, half_size - 0.5 * slack(center, half_size));
            cell == node.cell.into() && !inner.is_empty() && inner.holds(bounds)
        })
    }

    pub fn refit(&mut self, slots: &Slots, models: &[ModelEntry], wind_strength: f32) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable();
        let mut count = slots.chunks.len();
        for level in 0..self.levels.len() {
            stale.dedup();
            let fit = |&index: &u32| match level {
                0 => fit_chunk(slots, models, wind_strength, index as usize),
                _ => fit_parent(self.levels[level - 1].values(), index as usize),
            };
            let nodes: Vec<Node> = stale.par_iter().with_min_len(BATCH).map(fit).collect();
            self.levels[level].grow_to(count, EMPTY);
            for (index, node) in stale.iter_mut().zip(nodes) {
                self.levels[level].set(*index, node);
                *index /= CHUNK_SLOTS;
            }
            count = count.div_ceil(CHUNK_SLOTS as usize);
        }
    }
}

/// Holds both versions of the model, however the wind bends them.
pub(crate) fn instance_box(entry: &ModelEntry, wind: f32, position: Vec3, rotation: [u32; 2], scale: Vec3) -> Bounds {
    let Some(bounds) = entry.bounds else { return Bounds::EMPTY };
    let turn = Mat3::from_quat(decode_rotation(rotation));
    let offset = turn * (bounds.center() * scale);
    // Shaders widen the model's own box along each of its axes, so this must too.
    let own = bounds.half_size() * scale.abs() + entry.sway * wind * scale.abs().max_element();
    Bounds::around(position + offset, turn.abs() * own + offset.length() * 1e-5)
}

fn fit_chunk(slots: &Slots, models: &[ModelEntry], wind: f32, index: usize) -> Node {
    let drawn = (index * CHUNK_SLOTS as usize..)
        .take(CHUNK_SLOTS as usize)
        .filter(|&slot| slots.models.values()[slot] & NOT_DRAWN == 0);
    let entry = |slot: usize| &models[model_index(slots.models.values()[slot]) as usize];
    let unlimited = drawn.clone().any(|slot| entry(slot).unlimited);
    let boxes = drawn.map(|slot| {
        let position = slots.positions.values()[slot];
        let rotation = slots.rotations.values()[slot];
        instance_box(entry(slot), wind, position, rotation, slots.scales.values()[slot])
    });
    node(slots.chunks[index].cell, unlimited, boxes)
}

fn fit_parent(below: &[Node], index: usize) -> Node {
    let children = below[index * CHUNK_SLOTS as usize..].iter().take(CHUNK_SLOTS as usize);
    let children = children.filter(|child| child.half_size[0] >= 0.0);
    let Some(cell) = children.clone().next().map(|child| IVec3::from(child.cell)) else { return EMPTY };
    let unlimited = children.clone().any(|child| child.unlimited != 0);
    let boxes = children.map(|child| {
        let origin = (IVec3::from(child.cell) - cell).as_vec3() * CELL_SIZE;
        Bounds::around(origin + Vec3::from(child.center), child.half_size.into())
    });
    node(cell, unlimited, boxes)
}

fn node(cell: IVec3, unlimited: bool, boxes: impl Iterator<Item = Bounds>) -> Node {
    let bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
    if bounds.is_empty() {
        return EMPTY;
    }
    let center = bounds.center();
    let half_size = bounds.half_size();
    Node {
        cell: cell.into(),
        center: center.into(),
        half_size: (half_size + slack(center, half_size)).into(),
        unlimited: unlimited.into(),
    }
}

/// A parent must hold its children however the GPU rounds either.
fn slack(center: Vec3, half_size: Vec3) -> f32 {
    2e-5 * (center.length() + half_size.length())
}
