//! What a blueprint in memory and a packed world have in common.

use std::collections::BTreeMap;
use std::sync::Arc;

use gleaner_assets::{Cause, Cooker, FarLook, Mesh, Model};

use super::index::IndexEntry;
use super::manifest::Detail;
use super::parcels::InstanceRecord;
use crate::blueprint::Label;
use crate::proxy::Pyramid;

/// The labels that are not empty, by their nodes' places in the file.
pub(crate) type Labels = BTreeMap<u32, Label>;

/// One version of a model.
pub(crate) enum Content {
    Authored(Arc<Mesh>),
    Cooked(Box<Model>),
}

/// Where one tile's content comes from.
pub(crate) trait Source: Send + Sync {
    fn root(&self) -> IndexEntry;
    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause>;
    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause>;
    /// The manifest must list this version of the model.
    fn content(&self, model: usize, detail: Detail, cooker: &Cooker) -> Result<Content, Cause>;
    fn labels(&self) -> Result<Labels, Cause>;

    /// A model's, if the source holds it ready.
    fn far_look(&self, _model: usize) -> Result<Option<FarLook>, Cause> {
        Ok(None)
    }

    /// Likewise its coarse proxies.
    fn pyramid(&self) -> Option<&dyn Pyramid> {
        None
    }
}
