//! Where lights, nozzles and fires are. Each stands in the world, or follows an instance.

use std::sync::Arc;

use gleaner_layout::{MAX_NOZZLES, Pose};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::column::Column;
use crate::error::WorldError;
use crate::handles::InstanceHandle;
use crate::lock::Lock;
use crate::transform::Transform;

/// Where a light, a nozzle or a fire is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mount {
    /// A plume and a spot light point along its +Z, and a fire rises straight up. The mean of the scale multiplies the
    /// size of a plume or a fire.
    pub transform: Transform,
    /// If set, the transform is in this instance's model's space. It then moves, hides and goes with the instance.
    pub instance: Option<InstanceHandle>,
}

impl Mount {
    /// In world space.
    pub fn at(transform: Transform) -> Self {
        Self { transform, instance: None }
    }

    /// Following an instance.
    pub fn on(instance: InstanceHandle, transform: Transform) -> Self {
        Self { transform, instance: Some(instance) }
    }
}

/// A nozzle in a [`World`](crate::World). It is never valid again once the nozzle is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NozzleHandle(pub(crate) MountHandle);

/// A fire in a [`World`](crate::World). It is never valid again once the fire is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FireHandle(pub(crate) MountHandle);

/// A light in a [`World`](crate::World). It is never valid again once the light is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightHandle(pub(crate) MountHandle);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MountHandle {
    /// Its place in the arrays that the GPU mirrors.
    pub slot: u32,
    /// No two mounts of one table have the same.
    serial: u64,
}

#[derive(Clone, Copy, Debug)]
struct Occupant {
    mount: Mount,
    serial: u64,
}

/// The mounts in world space, which are worked out when a frame needs them.
#[derive(Debug, Default)]
struct Poses {
    column: Arc<Column<Pose>>,
    /// The slots whose poses are out of date.
    stale: FxHashSet<u32>,
}

/// The mounts of all lights, of all nozzles, or of all fires.
#[derive(Debug, Default)]
pub(crate) struct Mounts {
    /// By slot.
    occupants: Vec<Option<Occupant>>,
    free: Vec<u32>,
    last_serial: u64,
    /// The slots of the mounts that follow each instance.
    followers: FxHashMap<InstanceHandle, Vec<u32>>,
    poses: Lock<Poses>,
}

impl Mounts {
    pub fn count(&self) -> usize {
        self.occupants.len() - self.free.len()
    }

    pub fn add(&mut self, mount: Mount) -> Result<MountHandle, WorldError> {
        if self.count() == MAX_NOZZLES as usize {
            return Err(WorldError::OutOfRange("the number of lights, nozzles or fires"));
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.occupants.push(None);
            self.occupants.len() as u32 - 1
        });
        self.last_serial += 1;
        let serial = self.last_serial;
        self.replace(slot, Some(Occupant { mount, serial }));
        Ok(MountHandle { slot, serial })
    }

    pub fn slot(&self, handle: MountHandle) -> Result<u32, WorldError> {
        match self.occupants.get(handle.slot as usize) {
            Some(Some(occupant)) if occupant.serial == handle.serial => Ok(handle.slot),
            _ => Err(WorldError::NoSuchInstance),
        }
    }

    pub fn set(&mut self, handle: MountHandle, mount: Mount) -> Result<(), WorldError> {
        let slot = self.slot(handle)?;
        self.replace(slot, Some(Occupant { mount, serial: handle.serial }));
        Ok(())
    }

    pub fn remove(&mut self, handle: MountHandle) -> Result<(), WorldError> {
        let slot = self.slot(handle)?;
        self.replace(slot, None);
        Ok(())
    }

    /// Notes that an instance was moved, hidden or shown.
    pub fn instance_changed(&mut self, instance: InstanceHandle) {
        if let Some(followers) = self.followers.get(&instance) {
            self.poses.get_mut().stale.extend(followers);
        }
    }

    /// Likewise for many.
    pub fn instances_changed(&mut self, instances: impl Iterator<Item = InstanceHandle>) {
        if !self.followers.is_empty() {
            instances.for_each(|instance| self.instance_changed(instance));
        }
    }

    /// Removes all that follows an instance.
    pub fn instance_removed(&mut self, instance: InstanceHandle) {
        if self.followers.is_empty() {
            return;
        }
        for slot in self.followers.remove(&instance).unwrap_or_default() {
            self.replace(slot, None);
        }
    }

    /// Brings the poses up to date. That of a free slot is the default.
    pub fn poses(&self, pose_of: impl Fn(&Mount) -> Pose) -> Arc<Column<Pose>> {
        let mut poses = self.poses.lock();
        let stale = std::mem::take(&mut poses.stale);
        if !stale.is_empty() {
            let column = Arc::make_mut(&mut poses.column);
            column.grow_to(self.occupants.len(), Pose::default());
            for slot in stale {
                let pose = self.occupants[slot as usize].map(|occupant| pose_of(&occupant.mount));
                column.set(slot, pose.unwrap_or_default());
            }
        }
        poses.column.clone()
    }

    fn replace(&mut self, slot: u32, new: Option<Occupant>) {
        let old = std::mem::replace(&mut self.occupants[slot as usize], new);
        if let Some(instance) = old.and_then(|old| old.mount.instance)
            && let Some(followers) = self.followers.get_mut(&instance)
        {
            followers.retain(|&other| other != slot);
        }
        if let Some(instance) = new.and_then(|new| new.mount.instance) {
            self.followers.entry(instance).or_default().push(slot);
        }
        if new.is_none() {
            self.free.push(slot);
        }
        self.poses.get_mut().stale.insert(slot);
    }
}
