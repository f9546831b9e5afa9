//! Writes a packed world in one pass, holding a few batches of instances and one page of each level of the index.

use std::collections::BTreeSet;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;
use gleaner_assets::{Cause, Image, LoadErrorKind, Mesh};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::contents::{Contents, StoredImage};
use super::header::{self, HEADER_BYTES};
use super::{index, mesh, parcel};
use crate::catalog::{Block, Catalog, IndexEntry, PAGE_ENTRIES, Tile, into_parcels};
use crate::error::LoadError;
use crate::options::Progress;

/// Instances that are sorted into parcels together.
const BATCH_INSTANCES: u32 = 1 << 16;
/// Batches that are encoded at a time, on all cores.
const BATCHES: usize = 16;

/// Returns the warnings.
pub(crate) fn write(
    catalog: &Catalog,
    path: &Path,
    progress: &mut dyn FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    let mut writer = Writer::create(catalog, path)?;
    let meshes = writer.models()?;
    let labels = writer.json(&Vec::from_iter(catalog.labels()?))?;
    writer.parcels(progress)?;
    let index = writer.finish_index()?;
    let mut manifest = catalog.manifest.clone();
    manifest.warnings.extend(writer.warnings.iter().cloned());
    let warnings = manifest.warnings.clone();
    let images = std::mem::take(&mut writer.images);
    let contents = writer.json(&Contents { manifest, meshes, images, labels, index })?;
    writer.finish(contents).map_err(|error| unwritable(path, error))?;
    Ok(warnings)
}

pub(crate) fn unwritable(path: &Path, cause: impl ToString) -> LoadError {
    LoadError::new(path, Cause::new(LoadErrorKind::Unwritable, cause))
}

/// Parcels of the source that are cut into new ones together, because a tile's offset moves instances into other cells.
#[derive(Default)]
struct Batch {
    parcels: Vec<(Tile, IndexEntry)>,
    instances: u32,
}

#[derive(Default)]
struct EncodedBatch {
    parcels: Vec<(IndexEntry, Vec<u8>)>,
    warnings: Vec<String>,
}

impl Batch {
    fn encode(self, catalog: &Catalog) -> EncodedBatch {
        let mut encoded = EncodedBatch::default();
        let mut records = Vec::new();
        for (tile, entry) in self.parcels {
            match catalog.unsorted_parcel(tile, &entry) {
                Ok(read) => records.extend(read),
                Err(cause) => encoded.warnings.push(catalog.skipped(&entry, &cause)),
            }
        }
        for new in into_parcels(&records, &catalog.manifest) {
            let bytes = parcel::encode(&new.entry, &new.records);
            encoded.parcels.push((new.entry, bytes));
        }
        encoded
    }
}

struct Writer<'a> {
    catalog: &'a Catalog,
    path: &'a Path,
    file: BufWriter<AtomicWriteFile>,
    length: u64,
    /// The page that is being filled at each level of the index, from the parcels up.
    levels: Vec<Vec<IndexEntry>>,
    /// By the hash of their bytes.
    meshes: FxHashMap<u128, Block>,
    images: Vec<StoredImage>,
    image_indices: FxHashMap<Arc<Image>, usize>,
    /// Each tile repeats them.
    warnings: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn create(catalog: &'a Catalog, path: &'a Path) -> Result<Self, LoadError> {
        // On Linux the new file has no name until it is whole, so nothing is left if the process is interrupted.
        // Were `path` a link, the link itself would be replaced.
        let file = AtomicWriteFile::open(path.canonicalize().unwrap_or(path.into()));
        let file = BufWriter::with_capacity(1 << 20, file.map_err(|error| unwritable(path, error))?);
        let mut writer = Self {
            catalog,
            path,
            file,
            length: 0,
            levels: Vec::new(),
            meshes: FxHashMap::default(),
            images: Vec::new(),
            image_indices: FxHashMap::default(),
            warnings: BTreeSet::new(),
        };
        writer.block(&[0; HEADER_BYTES])?;
        Ok(writer)
    }

    fn fail(&self, cause: impl ToString) -> LoadError {
        unwritable(self.path, cause)
    }

    fn block(&mut self, bytes: &[u8]) -> Result<Block, LoadError> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(LoadError::new(self.path, Cause::too_large("a model or an image exceeds 4 GiB")));
        }
        let block = Block::of(bytes, self.length);
        self.file.write_all(bytes).map_err(|error| self.fail(error))?;
        self.length += bytes.len() as u64;
        Ok(block)
    }

    fn json(&mut self, value: &impl serde::Serialize) -> Result<Block, LoadError> {
        self.block(&serde_json::to_vec(value).map_err(|error| self.fail(error))?)
    }

    /// Returns the blocks of each model's versions.
    fn models(&mut self) -> Result<Vec<Vec<Block>>, LoadError> {
        let catalog = self.catalog;
        let mut models = Vec::new();
        for (model, facts) in catalog.manifest.models.iter().enumerate() {
            let mut versions = Vec::new();
            for detail in facts.details() {
                let mesh = catalog.mesh(model, detail)?;
                for texture in mesh.textures() {
                    self.image(texture.image)?;
                }
                versions.push(self.mesh(&mesh)?);
            }
            models.push(versions);
        }
        Ok(models)
    }

    /// Equal images are stored once.
    fn image(&mut self, image: Arc<Image>) -> Result<(), LoadError> {
        if !self.image_indices.contains_key(&image) {
            let png = self.block(&image.to_png().map_err(|cause| self.fail(cause))?)?;
            self.images.push(StoredImage::new(png, image.encoding()));
            self.image_indices.insert(image, self.images.len() - 1);
        }
        Ok(())
    }

    /// Equal meshes are stored once. Its images must have been stored.
    fn mesh(&mut self, mesh: &Mesh) -> Result<Block, LoadError> {
        let parts = mesh.distinct_parts().meshes.into_iter().map(|part| self.mesh(part)).collect::<Result<_, _>>()?;
        let bytes = mesh::encode(mesh, parts, &|image| self.image_indices[image]).map_err(|error| self.fail(error))?;
        let digest = xxhash_rust::xxh3::xxh3_128(&bytes);
        if let Some(&block) = self.meshes.get(&digest) {
            return Ok(block);
        }
        let block = self.block(&bytes)?;
        self.meshes.insert(digest, block);
        Ok(block)
    }

    fn parcels(&mut self, progress: &mut dyn FnMut(Progress)) -> Result<(), LoadError> {
        let catalog = self.catalog;
        let total = catalog.manifest.instances() as usize;
        if total == 0 {
            return Ok(());
        }
        let mut done = 0;
        let mut batches = Vec::new();
        let mut filling = Batch::default();
        for tile in catalog.tiling.in_z_order() {
            catalog.walk(|entry| {
                done += entry.instances as usize;
                filling.instances += entry.instances;
                filling.parcels.push((tile, entry));
                if filling.instances >= BATCH_INSTANCES {
                    batches.push(std::mem::take(&mut filling));
                }
                if batches.len() == BATCHES {
                    self.batches(std::mem::take(&mut batches))?;
                    progress(Progress { stage: "packing", done, total });
                }
                Ok(())
            })?;
        }
        batches.push(filling);
        self.batches(batches)
    }

    fn batches(&mut self, batches: Vec<Batch>) -> Result<(), LoadError> {
        let catalog = self.catalog;
        let encoded: Vec<EncodedBatch> = batches.into_par_iter().map(|batch| batch.encode(catalog)).collect();
        for EncodedBatch { parcels, warnings } in encoded {
            self.warnings.extend(warnings);
            for (entry, bytes) in parcels {
                let block = self.block(&bytes)?;
                self.list(0, IndexEntry { block, ..entry })?;
            }
        }
        Ok(())
    }

    /// Adds an entry to the page that is being filled at a level, and writes that page if it is then full.
    fn list(&mut self, level: usize, entry: IndexEntry) -> Result<(), LoadError> {
        self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
        self.levels[level].push(entry);
        if self.levels[level].len() == PAGE_ENTRIES {
            let page = self.page(level)?;
            self.list(level + 1, page)?;
        }
        Ok(())
    }

    fn page(&mut self, level: usize) -> Result<IndexEntry, LoadError> {
        let entries = self.levels.get_mut(level).map(std::mem::take).unwrap_or_default();
        let block = self.block(&index::encode(&entries))?;
        if entries.is_empty() {
            // It has no bytes, and its parent must still come after it.
            self.block(&[0])?;
        }
        Ok(IndexEntry::page(&entries, block))
    }

    fn finish_index(&mut self) -> Result<Block, LoadError> {
        let mut level = 0;
        while level + 1 < self.levels.len() {
            if !self.levels[level].is_empty() {
                let page = self.page(level)?;
                self.list(level + 1, page)?;
            }
            level += 1;
        }
        let root = self.page(level)?;
        self.block(&index::encode(&[root]))
    }

    fn finish(self, contents: Block) -> std::io::Result<()> {
        let header = header::encode(self.length, contents);
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        file.write_all(&header)?;
        file.commit()
    }
}
