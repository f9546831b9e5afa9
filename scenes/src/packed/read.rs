//! A packed world as a source. Only its table of contents stays in memory.

use std::path::Path;
use std::sync::Arc;

use gleaner_assets::store::Store;
use gleaner_assets::{Cause, Cooker, FarLook};

use super::blocks::{Blocks, from_json};
use super::contents::{Contents, StoredFarField};
use super::far_field::PackedFarField;
use super::header::{self, HEADER_BYTES, Header};
use super::models::CookedModels;
use super::{index, parcel, version_1};
use crate::blueprint::Label;
use crate::catalog::{Block, Content, Detail, IndexEntry, InstanceRecord, Labels, Manifest, Source};
use crate::proxy::Pyramid;

/// The one thing in which the versions differ.
enum Models {
    Authored(version_1::Meshes),
    Cooked(CookedModels),
}

/// A table of contents of either version.
struct Table {
    manifest: Manifest,
    models: Models,
    labels: Block,
    index: Block,
    far_field: Option<StoredFarField>,
}

impl Table {
    fn decode(bytes: &[u8], header: &Header) -> Result<Self, Cause> {
        if header.version == 1 {
            let version_1::Contents { manifest, models, labels, index } = version_1::Contents::decode(bytes)?;
            return Ok(Self { manifest, models: Models::Authored(models), labels, index, far_field: None });
        }
        let Contents { manifest, versions, models, images, labels, index, far_field } = Contents::decode(bytes)?;
        let models = Models::Cooked(CookedModels { versions, models, images, pages_offset: header.pages_offset() });
        Ok(Self { manifest, models, labels, index, far_field })
    }
}

pub(crate) struct PackedFile {
    blocks: Blocks,
    root: IndexEntry,
    model_count: usize,
    models: Models,
    labels: Block,
    far_field: Option<PackedFarField>,
}

impl PackedFile {
    /// With `bytes_per_second`, each read takes as long as it would at that rate.
    pub fn open(path: &Path, bytes_per_second: Option<u64>) -> Result<(Self, Manifest), Cause> {
        let mut store = Store::open(path)?;
        store.bytes_per_second = bytes_per_second;
        let header = header::decode(&store.read(0, store.length().min(HEADER_BYTES as u64))?, store.length())?;
        let blocks = Blocks(Arc::new(store));
        let Table { mut manifest, models, labels, index, far_field } =
            blocks.decode("the table of contents", header.contents, |bytes| Table::decode(bytes, &header))?;
        let model_count = manifest.models.len();
        let root = blocks.decode("the index", index, |bytes| {
            index::decode(bytes, index.offset, model_count)?.pop().ok_or("it has no root".into())
        })?;
        let warning = |message: String| format!("{}: {message}; what is missing is drawn coarser", path.display());
        manifest.warnings.extend(header.cut_short.map(warning));
        let far_field = far_field.map(|stored| PackedFarField::new(blocks.clone(), stored, model_count));
        Ok((Self { blocks, root, model_count, models, labels, far_field }, manifest))
    }
}

impl Source for PackedFile {
    fn root(&self) -> IndexEntry {
        self.root.clone()
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause> {
        let decode = |bytes: &[u8]| index::decode(bytes, entry.block.offset, self.model_count);
        self.blocks.decode("the index", entry.block, decode)
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        self.blocks.decode("it", entry.block, |bytes| parcel::decode(entry, bytes))
    }

    fn content(&self, model: usize, detail: Detail, cooker: &Cooker) -> Result<Content, Cause> {
        Ok(match &self.models {
            Models::Authored(meshes) => Content::Authored(Arc::new(meshes.read(&self.blocks, model, detail)?)),
            Models::Cooked(models) => Content::Cooked(Box::new(models.read(&self.blocks, model, detail, cooker)?)),
        })
    }

    fn far_look(&self, model: usize) -> Result<Option<FarLook>, Cause> {
        self.far_field.as_ref().map_or(Ok(None), |far_field| far_field.look(model))
    }

    fn pyramid(&self) -> Option<&dyn Pyramid> {
        self.far_field.as_ref().map(|far_field| far_field as &dyn Pyramid)
    }

    fn labels(&self) -> Result<Labels, Cause> {
        let pairs: Vec<(u32, Label)> = self.blocks.decode("the list of names", self.labels, from_json)?;
        Ok(Labels::from_iter(pairs))
    }
}
