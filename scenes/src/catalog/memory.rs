//! A blueprint as a source.

use std::sync::Arc;

use glam::Vec3;
use gleaner_assets::{Bounds, Image, Mesh};
use rustc_hash::FxHashMap;

use super::index::{Block, IndexEntry, PAGE_ENTRIES};
use super::manifest::{Manifest, MeshFacts, ModelFacts};
use super::parcels::{InstanceRecord, into_parcels};
use super::source::Source;
use crate::blueprint::{AuthoredModel, Blueprint, Label};

/// An entry's offset is an index into `parcels`, or else that many more than one into `pages`.
pub(super) struct InMemory {
    parcels: Vec<Vec<InstanceRecord>>,
    pages: Vec<Vec<IndexEntry>>,
    root: IndexEntry,
    models: Vec<AuthoredModel>,
    labels: Vec<(u32, Label)>,
}

impl InMemory {
    pub fn new(blueprint: Blueprint) -> (Self, Manifest) {
        let manifest = manifest(&blueprint);
        let Blueprint { models, placements, .. } = blueprint;
        let records = placements.iter().zip(1..).map(|(at, id)| InstanceRecord {
            model: at.model as u32,
            id,
            transform: at.transform,
        });
        let (mut level, parcels): (Vec<IndexEntry>, Vec<_>) =
            into_parcels(&records.collect::<Vec<_>>(), &manifest).into_iter().unzip();
        level.iter_mut().zip(0..).for_each(|(entry, offset)| entry.block.offset = offset);
        let mut pages: Vec<Vec<IndexEntry>> = Vec::new();
        let mut add_page = |entries: &[IndexEntry]| {
            pages.push(entries.to_vec());
            IndexEntry::page(entries, Block { offset: (parcels.len() + pages.len() - 1) as u64, ..Block::default() })
        };
        while level.len() > PAGE_ENTRIES {
            level = level.chunks(PAGE_ENTRIES).map(&mut add_page).collect();
        }
        let root = add_page(&level);
        let labels =
            (0..).zip(placements).map(|(node, at)| (node, at.label)).filter(|(_, label)| *label != Label::default());
        (Self { parcels, pages, root, models, labels: labels.collect() }, manifest)
    }
}

fn manifest(blueprint: &Blueprint) -> Manifest {
    let mut indices = FxHashMap::<Arc<Image>, u32>::default();
    let mut image_bytes = Vec::new();
    let mut facts = |mesh: &Mesh| {
        let mut index = |image: Arc<Image>| {
            *indices.entry(image).or_insert_with_key(|image| {
                image_bytes.push(image.bytes());
                image_bytes.len() as u32 - 1
            })
        };
        let mut images: Vec<u32> = mesh.textures().into_iter().map(|texture| index(texture.image)).collect();
        images.sort_unstable();
        images.dedup();
        let source_primitives =
            mesh.source_primitives() + mesh.parts().iter().map(|(part, _)| part.source_primitives()).sum::<usize>();
        let merged_primitives = mesh.materials().count();
        MeshFacts { triangles: mesh.triangle_count(), source_primitives, merged_primitives, images }
    };
    let model =
        |AuthoredModel { name, mesh, low_detail, families, sway, always_in_range, attachments, .. }: &AuthoredModel| {
            let bounds = Bounds::of([mesh].into_iter().chain(low_detail).flat_map(|mesh| mesh.positions()));
            let bounds = if bounds.is_empty() { Bounds::of([Vec3::ZERO]) } else { bounds };
            ModelFacts {
                name: name.clone(),
                instances: 0,
                families: families.clone(),
                sway: *sway,
                always_in_range: *always_in_range,
                attachments: attachments.clone(),
                center: bounds.center(),
                half_size: bounds.half_size(),
                regular: facts(mesh),
                low_detail: low_detail.as_deref().map(&mut facts),
            }
        };
    let mut models: Vec<ModelFacts> = blueprint.models.iter().map(model).collect();
    blueprint.placements.iter().for_each(|placement| models[placement.model].instances += 1);
    Manifest {
        bounds: blueprint.bounds(),
        models,
        image_bytes,
        warnings: blueprint.warnings.clone(),
        lints: blueprint.lints.clone(),
        nodes: blueprint.placements.len() as u32,
        environment: blueprint.environment.clone(),
    }
}

impl Source for InMemory {
    fn root(&self) -> IndexEntry {
        self.root.clone()
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, String> {
        Ok(self.pages[entry.block.offset as usize - self.parcels.len()].clone())
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, String> {
        Ok(self.parcels[entry.block.offset as usize].clone())
    }

    fn mesh(&self, model: usize, version: usize) -> Result<Arc<Mesh>, String> {
        let AuthoredModel { mesh, low_detail, .. } = &self.models[model];
        Ok(low_detail.as_ref().filter(|_| version > 0).unwrap_or(mesh).clone())
    }

    fn labels(&self) -> Result<Vec<(u32, Label)>, String> {
        Ok(self.labels.clone())
    }
}
