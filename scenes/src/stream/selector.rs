//! Decides which parcels should be loaded. It runs as a job, because it reads the index.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::Cause;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{MemoryEstimate, ModelSizes};
use crate::area::Area;
use crate::catalog::{Catalog, IndexEntry, Tile, TileSquare, Tiling};

/// With a far field, a parcel loads within this many times its models' range, so that it is there in time.
pub(super) const LOAD_MARGIN: f64 = 1.1;
/// It stays until it is beyond this many times the range.
const UNLOAD_MARGIN: f64 = 1.2;
/// Where more instances that have proxies would be loaded, every model's range shrinks alike.
const MOST_SINGLES: u64 = 3_000_000;
/// In metres: what stands for the range of a model that has no proxies. Such parcels come first, from the nearest.
const ENDLESS: f64 = 1e15;

/// Names an entry of the index in one tile. Neighbours sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    tile_order: u64,
    block_offset: u64,
}

/// What a selection is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Request {
    pub eye: DVec3,
    /// With a far field, the error that is allowed a metre away. The models' ranges follow from it.
    pub far_error: Option<f64>,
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
    heights: [f64; 2],
    /// The longest of its models'.
    range: f64,
    pub entry: Arc<IndexEntry>,
}

impl TiledEntry {
    /// Unlike its area's, this counts the height too.
    pub fn distance(&self, eye: DVec3) -> f64 {
        let [low, high] = self.heights;
        self.area.distance(eye.xz()).hypot((low - eye.y).max(eye.y - high).max(0.0))
    }

    /// What is least is needed most. It is the share of its range at which it lies, if it has one.
    pub fn remoteness(&self, eye: DVec3) -> f64 {
        if self.range == ENDLESS { self.area.distance(eye.xz()) / ENDLESS } else { self.distance(eye) / self.range }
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
    /// The share of their ranges within which models that have proxies are loaded, if there was no room for more.
    pub cut_short_at: Option<f64>,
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
        let mut singles = 0;
        let mut frontier = Frontier::new(request);
        if catalog.listed_instances() > 0 {
            frontier.push(0.0, Node::Tiles(tiling.whole()));
        }
        let place = |tile: Tile, entry: Arc<IndexEntry>, range: f64| place(&catalog, request, tile, entry, range);
        for root in catalog.generated.roots() {
            frontier.offer_entry(place(Tile::ZERO, Arc::new(root), ENDLESS));
        }
        while let Some((remoteness, node)) = frontier.pop() {
            match node {
                Node::Tiles(square) if square.side == 1 => {
                    frontier.offer_entry(place(square.first, self.root.clone(), ENDLESS));
                }
                Node::Tiles(square) => {
                    for quarter in tiling.quarters(square) {
                        let area = self.area_of(quarter);
                        frontier.offer(area, area.distance(request.eye.xz()) / ENDLESS, Node::Tiles(quarter));
                    }
                }
                Node::Entry(page) if page.entry.is_page() => {
                    if opened.insert(page.key) {
                        for entry in self.page(&page.entry, &mut old_pages, &mut change.fault) {
                            frontier.offer_entry(place(page.tile, entry.clone(), page.range));
                        }
                    }
                }
                Node::Entry(parcel) => {
                    let distance = parcel.area.distance(request.eye.xz());
                    let is_too_far = distance > request.load_metres || remoteness > LOAD_MARGIN;
                    if is_too_far && !wanted_before.contains(&parcel.key) {
                        frontier.has_left_out = true;
                        continue;
                    }
                    let has_proxies = parcel.range != ENDLESS;
                    singles += if has_proxies { u64::from(parcel.entry.instances) } else { 0 };
                    if singles > MOST_SINGLES || memory.add(&parcel.entry, &self.sizes) > request.memory_bytes {
                        change.cut_short_at = Some(remoteness);
                        change.memory_horizon = (!has_proxies).then_some(distance);
                        break;
                    } else if self.wanted.insert(parcel.key) && !wanted_before.remove(&parcel.key) {
                        change.added.push(parcel);
                    }
                }
            }
        }
        change.is_whole_scene = !frontier.has_left_out && change.cut_short_at.is_none();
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
        let read = || match self.catalog.page(page) {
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

/// An entry that lists no models has the `range` of its page.
fn place(catalog: &Catalog, request: &Request, tile: Tile, entry: Arc<IndexEntry>, mut range: f64) -> TiledEntry {
    if let Some(error) = request.far_error {
        let own = entry.models.iter().map(|&model| catalog.merging.get(model).map_or(ENDLESS, |it| it.range(error)));
        range = own.reduce(f64::max).unwrap_or(range);
    }
    TiledEntry {
        key: Key { tile_order: Tiling::sort_key(tile), block_offset: entry.block.offset },
        tile,
        area: entry.area.shifted(catalog.tiling.offset(tile)),
        heights: entry.heights.unwrap_or(catalog.manifest.bounds.map(|corner| corner.y)),
        range,
        entry,
    }
}

enum Node {
    Tiles(TileSquare),
    Entry(TiledEntry),
}

/// Nodes that are yet to be visited, nearest first.
struct Frontier {
    eye: DVec3,
    unload_metres: f64,
    /// The bits of a remoteness, and a place in `nodes`. A remoteness is not negative, so its bits sort as it does.
    order: BinaryHeap<Reverse<(u64, usize)>>,
    nodes: Vec<Option<Node>>,
    /// Whether anything was too far away.
    has_left_out: bool,
}

impl Frontier {
    fn new(&Request { eye, unload_metres, .. }: &Request) -> Self {
        Self { eye, unload_metres, order: BinaryHeap::new(), nodes: Vec::new(), has_left_out: false }
    }

    /// Adds a node, unless it is too far away to stay loaded.
    fn offer(&mut self, area: Area, remoteness: f64, node: Node) {
        if area.distance(self.eye.xz()) <= self.unload_metres && remoteness <= UNLOAD_MARGIN {
            self.push(remoteness, node);
        } else {
            self.has_left_out = true;
        }
    }

    fn offer_entry(&mut self, entry: TiledEntry) {
        self.offer(entry.area, entry.remoteness(self.eye), Node::Entry(entry));
    }

    fn push(&mut self, remoteness: f64, node: Node) {
        self.order.push(Reverse((remoteness.to_bits(), self.nodes.len())));
        self.nodes.push(Some(node));
    }

    fn pop(&mut self) -> Option<(f64, Node)> {
        let Reverse((bits, index)) = self.order.pop()?;
        Some((f64::from_bits(bits), self.nodes[index].take()?))
    }
}
