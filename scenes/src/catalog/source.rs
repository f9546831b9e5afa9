//! What a blueprint in memory and a packed world have in common.

use std::collections::BTreeMap;
use std::sync::Arc;

use gleaner_assets::{Cause, Mesh};

use super::index::IndexEntry;
use super::manifest::Detail;
use super::parcels::InstanceRecord;
use crate::blueprint::Label;

/// The labels that are not empty, by their nodes' places in the file.
pub(crate) type Labels = BTreeMap<u32, Label>;

/// Where one tile's content comes from.
pub(crate) trait Source: Send + Sync {
    fn root(&self) -> IndexEntry;
    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause>;
    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause>;
    /// The manifest must list this version of the model.
    fn mesh(&self, model: usize, detail: Detail) -> Result<Arc<Mesh>, Cause>;
    fn labels(&self) -> Result<Labels, Cause>;
}
