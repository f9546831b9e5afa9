//! Writes a packed world in one pass, holding a few batches of instances and one page of each level of the index.

use std::collections::{BTreeSet, hash_map};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;
use gleaner_assets::{FileError, Image, Mesh};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bytes::{put, put_block};
use super::{Contents, HEADER_BYTES, MAGIC, StoredImage, VERSION, index, mesh, parcel};
use crate::catalog::{Block, Catalog, IndexEntry, PAGE_ENTRIES, into_parcels};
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
    let (meshes, images) = writer.models()?;
    let labels = writer.json(&catalog.source.labels().map_err(|cause| catalog.error(cause))?)?;
    writer.parcels(progress)?;
    let index = writer.finish_index()?;
    let mut manifest = catalog.manifest.clone();
    manifest.warnings.extend(writer.warnings.iter().cloned());
    let warnings = manifest.warnings.clone();
    let contents = writer.json(&Contents { manifest, meshes, images, labels, index })?;
    writer.finish(contents).map_err(|error| FileError::new(path, error))?;
    Ok(warnings)
}

struct Writer<'a> {
    catalog: &'a Catalog,
    path: &'a Path,
    file: BufWriter<AtomicWriteFile>,
    length: u64,
    /// The page that is being filled at each level of the index, from the parcels up.
    levels: Vec<Vec<IndexEntry>>,
    meshes: FxHashMap<u128, Block>,
    /// Each tile repeats them.
    warnings: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn create(catalog: &'a Catalog, path: &'a Path) -> Result<Self, LoadError> {
        // On Linux the new file has no name until it is whole, so nothing is left if the process is interrupted.
        // Were `path` a link, the link itself would be replaced.
        let file = AtomicWriteFile::open(path.canonicalize().unwrap_or(path.into()));
        let file = BufWriter::with_capacity(1 << 20, file.map_err(|error| FileError::new(path, error))?);
        let mut writer = Self {
            catalog,
            path,
            file,
            length: 0,
            levels: Vec::new(),
            meshes: FxHashMap::default(),
            warnings: BTreeSet::new(),
        };
        writer.block(&[0; HEADER_BYTES])?;
        Ok(writer)
    }

    fn fail(&self, cause: impl ToString) -> LoadError {
        FileError::new(self.path, cause).into()
    }

    fn block(&mut self, bytes: &[u8]) -> Result<Block, LoadError> {
        u32::try_from(bytes.len()).map_err(|_| self.fail("a model or an image exceeds 4 GiB"))?;
        self.file.write_all(bytes).map_err(|error| self.fail(error))?;
        self.length += bytes.len() as u64;
        Ok(Block::of(bytes, self.length - bytes.len() as u64))
    }

    fn json(&mut self, value: &impl serde::Serialize) -> Result<Block, LoadError> {
        self.block(&serde_json::to_vec(value).map_err(|error| self.fail(error))?)
    }

    fn models(&mut self) -> Result<(Vec<Vec<Block>>, Vec<StoredImage>), LoadError> {
        let mut meshes = Vec::new();
        let mut images = Vec::new();
        let mut indices = FxHashMap::<Arc<Image>, usize>::default();
        for (model, facts) in self.catalog.manifest.models.iter().enumerate() {
            let mut versions = Vec::new();
            for version in 0..facts.versions().count() {
                let mesh = self.catalog.mesh(model, version)?;
                for image in mesh.textures().into_iter().map(|texture| texture.image) {
                    if let hash_map::Entry::Vacant(entry) = indices.entry(image) {
                        let image = entry.key();
                        let png = self.block(&image.to_png().map_err(|cause| self.fail(cause))?)?;
                        images.push(StoredImage::new(png, image.encoding()));
                        entry.insert(images.len() - 1);
                    }
                }
                let index = |image: &Arc<Image>| indices[image];
                let parts = mesh.distinct_parts().0.into_iter().map(|part| self.mesh(part, Vec::new(), &index));
                let parts = parts.collect::<Result<_, _>>()?;
                versions.push(self.mesh(&mesh, parts, &index)?);
            }
            meshes.push(versions);
        }
        Ok((meshes, images))
    }

    /// Equal meshes are stored once.
    fn mesh(
        &mut self,
        mesh: &Mesh,
        parts: Vec<Block>,
        index: &dyn Fn(&Arc<Image>) -> usize,
    ) -> Result<Block, LoadError> {
        let bytes = mesh::encode(mesh, parts, index).map_err(|cause| self.fail(cause))?;
        let digest = xxhash_rust::xxh3::xxh3_128(&bytes);
        let block = self.meshes.get(&digest).copied().map_or_else(|| self.block(&bytes), Ok)?;
        self.meshes.insert(digest, block);
        Ok(block)
    }

    fn parcels(&mut self, progress: &mut dyn FnMut(Progress)) -> Result<(), LoadError> {
        let catalog = self.catalog;
        let mut batches = vec![Vec::new()];
        let mut instances = 0;
        let mut done = 0;
        let total = catalog.manifest.instances() as usize;
        let mut tiles = vec![(0, 0, catalog.tiles.next_power_of_two())];
        // Squares of tiles are quartered, which visits the tiles along a Z-order curve.
        while let Some((x, z, side)) = tiles.pop() {
            if x.max(z) >= catalog.tiles || total == 0 {
                continue;
            } else if side > 1 {
                tiles.extend(
                    [3, 2, 1, 0].map(|quarter| (x + quarter % 2 * side / 2, z + quarter / 2 * side / 2, side / 2)),
                );
                continue;
            }
            catalog.walk(|entry| {
                if instances >= BATCH_INSTANCES {
                    if batches.len() == BATCHES {
                        self.batches(std::mem::take(&mut batches))?;
                        progress(Progress { stage: "packing", done, total });
                    }
                    batches.push(Vec::new());
                    instances = 0;
                }
                (instances, done) = (instances + entry.instances, done + entry.instances as usize);
                batches.last_mut().into_iter().for_each(|batch| batch.push((z * catalog.tiles + x, entry.clone())));
                Ok(())
            })?;
        }
        self.batches(batches)
    }

    /// A tile's offset moves instances into other cells, so each batch is cut into parcels afresh.
    fn batches(&mut self, batches: Vec<Vec<(u32, IndexEntry)>>) -> Result<(), LoadError> {
        let catalog = self.catalog;
        let encode = |batch: Vec<(u32, IndexEntry)>| {
            let mut records = Vec::new();
            let mut warnings = Vec::new();
            for (tile, entry) in batch {
                match catalog.shifted_parcel(tile, &entry) {
                    Ok(read) => records.extend(read),
                    Err(cause) => warnings.push(catalog.skipped(&entry, &cause)),
                }
            }
            let parcels = into_parcels(&records, &catalog.manifest).into_iter();
            (parcels.map(|(entry, records)| (parcel::encode(&entry, &records), entry)).collect::<Vec<_>>(), warnings)
        };
        for (parcels, warnings) in batches.into_par_iter().map(encode).collect::<Vec<_>>() {
            self.warnings.extend(warnings);
            for (bytes, entry) in parcels {
                let block = self.block(&bytes)?;
                self.list(0, IndexEntry { block, ..entry })?;
            }
        }
        Ok(())
    }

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
        // An empty page has no bytes, and its parent must still come after it.
        self.block(&[0][..usize::from(entries.is_empty())])?;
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
        let mut header = MAGIC.to_vec();
        put(&mut header, VERSION);
        put(&mut header, self.length);
        put_block(&mut header, contents);
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        file.write_all(&header)?;
        file.commit()
    }
}
