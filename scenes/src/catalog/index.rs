//! The index of a scene's parcels, which is a tree of pages.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// Entries in a page at most.
pub(crate) const PAGE_ENTRIES: usize = 256;

/// A run of a packed world's bytes.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Block {
    pub offset: u64,
    pub length: u32,
    pub checksum: u64,
}

impl Block {
    /// Seeded with the offset, so that a block in the wrong place counts as damaged.
    pub fn of(bytes: &[u8], offset: u64) -> Self {
        Self { offset, length: bytes.len() as u32, checksum: xxhash_rust::xxh3::xxh3_64_with_seed(bytes, offset) }
    }
}

/// A line of the index.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexEntry {
    /// The least and greatest x and z of all below it.
    pub bounds: [DVec2; 2],
    pub block: Block,
    /// 0 for a page.
    pub instances: u32,
    /// Those that a parcel uses, ascending.
    pub models: Vec<u32>,
}

impl IndexEntry {
    pub fn page(entries: &[IndexEntry], block: Block) -> Self {
        let union = |[min, max]: [DVec2; 2], entry: &IndexEntry| [min.min(entry.bounds[0]), max.max(entry.bounds[1])];
        let bounds = entries.iter().skip(1).fold(entries.first().map_or([DVec2::ZERO; 2], |first| first.bounds), union);
        Self { bounds, block, ..Self::default() }
    }
}
