//! The world's mirror on the GPU. A frame uploads what changed and nothing else.

mod batches;
mod effects;
mod geometry;
mod growing;
mod lab;
mod textures;

use std::sync::Arc;

use gleaner_assets::Model;
use gleaner_layout::{self as layout, ModelRecord, NOT_DRAWN, SceneBuffers, TreeLevel};
use gleaner_world::{Camera, ModelEntry, Snapshot, World, WorldId};

use crate::gpu::{Commands, Pipelines};
use crate::lists::Lists;
use crate::{Plan, Result, Settings, constants};
use batches::{Batches, LightChoice};
use effects::GpuEffects;
use geometry::Geometry;
pub(crate) use growing::Growing;
use lab::GpuLab;
use textures::Textures;

pub(crate) struct GpuScene {
    /// The world whose upload was last submitted.
    pub world: Option<WorldId>,
    pub textures: Textures,
    /// Of all materials together.
    material_flags: u32,
    /// Whether any model sways.
    pub sways: bool,
    /// A word for each model, which the light rule's pass fills.
    pub near_squares: Growing,
    pub effects: GpuEffects,
    pub batches: Batches,
    pub lab: GpuLab,
    geometry: Geometry,
    model_revision: Option<u64>,
    model_records: Growing,
    positions: Growing,
    rotations: Growing,
    scales: Growing,
    models: Growing,
    tree: [(Growing, u32); layout::TREE_LEVELS as usize],
}

impl GpuScene {
    pub fn new(pipelines: &Pipelines) -> Result<Self> {
        let (geometry, model_records, near_squares, positions, rotations, scales, models, tree) = Default::default();
        Ok(Self {
            world: None,
            textures: Textures::new(pipelines)?,
            material_flags: 0,
            sways: false,
            near_squares,
            effects: GpuEffects::default(),
            batches: Batches::default(),
            lab: GpuLab::default(),
            geometry,
            model_revision: None,
            model_records,
            positions,
            rotations,
            scales,
            models,
            tree,
        })
    }

    /// Whether any material has this flag.
    pub fn has(&self, material_flag: u32) -> bool {
        self.material_flags & material_flag != 0
    }

    /// Whether the next upload will find no change to the models.
    pub fn has_models_of(&self, world: &World) -> bool {
        self.world == Some(world.id()) && self.model_revision == Some(world.model_table().revision)
    }

    /// Returns how many bytes of instances and of the tree it uploads.
    pub fn upload(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        world: &World,
        snapshot: &Snapshot,
    ) -> Result<u64> {
        // Another world, or an upload that never ran.
        if self.world.take() != Some(world.id()) {
            commands.retire(std::mem::replace(self, Self::new(pipelines)?));
        }
        let revision = world.model_table().revision;
        if self.model_revision.replace(revision) != Some(revision) {
            self.upload_models(commands, world)?;
            self.batches.forget_models();
            self.textures.upload(commands, pipelines)?;
        }
        let slots = world.slots();
        self.lab.has_ids = self.lab.has_ids && self.models.1 == Some(slots.models.revision());
        let mut bytes = self.positions.mirror(commands, pipelines, &slots.positions)?
            + self.rotations.mirror(commands, pipelines, &slots.rotations)?
            + self.scales.mirror(commands, pipelines, &slots.scales)?
            + self.models.mirror(commands, pipelines, &slots.models)?;
        for ((buffer, count), nodes) in self.tree.iter_mut().zip(snapshot.tree()) {
            bytes += buffer.mirror(commands, pipelines, nodes)?;
            *count = nodes.values().len() as u32;
        }
        Ok(bytes + self.effects.upload(commands, pipelines, world, snapshot)?)
    }

    /// Uploads what `plan` needs besides the world, and makes room for it in `lists`.
    pub fn follow(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        (world, camera, settings): (&World, &Camera, &Settings),
        plan: &Plan,
        lists: &mut Lists,
    ) -> Result<()> {
        plan.shader.iter().try_for_each(|shader| self.lab.prepare(commands, pipelines, world, shader))?;
        let rule = constants::light_rule(self, camera, settings.regular_distance);
        let light =
            LightChoice { eye: camera.eye, rule, by_square: settings.light_by_chunk && rule.distance < f32::MAX };
        self.batches.prepare(commands, (world, &self.geometry), plan, &light, lists)
    }

    fn upload_models(&mut self, commands: &mut Commands, world: &World) -> Result<()> {
        let table = world.model_table();
        let wanted: Vec<&Arc<Model>> =
            table.entries().iter().flat_map(|entry| entry.regular.iter().chain(&entry.low_detail)).collect();
        self.geometry.hold(commands, &mut self.textures, &wanted)?;
        let offset =
            |version: &Option<Arc<Model>>| version.as_ref().map_or(NOT_DRAWN, |model| self.geometry.offset(model));
        let record = |entry: &ModelEntry| ModelRecord {
            offset: if table.is_shown(entry) { offset(&entry.regular) } else { NOT_DRAWN },
            light: offset(&entry.low_detail),
            sway: entry.sway * world.wind().strength,
            light_sway: entry.low_detail_sway() * world.wind().strength,
            unlimited: entry.unlimited.into(),
        };
        let records: Vec<ModelRecord> = table.entries().iter().map(record).collect();
        (self.material_flags, self.sways) = (self.geometry.flags(), records.iter().any(|record| record.sway > 0.0));
        self.near_squares.reserve(commands, records.len() * 4)?;
        self.model_records.write(commands, &records).map(drop)
    }

    pub fn buffers(&self) -> SceneBuffers {
        SceneBuffers {
            geometry: self.geometry.buffer.address(),
            model_records: self.model_records.address(),
            positions: self.positions.address(),
            rotations: self.rotations.address(),
            scales: self.scales.address(),
            models: self.models.address(),
            tree: self.tree.each_ref().map(|(nodes, count)| TreeLevel {
                nodes: nodes.address(),
                count: *count,
                unused: 0,
            }),
        }
    }
}
