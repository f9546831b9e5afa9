//! All that gives light, on the GPU: the world's lamps, and its fires and nozzles.

use gleaner_gpu::{Graph, In};
use gleaner_layout::{LampRecord, Pose};

use crate::error::Result;
use crate::plumes::{Emitters, FirePoses, Nozzles};
use crate::request::Request;
use crate::residency::Mirror;

/// What lasts from frame to frame. It serves one world.
pub(crate) struct Lamps {
    poses: Mirror<Pose>,
    records: Mirror<LampRecord>,
}

/// Those that the settings have on. Each kind has its free slots among them.
pub(crate) struct Sources {
    pub(super) lamp_poses: In<Pose>,
    pub(super) lamp_records: In<LampRecord>,
    pub(super) lamp_count: u32,
    pub(super) fires: Option<FirePoses>,
    pub(super) nozzles: Option<Nozzles>,
    /// Without the free slots.
    pub(super) in_use: u32,
}

impl Default for Lamps {
    fn default() -> Self {
        Self { poses: Mirror::new("lamps"), records: Mirror::new("lamps") }
    }
}

impl Lamps {
    /// Uploads what has changed. Returns how many bytes that is.
    pub fn upload(&mut self, graph: &mut Graph, request: &Request) -> Result<u64> {
        if request.world.light_count() == 0 {
            *self = Self::default();
            return Ok(0);
        }
        let bytes = self.poses.update(graph, request.snapshot.lamp_poses())?;
        Ok(bytes + self.records.update(graph, request.world.lamp_records())?)
    }

    /// Together with the `emitters`.
    pub fn sources(&self, request: &Request, emitters: &Emitters) -> Sources {
        let Request { world, settings, .. } = request;
        let lamps_in_use = if settings.lamps { world.light_count() } else { 0 };
        let emitters_in_use = if settings.firelight { world.fire_count() + world.nozzle_count() } else { 0 };
        Sources {
            lamp_poses: self.poses.read(),
            lamp_records: self.records.read(),
            lamp_count: if settings.lamps { self.poses.count() } else { 0 },
            fires: emitters.fires().filter(|_| settings.firelight),
            nozzles: emitters.nozzles().filter(|_| settings.firelight),
            in_use: (lamps_in_use + emitters_in_use) as u32,
        }
    }
}

impl Sources {
    pub(super) fn count(&self) -> u32 {
        self.lamp_count + self.fire_count() + self.nozzles.as_ref().map_or(0, |nozzles| nozzles.count)
    }

    pub(super) fn fire_count(&self) -> u32 {
        self.fires.as_ref().map_or(0, |fires| fires.count)
    }

    /// A plume never does.
    pub(super) fn may_cast_shadows(&self) -> bool {
        self.lamp_count + self.fire_count() > 0
    }
}
