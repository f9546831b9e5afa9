//! What a blueprint in memory and a packed world have in common.

use std::sync::Arc;

use gleaner_assets::Mesh;

use super::index::IndexEntry;
use super::parcels::InstanceRecord;
use crate::blueprint::Label;

/// Where one tile's content comes from.
pub(crate) trait Source: Send + Sync {
    fn root(&self) -> IndexEntry;
    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, String>;
    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, String>;
    /// Version 0 is the regular one.
    fn mesh(&self, model: usize, version: usize) -> Result<Arc<Mesh>, String>;
    /// Those that are not empty, by ascending node.
    fn labels(&self) -> Result<Vec<(u32, Label)>, String>;
}
