//! Decides which parcels should be loaded. It runs as a job, because it reads the index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use glam::{DVec2, UVec2};
use gleaner_layout::CHUNK_SLOTS;
use rustc_hash::{FxHashMap, FxHashSet};

use super::CHUNK_BYTES;
use super::model_loader::Sizes;
use crate::catalog::{Catalog, IndexEntry};

/// The tile's place along a Z-order curve, and the parcel's in its source. Neighbours sort together.
pub(super) type Key = (u64, u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Request {
    pub eye: DVec2,
    pub load: f64,
    pub unload: f64,
    pub memory: u64,
    /// How many models' sizes had been learnt by then.
    pub sizes_known: u64,
}

/// An entry of the index, in one tile.
#[derive(Clone)]
pub(super) struct Parcel {
    pub key: Key,
    pub tile: u32,
    pub bounds: [DVec2; 2],
    pub entry: Arc<IndexEntry>,
}

/// The change from the last plan.
#[derive(Default)]
pub(super) struct ResidencyChange {
    /// Nearest first.
    pub added: Vec<Parcel>,
    pub dropped: FxHashSet<Key>,
    /// The distance at which the memory ran out.
    pub cut: Option<f64>,
    /// Nothing was left out, for distance or for memory.
    pub complete: bool,
    pub fault: Option<String>,
}

enum Node {
    /// The first of a square of tiles, and its side.
    Tiles(UVec2, u32),
    Entry(Parcel),
}

pub(super) fn distance(eye: DVec2, [min, max]: [DVec2; 2]) -> f64 {
    (min - eye).max(eye - max).max(DVec2::ZERO).length()
}

pub(super) struct ParcelSelector {
    catalog: Arc<Catalog>,
    sizes: Arc<Sizes>,
    root: Arc<IndexEntry>,
    wanted: FxHashSet<Key>,
    /// Those that the last plan needed, by offset. A damaged one is empty.
    pages: FxHashMap<u64, Vec<Arc<IndexEntry>>>,
}

impl ParcelSelector {
    pub fn new(catalog: Arc<Catalog>, sizes: Arc<Sizes>) -> Self {
        let root = Arc::new(catalog.source.root());
        Self { catalog, sizes, root, wanted: FxHashSet::default(), pages: FxHashMap::default() }
    }

    /// Walks the index from the nearest entry outwards, until the unload distance or the memory is reached.
    pub fn select(&mut self, request: &Request) -> ResidencyChange {
        let catalog = &*self.catalog;
        let mut plan = ResidencyChange { complete: true, ..ResidencyChange::default() };
        let mut before = std::mem::take(&mut self.wanted);
        let mut old_pages = std::mem::take(&mut self.pages);
        let mut memory = MemoryEstimate::default();
        let mut opened = FxHashSet::default();
        let mut frontier = Frontier::default();
        if catalog.manifest.instances() > 0 {
            frontier.push(0.0, Node::Tiles(UVec2::ZERO, catalog.tiles.next_power_of_two()));
        }
        let in_tile = |tile: u32, entry: &Arc<IndexEntry>| {
            let bounds = entry.bounds.map(|corner| corner + catalog.tile_offset(tile));
            let parcel =
                Parcel { key: (catalog.tile_order(tile), entry.block.offset), tile, bounds, entry: entry.clone() };
            (distance(request.eye, bounds), Node::Entry(parcel))
        };
        while let Some((away, node)) = frontier.pop() {
            let mut visit = |(away, node): (f64, Node)| match away <= request.unload {
                true => frontier.push(away, node),
                false => plan.complete = false,
            };
            match node {
                Node::Tiles(first, 1) => visit(in_tile(first.y * catalog.tiles + first.x, &self.root)),
                Node::Tiles(first, side) => {
                    let quarters = (0..4).map(|i| first + UVec2::new(i % 2, i / 2) * side / 2);
                    for first in quarters.filter(|first| first.max_element() < catalog.tiles) {
                        let last = (first + side / 2).min(UVec2::splat(catalog.tiles)) - 1;
                        let offsets = [first, last].map(|tile| catalog.tile_offset(tile.y * catalog.tiles + tile.x));
                        let bounds = [0, 1].map(|corner| self.root.bounds[corner] + offsets[corner]);
                        visit((distance(request.eye, bounds), Node::Tiles(first, side / 2)));
                    }
                }
                Node::Entry(page) if page.entry.instances == 0 => {
                    let entries = self.pages.entry(page.key.1).or_insert_with(|| {
                        old_pages.remove(&page.key.1).unwrap_or_else(|| {
                            let read = catalog.source.page(&page.entry).map_err(|cause| plan.fault = Some(cause));
                            read.into_iter().flatten().map(Arc::new).collect()
                        })
                    });
                    if opened.insert(page.key) {
                        entries.iter().for_each(|entry| visit(in_tile(page.tile, entry)));
                    }
                }
                Node::Entry(parcel) if away > request.load && !before.contains(&parcel.key) => plan.complete = false,
                Node::Entry(parcel) if memory.add(&parcel.entry, catalog, &self.sizes) > request.memory => {
                    plan.cut = Some(away);
                    plan.complete = false;
                    break;
                }
                Node::Entry(parcel) => {
                    if self.wanted.insert(parcel.key) && !before.remove(&parcel.key) {
                        plan.added.push(parcel);
                    }
                }
            }
        }
        plan.dropped = before;
        plan
    }
}

/// Nodes that are yet to be visited, nearest first.
#[derive(Default)]
struct Frontier {
    /// A distance is not negative, so its bits sort as it does.
    order: BinaryHeap<Reverse<(u64, usize)>>,
    nodes: Vec<Option<Node>>,
}

impl Frontier {
    fn push(&mut self, distance: f64, node: Node) {
        self.order.push(Reverse((distance.to_bits(), self.nodes.len())));
        self.nodes.push(Some(node));
    }

    fn pop(&mut self) -> Option<(f64, Node)> {
        let Reverse((bits, index)) = self.order.pop()?;
        Some((f64::from_bits(bits), self.nodes[index].take()?))
    }
}

/// The GPU memory of some parcels, with each model and image counted once.
#[derive(Default)]
struct MemoryEstimate {
    bytes: u64,
    models: FxHashSet<u32>,
    images: FxHashSet<u32>,
}

impl MemoryEstimate {
    fn add(&mut self, parcel: &IndexEntry, catalog: &Catalog, sizes: &Sizes) -> u64 {
        let mut in_buffers = u64::from(parcel.instances.div_ceil(CHUNK_SLOTS)) * CHUNK_BYTES;
        for &model in parcel.models.iter().filter(|&&model| self.models.insert(model)) {
            in_buffers += sizes.bytes[model as usize].load(Ordering::Relaxed);
            let images = catalog.manifest.models[model as usize].versions().flat_map(|version| &version.images);
            for &image in images.filter(|&&image| self.images.insert(image)) {
                self.bytes = self.bytes.saturating_add(catalog.manifest.image_bytes[image as usize]);
            }
        }
        // A buffer grows by a quarter at a time.
        self.bytes = self.bytes.saturating_add(in_buffers * 5 / 4);
        self.bytes
    }
}
