//! Adding, changing and removing nozzles and fires.

use glam::{Quat, Vec3};
use gleaner_layout::{NOT_DRAWN, Pose};

use super::World;
use crate::error::WorldError;
use crate::mounts::{FireHandle, Mount, NozzleHandle};
use crate::plume::Plume;
use crate::transform::{Transform, encode_rotation, split_position};

/// The scale in a pose that is not drawn.
const HIDDEN_SCALE: f32 = -1.0;

impl World {
    /// Adds a nozzle that is already at `throttle`: 0 is idle, 1 full dry thrust and 1.1 full reheat.
    pub fn add_nozzle(&mut self, mount: Mount, plume: Plume, throttle: f32) -> Result<NozzleHandle, WorldError> {
        self.check_mount(&mount)?;
        plume.check()?;
        let handle = self.nozzles.add(mount)?;
        self.keep_hook_of(&plume);
        self.engines.get_mut().start(handle.slot, plume, throttle);
        Ok(NozzleHandle(handle))
    }

    /// The plume follows within a second of the settings' time. A value that is not finite reads as 0, and any other is
    /// held to 0 to 1.1.
    pub fn set_throttle(&mut self, nozzle: NozzleHandle, throttle: f32) -> Result<(), WorldError> {
        let slot = self.nozzles.slot(nozzle.0)?;
        self.engines.get_mut().set_throttle(slot, throttle);
        Ok(())
    }

    /// The throttle that was last drawn.
    pub fn throttle(&self, nozzle: NozzleHandle) -> Result<f32, WorldError> {
        let slot = self.nozzles.slot(nozzle.0)?;
        Ok(self.engines.lock().drawn_throttle(slot))
    }

    /// Changes what a nozzle blows, or the air that it blows into.
    pub fn set_plume(&mut self, nozzle: NozzleHandle, plume: Plume) -> Result<(), WorldError> {
        plume.check()?;
        let slot = self.nozzles.slot(nozzle.0)?;
        self.keep_hook_of(&plume);
        self.engines.get_mut().set_plume(slot, plume);
        Ok(())
    }

    /// Moves a nozzle.
    pub fn move_nozzle(&mut self, nozzle: NozzleHandle, mount: Mount) -> Result<(), WorldError> {
        self.check_mount(&mount)?;
        self.nozzles.set(nozzle.0, mount)
    }

    /// Removes a nozzle.
    pub fn remove_nozzle(&mut self, nozzle: NozzleHandle) -> Result<(), WorldError> {
        self.nozzles.remove(nozzle.0)
    }

    /// How many nozzles there are.
    pub fn nozzle_count(&self) -> usize {
        self.nozzles.count()
    }

    /// Adds a flame about half a metre tall at a scale of 1. It costs the CPU nothing as it burns, and lights what is near.
    pub fn add_fire(&mut self, mount: Mount) -> Result<FireHandle, WorldError> {
        self.check_mount(&mount)?;
        self.fires.add(mount).map(FireHandle)
    }

    /// Moves a fire.
    pub fn move_fire(&mut self, fire: FireHandle, mount: Mount) -> Result<(), WorldError> {
        self.check_mount(&mount)?;
        self.fires.set(fire.0, mount)
    }

    /// Removes a fire.
    pub fn remove_fire(&mut self, fire: FireHandle) -> Result<(), WorldError> {
        self.fires.remove(fire.0)
    }

    /// How many fires there are.
    pub fn fire_count(&self) -> usize {
        self.fires.count()
    }

    fn keep_hook_of(&mut self, plume: &Plume) {
        if let Some(hook) = &plume.hook {
            self.plume_hooks.insert(hook.hash(), hook.clone());
        }
    }

    pub(super) fn check_mount(&self, mount: &Mount) -> Result<(), WorldError> {
        if let Some(instance) = mount.instance {
            self.handles.slot(instance)?;
        }
        mount.transform.check()
    }

    /// A mount in world space, as the GPU reads it.
    pub(super) fn pose(&self, mount: &Mount) -> Pose {
        let mut position = mount.transform.position;
        let mut rotation = mount.transform.rotation.normalize();
        let mut scale = mean_scale(&mount.transform);
        let mut model = NOT_DRAWN;
        let mut hidden = false;
        if let Some(handle) = mount.instance
            && let Ok(parent) = self.get(handle)
        {
            position = parent.transform.matrix().transform_point3(position);
            // A mirror turns the axis too.
            let axis = rotation * Vec3::Z;
            let bent = Quat::from_rotation_arc(axis, (axis * parent.transform.scale).normalize_or(axis));
            rotation = parent.transform.rotation * bent * rotation;
            scale *= mean_scale(&parent.transform);
            model = parent.model.index();
            hidden = self.is_hidden(handle).unwrap_or(true);
        }
        if hidden || !(1e-6..=1e6).contains(&scale) {
            scale = HIDDEN_SCALE;
        }
        let (cell, offset) = split_position(position);
        Pose { cell: cell.into(), scale, position: offset.into(), model, rotation: encode_rotation(rotation) }
    }
}

fn mean_scale(transform: &Transform) -> f32 {
    transform.scale.abs().element_sum() / 3.0
}
