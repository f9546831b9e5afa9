//! The far field: proxies that stand for instances beyond their models' ranges.
//!
//! Proxies are stored in blocks of 32, each with a box. A set of them is added while it is hidden and shown later, so
//! that one level can give way to another within a frame, however many frames its upload took.

use std::sync::Arc;

use gleaner_assets::FarLook;
use gleaner_layout::{BLOCK_PROXIES, Look, Node, Proxy};

use crate::column::Column;
use crate::models::ModelId;

const HIDDEN: Node = Node { cell: [0; 3], center: [0.0; 3], half_size: [-1.0; 3], unlimited: 0 };

/// Proxies that lie together.
#[derive(Clone, Copy, Debug)]
pub struct ProxyBlock {
    /// It holds every point that they can give.
    pub bounds: Node,
    /// Those that are not in use have no weight.
    pub proxies: [Proxy; BLOCK_PROXIES as usize],
}

/// Blocks that are in a far field, and are shown and removed together.
#[derive(Debug)]
pub struct ProxySet(Vec<PlacedBlock>);

#[derive(Debug)]
struct PlacedBlock {
    index: u32,
    bounds: Node,
}

/// A model that has proxies.
#[derive(Debug)]
pub struct FarModel {
    /// Hiding it hides them.
    pub id: ModelId,
    /// What they are drawn with.
    pub look: Arc<FarLook>,
}

/// A world's proxies.
#[derive(Debug, Default)]
pub struct FarField {
    /// For each block, its box while it is shown.
    pub blocks: Column<Node>,
    /// Those of each block in turn.
    pub proxies: Column<Proxy>,
    /// By a model's index, how far its single instances are drawn if they have proxies.
    pub ranges: Column<f32>,
    models: Vec<FarModel>,
    free_blocks: Vec<u32>,
    shown_blocks: usize,
}

impl FarModel {
    /// As the GPU has it.
    pub fn record(&self) -> Look {
        Look { model: self.id.index(), ..self.look.record }
    }
}

impl FarField {
    /// By the index that proxies know them by.
    pub fn models(&self) -> &[FarModel] {
        &self.models
    }

    /// Whether any proxy is shown.
    pub fn is_shown(&self) -> bool {
        self.shown_blocks > 0
    }

    /// On the GPU.
    pub fn bytes(&self) -> u64 {
        (size_of_val(self.blocks.values()) + size_of_val(self.proxies.values())) as u64
    }

    /// Its index is the count of those before it. Its range starts without a limit.
    pub fn add_model(&mut self, id: ModelId, look: Arc<FarLook>) {
        self.models.push(FarModel { id, look });
        self.set_range(id, f32::INFINITY);
    }

    /// Single instances of the model are drawn up to this far from the eye, and proxies beyond.
    pub fn set_range(&mut self, model: ModelId, metres: f32) {
        self.ranges.grow_to(model.index() as usize + 1, f32::MAX);
        self.ranges.set(model.index(), metres.min(f32::MAX));
    }

    /// They start hidden.
    pub fn add(&mut self, blocks: &[ProxyBlock]) -> ProxySet {
        // Neighbouring blocks are uploaded together.
        let reused = self.free_blocks.len().saturating_sub(blocks.len());
        let mut indices = self.free_blocks.split_off(reused);
        let first_new = self.blocks.values().len();
        let count = first_new + blocks.len() - indices.len();
        indices.extend(first_new as u32..count as u32);
        self.blocks.grow_to(count, HIDDEN);
        self.proxies.grow_to(count * BLOCK_PROXIES as usize, Proxy::default());
        let place = |(index, block): (u32, &ProxyBlock)| {
            for (place, &proxy) in (index * BLOCK_PROXIES..).zip(&block.proxies) {
                self.proxies.set(place, proxy);
            }
            PlacedBlock { index, bounds: block.bounds }
        };
        ProxySet(indices.into_iter().zip(blocks).map(place).collect())
    }

    /// Shows or hides a set.
    pub fn show(&mut self, set: &ProxySet, is_shown: bool) {
        for &PlacedBlock { index, bounds } in &set.0 {
            self.shown_blocks -= usize::from(self.blocks.values()[index as usize] != HIDDEN);
            self.shown_blocks += usize::from(is_shown);
            self.blocks.set(index, if is_shown { bounds } else { HIDDEN });
        }
    }

    /// Frees a set's blocks.
    pub fn remove(&mut self, set: ProxySet) {
        self.show(&set, false);
        self.free_blocks.extend(set.0.iter().map(|block| block.index));
    }
}
