//! Adding, changing and removing models.

use std::sync::Arc;

use gleaner_assets::{Bounds, Model};

use super::World;
use crate::error::WorldError;
use crate::limits::is_valid_magnitude;
use crate::models::{ModelId, Paging};

impl World {
    /// Adds a model for instances to use. Names need not be unique.
    ///
    /// # Panics
    /// If the world already has 1,048,576 models.
    pub fn add_model(&mut self, name: impl Into<String>, model: impl Into<Arc<Model>>) -> ModelId {
        let id = self.add_unloaded_model(name.into());
        self.set_versions(id, Some(model.into()), None).expect("the model was just added");
        id
    }

    /// Removes a model that has no instances. The GPU frees it once no frame reads it.
    pub fn remove_model(&mut self, model: ModelId) -> Result<(), WorldError> {
        self.models.remove(model)
    }

    /// The name that a model was added with.
    pub fn model_name(&self, model: ModelId) -> Result<&str, WorldError> {
        Ok(&self.models.get(model)?.name)
    }

    /// Every model and its name.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &str)> {
        self.models.iter().map(|(id, entry)| (id, entry.name.as_str()))
    }

    /// Gives a model a low-detail version, which is drawn in its place beyond the settings' regular distance.
    pub fn set_low_detail_version(&mut self, model: ModelId, version: Option<Arc<Model>>) -> Result<(), WorldError> {
        let regular = self.models.get(model)?.regular.clone();
        self.set_versions(model, regular, version)
    }

    /// Another name for [`set_low_detail_version`](Self::set_low_detail_version). It has nothing to do with lighting.
    pub fn set_light_version(&mut self, model: ModelId, light: Option<Arc<Model>>) -> Result<(), WorldError> {
        self.set_low_detail_version(model, light)
    }

    /// Lets the wind move a model's top by up to `metres`, times the wind's strength and the instance's scale.
    pub fn set_sway(&mut self, model: ModelId, metres: f32) -> Result<(), WorldError> {
        if !is_valid_magnitude(metres) {
            return Err(WorldError::OutOfRange("the sway"));
        }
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
        self.models.change(model)?.hidden = hidden;
        Ok(())
    }

    /// The families that a model is in.
    pub fn families(&self, model: ModelId) -> Result<&[String], WorldError> {
        Ok(&self.models.get(model)?.families)
    }

    /// Puts a model in these families and no others.
    pub fn set_families(&mut self, model: ModelId, families: Vec<String>) -> Result<(), WorldError> {
        self.models.change(model)?.families = families;
        Ok(())
    }

    /// Hides or shows a family. A model is drawn only if it and all its families are shown.
    pub fn set_family_hidden(&mut self, family: &str, hidden: bool) {
        self.models.set_family_hidden(family, hidden);
    }

    /// Of all instances, as authored.
    pub fn triangle_count(&self) -> u64 {
        let entries = self.models.entries().iter();
        entries.filter_map(|entry| Some(entry.regular.as_ref()?.triangle_count() * entry.instances)).sum()
    }

    /// Adds a model that has no geometry until streaming loads it. Not part of the stable API.
    #[doc(hidden)]
    pub fn add_unloaded_model(&mut self, name: String) -> ModelId {
        self.models.add(name)
    }

    /// Not part of the stable API.
    #[doc(hidden)]
    pub fn set_paging(&mut self, paging: Paging) {
        self.models.paging = paging;
    }

    /// Loads, replaces or unloads a model's geometry. Not part of the stable API.
    #[doc(hidden)]
    pub fn set_versions(
        &mut self,
        model: ModelId,
        regular: Option<Arc<Model>>,
        low_detail: Option<Arc<Model>>,
    ) -> Result<(), WorldError> {
        let entry = self.models.change(model)?;
        entry.bounds = regular.iter().chain(&low_detail).map(|version| version.bounds()).reduce(Bounds::union);
        entry.regular = regular;
        entry.shape.take();
        entry.low_detail = low_detail;
        self.reshaped(model)
    }

    /// Notes that the boxes of a model's instances have changed.
    fn reshaped(&mut self, model: ModelId) -> Result<(), WorldError> {
        if self.models.get(model)?.instances > 0 {
            self.tree.touch_all(&self.slots);
        }
        Ok(())
    }
}
