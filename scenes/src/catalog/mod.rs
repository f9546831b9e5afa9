//! All that a scene has, loaded or not: its models, and an index of its parcels.
//!
//! A parcel is the instances of one cell, or some of them, and is loaded as a whole. The index is a tree of pages.

mod clouds;
mod combined;
mod edits;
mod generated;
mod index;
mod looks;
mod manifest;
mod memory;
mod merging;
mod parcels;
mod source;
mod survey;
mod tiles;
mod whole;

pub(crate) use generated::Tiled;
pub(crate) use index::{Block, IndexEntry, PAGE_ENTRIES};
pub(crate) use manifest::Detail;
pub use manifest::{Manifest, MeshFacts, ModelFacts};
pub(crate) use merging::{Class, PROXY_PIXELS, USUAL_PIXEL};
pub(crate) use parcels::{InstanceRecord, MOST_ID_SPREAD, Parcel, into_parcels};
pub(crate) use source::{Content, Labels, Source};
pub(crate) use tiles::{Tile, TileSquare, Tiling};
pub use whole::Catalog;
