//! Writes a packed world in one pass, holding a few batches of instances and one page of each level of the index.

use std::collections::BTreeSet;
use std::path::Path;

use glam::Vec3Swizzles;
use gleaner_assets::Cooker;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::contents::Contents;
use super::output::Output;
use super::write_index::IndexWriter;
use super::write_models::{self, WrittenModels};
use super::{far_field, parcel};
use crate::catalog::{Catalog, IndexEntry, Parcel, Tile, into_parcels};
use crate::error::LoadError;
use crate::options::Progress;
use crate::proxy::{FINEST_STORED_LEVEL, Square};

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
    let mut writer = Writer {
        catalog,
        output,
        index: IndexWriter::default(),
        occupied: FxHashSet::default(),
        warnings: BTreeSet::new(),
    };
    writer.parcels(progress)?;
    let Writer { mut output, index, occupied, warnings, .. } = writer;
    let index = index.finish(catalog, &mut output)?;
    let merging = &catalog.merging;
    let far_field = (!merging.models.is_empty())
        .then(|| far_field::write(catalog, cooker, occupied, &mut output, progress))
        .transpose()?;

    let mut manifest = catalog.manifest.clone();
    for (index, model) in (0..).zip(&mut manifest.models) {
        // Only a model whose look is stored can have proxies.
        model.typical.take_if(|_| merging.get(index).is_none());
    }
    manifest.warnings.extend(warnings);
    let warnings = manifest.warnings.clone();
    let contents = output.json(&Contents { manifest, versions, models, images, labels, index, far_field })?;
    output.finish(contents)?;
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
    parcels: Vec<(Parcel, Vec<u8>)>,
    occupied: FxHashSet<Square>,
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
        if !catalog.merging.models.is_empty() {
            let clouds = records.iter().filter_map(|record| catalog.cloud_of(record));
            encoded.occupied.extend(clouds.map(|cloud| Square::holding(FINEST_STORED_LEVEL, cloud.mean.xz())));
        }
        for mut new in into_parcels(&records, &catalog.manifest, &catalog.merging) {
            let bytes = parcel::encode(&new.entry, &std::mem::take(&mut new.records));
            encoded.parcels.push((new, bytes));
        }
        encoded
    }
}

/// Writes the parcels and the index.
struct Writer<'a> {
    catalog: &'a Catalog,
    output: Output<'a>,
    index: IndexWriter,
    /// The squares in which something merges.
    occupied: FxHashSet<Square>,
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
        for EncodedBatch { parcels, occupied, warnings } in encoded {
            self.occupied.extend(occupied);
            self.warnings.extend(warnings);
            for (parcel, bytes) in parcels {
                let block = self.output.block(&bytes)?;
                self.index.add(parcel.class(), IndexEntry { block, ..parcel.entry }, &mut self.output)?;
            }
        }
        Ok(())
    }
}
