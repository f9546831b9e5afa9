//! A scene's source, repeated in tiles, together with what is generated.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3Swizzles};
use gleaner_assets::{Cause, Cooker, FileError, LoadErrorKind, Model, TextureOptions};
use gleaner_jobs::JobError;
use gleaner_layout::MAX_NOZZLES;
use gleaner_world::WorldError;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::edits::Edits;
use super::generated::{Generated, is_scattered};
use super::index::IndexEntry;
use super::manifest::{self, Detail, Manifest};
use super::merging::Merging;
use super::parcels::InstanceRecord;
use super::source::{Content, Labels, Source};
use super::tiles::{Tile, Tiling};
use super::{memory, survey};
use crate::area::Area;
use crate::blueprint::{Blueprint, Label};
use crate::config::Environment;
use crate::error::LoadError;
use crate::proxy::HeldPyramid;

/// Instances in a scene at most, unless they are scattered. Their ids have 32 bits.
pub(super) const MAX_INSTANCES: u64 = 4_000_000_000;
/// Along a side.
const MAX_TILES: u32 = 16_384;
/// The middle of a model that merges lies no farther outside the scene's triangles.
const STRAY_METRES: f64 = 100.0;

/// A source, repeated in tiles.
pub struct Catalog {
    /// Of all tiles together.
    pub manifest: Manifest,
    /// A change to one of these may change the scene.
    pub files: Vec<PathBuf>,
    pub(crate) path: PathBuf,
    pub(crate) source: Box<dyn Source>,
    pub(crate) tiling: Tiling,
    pub(crate) generated: Generated,
    pub(crate) merging: Merging,
    pub(crate) edits: Edits,
    /// It holds the middle of each of one tile's instances that merge.
    pub(super) listed_area: Area,
    pub(super) held_pyramid: OnceLock<HeldPyramid>,
    /// Those that the source lists.
    instances_per_tile: u32,
    labels: OnceLock<Result<Labels, Cause>>,
}

impl Catalog {
    /// `path` is for messages, and there are `tiles` along a side.
    pub fn of(mut blueprint: Blueprint, path: &Path, tiles: u32) -> Result<Self, LoadError> {
        let mut files = std::mem::take(&mut blueprint.files);
        let generated = Generated::of(&blueprint).map_err(|cause| LoadError::new(path, cause))?;
        if tiles != 1 && !generated.is_empty() {
            let message = "a terrain, a scatter rule or a tileset cannot be repeated in tiles";
            return Err(LoadError::new(path, Cause::new(LoadErrorKind::InvalidOptions, message)));
        }
        let manifest = survey::manifest_of(&blueprint, &generated);
        let instances_per_tile = blueprint.placements.len() as u32;
        let mut catalog = Self::new(path, Box::new(memory::InMemory::default()), manifest, tiles)?;
        catalog.source = Box::new(memory::InMemory::new(blueprint, &catalog.manifest, &catalog.merging));
        catalog.files.append(&mut files);
        Ok(Self { generated, instances_per_tile, ..catalog })
    }

    /// `manifest` is that of one tile.
    pub(crate) fn new(
        path: &Path,
        source: Box<dyn Source>,
        mut manifest: Manifest,
        tiles: u32,
    ) -> Result<Self, LoadError> {
        let instances_per_tile = manifest.instances() as u32;
        let own = Area::under(manifest.bounds);
        let [min, max] = manifest.bounds;
        let tiling = Tiling { per_side: tiles, size: (max - min).xz() };
        repeat(&mut manifest, tiling).map_err(|cause| LoadError::new(path, cause))?;
        Ok(Self {
            merging: Merging::of(&manifest),
            manifest,
            files: vec![path.into()],
            path: path.into(),
            source,
            tiling,
            generated: Generated::default(),
            edits: Edits::default(),
            listed_area: Area { min: own.min - STRAY_METRES, max: own.max + DVec2::splat(STRAY_METRES) },
            held_pyramid: OnceLock::new(),
            instances_per_tile,
            labels: OnceLock::new(),
        })
    }

    /// Whether it is made to be seen to the horizon.
    pub fn is_vast(&self) -> bool {
        self.merging.is_usual || !self.generated.is_empty()
    }

    /// Whether it could have a far field.
    pub fn can_merge(&self) -> bool {
        !self.merging.models.is_empty()
    }

    /// Those that are not generated, in all tiles. They have the first ids.
    pub fn listed_instances(&self) -> u32 {
        self.instances_per_tile.saturating_mul(self.tiling.per_side.pow(2))
    }

    /// The entries of a page of the source's index, or of a scatter rule's.
    pub(crate) fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause> {
        if is_scattered(entry) { Ok(self.generated.page(entry)) } else { self.source.page(entry) }
    }

    /// A parcel's instances in one tile, in the order that they are best stored in.
    pub(crate) fn parcel(&self, tile: Tile, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        let mut records = self.unsorted_parcel(tile, entry)?;
        if self.tiling.per_side > 1 || is_scattered(entry) {
            records.sort_by_cached_key(|record| record.sort_key(&self.manifest));
        }
        Ok(records)
    }

    /// The same in any order.
    pub(crate) fn unsorted_parcel(&self, tile: Tile, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        let mut records = if is_scattered(entry) { self.generated.parcel(entry) } else { self.source.parcel(entry)? };
        let translation = self.tiling.translation(tile);
        let id_offset = self.tiling.number(tile) * self.instances_per_tile;
        for record in &mut records {
            record.transform.position += translation;
            record.id = record.id.wrapping_add(id_offset);
            if !record.transform.is_valid() {
                return Err(Cause::too_large("a position or scale is beyond a billion"));
            }
        }
        self.edits.apply(&mut records);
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
    let listed = manifest.models.iter().filter(|model| !model.is_scattered).map(|model| model.instances);
    if copies.saturating_mul(listed.fold(0, u64::saturating_add)) > MAX_INSTANCES {
        return no_room(LoadErrorKind::TooLarge);
    }
    manifest.bounds[0] += tiling.translation(Tile::ZERO);
    manifest.bounds[1] += tiling.translation(tiling.last());
    for model in &mut manifest.models {
        model.instances *= copies;
    }

    let Environment { effects, tiles: offsets, .. } = &mut manifest.environment;
    let per_tile = effects.plumes.len().max(effects.fires.len()).max(effects.lights.len()) * offsets.len();
    let count = copies.saturating_mul(per_tile as u64);
    if count > MAX_NOZZLES.into() {
        return Err(Cause::too_large(format!("there is room for {MAX_NOZZLES} lights, plumes or fires, not {count}")));
    }
    let within_a_tile: Vec<DVec3> = std::mem::take(offsets);
    if count > 0 {
        for tile in tiling.all() {
            offsets.extend(within_a_tile.iter().map(|&offset| offset + tiling.translation(tile)));
        }
    }
    Ok(())
}
