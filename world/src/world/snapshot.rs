//! What a renderer reads of a world. None of it is part of the stable API.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use gleaner_assets::{Bounds, Hook};
use gleaner_layout::{Jet, NOT_DRAWN, Node, Pose};

use super::{World, WorldId};
use crate::column::Column;
use crate::handles::InstanceHandle;
use crate::models::{ModelEntry, ModelId, Models};
use crate::slots::{Slots, model_index};
use crate::transform::Transform;
use crate::tree::{Levels, instance_box};

/// The arrays that a world works out from its edits and from the time, as they are for one frame.
///
/// It shares them with the world and holds no lock, so any number may live at once, on any threads.
#[derive(Debug)]
pub struct Snapshot<'a> {
    tree: Arc<Levels>,
    nozzle_poses: Arc<Column<Pose>>,
    jets: Arc<Column<Jet>>,
    fire_poses: Arc<Column<Pose>>,
    lamp_poses: Arc<Column<Pose>>,
    /// The arrays agree with the world only until it is edited.
    world: PhantomData<&'a World>,
}

impl Snapshot<'_> {
    /// The bounding boxes of the chunks, and then those of each level of nodes above them.
    pub fn tree(&self) -> &[Column<Node>] {
        &self.tree[..]
    }

    /// By slot, free slots included.
    pub fn nozzle_poses(&self) -> &Column<Pose> {
        &self.nozzle_poses
    }

    /// The gas of each nozzle at its present throttle, by the nozzle's slot.
    pub fn jets(&self) -> &Column<Jet> {
        &self.jets
    }

    /// By slot, free slots included.
    pub fn fire_poses(&self) -> &Column<Pose> {
        &self.fire_poses
    }

    /// By slot, free slots included.
    pub fn lamp_poses(&self) -> &Column<Pose> {
        &self.lamp_poses
    }
}

/// The model of an instance that is loaded and shown.
#[derive(Clone, Copy, Debug)]
pub struct DrawnModel<'a> {
    /// Which model it is.
    pub id: ModelId,
    /// What the world knows of it.
    pub entry: &'a ModelEntry,
}

/// The space that an instance takes.
#[derive(Clone, Copy, Debug)]
pub struct SlotBounds {
    /// Where the instance stands.
    pub origin: DVec3,
    /// Relative to the origin. It holds the instance in any wind.
    pub bounds: Bounds,
}

#[doc(hidden)]
impl World {
    pub fn id(&self) -> WorldId {
        self.id
    }

    /// Brings the tree, the poses and the throttles up to date for a frame at `time`, in seconds.
    ///
    /// The throttles belong to the world, and move on by the time since its last snapshot, whoever took that. A second
    /// snapshot of the same time changes nothing.
    pub fn snapshot(&self, time: f64) -> Snapshot<'_> {
        let jets = self.engines.lock().jets_at(time);
        Snapshot {
            tree: self.fitted_tree(),
            nozzle_poses: self.nozzles.poses(|mount| self.pose(mount)),
            jets,
            fire_poses: self.fires.poses(|mount| self.pose(mount)),
            lamp_poses: self.lights.poses(|mount| self.pose(mount)),
            world: PhantomData,
        }
    }

    /// Fits the tree's boxes now, as after loading, so that the next frame need not.
    pub fn fit_tree(&self) {
        self.fitted_tree();
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn model_table(&self) -> &Models {
        &self.models
    }

    /// Each hook that a plume has had, by its hash.
    pub fn plume_hooks(&self) -> &BTreeMap<u32, Hook> {
        &self.plume_hooks
    }

    /// The model of the instance in a slot, if that is drawn.
    pub fn drawn_model(&self, slot: u32) -> Option<DrawnModel<'_>> {
        let word = *self.slots.models.values().get(slot as usize)?;
        if word & NOT_DRAWN != 0 {
            return None;
        }
        let index = model_index(word);
        let entry = &self.models.entries()[index as usize];
        let is_drawn = entry.regular.is_some() && self.models.is_shown(entry);
        is_drawn.then(|| DrawnModel { id: self.models.id(index), entry })
    }

    /// `entry` is that of the model in the slot.
    pub fn slot_bounds(&self, slot: u32, entry: &ModelEntry) -> SlotBounds {
        let rotation = self.slots.rotations.values()[slot as usize];
        let scale = self.slots.scales.values()[slot as usize];
        SlotBounds {
            origin: self.slots.position(slot),
            bounds: instance_box(entry, self.wind.strength, Vec3::ZERO, rotation, scale),
        }
    }

    /// That of the instance in a slot.
    pub fn slot_transform(&self, slot: u32) -> Transform {
        self.instance_in(slot).transform
    }

    /// The instance in a slot. It searches, and so is for picking only.
    pub fn handle_of_slot(&self, slot: u32) -> Option<InstanceHandle> {
        self.handles().find(|&handle| self.handles.slot(handle) == Ok(slot))
    }

    pub(super) fn fitted_tree(&self) -> Arc<Levels> {
        self.tree.fitted(&self.slots, self.models.entries(), self.wind.strength)
    }
}
