//! What streaming needs for landscapes: the ground, the far field and tiles. None of it is part of the stable API.

use std::sync::Arc;

use gleaner_assets::Model;

use super::World;
use super::instances::Instance;
use crate::error::WorldError;
use crate::far_field::FarField;
use crate::ground::Ground;
use crate::handles::InstanceHandle;
use crate::models::ModelId;

/// Over this many metres, clear air takes 63% of a surface's contrast, unless a scene is much larger.
const USUAL_AIR_DEPTH: f32 = 3500.0;

/// An instance that had a proxy until it was moved, hidden or removed.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    /// It is no longer valid if the instance was removed.
    pub handle: InstanceHandle,
    /// As it was.
    pub instance: Instance,
}

/// The parts of a world that only a large scene has.
#[derive(Debug, Default)]
pub(super) struct Land {
    ground: Option<Arc<Ground>>,
    far_field: FarField,
    departures: Vec<Departure>,
    air_depth: f32,
}

#[doc(hidden)]
impl World {
    pub fn ground(&self) -> Option<&Arc<Ground>> {
        self.land.ground.as_ref()
    }

    pub fn set_ground(&mut self, ground: Ground) {
        self.land.ground = Some(Arc::new(ground));
    }

    /// Over this many metres, clear air takes 63% of a surface's contrast.
    pub fn air_depth(&self) -> f32 {
        self.land.air_depth.max(USUAL_AIR_DEPTH)
    }

    /// Clears the air. It gets no thicker than usual.
    pub fn set_air_depth(&mut self, metres: f32) {
        self.land.air_depth = metres;
    }

    pub fn far_field(&self) -> &FarField {
        &self.land.far_field
    }

    pub fn far_field_mut(&mut self) -> &mut FarField {
        &mut self.land.far_field
    }

    /// Notes that a proxy stands for the instance, which is then drawn only within its model's range.
    pub fn give_proxy(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        self.slots.set_proxy(self.handles.slot(handle)?, true);
        Ok(())
    }

    /// Removes an instance, and leaves it to its proxy if it has one.
    pub fn unload(&mut self, handle: InstanceHandle) -> Result<(), WorldError> {
        self.remove_unnoted(handle)
    }

    /// Those since the last call. The proxies must be made again without them.
    pub fn take_departures(&mut self) -> Vec<Departure> {
        std::mem::take(&mut self.land.departures)
    }

    /// Adds the model of a tile, which counts as a piece of its `owner`: it is named, hidden and picked as that.
    pub fn add_piece(&mut self, owner: ModelId, model: Arc<Model>) -> Result<ModelId, WorldError> {
        let is_unlimited = self.models.get(owner)?.unlimited;
        let id = self.add_model(self.model_name(owner)?.to_owned(), model);
        let entry = self.models.change(id)?;
        entry.owner = Some(owner);
        entry.unlimited = is_unlimited;
        Ok(id)
    }
}

impl World {
    /// Before an edit of an instance. If it has a proxy, it leaves that, and is drawn at any distance from now on.
    pub(super) fn note_edit(&mut self, handle: InstanceHandle, slot: u32) {
        if self.slots.has_proxy(slot) {
            self.slots.set_proxy(slot, false);
            self.land.departures.push(Departure { handle, instance: self.instance_in(slot) });
        }
    }
}
