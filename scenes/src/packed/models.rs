//! The cooked models of a packed world. Opening one reads its head, and leaves its pages in the file.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use gleaner_assets::store::Extent;
use gleaner_assets::{Cause, CookedImage, Cooker, Mesh, Model, ModelPieces, StoredMips};
use rustc_hash::FxHashMap;

use super::blocks::Blocks;
use super::contents::{Pages, StoredImage, StoredModel};
use crate::catalog::Detail;

pub(super) struct CookedModels {
    /// These three are as the table of contents has them.
    pub versions: Vec<Vec<u32>>,
    pub models: Vec<StoredModel>,
    pub images: Vec<StoredImage>,
    /// Of the first page in the file.
    pub pages_offset: u64,
}

impl CookedModels {
    pub fn read(&self, blocks: &Blocks, model: usize, detail: Detail, cooker: &Cooker) -> Result<Model, Cause> {
        let stored = self.stored(self.versions[model][detail as usize])?;
        if stored.parts.len() > Mesh::MAX_PARTS {
            return Err("its parts are out of range".into());
        }
        // A small file can name one part many times over, so each is opened once.
        let mut opened: FxHashMap<u32, Arc<Model>> = FxHashMap::default();
        for &index in &stored.parts {
            if let Entry::Vacant(entry) = opened.entry(index) {
                entry.insert(Arc::new(self.open(blocks, self.stored(index)?, Vec::new(), cooker)?));
            }
        }
        self.open(blocks, stored, stored.parts.iter().map(|index| opened[index].clone()).collect(), cooker)
    }

    fn stored(&self, index: u32) -> Result<&StoredModel, Cause> {
        self.models.get(index as usize).ok_or_else(|| "it names a model that does not exist".into())
    }

    fn open(
        &self,
        blocks: &Blocks,
        stored: &StoredModel,
        parts: Vec<Arc<Model>>,
        cooker: &Cooker,
    ) -> Result<Model, Cause> {
        let images = stored.images.iter().map(|&index| self.image(blocks, index, cooker)).collect::<Result<_, _>>()?;
        let body = self.extent(blocks, stored.pages);
        blocks.decode("its head", stored.head, |head| {
            Model::open(ModelPieces { head: head.to_vec(), body, images, parts })
        })
    }

    fn image(&self, blocks: &Blocks, index: u32, cooker: &Cooker) -> Result<Arc<CookedImage>, Cause> {
        let stored = self.images.get(index as usize).ok_or("it names an image that does not exist")?;
        let mips = StoredMips { extent: self.extent(blocks, stored.pages), format: stored.format };
        cooker.packed_image(stored.facts, mips).map(Arc::new)
    }

    fn extent(&self, blocks: &Blocks, pages: Pages) -> Extent {
        Extent { store: blocks.0.clone(), offset: self.pages_offset.saturating_add(pages.offset), length: pages.length }
    }
}
