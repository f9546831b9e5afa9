//! Bounding boxes of the chunks, and of the nodes above them.
//!
//! The tree has no pointers: node `i` holds nodes `32 i` to `32 i + 31` of the level below. It is tight because
//! chunks are filled along a space-filling curve, and it stays correct however they are reused. An edit only notes
//! which chunks it touched, and their boxes are fitted when a frame needs them. A move in bulk only widens its chunk's
//! box, which saves reading the chunk's other instances.

use std::sync::Arc;

use glam::{IVec3, Mat3, Vec3, Vec3A};
use gleaner_assets::Bounds;
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, NOT_DRAWN, Node, TREE_LEVELS};
use rayon::prelude::*;

use crate::column::Column;
use crate::lock::Lock;
use crate::models::ModelEntry;
use crate::slots::{Slots, model_index};
use crate::transform::decode_rotation;

const EMPTY: Node = Node { cell: [0; 3], center: [0.0; 3], half_size: [-1.0; 3], unlimited: 0 };
/// Chunks that are worth handing to another thread.
const BATCH: usize = 128;
/// Fewer chunks are fitted on the calling thread. Waiting for workers that are busy would take longer.
const FEWEST_IN_PARALLEL: usize = 4096;
/// A box that is widened gets this share of its size to spare, so that a steady mover seldom widens it again.
const SPARE_SHARE: f32 = 1.0 / 16.0;
/// Of a box's size and distance together. It is more than the GPU's rounding can move a face.
const SLACK_SHARE: f32 = 2e-5;

/// The chunks' boxes come first.
pub(crate) type Levels = [Column<Node>; TREE_LEVELS as usize];

#[derive(Debug, Default)]
pub(crate) struct Tree(Lock<State>);

#[derive(Debug, Default)]
struct State {
    levels: Arc<Levels>,
    /// Chunks whose boxes are out of date. It may hold repeats.
    stale: Vec<u32>,
    /// Chunks whose boxes are right, but may no longer lie within those above them. It may hold repeats.
    widened: Vec<u32>,
}

/// A cube that holds an instance, however that is turned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// What `center` is relative to.
    pub cell: IVec3,
    pub center: Vec3,
    pub half_side: f32,
}

impl Reach {
    /// Of both versions of the model, however the wind bends them.
    #[inline]
    pub fn of(entry: &ModelEntry, wind: f32, cell: IVec3, position: Vec3, scale: Vec3) -> Self {
        let scale = Vec3A::from(scale).abs();
        let corner = entry.bounds.map_or(Vec3A::ZERO, |it| Vec3A::from(it.min).abs().max(Vec3A::from(it.max).abs()));
        let half_side = (corner * scale + entry.sway * wind * scale.max_element()).length();
        Self { cell, center: position, half_side }
    }

    /// Whether a box holds it with all its slack to spare. An empty one does not.
    #[inline]
    pub fn is_within(&self, node: &Node) -> bool {
        let center = Vec3A::from(node.center);
        let half_size = Vec3A::from(node.half_size);
        let slack = SLACK_SHARE * (center.abs() + half_size.abs()).element_sum();
        ((self.center_in(node) - center).abs() + (self.half_side + slack)).cmple(half_size).all()
    }

    #[inline]
    fn center_in(&self, node: &Node) -> Vec3A {
        (self.cell - IVec3::from(node.cell)).as_vec3a() * CELL_SIZE + Vec3A::from(self.center)
    }
}

impl Tree {
    /// Notes that the box of `slot`'s chunk is out of date.
    pub fn touch(&mut self, slot: u32, slots: &Slots) {
        note(&mut self.0.get_mut().stale, slot / CHUNK_SLOTS, slots);
    }

    /// Makes the box of `slot`'s chunk hold an instance that has moved within its cell.
    pub fn widen(&mut self, slot: u32, reach: Reach, slots: &Slots) {
        let State { levels, widened, .. } = self.0.get_mut();
        let chunk = slot / CHUNK_SLOTS;
        let Some(&old) = levels[0].values().get(chunk as usize).filter(|old| old.half_size[0] >= 0.0) else {
            return self.touch(slot, slots);
        };
        if reach.is_within(&old) {
            return;
        }
        let bounds = Bounds::around(old.center.into(), old.half_size.into());
        let spare = SPARE_SHARE * reach.half_side.max(bounds.half_size().max_element());
        let mover = Bounds::around(reach.center_in(&old).into(), Vec3::splat(reach.half_side + spare));
        Arc::make_mut(levels)[0].set(chunk, node(old.cell.into(), old.unlimited != 0, bounds.union(mover)));
        note(widened, chunk, slots);
    }

    pub fn touch_all(&mut self, slots: &Slots) {
        self.0.get_mut().stale = (0..slots.chunk_count() as u32).collect();
    }

    /// The boxes of the chunks, as they were last fitted.
    pub fn chunk_boxes(&mut self) -> &[Node] {
        self.0.get_mut().levels[0].values()
    }

    /// Brings the boxes up to date.
    pub fn fitted(&self, slots: &Slots, models: &[ModelEntry], wind_strength: f32) -> Arc<Levels> {
        // The lock is not held while rayon works, because its threads may themselves be drawing this world.
        let mut stale = self.0.lock().stale.clone();
        stale.sort_unstable();
        stale.dedup();
        let fit = |&chunk: &u32| fit_chunk(slots, models, wind_strength, chunk);
        let boxes: Vec<Node> = if stale.len() < FEWEST_IN_PARALLEL {
            stale.iter().map(fit).collect()
        } else {
            stale.par_iter().with_min_len(BATCH).map(fit).collect()
        };

        let mut state = self.0.lock();
        // Another thread may have stored the same boxes meanwhile.
        if !(state.stale.is_empty() && state.widened.is_empty()) {
            state.stale.clear();
            let mut changed = std::mem::take(&mut state.widened);
            let levels = Arc::make_mut(&mut state.levels);
            levels[0].grow_to(slots.chunk_count(), EMPTY);
            for (&chunk, node) in stale.iter().zip(boxes) {
                levels[0].set(chunk, node);
            }
            changed.extend(stale);
            changed.sort_unstable();
            fit_ancestors(levels, changed);
        }
        state.levels.clone()
    }
}

/// Adds a chunk to a list, which stays short even if no frame is drawn.
fn note(chunks: &mut Vec<u32>, chunk: u32, slots: &Slots) {
    if chunks.last() != Some(&chunk) {
        chunks.push(chunk);
    }
    if chunks.len() > 4 * slots.chunk_count() {
        chunks.sort_unstable();
        chunks.dedup();
    }
}

/// Whether a chunk's box holds `bounds`, which are relative to `cell`.
pub(crate) fn holds(chunk: &Node, cell: IVec3, bounds: Bounds) -> bool {
    let center = Vec3::from(chunk.center);
    let half_size = Vec3::from(chunk.half_size);
    let inner = Bounds::around(center, half_size - 0.5 * slack(center, half_size));
    let step = (cell - IVec3::from(chunk.cell)).as_vec3() * CELL_SIZE;
    !inner.is_empty() && inner.holds(Bounds { min: bounds.min + step, max: bounds.max + step })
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

fn fit_chunk(slots: &Slots, models: &[ModelEntry], wind: f32, chunk: u32) -> Node {
    let first = chunk * CHUNK_SLOTS;
    let mut bounds = Bounds::EMPTY;
    let mut unlimited = false;
    for slot in first as usize..(first + CHUNK_SLOTS) as usize {
        let word = slots.models.values()[slot];
        if word & NOT_DRAWN != 0 {
            continue;
        }
        let entry = &models[model_index(word) as usize];
        let position = slots.cell_step(slot as u32).as_vec3() * CELL_SIZE + slots.positions.values()[slot];
        let rotation = slots.rotations.values()[slot];
        let scale = slots.scales.values()[slot];
        bounds = bounds.union(instance_box(entry, wind, position, rotation, scale));
        unlimited |= entry.unlimited;
    }
    node(slots.cell_of_chunk(chunk), unlimited, bounds)
}

/// Fits every node above these chunks, which are in ascending order.
fn fit_ancestors(levels: &mut Levels, chunks: Vec<u32>) {
    let mut stale = chunks;
    for level in 1..levels.len() {
        for index in &mut stale {
            *index /= CHUNK_SLOTS;
        }
        stale.dedup();
        let count = levels[level - 1].values().len().div_ceil(CHUNK_SLOTS as usize);
        levels[level].grow_to(count, EMPTY);
        for &index in &stale {
            let parent = fit_parent(levels[level - 1].values(), index as usize);
            levels[level].set(index, parent);
        }
    }
}

/// A parent lies in the cell of its first child that is not empty.
fn fit_parent(below: &[Node], index: usize) -> Node {
    let children = below[index * CHUNK_SLOTS as usize..].iter().take(CHUNK_SLOTS as usize);
    let mut children = children.filter(|child| child.half_size[0] >= 0.0).peekable();
    let Some(first) = children.peek() else { return EMPTY };
    let cell = IVec3::from(first.cell);
    let mut bounds = Bounds::EMPTY;
    let mut unlimited = false;
    for child in children {
        let origin = (IVec3::from(child.cell) - cell).as_vec3() * CELL_SIZE;
        bounds = bounds.union(Bounds::around(origin + Vec3::from(child.center), child.half_size.into()));
        unlimited |= child.unlimited != 0;
    }
    node(cell, unlimited, bounds)
}

fn node(cell: IVec3, unlimited: bool, bounds: Bounds) -> Node {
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
    SLACK_SHARE * (center.length() + half_size.length())
}
