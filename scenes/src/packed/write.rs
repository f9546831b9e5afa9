//! Writes a packed world in one pass, holding a few batches of instances and one page of each level of the index.

use std::collections::BTreeSet;
use std::path::Path;

use gleaner_assets::Cooker;
use rayon::prelude::*;

use super::contents::Contents;
use super::output::Output;
use super::write_models::{self, WrittenModels};
use super::{index, parcel};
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
    cooker: &Cooker,
    path: &Path,
    progress: &mut dyn FnMut(Progress),
) -> Result<Vec<String>, LoadError> {
    let mut output = Output::create(path)?;
    let WrittenModels { versions, models, images, .. } = write_models::write(catalog, cooker, &mut output, progress)?;
    let labels = output.json(&Vec::from_iter(catalog.labels()?))?;
    let mut writer = Writer { catalog, output, levels: Vec::new(), warnings: BTreeSet::new() };
    writer.parcels(progress)?;
    let index = writer.finish_index()?;
    let mut manifest = catalog.manifest.clone();
    manifest.warnings.extend(writer.warnings);
    let warnings = manifest.warnings.clone();
    let contents = writer.output.json(&Contents { manifest, versions, models, images, labels, index })?;
    writer.output.finish(contents)?;
    Ok(warnings)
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

/// Writes the parcels and the index.
struct Writer<'a> {
    catalog: &'a Catalog,
    output: Output<'a>,
    /// The page that is being filled at each level of the index, from the parcels up.
    levels: Vec<Vec<IndexEntry>>,
    /// Each tile repeats them.
    warnings: BTreeSet<String>,
}

impl Writer<'_> {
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
                let block = self.output.block(&bytes)?;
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
        let block = self.output.block(&index::encode(&entries))?;
        if entries.is_empty() {
            // It has no bytes, and its parent must still come after it.
            self.output.block(&[0])?;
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
        self.output.block(&index::encode(&[root]))
    }
}
