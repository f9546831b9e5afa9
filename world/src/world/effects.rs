//! Nozzles and fires. Each stands in the world, or follows an instance.

use std::collections::BTreeMap;

use gleaner_assets::Hook;
use gleaner_layout::{Jet, MAX_NOZZLES, NOT_DRAWN, Pose};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{InstanceHandle, World, WorldError};
use crate::plume::{held_throttle, jet};
use crate::transform::{encode_rotation, split_position};
use crate::{Column, Plume, Transform};

/// A throttle closes 63% of the gap to its setting in this many seconds.
const THROTTLE_LAG: f32 = 0.25;
/// A frame counts as no longer than this.
const LONGEST_STEP: f64 = 0.1;

/// Where a nozzle or a fire is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mount {
    /// A plume leaves along its +Z, and a fire rises straight up. The mean of the scale multiplies their size.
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

/// A nozzle in a [`World`]. It is never valid again once that is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NozzleHandle(Handle);

/// A fire in a [`World`]. It is never valid again once that is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FireHandle(Handle);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Handle {
    slot: u32,
    /// No two things of a world have the same.
    serial: u64,
}

/// The poses of one kind of thing.
#[derive(Debug, Default)]
pub struct Mounts {
    /// By slot.
    pub poses: Column<Pose>,
    /// With each its serial.
    mounts: Vec<Option<(Mount, u64)>>,
    free: Vec<u32>,
    serials: u64,
    followers: FxHashMap<InstanceHandle, Vec<u32>>,
    stale: FxHashSet<u32>,
}

impl Mounts {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.mounts.len() - self.free.len()
    }

    fn add(&mut self, mount: Mount) -> Result<Handle, WorldError> {
        if self.count() == MAX_NOZZLES as usize {
            return Err(WorldError::OutOfRange("the number of nozzles or fires"));
        }
        let slot = self.free.pop().unwrap_or(self.mounts.len() as u32);
        self.mounts.resize(self.mounts.len().max(slot as usize + 1), None);
        self.poses.grow_to(self.mounts.len(), Pose::default());
        self.serials += 1;
        self.fill(slot, Some((mount, self.serials)));
        Ok(Handle { slot, serial: self.serials })
    }

    fn slot(&self, handle: Handle) -> Result<u32, WorldError> {
        let mount = self.mounts.get(handle.slot as usize).copied().flatten();
        mount.filter(|mount| mount.1 == handle.serial).map(|_| handle.slot).ok_or(WorldError::NoSuchInstance)
    }

    fn fill(&mut self, slot: u32, new: Option<(Mount, u64)>) {
        let old = std::mem::replace(&mut self.mounts[slot as usize], new);
        if let Some(followers) = old.and_then(|old| self.followers.get_mut(&old.0.instance?)) {
            followers.retain(|&other| other != slot);
        }
        if let Some(instance) = new.and_then(|new| new.0.instance) {
            self.followers.entry(instance).or_default().push(slot);
        }
        self.free.extend(new.is_none().then_some(slot));
        self.stale.insert(slot);
    }

    fn change(&mut self, handle: Handle, mount: Option<Mount>) -> Result<(), WorldError> {
        self.slot(handle).map(|slot| self.fill(slot, mount.map(|mount| (mount, handle.serial))))
    }

    fn instance_changed(&mut self, instance: InstanceHandle, removed: bool) {
        if self.followers.is_empty() {
            return;
        }
        self.stale.extend(self.followers.get(&instance).into_iter().flatten());
        if removed {
            self.followers.remove(&instance).into_iter().flatten().for_each(|slot| self.fill(slot, None));
        }
    }
}

#[derive(Debug, Default)]
struct Engine {
    plume: Plume,
    throttle: f32,
    /// What is drawn, which lags.
    drawn: f32,
}

/// A world's nozzles and fires.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Effects {
    pub nozzles: Mounts,
    /// By a nozzle's slot.
    pub jets: Column<Jet>,
    pub fires: Mounts,
    /// Each that a plume has had, by its hash.
    pub hooks: BTreeMap<u32, Hook>,
    engines: Vec<Engine>,
    /// Slots whose throttle is still on its way.
    easing: FxHashSet<u32>,
    time: Option<f64>,
}

impl Effects {
    pub(super) fn instance_changed(&mut self, instance: InstanceHandle, removed: bool) {
        self.nozzles.instance_changed(instance, removed);
        self.fires.instance_changed(instance, removed);
    }

    pub(super) fn forget_changes(&mut self) {
        self.nozzles.poses.forget_changes();
        self.jets.forget_changes();
        self.fires.poses.forget_changes();
    }

    fn install(&mut self, slot: u32, engine: Engine) {
        self.engines.resize_with(self.nozzles.mounts.len(), Engine::default);
        self.jets.grow_to(self.engines.len(), Jet::default());
        self.jets.set(slot, jet(&engine.plume, engine.drawn));
        self.hooks.extend(engine.plume.hook.iter().map(|hook| (hook.hash(), hook.clone())));
        self.engines[slot as usize] = engine;
    }

    fn ease_throttles(&mut self, time: f64) {
        let seconds = (time - self.time.replace(time).unwrap_or(time)).clamp(0.0, LONGEST_STEP) as f32;
        self.easing.retain(|&slot| {
            let Engine { plume, throttle, drawn } = &mut self.engines[slot as usize];
            let gap = (*drawn - *throttle) * (-seconds / THROTTLE_LAG).exp();
            *drawn = *throttle + if gap.abs() < 1e-4 { 0.0 } else { gap };
            self.jets.set(slot, jet(plume, *drawn));
            drawn != throttle
        });
    }
}

impl World {
    /// Adds a nozzle that is already at `throttle`: 0 is idle, 1 full dry thrust and 1.1 full reheat.
    pub fn add_nozzle(&mut self, mount: Mount, mut plume: Plume, throttle: f32) -> Result<NozzleHandle, WorldError> {
        self.check_mount(&mount).and_then(|()| plume.check())?;
        let handle = self.effects.nozzles.add(mount)?;
        let throttle = held_throttle(throttle);
        self.effects.install(handle.slot, Engine { plume, throttle, drawn: throttle });
        Ok(NozzleHandle(handle))
    }

    /// The plume follows within a second of the settings' time. A value that is not finite reads as 0, and any other is
    /// held to 0 to 1.1.
    pub fn set_throttle(&mut self, nozzle: NozzleHandle, throttle: f32) -> Result<(), WorldError> {
        let slot = self.effects.nozzles.slot(nozzle.0)?;
        self.effects.engines[slot as usize].throttle = held_throttle(throttle);
        self.effects.easing.insert(slot);
        Ok(())
    }

    /// The throttle that was last drawn.
    pub fn throttle(&self, nozzle: NozzleHandle) -> Result<f32, WorldError> {
        self.effects.nozzles.slot(nozzle.0).map(|slot| self.effects.engines[slot as usize].drawn)
    }

    /// Changes what a nozzle blows, or the air that it blows into.
    pub fn set_plume(&mut self, nozzle: NozzleHandle, mut plume: Plume) -> Result<(), WorldError> {
        let slot = plume.check().and_then(|()| self.effects.nozzles.slot(nozzle.0))?;
        self.effects.install(slot, Engine { plume, ..self.effects.engines[slot as usize] });
        Ok(())
    }

    /// Moves a nozzle.
    pub fn move_nozzle(&mut self, nozzle: NozzleHandle, mount: Mount) -> Result<(), WorldError> {
        self.check_mount(&mount).and_then(|()| self.effects.nozzles.change(nozzle.0, Some(mount)))
    }

    /// Removes a nozzle.
    pub fn remove_nozzle(&mut self, nozzle: NozzleHandle) -> Result<(), WorldError> {
        self.effects.nozzles.change(nozzle.0, None)
    }

    /// Adds a flame about half a metre tall at a scale of 1. It costs the CPU nothing as it burns, and casts no light.
    pub fn add_fire(&mut self, mount: Mount) -> Result<FireHandle, WorldError> {
        self.check_mount(&mount).and_then(|()| self.effects.fires.add(mount)).map(FireHandle)
    }

    /// Moves a fire.
    pub fn move_fire(&mut self, fire: FireHandle, mount: Mount) -> Result<(), WorldError> {
        self.check_mount(&mount).and_then(|()| self.effects.fires.change(fire.0, Some(mount)))
    }

    /// Removes a fire.
    pub fn remove_fire(&mut self, fire: FireHandle) -> Result<(), WorldError> {
        self.effects.fires.change(fire.0, None)
    }

    #[doc(hidden)]
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// Brings throttles and poses up to date.
    #[doc(hidden)]
    pub fn advance_effects(&mut self, time: f64) {
        self.effects.ease_throttles(time);
        let kinds: [fn(&mut Effects) -> &mut Mounts; 2] = [|all| &mut all.nozzles, |all| &mut all.fires];
        for kind in kinds {
            for slot in std::mem::take(&mut kind(&mut self.effects).stale) {
                let mount = kind(&mut self.effects).mounts[slot as usize];
                let pose = mount.map(|(mount, _)| self.pose(&mount)).unwrap_or_default();
                kind(&mut self.effects).poses.set(slot, pose);
            }
        }
    }

    fn check_mount(&self, mount: &Mount) -> Result<(), WorldError> {
        mount.instance.map(|instance| self.slot(instance)).transpose()?;
        mount.transform.is_valid().then_some(()).ok_or(WorldError::InvalidTransform)
    }

    fn pose(&self, Mount { transform, instance }: &Mount) -> Pose {
        let mean = |transform: &Transform| transform.scale.abs().element_sum() / 3.0;
        let mut position = transform.position;
        let mut rotation = transform.rotation.normalize();
        let mut scale = mean(transform);
        let mut model = NOT_DRAWN;
        let mut hidden = false;
        if let Some((handle, Ok(parent))) = instance.map(|handle| (handle, self.get(handle))) {
            position = parent.transform.matrix().transform_point3(position);
            // A mirror turns the axis too.
            let axis = rotation * glam::Vec3::Z;
            let bent = glam::Quat::from_rotation_arc(axis, (axis * parent.transform.scale).normalize_or(axis));
            rotation = parent.transform.rotation * bent * rotation;
            scale = scale * mean(&parent.transform);
            model = parent.model.index;
            hidden = self.is_hidden(handle).unwrap_or(true);
        }
        let (cell, position) = split_position(position);
        let scale = if hidden || !(1e-6..=1e6).contains(&scale) { -1.0 } else { scale };
        Pose { cell: cell.into(), scale, position: position.into(), model, rotation: encode_rotation(rotation) }
    }
}
