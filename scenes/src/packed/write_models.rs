//! Cooks a scene's models and images on all cores, a few at a time, and writes each distinct one once.

use std::sync::Arc;

use gleaner_assets::{CookedImage, Cooker, Model};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::contents::{StoredImage, StoredModel};
use super::output::Output;
use crate::catalog::Catalog;
use crate::error::LoadError;
use crate::options::Progress;

/// For each core, a batch has up to this many models, triangles and bytes of images. One model may exceed them.
const BATCH_MODELS: usize = 64;
const BATCH_TRIANGLES: u64 = 500_000;
const BATCH_IMAGE_BYTES: u64 = 64 << 20;

/// As the table of contents has them.
#[derive(Default)]
pub(super) struct WrittenModels {
    pub versions: Vec<Vec<u32>>,
    pub models: Vec<StoredModel>,
    pub images: Vec<StoredImage>,
    /// The places of both kinds, by their digests.
    places: FxHashMap<u128, u32>,
}

pub(super) fn write(
    catalog: &Catalog,
    cooker: &Cooker,
    output: &mut Output,
    progress: &mut dyn FnMut(Progress),
) -> Result<WrittenModels, LoadError> {
    let mut written = WrittenModels::default();
    let total = catalog.manifest.models.len();
    while written.versions.len() < total {
        let done = written.versions.len();
        progress(Progress { stage: "cooking", done, total });
        let cook = |index: usize| -> Result<Vec<Model>, LoadError> {
            catalog.manifest.models[index].details().map(|detail| catalog.model(index, detail, cooker)).collect()
        };
        let batch = (done..done + batch_length(catalog, done)).into_par_iter().with_max_len(1).map(cook);
        let batch: Vec<Vec<Model>> = batch.collect::<Result<_, _>>()?;
        written.add_images(output, batch.iter().flatten())?;
        for versions in batch {
            let places = versions.iter().map(|model| written.add_model(output, model)).collect::<Result<_, _>>()?;
            written.versions.push(places);
        }
    }
    Ok(written)
}

/// Of the batch that starts at the model `first`.
fn batch_length(catalog: &Catalog, first: usize) -> usize {
    let cores = rayon::current_num_threads();
    let mut triangles = 0;
    let mut image_bytes = 0;
    let batch = catalog.manifest.models[first..].iter().take(BATCH_MODELS * cores).take_while(|model| {
        let has_room = triangles < BATCH_TRIANGLES * cores as u64 && image_bytes < BATCH_IMAGE_BYTES * cores as u64;
        for version in model.versions() {
            triangles += version.triangles;
            image_bytes += version.images.iter().map(|&it| catalog.manifest.image_bytes[it as usize]).sum::<u64>();
        }
        has_room
    });
    batch.count()
}

impl WrittenModels {
    fn add_images<'a>(
        &mut self,
        output: &mut Output,
        models: impl Iterator<Item = &'a Model>,
    ) -> Result<(), LoadError> {
        let with_parts = models.flat_map(|model| model.parts().iter().map(|part| &**part).chain([model]));
        let mut new: Vec<&Arc<CookedImage>> = Vec::new();
        for image in with_parts.flat_map(|model| &model.pieces().images) {
            self.places.entry(image.digest()).or_insert_with(|| {
                new.push(image);
                (self.images.len() + new.len() - 1) as u32
            });
        }
        let encoded: Vec<_> = new.par_iter().with_max_len(1).map(|image| image.encode()).collect::<Result<_, _>>()?;
        for (image, (bytes, format)) in new.into_iter().zip(encoded) {
            self.images.push(StoredImage { facts: *image.facts(), format, pages: output.pages(&bytes)? });
        }
        Ok(())
    }

    /// Returns its place. Its images must have been added.
    fn add_model(&mut self, output: &mut Output, model: &Model) -> Result<u32, LoadError> {
        if let Some(&place) = self.places.get(&model.digest()) {
            return Ok(place);
        }
        let pieces = model.pieces();
        let parts = pieces.parts.iter().map(|part| self.add_model(output, part)).collect::<Result<_, _>>()?;
        self.models.push(StoredModel {
            head: output.block(&pieces.head)?,
            pages: output.pages(&model.checked_body()?)?,
            images: pieces.images.iter().map(|image| self.places[&image.digest()]).collect(),
            parts,
        });
        let place = self.models.len() as u32 - 1;
        self.places.insert(model.digest(), place);
        Ok(place)
    }
}
