//! The world's table of models on the GPU, with their geometry and textures.

use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_gpu::Graph;
use gleaner_layout::{ModelRecord, ModelVersion, NOT_DRAWN, TextureRecord};
use gleaner_world::{Column, ModelEntry, World};

use super::geometry::Geometry;
use super::mirror::Mirror;
use super::textures::Textures;
use crate::error::Result;

/// One version of an entry of the world's table, as it was last seen.
#[derive(Default)]
struct HeldVersion {
    model: Option<Arc<Model>>,
    /// Of its head, once that has been placed.
    offset: Option<u32>,
    digest: u32,
}

#[derive(Default)]
struct HeldEntry {
    regular: HeldVersion,
    low_detail: HeldVersion,
}

/// The GPU's copies of the tables that lead into the pools.
pub(super) struct Tables {
    pub model_records: Mirror<ModelRecord>,
    pub page_places: Mirror<u32>,
    pub texture_records: Mirror<TextureRecord>,
}

pub(super) struct Models {
    pub geometry: Geometry,
    pub textures: Textures,
    /// One for each entry of the world's table.
    records: Column<ModelRecord>,
    pub tables: Tables,
    pub any_sways: bool,
    pub any_fades: bool,
    entries: Vec<HeldEntry>,
    /// Of the table, when it was last followed.
    revision: Option<u64>,
}

impl Models {
    pub fn new(graph: &Graph) -> Result<Self> {
        Ok(Self {
            geometry: Geometry::default(),
            textures: Textures::new(graph.pipelines(), *graph.device().capabilities())?,
            records: Column::default(),
            tables: Tables {
                model_records: Mirror::new("models"),
                page_places: Mirror::new("places of pages"),
                texture_records: Mirror::new("texture records"),
            },
            any_sways: false,
            any_fades: false,
            entries: Vec::new(),
            revision: None,
        })
    }

    /// Holds the models that are new to the world, and lets go of those that have left it. Returns whether its table
    /// has changed, and then [`place`](Self::place) must follow.
    pub fn follow(&mut self, world: &World) -> bool {
        let table = world.model_table();
        if self.revision.replace(table.revision) == Some(table.revision) {
            return false;
        }
        self.entries.resize_with(table.entries().len(), HeldEntry::default);
        let mut gone = Vec::new();
        for (held, entry) in self.entries.iter_mut().zip(table.entries()) {
            for (held, model) in [(&mut held.regular, &entry.regular), (&mut held.low_detail, &entry.low_detail)] {
                if held.model.as_ref().map(Arc::as_ptr) == model.as_ref().map(Arc::as_ptr) {
                    continue;
                }
                if let Some(model) = model {
                    self.geometry.hold(model, &mut self.textures);
                }
                let digest = model.as_ref().map_or(0, |model| model.digest() as u32);
                gone.extend(std::mem::replace(held, HeldVersion { model: model.clone(), offset: None, digest }).model);
            }
        }
        // After the new ones have taken theirs, so that what both use stays.
        for model in gone {
            self.geometry.release(&model, &mut self.textures);
        }
        true
    }

    /// Gives the new models their places, and brings the records up to date. Returns whether any model is new.
    pub fn place(&mut self, world: &World) -> bool {
        let has_new = self.geometry.place_new();
        let table = world.model_table();
        self.records.grow_to(self.entries.len(), ModelRecord::default());
        let version = |held: &mut HeldVersion, is_shown: bool, sway: f32| {
            let offset =
                held.model.as_ref().map(|model| *held.offset.get_or_insert_with(|| self.geometry.offset(model)));
            let offset = offset.filter(|_| is_shown).unwrap_or(NOT_DRAWN);
            let rigged = held.model.as_ref().filter(|model| offset != NOT_DRAWN && model.rig().is_some());
            let rig = rigged.map_or(0, |model| offset + model.words_before_rig() as u32);
            let fades = held.model.as_ref().is_some_and(|model| model.is_foliage()).into();
            ModelVersion { offset, sway: sway * world.wind().strength, digest: held.digest, rig, fades }
        };
        let low_detail_sway = |entry: &ModelEntry| entry.low_detail.as_ref().map_or(0.0, |_| entry.low_detail_sway());
        self.any_sways = false;
        self.any_fades = false;
        for (index, (held, entry)) in (0..).zip(self.entries.iter_mut().zip(table.entries())) {
            let record = ModelRecord {
                regular: version(&mut held.regular, table.is_shown(entry), entry.sway),
                low_detail: version(&mut held.low_detail, true, low_detail_sway(entry)),
                unlimited: entry.unlimited.into(),
            };
            self.any_sways |= record.regular.sway > 0.0;
            self.any_fades |= record.regular.fades != 0 || record.low_detail.fades != 0;
            self.records.set(index, record);
        }
        has_new
    }

    /// Uploads what has been put into the pools. If the GPU `is_idle`, what has gone is freed at once.
    pub fn upload(&mut self, graph: &mut Graph, is_idle: bool) -> Result<()> {
        self.geometry.pool.upload(graph)?;
        self.textures.upload(graph, is_idle)
    }

    /// Once in a frame, after the pools.
    pub fn upload_tables(&mut self, graph: &mut Graph) -> Result<()> {
        self.tables.model_records.update(graph, &self.records)?;
        self.tables.page_places.update(graph, &self.geometry.places)?;
        self.tables.texture_records.update(graph, &self.textures.records).map(drop)
    }
}
