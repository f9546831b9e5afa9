//! What a frame takes from the one before: the depth pyramid's camera, and anti-aliasing's.

use gleaner_layout::{self as layout, Frame};
use gleaner_world::{Camera, MoveTracker, World};

use crate::constants::between;
use crate::gpu::Commands;
use crate::{Result, Settings};

/// Places in the pixel, in eighths, no two in one row or column. The last is its centre, so that a settled picture's
/// depths and ids are those of a plain one.
pub(crate) const JITTER: [[f32; 2]; 8] =
    [[-3.0, 1.0], [3.0, -1.0], [-1.0, -3.0], [1.0, 3.0], [-2.0, -2.0], [2.0, 2.0], [4.0, -4.0], [0.0, 0.0]];

#[derive(Clone, Copy)]
struct Past {
    camera: Camera,
    size: [u32; 2],
    time: f64,
}

#[derive(Default)]
pub(crate) struct History {
    moves: Option<MoveTracker>,
    /// The frame whose depth is in the pyramid, or that culling is frozen at.
    culled: Option<(Past, bool)>,
    /// The frame that anti-aliasing last resolved, and how many are in that.
    resolved: Option<(Past, u32)>,
}

impl History {
    /// The next frame starts anti-aliasing afresh.
    pub fn forget_picture(&mut self) {
        self.resolved = None;
    }

    /// The one that a frame culls for.
    pub fn culling_camera(&self, camera: &Camera, settings: &Settings) -> Camera {
        let frozen = self.culled.filter(|(past, _)| settings.freeze_culling && past.size == settings.drawn_size());
        frozen.map_or(*camera, |(past, _)| past.camera)
    }

    /// Tells `frame` of the past, and makes it the past. If it `occludes`, it leaves a depth pyramid.
    pub fn advance(
        &mut self,
        commands: &mut Commands,
        world: &World,
        camera: &Camera,
        (settings, occludes): (&Settings, bool),
        frame: &mut Frame,
    ) -> Result<()> {
        let now = Past { camera: *camera, size: frame.view.size, time: settings.time };
        let culled = self.culled.filter(|(past, _)| past.size == now.size);
        let frozen = culled.filter(|_| settings.freeze_culling);
        frame.previous_from_view = between(camera, &culled.map_or(*camera, |(past, _)| past.camera));
        frame.flags |= layout::TWO_PHASES * u32::from(occludes && culled.is_some_and(|(_, has_pyramid)| has_pyramid));
        if let Some((past, _)) = frozen {
            frame.flags |= layout::FROZEN;
            frame.detail_eye = (camera.view_from_world() * (past.camera.eye - camera.eye).as_vec3()).into();
        }
        self.culled = frozen.or(Some((now, occludes)));

        let temporal = frame.look.flags & layout::LOOK_TEMPORAL != 0;
        let (last, count) = self.resolved.filter(|(past, _)| past.size == now.size).unwrap_or((now, 0));
        self.resolved = temporal.then_some((now, count.wrapping_add(1)));
        let tracker = self.moves.take().filter(|tracker| tracker.follows(world));
        if temporal {
            let moved = self.moves.insert(tracker.unwrap_or_else(|| world.track_moves())).take(world);
            let (look, jitter) = (&mut frame.look, JITTER[count as usize % JITTER.len()]);
            frame.view.principal = [0, 1].map(|axis| frame.view.principal[axis] + jitter[axis] / 8.0);
            frame.gusts.last_phases = world.wind().phases(camera.eye, last.time);
            (look.last_from_view, look.last_focal) = (between(camera, &last.camera), last.camera.focal(now.size[1]));
            (look.fresh_share, look.dither_phase) =
                (1.0 / (count as f32 + 1.0), (f64::from(count) * 0.618_034).fract() as f32);
            look.moved_bits = moved.iter().fold(0, |bits, record| bits | 1 << (record.slot % 64));
            (look.moved, look.moved_count) = (commands.stage(bytemuck::cast_slice(&moved))?.into(), moved.len() as u32);
        }
        Ok(())
    }
}
