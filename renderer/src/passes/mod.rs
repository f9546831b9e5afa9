//! The passes: one file each, with a shader of the same name.

mod antialias;
mod blend_layers;
mod bloom;
mod cull_clusters;
mod cull_instances;
mod cull_nodes;
mod depth_pyramid;
mod diagnose;
mod effects;
mod identify;
mod mark_near;
mod occlusion;
mod output;
mod raster_batches;
mod raster_compute;
mod raster_hardware;
mod raster_impostors;
mod shade;
mod tone_map;

use gleaner_layout::{GROUP_SIZE, Push};

pub(crate) use antialias::antialias;
pub(crate) use blend_layers::blend_layers;
pub(crate) use bloom::bloom;
pub(crate) use cull_clusters::cull_clusters;
pub(crate) use cull_instances::cull_instances;
pub(crate) use cull_nodes::cull_nodes;
pub(crate) use depth_pyramid::depth_pyramid;
pub(crate) use diagnose::diagnose;
pub(crate) use effects::effects;
pub(crate) use identify::identify;
pub(crate) use mark_near::mark_near;
pub(crate) use occlusion::occlusion;
pub(crate) use output::output;
pub(crate) use raster_batches::raster_batches;
pub(crate) use raster_compute::raster_compute;
pub(crate) use raster_hardware::raster_hardware;
pub(crate) use raster_impostors::raster_impostors;
pub(crate) use shade::shade;
pub(crate) use tone_map::tone_map;

use crate::camera_rig::CameraRig;
use crate::gpu::{Commands, Pipelines, Program};
use crate::scene::GpuScene;
use crate::view::View;
use crate::{Result, lists};

/// The two halves of occlusion culling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Draws what last frame's depth does not hide.
    Early,
    /// Draws what it hid wrongly.
    Late,
}

impl Phase {
    fn push(self, list: u32) -> Push {
        Push { phase: self as u32, list, ..Push::default() }
    }
}

/// What a pass records with, and the view that it records for.
pub(crate) struct Recorder<'a> {
    pub commands: &'a mut Commands,
    pub view: &'a View,
    pub draw_calls: u32,
    rig: &'a CameraRig,
    pipelines: &'a mut Pipelines,
    scene: &'a GpuScene,
}

impl<'a> Recorder<'a> {
    pub fn new(
        commands: &'a mut Commands,
        pipelines: &'a mut Pipelines,
        scene: &'a GpuScene,
        rig: &'a CameraRig,
    ) -> Self {
        commands.bind_sets(pipelines, 0, [&rig.view.set, &scene.textures.set]);
        Self { commands, view: &rig.view, rig, draw_calls: 0, pipelines, scene }
    }

    /// Has `record` draw each of the sun's views. All of that is timed as one pass.
    pub fn for_each_sun_view(&mut self, record: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        self.commands.timed_as = Some("shadows");
        let recorded = self.rig.shadows.views.iter().try_for_each(|view| {
            self.turn_to(view);
            record(self)
        });
        self.commands.timed_as = None;
        self.turn_to(&self.rig.view);
        recorded
    }

    fn turn_to(&mut self, view: &'a View) {
        self.view = view;
        self.commands.bind_sets(self.pipelines, 0, [&view.set, &self.scene.textures.set]);
    }

    /// Whether the picture has any effect, and whether any material has a texture.
    fn shading_constants(&self) -> [u32; 2] {
        [self.view.constants.look.flags != 0, !self.scene.textures.is_empty()].map(u32::from)
    }

    /// Runs `program` over what this phase has appended to `push.list`.
    fn over_list(&mut self, program: Program, push: Push) -> Result<()> {
        self.over_command(program, push, push.phase)
    }

    /// In the late phase, runs `program` over what the early phase left in `push.list` to be tried again.
    fn over_retries(&mut self, program: Program, push: Push) -> Result<()> {
        if push.phase == Phase::Late as u32 { self.over_command(program, push, Phase::Early as u32) } else { Ok(()) }
    }

    fn over_command(&mut self, program: Program, push: Push, counted_in: u32) -> Result<()> {
        self.commands.bind(self.pipelines, program, &push)?;
        let (counters, offset) = (&self.view.counters, lists::command_offset(push.list, counted_in));
        match program {
            Program::Compute(..) => self.commands.dispatch_indirect(counters, offset),
            _ => {
                self.commands.render_visibility(self.view.size(), |commands| commands.draw_indirect(counters, offset));
                self.draw_calls += 1;
            }
        }
        Ok(())
    }

    /// Runs `program` over the slots or the pieces that the CPU has chosen.
    fn over_chosen(&mut self, program: Program, list: u32) -> Result<()> {
        let (chosen, count) = &self.scene.batches.chosen;
        self.over_items(program, Push { list, count: *count, source: chosen.address(), ..Push::default() }, *count)
    }

    /// Runs `program` once for each of `count` items.
    fn over_items(&mut self, program: Program, push: Push, count: u32) -> Result<()> {
        self.commands.bind(self.pipelines, program, &push)?;
        self.commands.dispatch_items(count);
        Ok(())
    }

    /// Runs `program`, whose workgroups are 8 × 8, over a grid of `size`.
    fn over_grid(&mut self, program: Program, push: Push, size: [u32; 2]) -> Result<()> {
        self.commands.bind(self.pipelines, program, &push)?;
        self.commands.dispatch(size.map(|side| side.div_ceil(8)));
        Ok(())
    }

    /// The size of a workgroup that shares one cluster or impostor. A CPU runs a workgroup's subgroups one after
    /// another, so more than one would only repeat the set-up.
    fn team_size(&self) -> u32 {
        let adapter = &self.commands.device().adapter;
        if adapter.is_software() { adapter.subgroup_size } else { GROUP_SIZE }
    }
}
