//! The world's table of models on the GPU, with their geometry and textures.

use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_gpu::{Graph, GrowingBuffer, Pipelines};
use gleaner_layout::{ModelRecord, NOT_DRAWN};
use gleaner_world::{ModelEntry, World};

use super::UPLOAD;
use super::geometry::Geometry;
use super::textures::Textures;
use crate::error::Result;

pub(super) struct Models {
    pub geometry: Geometry,
    pub textures: Textures,
    /// One for each entry of the world's table.
    pub records: GrowingBuffer<ModelRecord>,
    /// Of all materials together.
    pub material_flags: u32,
    pub any_sways: bool,
    /// Of the table that was last uploaded.
    revision: Option<u64>,
}

impl Models {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        Ok(Self {
            geometry: Geometry::default(),
            textures: Textures::new(pipelines)?,
            records: GrowingBuffer::new("models"),
            material_flags: 0,
            any_sways: false,
            revision: None,
        })
    }

    /// If the table has changed, uploads its records, and the geometry and textures that are new.
    pub fn update(&mut self, graph: &mut Graph, world: &World) -> Result<()> {
        let table = world.model_table();
        if self.revision.replace(table.revision) == Some(table.revision) {
            return Ok(());
        }
        let wanted: Vec<&Arc<Model>> = table.versions().collect();
        self.geometry.hold(graph, &mut self.textures, &wanted)?;
        self.material_flags = self.geometry.material_flags();

        let offset =
            |version: &Option<Arc<Model>>| version.as_ref().map_or(NOT_DRAWN, |model| self.geometry.offset(model));
        let record = |entry: &ModelEntry| ModelRecord {
            offset: if table.is_shown(entry) { offset(&entry.regular) } else { NOT_DRAWN },
            low_detail: offset(&entry.low_detail),
            sway: entry.sway * world.wind().strength,
            low_detail_sway: entry.low_detail_sway() * world.wind().strength,
            unlimited: entry.unlimited.into(),
        };
        let records: Vec<ModelRecord> = table.entries().iter().map(record).collect();
        self.any_sways = records.iter().any(|record| record.sway > 0.0);
        self.records.replace(graph, UPLOAD, &records)?;
        self.textures.upload(graph)
    }
}
