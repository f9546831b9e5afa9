//! All that a scene has, loaded or not: its models, and an index of its parcels.
//!
//! A parcel is the instances of one cell, or some of them, and is loaded as a whole. The index is a tree of pages.

mod memory;
mod parcels;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use gleaner_assets::{FileError, Mesh};
use gleaner_layout::MAX_NOZZLES;
use serde::{Deserialize, Serialize};

pub(crate) use parcels::{MOST_ID_SPREAD, Record, into_parcels};

use crate::config::Scenery;
use crate::fittings::Fittings;
use crate::order::{morton, sort_key};
use crate::packed::{Block, PackedFile};
use crate::{Blueprint, Label, LoadError, LoadOptions, Progress};

/// Instances in a scene at most. Their ids have 32 bits.
const MAX_INSTANCES: u64 = 4_000_000_000;
/// Along a side.
const MAX_TILES: u32 = 16_384;
/// Entries in a page at most.
pub(crate) const PAGE_ENTRIES: usize = 256;

/// What is known of a mesh without loading it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct MeshFacts {
    pub triangles: u64,
    pub source_primitives: usize,
    pub merged_primitives: usize,
    /// Indices into [`Manifest::image_bytes`].
    pub images: Vec<u32>,
}

/// What is known of a model without loading it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ModelFacts {
    pub name: String,
    pub instances: u64,
    pub families: Vec<String>,
    pub sway: f32,
    pub always_in_range: bool,
    /// Of a box that holds both versions.
    pub center: Vec3,
    pub half_size: Vec3,
    pub regular: MeshFacts,
    pub light: Option<MeshFacts>,
    pub(crate) fittings: Fittings,
}

impl ModelFacts {
    /// The regular version, then any light one.
    pub fn versions(&self) -> impl Iterator<Item = &MeshFacts> {
        [&self.regular].into_iter().chain(&self.light)
    }
}

/// What is known of a scene without loading any of it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    /// The corners of the smallest box that holds every triangle.
    pub bounds: [DVec3; 2],
    /// What parcels' model indices refer to.
    pub models: Vec<ModelFacts>,
    /// What each image takes on the GPU.
    pub image_bytes: Vec<u64>,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    /// What is drawn as authored, but looks like a mistake.
    pub doubts: Vec<String>,
    /// Instances whose ids differ by this many are copies of one node.
    pub(crate) nodes: u32,
    pub(crate) scenery: Scenery,
}

impl Manifest {
    /// Of all models.
    pub fn instances(&self) -> u64 {
        self.models.iter().map(|model| model.instances).fold(0, u64::saturating_add)
    }

    /// Of all instances, as authored.
    pub fn triangles(&self) -> u64 {
        let each = self.models.iter().map(|model| model.instances.saturating_mul(model.regular.triangles));
        each.fold(0, u64::saturating_add)
    }
}

/// A line of the index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    /// The least and greatest x and z of all below it.
    pub bounds: [DVec2; 2],
    pub block: Block,
    /// 0 for a page.
    pub instances: u32,
    /// Those that a parcel uses, ascending.
    pub models: Vec<u32>,
}

impl Entry {
    pub fn page(entries: &[Entry], block: Block) -> Self {
        let union = |[min, max]: [DVec2; 2], entry: &Entry| [min.min(entry.bounds[0]), max.max(entry.bounds[1])];
        let bounds = entries.iter().skip(1).fold(entries.first().map_or([DVec2::ZERO; 2], |first| first.bounds), union);
        Self { bounds, block, ..Self::default() }
    }
}

/// Where one tile's content comes from.
pub(crate) trait Source: Send + Sync {
    fn root(&self) -> Entry;
    fn page(&self, entry: &Entry) -> Result<Vec<Entry>, String>;
    fn parcel(&self, entry: &Entry) -> Result<Vec<Record>, String>;
    /// Version 0 is the regular one.
    fn mesh(&self, model: usize, version: usize) -> Result<Arc<Mesh>, String>;
    /// Those that are not empty, by ascending node.
    fn labels(&self) -> Result<Vec<(u32, Label)>, String>;
}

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
    /// Reads a packed world's manifest, or all of any other scene's files.
    pub fn open(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        if !scene.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gworld")) {
            return Self::of(Blueprint::read(scene, options, progress)?, scene, options.tile);
        }
        if options.config.is_some() || options.models.is_some() {
            return Err(
                FileError::new(scene, "a packed world holds its own models and rules, and takes no others").into()
            );
        }
        let (file, manifest) = PackedFile::open(scene).map_err(|cause| FileError::new(scene, cause))?;
        Self::new(scene, Box::new(file), manifest, options.tile)
    }

    /// `path` is for messages.
    pub fn of(mut blueprint: Blueprint, path: &Path, tiles: u32) -> Result<Self, LoadError> {
        let mut files = std::mem::take(&mut blueprint.files);
        let (source, manifest) = memory::InMemory::new(blueprint);
        let mut catalog = Self::new(path, Box::new(source), manifest, tiles)?;
        catalog.files.append(&mut files);
        Ok(catalog)
    }

    fn new(path: &Path, source: Box<dyn Source>, manifest: Manifest, tiles: u32) -> Result<Self, LoadError> {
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
        let Scenery { effects, tiles: offsets, .. } = &catalog.manifest.scenery;
        let count = ((effects.plumes.len().max(effects.fires.len()) * offsets.len()) as u64).saturating_mul(copies);
        if count > MAX_NOZZLES.into() {
            return Err(catalog.blame(format!("there is room for {MAX_NOZZLES} plumes or fires, not {count}")));
        }
        let shifts = (0..tiles * tiles).take(count as usize).map(|tile| catalog.tile_offset(tile).extend(0.0).xzy());
        catalog.manifest.scenery.tiles =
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
    pub(crate) fn parcel(&self, tile: u32, entry: &Entry) -> Result<Vec<Record>, String> {
        let mut records = self.shifted_parcel(tile, entry)?;
        if self.tiles > 1 {
            let radius = |record: &Record| self.manifest.models[record.model as usize].half_size.length();
            records.sort_by_cached_key(|record| sort_key(&record.transform, radius(record)));
        }
        Ok(records)
    }

    /// The same in any order.
    pub(crate) fn shifted_parcel(&self, tile: u32, entry: &Entry) -> Result<Vec<Record>, String> {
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
    pub(crate) fn skipped(&self, entry: &Entry, cause: &str) -> String {
        let count = entry.instances;
        let middle = (entry.bounds[0] + entry.bounds[1]) / 2.0;
        let cause =
            format!("a chunk of {count} instances near x = {:.0}, z = {:.0} is skipped: {cause}", middle.x, middle.y);
        self.blame(cause).to_string()
    }

    pub(crate) fn blame(&self, cause: impl ToString) -> LoadError {
        FileError::new(&self.path, cause).into()
    }

    /// Calls `visit` with each parcel of one tile, in the order of the index.
    pub(crate) fn walk(&self, mut visit: impl FnMut(Entry) -> Result<(), LoadError>) -> Result<(), LoadError> {
        let mut stack = vec![self.source.root()];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(entry) = stack.pop() {
            if entry.instances > 0 {
                visit(entry)?;
            } else if seen.insert(entry.block.offset) {
                stack.extend(self.source.page(&entry).map_err(|cause| self.blame(cause))?.into_iter().rev());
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
        self.source.mesh(model, version).map_err(|cause| self.blame(format!("model \"{name}\": {cause}")))
    }

    /// Of the instance with this id. Empty if its node has none.
    pub fn label(&self, id: u32) -> Result<Label, LoadError> {
        let labels = self.labels.get_or_init(|| self.source.labels()).as_ref().map_err(|cause| self.blame(cause))?;
        let node = id.checked_sub(1).filter(|&index| u64::from(index) < self.manifest.instances());
        let found = node.and_then(|index| index.checked_rem(self.manifest.nodes));
        let found = found.and_then(|node| labels.binary_search_by_key(&node, |(node, _)| *node).ok());
        Ok(found.map(|place| labels[place].1.clone()).unwrap_or_default())
    }
}
