//! The world's table of models on the GPU, with their geometry and textures.

use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_gpu::{Graph, GrowingBuffer, Pipelines};
use gleaner_layout::{ModelRecord, ModelVersion, NOT_DRAWN};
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

        let version = |model: Option<&Arc<Model>>, sway: f32| ModelVersion {
            offset: model.map_or(NOT_DRAWN, |model| self.geometry.offset(model)),
            sway: sway * world.wind().strength,
            digest: model.map_or(0, |model| model.digest() as u32),
        };
        let record = |entry: &ModelEntry| ModelRecord {
            regular: version(entry.regular.as_ref().filter(|_| table.is_shown(entry)), entry.sway),
            low_detail: version(entry.low_detail.as_ref(), entry.low_detail_sway()),
            unlimited: entry.unlimited.into(),
        };
        let records: Vec<ModelRecord> = table.entries().iter().map(record).collect();
        self.any_sways = records.iter().any(|record| record.regular.sway > 0.0);
        self.records.replace(graph, UPLOAD, &records)?;
        self.textures.upload(graph)
    }
}
