//! All that a scene has, loaded or not: its models, and an index of its parcels.
//!
//! A parcel is the instances of one cell, or some of them, and is loaded as a whole. The index is a tree of pages.

mod area;
mod combined;
mod index;
mod manifest;
mod memory;
mod parcels;
mod source;
mod survey;
mod tiles;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::{Cause, Cooker, FileError, LoadErrorKind, Model, TextureOptions};
use gleaner_jobs::JobError;
use gleaner_layout::MAX_NOZZLES;
use gleaner_world::WorldError;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub(crate) use area::Area;
pub(crate) use index::{Block, IndexEntry, PAGE_ENTRIES};
pub(crate) use manifest::Detail;
pub use manifest::{Manifest, MeshFacts, ModelFacts};
pub(crate) use parcels::{InstanceRecord, MOST_ID_SPREAD, into_parcels};
pub(crate) use source::{Content, Labels, Source};
pub(crate) use tiles::{Tile, TileSquare, Tiling};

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
    pub(crate) tiling: Tiling,
    instances_per_tile: u32,
    labels: OnceLock<Result<Labels, Cause>>,
}

impl Catalog {
    /// `path` is for messages, and there are `tiles` along a side.
    pub fn of(mut blueprint: Blueprint, path: &Path, tiles: u32) -> Result<Self, LoadError> {
        let mut files = std::mem::take(&mut blueprint.files);
        let manifest = survey::manifest_of(&blueprint);
        let source = memory::InMemory::new(blueprint, &manifest);
        let mut catalog = Self::new(path, Box::new(source), manifest, tiles)?;
        catalog.files.append(&mut files);
        Ok(catalog)
    }

    /// `manifest` is that of one tile.
    pub(crate) fn new(
        path: &Path,
        source: Box<dyn Source>,
        mut manifest: Manifest,
        tiles: u32,
    ) -> Result<Self, LoadError> {
        let instances_per_tile = manifest.instances() as u32;
        let [min, max] = manifest.bounds;
        let tiling = Tiling { per_side: tiles, size: (max - min).xz() };
        repeat(&mut manifest, tiling).map_err(|cause| LoadError::new(path, cause))?;
        Ok(Self {
            manifest,
            files: vec![path.into()],
            path: path.into(),
            source,
            tiling,
            instances_per_tile,
            labels: OnceLock::new(),
        })
    }

    /// A parcel's instances in one tile, in the order that they are best stored in.
    pub(crate) fn parcel(&self, tile: Tile, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        let mut records = self.unsorted_parcel(tile, entry)?;
        if self.tiling.per_side > 1 {
            records.sort_by_cached_key(|record| record.sort_key(&self.manifest));
        }
        Ok(records)
    }

    /// The same in any order.
    pub(crate) fn unsorted_parcel(&self, tile: Tile, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        let mut records = self.source.parcel(entry)?;
        let translation = self.tiling.translation(tile);
        let id_offset = self.tiling.number(tile) * self.instances_per_tile;
        for record in &mut records {
            record.transform.position += translation;
            record.id = record.id.wrapping_add(id_offset);
            if !record.transform.is_valid() {
                return Err(Cause::too_large("a position or scale is beyond a billion"));
            }
        }
        Ok(records)
    }

    /// The warning for a parcel that could not be read.
    pub(crate) fn skipped(&self, entry: &IndexEntry, cause: &Cause) -> String {
        let [x, z] = entry.area.center().to_array();
        let parcel = format!("a chunk of {} instances near x = {x:.0}, z = {z:.0}", entry.instances);
        format!("{}: {parcel} is skipped: {cause}", self.path.display())
    }

    pub(crate) fn error(&self, cause: impl Into<Cause>) -> LoadError {
        LoadError::new(&self.path, cause)
    }

    /// For something of the scene's that the world would not take.
    pub(crate) fn refused(&self, error: WorldError) -> LoadError {
        self.error(Cause::malformed(error))
    }

    pub(crate) fn job_failed(&self, error: JobError) -> LoadError {
        LoadError::of_job(&self.path, error)
    }

    /// Calls `visit` with each parcel of one tile, in the order of the index.
    pub(crate) fn walk(&self, mut visit: impl FnMut(IndexEntry) -> Result<(), LoadError>) -> Result<(), LoadError> {
        let mut stack = vec![self.source.root()];
        let mut opened = FxHashSet::default();
        while let Some(entry) = stack.pop() {
            if !entry.is_page() {
                visit(entry)?;
            } else if opened.insert(entry.block.offset) {
                let entries = self.source.page(&entry).map_err(|cause| self.error(cause))?;
                stack.extend(entries.into_iter().rev());
            }
        }
        Ok(())
    }

    /// Reads everything once. Returns a warning for each parcel and each model whose pages are damaged; any other
    /// damage is an error.
    pub fn check(&self) -> Result<Vec<String>, LoadError> {
        let cooker = Cooker::new(None, TextureOptions::PLAIN);
        let mut warnings = Vec::new();
        let mut checked_images = FxHashSet::default();
        for (index, model) in self.manifest.models.iter().enumerate() {
            for detail in model.details() {
                if let Content::Cooked(cooked) = self.content(index, detail, &cooker)?
                    && let Err(error) = check_pages(&cooked, &mut checked_images)
                {
                    warnings.push(format!("{error}; \"{}\" is drawn coarser", model.name));
                }
            }
        }
        self.labels()?;
        self.walk(|entry| {
            if let Err(cause) = self.source.parcel(&entry) {
                warnings.push(self.skipped(&entry, &cause));
            }
            Ok(())
        })?;
        Ok(warnings)
    }

    pub(crate) fn content(&self, model: usize, detail: Detail, cooker: &Cooker) -> Result<Content, LoadError> {
        let name = &self.manifest.models[model].name;
        let content = self.source.content(model, detail, cooker);
        content.map_err(|cause| self.error(cause.within(format_args!("model \"{name}\""))))
    }

    /// It is cooked now, unless it was when it was packed.
    pub(crate) fn model(&self, model: usize, detail: Detail, cooker: &Cooker) -> Result<Model, LoadError> {
        Ok(match self.content(model, detail, cooker)? {
            Content::Authored(mesh) => cooker.cook(&mesh, self.manifest.models[model].instances),
            Content::Cooked(model) => *model,
        })
    }

    /// They are read when they are first asked for.
    pub(crate) fn labels(&self) -> Result<&Labels, LoadError> {
        self.labels.get_or_init(|| self.source.labels()).as_ref().map_err(|cause| self.error(cause.clone()))
    }

    /// Of the instance with this id. Empty if its node has none.
    pub fn label(&self, id: u32) -> Result<Label, LoadError> {
        let labels = self.labels()?;
        let index = id.checked_sub(1).filter(|&index| u64::from(index) < self.manifest.instances());
        let node = index.and_then(|index| manifest::node_of(index, self.manifest.nodes, &self.manifest.sections));
        Ok(node.and_then(|node| labels.get(&node)).cloned().unwrap_or_default())
    }
}

/// Reads all of a model's pages, and those of its images whose digests are not yet among the `checked`.
fn check_pages(model: &Model, checked: &mut FxHashSet<u128>) -> Result<(), FileError> {
    (0..model.page_count()).into_par_iter().try_for_each(|page| model.read_page(page).map(drop))?;
    for image in model.pieces().images.iter().filter(|image| checked.insert(image.digest())) {
        image.check()?;
    }
    model.parts().iter().try_for_each(|part| check_pages(part, checked))
}

/// Turns the manifest of one tile into that of all.
fn repeat(manifest: &mut Manifest, tiling: Tiling) -> Result<(), Cause> {
    let side = tiling.per_side;
    let copies = u64::from(side).pow(2);
    let no_room = |kind: LoadErrorKind| {
        let room = format!("there is room for 1 to {MAX_TILES} a side, and {MAX_INSTANCES} instances");
        Err(Cause::new(kind, format!("{side} × {side} tiles: {room}")))
    };
    if !(1..=MAX_TILES).contains(&side) {
        return no_room(LoadErrorKind::InvalidOptions);
    }
    if copies.saturating_mul(manifest.instances()) > MAX_INSTANCES {
        return no_room(LoadErrorKind::TooLarge);
    }
    manifest.bounds[0] += tiling.translation(Tile::ZERO);
    manifest.bounds[1] += tiling.translation(tiling.last());
    for model in &mut manifest.models {
        model.instances *= copies;
    }

    let Environment { effects, tiles: offsets, .. } = &mut manifest.environment;
    let per_tile = effects.plumes.len().max(effects.fires.len()) * offsets.len();
    let count = copies.saturating_mul(per_tile as u64);
    if count > MAX_NOZZLES.into() {
        return Err(Cause::too_large(format!("there is room for {MAX_NOZZLES} plumes or fires, not {count}")));
    }
    let within_a_tile: Vec<DVec3> = std::mem::take(offsets);
    if count > 0 {
        for tile in tiling.all() {
            offsets.extend(within_a_tile.iter().map(|&offset| offset + tiling.translation(tile)));
        }
    }
    Ok(())
}
