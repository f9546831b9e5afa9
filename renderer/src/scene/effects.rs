//! The nozzles and fires on the GPU, and the buffers that their passes work in.

use gleaner_layout::{self as layout, PlumeVerdict};
use gleaner_world::{Snapshot, World};

use super::Growing;
use crate::constants::flags;
use crate::gpu::{Commands, Pipelines};
use crate::{PlumeSettings, Result};

#[derive(Default)]
pub(crate) struct GpuEffects {
    nozzles: Growing,
    jets: Growing,
    fires: Growing,
    pub verdicts: Growing,
    pub order: Growing,
    scratch: Growing,
    marks: Growing,
    drawn_plumes: Growing,
    drawn_fires: Growing,
    /// Slots, in use or not, of each kind; 0 if none is in use.
    counts: [u32; 2],
    /// How many slots `order` lists.
    pub ordered: u32,
}

impl GpuEffects {
    /// Returns how many bytes it uploads.
    pub fn upload(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        world: &World,
        snapshot: &Snapshot,
    ) -> Result<u64> {
        let [nozzles, fires] = [snapshot.nozzle_poses(), snapshot.fire_poses()].map(|poses| poses.values().len());
        if nozzles + fires == 0 {
            return Ok(0);
        }
        self.counts =
            [nozzles * world.nozzle_count().min(1), fires * world.fire_count().min(1)].map(|count| count as u32);
        for (buffer, bytes) in [
            (&mut self.verdicts, nozzles * size_of::<PlumeVerdict>()),
            (&mut self.order, nozzles * 8),
            (&mut self.scratch, nozzles * 16),
            (&mut self.marks, nozzles.div_ceil(1024) * 33 * 4),
            (&mut self.drawn_plumes, nozzles * 4),
            (&mut self.drawn_fires, fires * 4),
        ] {
            buffer.reserve(commands, bytes)?;
        }
        Ok(self.nozzles.mirror(commands, pipelines, snapshot.nozzle_poses())?
            + self.jets.mirror(commands, pipelines, snapshot.jets())?
            + self.fires.mirror(commands, pipelines, snapshot.fire_poses())?)
    }

    pub fn describe(&self, settings: &PlumeSettings) -> layout::Effects {
        let (held, [nozzle_count, fire_count]) = (settings.held(), self.counts);
        let flags = flags([
            (layout::PLUME_HAZE, held.haze),
            (layout::PLUME_SKIP_EMPTY, held.skip_empty),
            (layout::PLUME_EARLY_EXIT, held.early_exit),
            (layout::PLUME_SHARE_STEPS, held.share_steps),
            (layout::PLUME_CLIP, held.clip_to_depth),
            (layout::PLUME_SORT, held.always_sort || self.ordered != nozzle_count),
        ]);
        layout::Effects {
            nozzles: self.nozzles.address(),
            jets: self.jets.address(),
            fires: self.fires.address(),
            verdicts: self.verdicts.address(),
            order: self.order.address(),
            scratch: self.scratch.address(),
            marks: self.marks.address(),
            drawn_plumes: self.drawn_plumes.address(),
            drawn_fires: self.drawn_fires.address(),
            nozzle_count,
            fire_count,
            flags,
            near_steps: held.near_steps,
            mid_steps: held.mid_steps,
            shrink: held.half_resolution.into(),
            detail_distance: held.detail_distance,
            cheap_distance: held.cheap_distance,
            least_screen_share: held.least_screen_share,
            unused: 0,
        }
    }
}
