//! Models and their instances.

mod effects;
mod instances;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Vec3};
use gleaner_assets::{Bounds, Model};
use gleaner_layout::{Affine, CELL_SIZE, Moved, NOT_DRAWN, Node};
use rustc_hash::FxHashMap;

pub use effects::{Effects, FireHandle, Mount, Mounts, NozzleHandle};
pub use instances::{Instance, InstanceHandle};

use crate::models::{ModelEntry, ModelId, Models};
use crate::slots::model_index;
use crate::tree::{Tree, instance_box};
use crate::weather::is_modest;
use crate::{Column, Fog, Slots, Sun, Transform, Wind};

/// Why a [`World`] refused a change. It is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The handle's instance, nozzle or fire was removed.
    #[error("no such instance")]
    NoSuchInstance,
    /// The model was not added to this world, or was removed.
    #[error("no such model")]
    NoSuchModel,
    /// The model cannot be removed while it has instances.
    #[error("the model still has instances")]
    ModelInUse,
    /// A number is not finite or is too large, or the rotation is all zeros.
    #[error("a transform is not finite, or its position or scale exceeds a billion")]
    InvalidTransform,
    /// The parameter of this name is not finite, or is out of its range.
    #[error("{0} is not finite or is out of range")]
    OutOfRange(&'static str),
}

/// Models and instances of them. It tracks what changes, so that a renderer uploads only that.
#[derive(Debug)]
pub struct World {
    pub(crate) models: Models,
    slots: Slots,
    tree: Tree,
    handles: instances::Handles,
    wind: Wind,
    fog: Fog,
    sun: Sun,
    effects: Effects,
    /// Where each instance that has moved since the baseline was then, if a renderer wants to know.
    moved: Option<FxHashMap<InstanceHandle, Transform>>,
    baseline: u64,
}

/// A number that no world has had as its baseline.
fn new_baseline() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for World {
    fn default() -> Self {
        let (models, slots, tree, handles, wind, fog, sun, effects, moved) = Default::default();
        Self { models, slots, tree, handles, wind, fog, sun, effects, moved, baseline: new_baseline() }
    }
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model for instances to use. Names need not be unique.
    ///
    /// # Panics
    /// If the world already has 1,048,576 models.
    pub fn add_model(&mut self, name: impl Into<String>, model: impl Into<Arc<Model>>) -> ModelId {
        let id = self.models.add(name.into());
        self.set_versions(id, Some(model.into()), None).expect("the model was just added");
        id
    }

    /// Removes a model that has no instances. The GPU frees it once no frame reads it.
    pub fn remove_model(&mut self, model: ModelId) -> Result<(), WorldError> {
        self.models.remove(model)
    }

    /// The name that a model was added with.
    pub fn model_name(&self, model: ModelId) -> Result<&str, WorldError> {
        self.models.get(model).map(|entry| entry.name.as_str())
    }

    /// Every model and its name.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &str)> {
        self.models.iter().map(|(id, entry)| (id, entry.name.as_str()))
    }

    /// Gives a model a light version, which is drawn in its place beyond the settings' regular distance.
    pub fn set_light_version(&mut self, model: ModelId, light: Option<Arc<Model>>) -> Result<(), WorldError> {
        self.set_versions(model, self.models.get(model)?.regular.clone(), light)
    }

    /// Lets the wind move a model's top by up to `metres`, times the wind's strength and the instance's scale.
    pub fn set_sway(&mut self, model: ModelId, metres: f32) -> Result<(), WorldError> {
        is_modest(metres).then_some(()).ok_or(WorldError::OutOfRange("the sway"))?;
        self.models.change(model)?.sway = metres;
        self.reshaped(model)
    }

    /// Draws a model, such as a terrain or a landmark, however short the view distance is.
    pub fn set_always_in_range(&mut self, model: ModelId, always: bool) -> Result<(), WorldError> {
        self.models.change(model)?.unlimited = always;
        self.reshaped(model)
    }

    /// Hides or shows all instances of a model. This uploads no instance data.
    pub fn set_model_hidden(&mut self, model: ModelId, hidden: bool) -> Result<(), WorldError> {
        self.models.change(model).map(|entry| entry.hidden = hidden)
    }

    /// The families that a model is in.
    pub fn families(&self, model: ModelId) -> Result<&[String], WorldError> {
        self.models.get(model).map(|entry| &entry.families[..])
    }

    /// Puts a model in these families and no others.
    pub fn set_families(&mut self, model: ModelId, families: Vec<String>) -> Result<(), WorldError> {
        self.models.change(model).map(|entry| entry.families = families)
    }

    /// Hides or shows a family. A model is drawn only if it and all its families are shown.
    pub fn set_family_hidden(&mut self, family: &str, hidden: bool) {
        let families = &mut self.models.hidden_families;
        let changed = if hidden { families.insert(family.into()) } else { families.remove(family) };
        self.models.revision += u64::from(changed);
    }

    /// What blows when the settings have wind on.
    pub fn wind(&self) -> Wind {
        self.wind
    }

    /// A change of strength refits every chunk's bounds; other changes cost nothing.
    pub fn set_wind(&mut self, wind: Wind) -> Result<(), WorldError> {
        wind.is_valid().then_some(()).ok_or(WorldError::OutOfRange("the wind"))?;
        if std::mem::replace(&mut self.wind, wind).strength != wind.strength {
            self.models.revision += 1;
            self.tree.touch_all(&self.slots);
        }
        Ok(())
    }

    /// What is drawn when the settings have fog on.
    pub fn fog(&self) -> Fog {
        self.fog
    }

    /// Replaces the fog.
    pub fn set_fog(&mut self, fog: Fog) -> Result<(), WorldError> {
        fog.is_valid().then(|| self.fog = fog).ok_or(WorldError::OutOfRange("the fog"))
    }

    /// What lights the world and colours its sky.
    pub fn sun(&self) -> Sun {
        self.sun
    }

    /// Moves the sun. This uploads nothing.
    pub fn set_sun(&mut self, sun: Sun) -> Result<(), WorldError> {
        sun.is_valid().then(|| self.sun = sun).ok_or(WorldError::OutOfRange("the sun"))
    }

    /// Of all instances, as authored.
    pub fn triangle_count(&self) -> u64 {
        let entries = self.models.entries().iter();
        entries.filter_map(|entry| Some(entry.regular.as_ref()?.triangle_count() * entry.instances)).sum()
    }

    pub(crate) fn set_versions(
        &mut self,
        model: ModelId,
        regular: Option<Arc<Model>>,
        light: Option<Arc<Model>>,
    ) -> Result<(), WorldError> {
        let entry = self.models.change(model)?;
        entry.bounds = regular.iter().chain(&light).map(|version| version.bounds()).reduce(Bounds::union);
        entry.regular = regular;
        entry.light = light;
        self.reshaped(model)
    }

    fn reshaped(&mut self, model: ModelId) -> Result<(), WorldError> {
        if self.models.get(model)?.instances > 0 {
            self.tree.touch_all(&self.slots);
        }
        Ok(())
    }
}

/// What a renderer needs to mirror the world. Not part of the stable API.
#[doc(hidden)]
impl World {
    /// Brings the tree's boxes up to date.
    pub fn refit(&mut self) {
        self.tree.refit(&self.slots, self.models.entries(), self.wind.strength);
    }

    /// Names the state that the columns' changes are relative to. A mirror of any other state must copy everything.
    pub fn baseline(&self) -> u64 {
        self.baseline
    }

    /// Makes the present state the baseline.
    pub fn forget_changes(&mut self) {
        self.slots.forget_changes();
        self.effects.forget_changes();
        self.tree.levels.iter_mut().for_each(Column::forget_changes);
        self.baseline = new_baseline();
    }

    /// The instances that have moved since the last call, by slot. They are tracked until the next only if `go_on`.
    pub fn take_moved(&mut self, go_on: bool) -> Vec<Moved> {
        let moved = std::mem::replace(&mut self.moved, go_on.then(FxHashMap::default)).into_iter().flatten();
        let record = |(handle, before): (InstanceHandle, Transform)| {
            let now = self.get(handle).ok()?.transform;
            let back = Transform { position: before.position - now.position, ..before }.matrix();
            let matrix = (back * Transform { position: Default::default(), ..now }.matrix().inverse()).as_affine3a();
            matrix.is_finite().then_some(Moved {
                before: Affine::from_columns(matrix.to_cols_array_2d()),
                slot: self.slot(handle).ok()?,
            })
        };
        let mut records: Vec<Moved> = moved.filter_map(record).collect();
        records.sort_unstable_by_key(|record| record.slot);
        records
    }

    /// The model of a slot that is drawn.
    pub fn drawn_model(&self, slot: u32) -> Option<(ModelId, &ModelEntry)> {
        let word = *self.slots.models.values().get(slot as usize).filter(|&word| word & NOT_DRAWN == 0)?;
        let entry = &self.models.entries()[model_index(word) as usize];
        (entry.regular.is_some() && self.models.is_shown(entry)).then(|| (self.models.id(model_index(word)), entry))
    }

    /// Where the instance in a slot stands, and a box from there that holds it in any wind.
    pub fn slot_bounds(&self, slot: u32, entry: &ModelEntry) -> (DVec3, Bounds) {
        let slots = &self.slots;
        let i = slot as usize;
        let origin = slots.cell(slot).as_dvec3() * f64::from(CELL_SIZE) + slots.positions.values()[i].as_dvec3();
        (
            origin,
            instance_box(entry, self.wind.strength, Vec3::ZERO, slots.rotations.values()[i], slots.scales.values()[i]),
        )
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn tree(&self) -> &[Column<Node>] {
        &self.tree.levels
    }

    pub fn model_table(&self) -> &Models {
        &self.models
    }
}
