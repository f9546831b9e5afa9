//! The index of a scene's parcels, which is a tree of pages.

use serde::{Deserialize, Serialize};

use crate::area::Area;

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

/// A line of the index, which leads to a parcel or to another page.
#[derive(Clone, Debug, Default)]
pub(crate) struct IndexEntry {
    /// It holds all that is below the entry.
    pub area: Area,
    pub block: Block,
    /// 0 for a page.
    pub instances: u32,
    /// Those that a parcel uses, ascending. A page may list all that are used below it.
    pub models: Vec<u32>,
    /// A range that holds the heights of its instances, if more is known than the scene's bounds.
    pub heights: Option<[f64; 2]>,
}

impl IndexEntry {
    pub fn page(entries: &[IndexEntry], block: Block) -> Self {
        let area = entries.iter().map(|entry| entry.area).reduce(Area::union).unwrap_or_default();
        Self { area, block, ..Self::default() }
    }

    pub fn is_page(&self) -> bool {
        self.instances == 0
    }
}
