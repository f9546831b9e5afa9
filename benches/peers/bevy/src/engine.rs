//! Starts Bevy without a window and steps it frame by frame.
//!
//! - Vulkan, as Gleaner uses, with no validation or debug flags. That includes wgpu's checks of indirect draws, which
//!   Bevy's defaults leave on.
//! - GPU preprocessing and indirect draws are Bevy's default wherever the device allows; the log says if it does.
//! - GPU light clustering is off: its passes would run with no light to cluster.
//! - Pipelines compile synchronously. That changes no timed frame, and wastes fewer frames on a slow device.

use std::time::{Duration, Instant};

use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::light::cluster::GlobalClusterSettings;
use bevy::pbr::experimental::meshlet::MeshletPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::{PipelinedRenderingPlugin, RenderExtractApp};
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::settings::{Backends, InstanceFlags, WgpuSettings};
use bevy::window::ExitCondition;

use crate::Result;
use crate::args::Mode;
use crate::guard::Watchdog;
use crate::map::Map;
use crate::pacing::{self, Pacing};
use crate::readiness::{self, Watching};

/// Enough for a change to reach the render thread and be reported back, and for occlusion culling to have a history.
const QUIET_FRAMES: u32 = 3;
/// Lets a GPU reach its working clock rate.
const WARM_UP: Duration = Duration::from_secs(1);

pub struct Engine {
    pub app: App,
    // After `app`, so that it is dropped later and guards the shutdown too.
    watchdog: Watchdog,
    timeout: Duration,
}

impl Engine {
    pub fn start(mode: Mode, map: &Map, timeout: Duration) -> Self {
        let watchdog = Watchdog::start(timeout);
        let wgpu =
            WgpuSettings { backends: Some(Backends::VULKAN), instance_flags: InstanceFlags::empty(), ..default() };
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation: wgpu.into(), synchronous_pipeline_compilation: true, ..default() })
            .disable::<PipelinedRenderingPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, pacing::plugin, readiness::plugin));
        if mode == Mode::Meshlet {
            app.add_plugins(MeshletPlugin { cluster_buffer_slots: cluster_buffer_slots(map) });
        }
        while app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
        Self { app, watchdog, timeout }
    }

    pub fn device_name(&self) -> String {
        self.app.world().resource::<RenderAdapterInfo>().name.clone()
    }

    pub fn set_pacing(&mut self, pacing: Pacing) {
        self.app.insert_resource(pacing);
        if pacing == Pacing::Pipelined && self.app.get_sub_app(RenderExtractApp).is_none() {
            // The plugin only moves the render world to a thread, so it works this late, and one app serves every
            // variant with the same pipelines and meshes. Bevy warns once that its clock missed a frame.
            PipelinedRenderingPlugin.build(&mut self.app);
            PipelinedRenderingPlugin.cleanup(&mut self.app);
        }
    }

    /// Draws until nothing is missing, no new pipelines appear and the device is warm.
    pub fn settle(&mut self) -> Result<()> {
        self.app.insert_resource(Watching);
        let start = Instant::now();
        let mut quiet_since = start;
        let mut quiet_frames = 0;
        let mut previous = readiness::progress(self.app.world());
        while quiet_frames < QUIET_FRAMES || quiet_since.elapsed() < WARM_UP {
            self.draw()?;
            let progress = readiness::progress(self.app.world());
            if progress.is_complete() && progress == previous {
                quiet_frames += 1;
            } else if start.elapsed() > self.timeout {
                return Err(format!("Bevy was not ready after {:?} ({progress:?}); see --timeout", self.timeout).into());
            } else {
                quiet_since = Instant::now();
                quiet_frames = 0;
            }
            previous = progress;
        }
        self.app.world_mut().remove_resource::<Watching>();
        Ok(())
    }

    /// The median frame time in milliseconds. Call it straight after [`Self::settle`], while frames still overlap.
    ///
    /// Each sample is the mean of two neighbouring frames: overlapping frames can end in a long-short rhythm, and a
    /// plain median would then pick one side of it.
    pub fn median_frame_ms(&mut self, frames: u32) -> Result<f64> {
        let mut ends = vec![Instant::now()];
        for _ in 0..=frames {
            self.draw()?;
            ends.push(Instant::now());
        }
        let mut samples: Vec<_> = ends.windows(3).map(|ends| (ends[2] - ends[0]) / 2).collect();
        samples.sort_unstable();
        let median = (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2;
        Ok(median.as_micros() as f64 / 1e3)
    }

    fn draw(&mut self) -> Result<()> {
        self.watchdog.feed();
        self.app.update();
        match self.app.should_exit() {
            Some(_) => Err("Bevy stopped rendering; its log says why".into()),
            None => Ok(()),
        }
    }
}

/// With too few slots Bevy silently drops geometry. This is room for the whole map at full detail in clusters that are
/// only half full (they hold 128 triangles), up to Bevy's limit.
fn cluster_buffer_slots(map: &Map) -> u32 {
    let clusters = map.sum_over_placed_parts(|part| part.triangles().div_ceil(64));
    clusters.clamp(1 << 15, 1 << 25).next_power_of_two() as u32
}
