//! All that a scene has, loaded or not: its models, and an index of its parcels.
//!
//! A parcel is the instances of one cell, or some of them, and is loaded as a whole. The index is a tree of pages.

mod index;
mod manifest;
mod memory;
mod parcels;
mod source;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3Swizzles};
use gleaner_assets::{FileError, Mesh};
use gleaner_layout::MAX_NOZZLES;
use gleaner_world::{morton, sort_key};

pub(crate) use index::{Block, IndexEntry, PAGE_ENTRIES};
pub use manifest::{Manifest, MeshFacts, ModelFacts};
pub(crate) use parcels::{InstanceRecord, MOST_ID_SPREAD, into_parcels};
pub(crate) use source::Source;

use crate::blueprint::{Blueprint, Label};
use crate::config::Environment;
use crate::error::LoadError;

/// Instances in a scene at most. Their ids have 32 bits.
const MAX_INSTANCES: u64 = 4_000_000_000;
/// Along a side.
const MAX_TILES: u32 = 16_384;

/// A source, repeated in tiles.
pub struct Catalog {
    /// Of all tiles together.
    pub manifest: Manifest,
    /// A change to one of these may change the scene.
    pub files: Vec<PathBuf>,
    pub(crate) path: PathBuf,
    pub(crate) source: Box<dyn Source>,
    /// Along a side.
    pub(crate) tiles: u32,
    tile_size: DVec2,
    tile_instances: u32,
    labels: OnceLock<Result<Vec<(u32, Label)>, String>>,
}

impl Catalog {
    /// `path` is for messages.
    pub fn of(mut blueprint: Blueprint, path: &Path, tiles: u32) -> Result<Self, LoadError> {
        let mut files = std::mem::take(&mut blueprint.files);
        let (source, manifest) = memory::InMemory::new(blueprint);
        let mut catalog = Self::new(path, Box::new(source), manifest, tiles)?;
        catalog.files.append(&mut files);
        Ok(catalog)
    }

    pub(crate) fn new(path: &Path, source: Box<dyn Source>, manifest: Manifest, tiles: u32) -> Result<Self, LoadError> {
        let copies = u64::from(tiles).pow(2);
        let each = manifest.instances();
        if !(1..=MAX_TILES).contains(&tiles) || copies.saturating_mul(each) > MAX_INSTANCES {
            let room = format!("there is room for 1 to {MAX_TILES} a side, and {MAX_INSTANCES} instances");
            return Err(FileError::new(path, format!("{tiles} × {tiles} tiles: {room}")).into());
        }
        let [min, max] = manifest.bounds;
        let files = vec![path.into()];
        let path = path.into();
        let tile_size = (max - min).xz();
        let labels = OnceLock::new();
        let mut catalog = Self { manifest, files, path, source, tiles, tile_size, tile_instances: each as u32, labels };
        let [first, last] = [0, tiles * tiles - 1].map(|tile| catalog.tile_offset(tile).extend(0.0).xzy());
        catalog.manifest.bounds = [min + first, max + last];
        catalog.manifest.models.iter_mut().for_each(|model| model.instances *= copies);
        let Environment { effects, tiles: offsets, .. } = &catalog.manifest.environment;
        let count = ((effects.plumes.len().max(effects.fires.len()) * offsets.len()) as u64).saturating_mul(copies);
        if count > MAX_NOZZLES.into() {
            return Err(catalog.error(format!("there is room for {MAX_NOZZLES} plumes or fires, not {count}")));
        }
        let shifts = (0..tiles * tiles).take(count as usize).map(|tile| catalog.tile_offset(tile).extend(0.0).xzy());
        catalog.manifest.environment.tiles =
            shifts.flat_map(|shift| offsets.iter().map(move |&offset| offset + shift)).collect();
        Ok(catalog)
    }

    /// How far a tile is moved along x and z. Tiles count along x first.
    pub(crate) fn tile_offset(&self, tile: u32) -> DVec2 {
        let step = |i: u32| f64::from(i) - f64::from(self.tiles / 2);
        self.tile_size * DVec2::new(step(tile % self.tiles), step(tile / self.tiles))
    }

    /// Sorts neighbouring tiles together.
    pub(crate) fn tile_order(&self, tile: u32) -> u64 {
        morton([tile % self.tiles, tile / self.tiles].into())
    }

    /// A parcel's instances in one tile, in the order that they are best stored in.
    pub(crate) fn parcel(&self, tile: u32, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, String> {
        let mut records = self.shifted_parcel(tile, entry)?;
        if self.tiles > 1 {
            let radius = |record: &InstanceRecord| self.manifest.models[record.model as usize].half_size.length();
            records.sort_by_cached_key(|record| sort_key(&record.transform, radius(record)));
        }
        Ok(records)
    }

    /// The same in any order.
    pub(crate) fn shifted_parcel(&self, tile: u32, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, String> {
        let mut records = self.source.parcel(entry)?;
        let offset = self.tile_offset(tile).extend(0.0).xzy();
        for record in &mut records {
            record.transform.position += offset;
            record.id = record.id.wrapping_add(tile * self.tile_instances);
        }
        match records.iter().all(|record| record.transform.is_valid()) {
            true => Ok(records),
            false => Err("a position or scale is beyond a billion".into()),
        }
    }

    /// The warning for a parcel that could not be read.
    pub(crate) fn skipped(&self, entry: &IndexEntry, cause: &str) -> String {
        let count = entry.instances;
        let middle = (entry.bounds[0] + entry.bounds[1]) / 2.0;
        let cause =
            format!("a chunk of {count} instances near x = {:.0}, z = {:.0} is skipped: {cause}", middle.x, middle.y);
        self.error(cause).to_string()
    }

    pub(crate) fn error(&self, cause: impl ToString) -> LoadError {
        FileError::new(&self.path, cause).into()
    }

    /// Calls `visit` with each parcel of one tile, in the order of the index.
    pub(crate) fn walk(&self, mut visit: impl FnMut(IndexEntry) -> Result<(), LoadError>) -> Result<(), LoadError> {
        let mut stack = vec![self.source.root()];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(entry) = stack.pop() {
            if entry.instances > 0 {
                visit(entry)?;
            } else if seen.insert(entry.block.offset) {
                stack.extend(self.source.page(&entry).map_err(|cause| self.error(cause))?.into_iter().rev());
            }
        }
        Ok(())
    }

    /// Reads everything once. Returns a warning for each parcel that is damaged; any other damage is an error.
    pub fn check(&self) -> Result<Vec<String>, LoadError> {
        for (index, model) in self.manifest.models.iter().enumerate() {
            (0..model.versions().count()).try_for_each(|version| self.mesh(index, version).map(drop))?;
        }
        self.label(1)?;
        let mut warnings = Vec::new();
        self.walk(|entry| {
            warnings.extend(self.source.parcel(&entry).err().map(|cause| self.skipped(&entry, &cause)));
            Ok(())
        })?;
        Ok(warnings)
    }

    pub(crate) fn mesh(&self, model: usize, version: usize) -> Result<Arc<Mesh>, LoadError> {
        let name = &self.manifest.models[model].name;
        self.source.mesh(model, version).map_err(|cause| self.error(format!("model \"{name}\": {cause}")))
    }

    /// Of the instance with this id. Empty if its node has none.
    pub fn label(&self, id: u32) -> Result<Label, LoadError> {
        let labels = self.labels.get_or_init(|| self.source.labels()).as_ref().map_err(|cause| self.error(cause))?;
        let node = id.checked_sub(1).filter(|&index| u64::from(index) < self.manifest.instances());
        let found = node.and_then(|index| index.checked_rem(self.manifest.nodes));
        let found = found.and_then(|node| labels.binary_search_by_key(&node, |(node, _)| *node).ok());
        Ok(found.map(|place| labels[place].1.clone()).unwrap_or_default())
    }
}
