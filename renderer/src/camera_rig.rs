//! Everything that belongs to one camera, from frame to frame.

use std::sync::Arc;

use gleaner_layout::OUTPUT_BGRA;
use gleaner_world::{Camera, World};

use crate::canvas::{Canvas, GpuCanvas};
use crate::gpu::{Buffer, Commands, Device, Pipelines};
use crate::history::History;
use crate::lists::Lists;
use crate::scene::GpuScene;
use crate::screen::Screen;
use crate::shadows::Shadows;
use crate::view::View;
use crate::{Plan, Result, Settings, constants};

pub(crate) struct CameraRig {
    pub view: View,
    pub screen: Screen,
    pub shadows: Shadows,
    pub history: History,
    pub canvas: Canvas,
    pub gpu_canvas: GpuCanvas,
    /// It finds what lies along one ray, and shows nothing.
    pub picks: bool,
}

impl CameraRig {
    pub fn new(device: &Arc<Device>, pipelines: &Pipelines, list_limit: Option<u32>, picks: bool) -> Result<Self> {
        let view = View::new(device, pipelines, Lists::new(list_limit, if picks { 64 } else { 1 }))?;
        let (screen, shadows, history, canvas, gpu_canvas) = Default::default();
        Ok(Self { view, screen, shadows, history, canvas, gpu_canvas, picks })
    }

    /// Readies every buffer and view for a frame.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        (world, scene): (&World, &GpuScene),
        (camera, settings, bgra): (&Camera, &Settings, bool),
        plan: &Plan,
    ) -> Result<()> {
        let mut frame = constants::describe(world, scene, camera, settings);
        frame.flags |= OUTPUT_BGRA * u32::from(bgra);
        if self.picks {
            frame.effects = Default::default();
        } else {
            self.history.advance(commands, world, camera, (settings, plan.reads_pyramid()), &mut frame)?;
        }
        self.gpu_canvas.prepare(commands, pipelines, &self.canvas, &mut frame.look)?;
        self.screen.prepare(commands, pipelines, &mut frame, self.gpu_canvas.vertex_count > 0)?;
        self.shadows.prepare(commands, pipelines, (camera, world.sun(), settings), &mut frame)?;
        // After the sun's views, which the GPU always culls itself.
        frame.flags = plan.frame_flags(frame.flags);
        self.view.prepare(commands, frame)
    }

    /// The camera's, then the sun's.
    pub fn views(&mut self) -> impl Iterator<Item = &mut View> {
        [&mut self.view].into_iter().chain(&mut self.shadows.views)
    }

    /// What the last frame ended as, at the size that was asked for.
    pub fn picture(&self) -> Option<&Buffer> {
        self.screen.output.buffer().or(self.screen.color.buffer())
    }
}
