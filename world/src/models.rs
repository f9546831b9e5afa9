//! A world's models: their names, families and versions, and who uses them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use gleaner_assets::{Bounds, Bvh, Model};
use gleaner_layout::MODEL_BITS;

use crate::error::WorldError;

/// A model in a [`World`](crate::World). It is never valid again once the model is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId {
    index: u32,
    generation: u32,
}

impl ModelId {
    /// Its place in the world's table, which a culling shader sees as `model`.
    pub fn index(self) -> u32 {
        self.index
    }
}

/// A model, with what the world knows of it.
#[derive(Debug, Default)]
pub struct ModelEntry {
    pub(crate) name: String,
    pub(crate) families: Vec<String>,
    /// Missing while a streamed model is not loaded.
    pub regular: Option<Arc<Model>>,
    /// What stands in for it at a distance.
    pub low_detail: Option<Arc<Model>>,
    /// In metres, at a scale and a wind strength of 1.
    pub sway: f32,
    /// The view distance does not apply to it.
    pub unlimited: bool,
    /// Its own toggle is off.
    pub hidden: bool,
    /// How many instances it has, hidden ones included.
    pub instances: u64,
    /// The model that it is one tile of.
    pub(crate) owner: Option<ModelId>,
    /// Holds both versions.
    pub(crate) bounds: Option<Bounds>,
    /// The regular version's triangles, once a ray has needed them. Nothing if a page of them is damaged.
    pub(crate) shape: OnceLock<Option<Bvh>>,
    /// Odd once the model is removed.
    generation: u32,
}

impl ModelEntry {
    /// The sway of the low-detail version, which is less if that is shorter.
    pub fn low_detail_sway(&self) -> f32 {
        let height = |version: &Option<Arc<Model>>| version.as_ref().map_or(0.0, |model| model.bounds().half_size().y);
        self.sway * (height(&self.low_detail) / height(&self.regular)).min(1.0)
    }
}

/// What a renderer may spend on a world's models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paging {
    /// GPU memory for them and the instances. With `u64::MAX`, it is the device's own share.
    pub memory_bytes: u64,
    /// What a frame uploads of their pages, on average. With `u64::MAX`, a frame waits for a world that is held whole.
    pub bytes_per_frame: u64,
}

impl Default for Paging {
    fn default() -> Self {
        Self { memory_bytes: u64::MAX, bytes_per_frame: u64::MAX }
    }
}

/// Every model of a world. An index is reused once its model is removed.
///
/// This is not a `slotmap`, because shaders and users see a model's index, which that crate keeps private.
#[derive(Debug, Default)]
pub struct Models {
    entries: Vec<ModelEntry>,
    free: Vec<u32>,
    hidden_families: BTreeSet<String>,
    /// Counts the changes that the GPU must hear of.
    pub revision: u64,
    /// Counts the times that a model gained its first instance or lost its last.
    pub use_revision: u64,
    /// Streaming sets this.
    pub paging: Paging,
}

impl Models {
    /// By index. Those of removed models are empty.
    pub fn entries(&self) -> &[ModelEntry] {
        &self.entries
    }

    /// The regular and the low-detail version of each entry, as far as they are loaded.
    pub fn versions(&self) -> impl Iterator<Item = &Arc<Model>> {
        self.entries().iter().flat_map(|entry| entry.regular.iter().chain(&entry.low_detail))
    }

    /// Whether a family's toggle is on.
    pub fn is_family_shown(&self, family: &str) -> bool {
        !self.hidden_families.contains(family)
    }

    /// Whether its own toggle is off.
    pub fn is_hidden(&self, model: ModelId) -> bool {
        self.get(model).is_ok_and(|entry| entry.hidden)
    }

    /// Whether its own toggle and all its families are on.
    pub fn is_shown(&self, entry: &ModelEntry) -> bool {
        let entry = entry.owner.and_then(|owner| self.get(owner).ok()).unwrap_or(entry);
        !entry.hidden && !entry.families.iter().any(|family| self.hidden_families.contains(family))
    }

    pub(crate) fn set_family_hidden(&mut self, family: &str, hidden: bool) {
        let families = &mut self.hidden_families;
        let changed = if hidden { families.insert(family.into()) } else { families.remove(family) };
        if changed {
            self.revision += 1;
        }
    }

    pub(crate) fn add(&mut self, name: String) -> ModelId {
        let index = self.free.pop().unwrap_or_else(|| {
            assert!(self.entries.len() < 1 << MODEL_BITS, "a world has room for {} models", 1 << MODEL_BITS);
            self.entries.push(ModelEntry { generation: u32::MAX, ..ModelEntry::default() });
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[index as usize];
        entry.name = name;
        entry.generation = entry.generation.wrapping_add(1);
        self.revision += 1;
        self.id(index)
    }

    pub(crate) fn remove(&mut self, id: ModelId) -> Result<(), WorldError> {
        if self.get(id)?.instances > 0 {
            return Err(WorldError::ModelInUse);
        }
        *self.change(id)? = ModelEntry { generation: id.generation + 1, ..ModelEntry::default() };
        self.free.push(id.index);
        Ok(())
    }

    pub(crate) fn id(&self, index: u32) -> ModelId {
        ModelId { index, generation: self.entries[index as usize].generation }
    }

    /// The model at this index, or the one that it is a tile of.
    pub(crate) fn owner_of(&self, index: u32) -> ModelId {
        self.entries[index as usize].owner.unwrap_or(self.id(index))
    }

    /// Without the tiles.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ModelId, &ModelEntry)> {
        let live = (0..).zip(&self.entries).filter(|(_, entry)| entry.generation % 2 == 0 && entry.owner.is_none());
        live.map(|(index, entry)| (self.id(index), entry))
    }

    /// The entry of a model that has not been removed.
    pub fn get(&self, id: ModelId) -> Result<&ModelEntry, WorldError> {
        let entry = self.entries.get(id.index as usize);
        entry.filter(|entry| entry.generation == id.generation).ok_or(WorldError::NoSuchModel)
    }

    /// The same, for an edit that the GPU must hear of.
    pub(crate) fn change(&mut self, id: ModelId) -> Result<&mut ModelEntry, WorldError> {
        self.get(id)?;
        self.revision += 1;
        Ok(&mut self.entries[id.index as usize])
    }

    /// Notes that a model has gained an instance, or lost one.
    pub(crate) fn count_instances(&mut self, index: u32, change: i64) {
        let instances = &mut self.entries[index as usize].instances;
        let was_unused = *instances == 0;
        *instances = instances.wrapping_add_signed(change);
        if was_unused || *instances == 0 {
            self.use_revision += 1;
        }
    }
}
