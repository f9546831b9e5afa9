//! Decides which parcels should be loaded. It runs as a job, because it reads the index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec2;
use gleaner_assets::Cause;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{MemoryEstimate, ModelSizes};
use crate::catalog::{Area, Catalog, IndexEntry, Tile, TileSquare, Tiling};

/// Names an entry of the index in one tile. Neighbours sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    tile_order: u64,
    block_offset: u64,
}

/// What a selection is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Request {
    pub eye: DVec2,
    pub load_metres: f64,
    pub unload_metres: f64,
    pub memory_bytes: u64,
    /// How many models' sizes had been learnt by then.
    pub sizes_known: u64,
}

/// An entry of the index, in one tile.
#[derive(Clone)]
pub(super) struct TiledEntry {
    pub key: Key,
    pub tile: Tile,
    /// In the world, unlike the entry's own.
    pub area: Area,
    pub entry: Arc<IndexEntry>,
}

impl TiledEntry {
    fn new(tiling: &Tiling, tile: Tile, entry: Arc<IndexEntry>) -> Self {
        let key = Key { tile_order: Tiling::sort_key(tile), block_offset: entry.block.offset };
        Self { key, tile, area: entry.area.shifted(tiling.offset(tile)), entry }
    }
}

/// The change from the last selection.
#[derive(Default)]
pub(super) struct ResidencyChange {
    /// Parcels, nearest first.
    pub added: Vec<TiledEntry>,
    pub dropped: FxHashSet<Key>,
    /// The distance at which the memory ran out.
    pub memory_horizon: Option<f64>,
    /// Whether nothing was left out, for distance or for memory.
    pub is_whole_scene: bool,
    /// Why a page of the index could not be read.
    pub fault: Option<Cause>,
}

type Pages = FxHashMap<u64, Vec<Arc<IndexEntry>>>;

pub(super) struct ParcelSelector {
    catalog: Arc<Catalog>,
    sizes: Arc<ModelSizes>,
    root: Arc<IndexEntry>,
    wanted: FxHashSet<Key>,
    /// Those that the last selection needed, by offset. A damaged one is empty.
    pages: Pages,
}

impl ParcelSelector {
    pub fn new(catalog: Arc<Catalog>, sizes: Arc<ModelSizes>) -> Self {
        let root = Arc::new(catalog.source.root());
        Self { catalog, sizes, root, wanted: FxHashSet::default(), pages: Pages::default() }
    }

    /// Walks the index from the nearest entry outwards, until the unload distance or the memory is reached.
    pub fn select(&mut self, request: &Request) -> ResidencyChange {
        let catalog = self.catalog.clone();
        let tiling = &catalog.tiling;
        let mut change = ResidencyChange::default();
        let mut wanted_before = std::mem::take(&mut self.wanted);
        let mut old_pages = std::mem::take(&mut self.pages);
        let mut memory = MemoryEstimate::default();
        let mut opened = FxHashSet::default();
        let mut frontier = Frontier::new(request);
        if catalog.manifest.instances() > 0 {
            frontier.push(0.0, Node::Tiles(tiling.whole()));
        }
        while let Some((distance, node)) = frontier.pop() {
            match node {
                Node::Tiles(square) if square.side == 1 => {
                    frontier.offer_entry(TiledEntry::new(tiling, square.first, self.root.clone()));
                }
                Node::Tiles(square) => {
                    for quarter in tiling.quarters(square) {
                        frontier.offer(self.area_of(quarter), Node::Tiles(quarter));
                    }
                }
                Node::Entry(page) if page.entry.is_page() => {
                    if opened.insert(page.key) {
                        for entry in self.page(&page.entry, &mut old_pages, &mut change.fault) {
                            frontier.offer_entry(TiledEntry::new(tiling, page.tile, entry.clone()));
                        }
                    }
                }
                Node::Entry(parcel) => {
                    if distance > request.load_metres && !wanted_before.contains(&parcel.key) {
                        frontier.has_left_out = true;
                    } else if memory.add(&parcel.entry, &self.sizes) > request.memory_bytes {
                        change.memory_horizon = Some(distance);
                        break;
                    } else if self.wanted.insert(parcel.key) && !wanted_before.remove(&parcel.key) {
                        change.added.push(parcel);
                    }
                }
            }
        }
        change.is_whole_scene = !frontier.has_left_out && change.memory_horizon.is_none();
        change.dropped = wanted_before;
        change
    }

    fn area_of(&self, square: TileSquare) -> Area {
        let tiling = &self.catalog.tiling;
        let last = (square.first + square.side - 1).min(tiling.last());
        Area { min: self.root.area.min + tiling.offset(square.first), max: self.root.area.max + tiling.offset(last) }
    }

    /// A page's entries. They are read only if neither this selection nor the last has had them.
    fn page(&mut self, page: &IndexEntry, old_pages: &mut Pages, fault: &mut Option<Cause>) -> &[Arc<IndexEntry>] {
        let read = || match self.catalog.source.page(page) {
            Ok(entries) => entries.into_iter().map(Arc::new).collect(),
            Err(cause) => {
                *fault = Some(cause);
                Vec::new()
            }
        };
        let offset = page.block.offset;
        self.pages.entry(offset).or_insert_with(|| old_pages.remove(&offset).unwrap_or_else(read))
    }
}

enum Node {
    Tiles(TileSquare),
    Entry(TiledEntry),
}

/// Nodes that are yet to be visited, nearest first.
struct Frontier {
    eye: DVec2,
    unload_metres: f64,
    /// The bits of a distance, and a place in `nodes`. A distance is not negative, so its bits sort as it does.
    order: BinaryHeap<Reverse<(u64, usize)>>,
    nodes: Vec<Option<Node>>,
    /// Whether anything was too far away.
    has_left_out: bool,
}

impl Frontier {
    fn new(&Request { eye, unload_metres, .. }: &Request) -> Self {
        Self { eye, unload_metres, order: BinaryHeap::new(), nodes: Vec::new(), has_left_out: false }
    }

    /// Adds a node, unless it is beyond the unload distance.
    fn offer(&mut self, area: Area, node: Node) {
        let distance = area.distance(self.eye);
        if distance <= self.unload_metres {
            self.push(distance, node);
        } else {
            self.has_left_out = true;
        }
    }

    fn offer_entry(&mut self, entry: TiledEntry) {
        self.offer(entry.area, Node::Entry(entry));
    }

    fn push(&mut self, distance: f64, node: Node) {
        self.order.push(Reverse((distance.to_bits(), self.nodes.len())));
        self.nodes.push(Some(node));
    }

    fn pop(&mut self) -> Option<(f64, Node)> {
        let Reverse((bits, index)) = self.order.pop()?;
        Some((f64::from_bits(bits), self.nodes[index].take()?))
    }
}
