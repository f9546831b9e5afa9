//! The renderer: records frames, keeps two in flight, and learns from each when it ends.

mod figures;
mod overflow;
mod pick;
mod read_back;
mod settle;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use gleaner_gpu::{
    Commands, Device, DeviceInfo, DeviceOptions, Fit, FrameDescription, Graph, Pipelines, Surface, Swapchain,
    SwapchainOptions, Transients, Window,
};
use gleaner_layout::GUARD_BAND;
use gleaner_world::{Camera, World, WorldId};

use crate::error::{RenderError, Result};
use crate::frame::{self, Frame};
use crate::hooks::Hooks;
use crate::plan::Draws;
use crate::post::Canvas;
use crate::request::Request;
use crate::residency::UPLOAD;
use crate::settings::{Culler, Raster, RendererOptions, Settings, Survey};
use crate::state::{CameraState, WorldState};
use crate::stats::FrameStats;
use crate::transparency::FRAGMENT_CONTENTS;
use crate::view;
use crate::visibility::ListScale;
use figures::PendingFigures;
use overflow::Coarsening;
pub use pick::Hit;
pub use settle::Shot;

const FRAMES_IN_FLIGHT: usize = 2;
/// Statistics that nobody takes are forgotten after this many frames.
const KEPT_STATS: usize = 256;
/// Beyond this a float no longer holds a snapped vertex exactly enough for the two rasterisers to agree.
const LONGEST_SIDE: u32 = 16_384;

/// The devices, in the order that [`RendererOptions::device`] counts them.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(gleaner_gpu::devices()?)
}

/// One of the frames in flight.
struct Slot {
    commands: Commands,
    pending: Option<PendingFigures>,
}

/// All that belongs to one camera. References and picking have rigs of their own, so as not to disturb the main one.
struct Rig {
    state: CameraState,
    transients: Transients,
    /// What is left of its last frame, for reading back.
    last: Option<Frame>,
    /// The clock of that frame.
    last_time: f64,
    coarsening: Coarsening,
    stats: VecDeque<FrameStats>,
    swapchain: Option<Swapchain>,
}

impl Rig {
    fn new(scale: ListScale) -> Self {
        Self {
            state: CameraState::new(scale),
            transients: Transients::default(),
            last: None,
            last_time: 0.0,
            coarsening: Coarsening::default(),
            stats: VecDeque::new(),
            swapchain: None,
        }
    }
}

/// Draws worlds with one Vulkan device.
pub struct Renderer {
    slots: Vec<Slot>,
    next_slot: usize,
    rig: Rig,
    /// For `capture_aside`. This and `picking_rig` are made on first use.
    reference_rig: Option<Rig>,
    picking_rig: Option<Rig>,
    hooks: Hooks,
    /// `None` until a frame needs it.
    world_state: Option<WorldState>,
    /// The world whose upload was last submitted.
    uploaded_world: Option<WorldId>,
    /// While this is set, frames wait for the pages that have been planned, and plan for no others.
    is_settling: bool,
    /// What the calling thread has spent on frames that ended, which the next frame is charged.
    review_ms: f64,
    /// While this is set, frames describe themselves in it.
    description: Option<FrameDescription>,
    pipelines: Pipelines,
    device: Arc<Device>,
}

impl Renderer {
    /// A renderer whose pictures are read back.
    pub fn new(options: &RendererOptions) -> Result<Self> {
        Self::create(None, options)
    }

    /// A renderer that shows each frame in `window`. Give it the window's size in [`Settings::size`].
    pub fn for_window(window: Arc<impl Window>, options: &RendererOptions) -> Result<Self> {
        Self::create(Some(Surface::new(window, options.validate)?), options)
    }

    fn create(surface: Option<Surface>, options: &RendererOptions) -> Result<Self> {
        let device_options = DeviceOptions {
            index: options.device,
            validate: options.validate,
            memory_limit: options.memory_limit,
            desktop_profile: options.poses_as_desktop,
            garbage_in_new_memory: options.poses_as_desktop,
            keeps_statistics: false,
        };
        let device = Device::open(device_options, surface.as_ref())?;
        let mut pipelines = Pipelines::new(&device, options.pipeline_cache.clone())?;
        if options.compile_ahead.unwrap_or(surface.is_some() && device.profile().has_idle_cores) {
            pipelines.compile_ahead(gleaner_shaders::catalogue(&device).into_iter().map(|named| named.recipe));
        }
        let slot = |_| Ok(Slot { commands: Commands::new(&device)?, pending: None });
        let swapchain = surface.map(|surface| Swapchain::new(&device, surface));
        Ok(Self {
            slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?,
            next_slot: 0,
            rig: Rig { swapchain, ..Rig::new(ListScale { shrink: 1, limit: options.list_limit }) },
            reference_rig: None,
            picking_rig: None,
            hooks: Hooks::default(),
            world_state: None,
            uploaded_world: None,
            is_settling: false,
            review_ms: 0.0,
            description: None,
            pipelines,
            device,
        })
    }

    /// The device in use.
    pub fn device(&self) -> &DeviceInfo {
        self.device.info()
    }

    /// The size of all buffers and images.
    pub fn gpu_bytes(&self) -> u64 {
        self.device.allocated_bytes()
    }

    /// The most device memory that has been taken from the driver, with the unused parts of its blocks. Not part of the stable API.
    #[doc(hidden)]
    pub fn peak_gpu_bytes(&self) -> u64 {
        self.device.peak_bytes()
    }

    /// How many pipelines have been compiled, or are being. For tests.
    #[doc(hidden)]
    pub fn known_pipelines(&self) -> usize {
        self.pipelines.known_count()
    }

    /// Uploads what changed in `world` and starts a frame. It waits only if the GPU is two frames behind.
    pub fn draw(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<()> {
        self.try_draw(world, camera, settings).map(drop)
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<()> {
        let mut result = Ok(());
        for age in 0..FRAMES_IN_FLIGHT {
            // One frame's failure does not leave the next in flight.
            result = result.and(self.collect((self.next_slot + age) % FRAMES_IN_FLIGHT));
        }
        result
    }

    /// The statistics of the frames that have ended since the last call, oldest first. The last 256 are kept.
    pub fn take_stats(&mut self) -> Vec<FrameStats> {
        self.rig.stats.drain(..).collect()
    }

    /// Flat triangles that are drawn over each frame from now on. Not part of the stable API.
    #[doc(hidden)]
    pub fn canvas(&mut self) -> &mut Canvas {
        &mut self.rig.state.canvas
    }

    /// Draws a frame, and returns its passes and what flows between them, as Markdown. Not part of the stable API.
    #[doc(hidden)]
    pub fn describe_frame(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<String> {
        self.description = Some(FrameDescription::default());
        let drawn = self.draw(world, camera, settings);
        let description = self.description.take().unwrap_or_default();
        drawn.map(|()| format!("```mermaid\n{}```\n\n{}", description.flowchart(), description.table()))
    }

    /// False if there was nothing to draw into.
    fn try_draw(&mut self, world: &World, camera: &Camera, settings: &Settings) -> Result<bool> {
        self.check(camera, settings)?;
        if settings.size.contains(&0) {
            return Ok(false);
        }
        self.collect(self.next_slot)?;
        let drawn = self.record_and_submit(world, camera, settings);
        if drawn.is_err() && self.uploaded_world.is_none() {
            self.start_afresh()?;
        }
        drawn
    }

    /// After a frame that failed half way: nothing that it was to write can be relied on, and the memory that it took
    /// may be what the next frame needs.
    fn start_afresh(&mut self) -> Result<()> {
        let finished = self.finish();
        self.slots[self.next_slot].commands.discard()?;
        self.rig.state.forget_last_frame();
        self.rig.transients = Transients::default();
        self.world_state = None;
        finished
    }

    fn check(&self, camera: &Camera, settings: &Settings) -> Result<()> {
        if !Raster::available(self.device()).contains(&settings.raster) {
            return Err(RenderError::Unsupported(format!("{} has no mesh shaders", self.device().name)));
        }
        let capabilities = self.device.capabilities();
        let in_viewport = capabilities.longest_viewport_side - 2 * GUARD_BAND;
        let longest_side = in_viewport.min(capabilities.longest_target_side).min(LONGEST_SIDE);
        let camera_fault = camera.fault().map(|fault| format!("the camera cannot be used: {fault}"));
        match camera_fault.or_else(|| settings.fault(longest_side)) {
            Some(fault) => Err(RenderError::InvalidInput(fault)),
            None => Ok(()),
        }
    }

    /// False if the window cannot be drawn to just now.
    fn record_and_submit(&mut self, world: &World, camera: &Camera, asked: &Settings) -> Result<bool> {
        let rig = &mut self.rig;
        let mut settings = Settings { lod_error_pixels: rig.coarsening.error_for(asked), ..asked.clone() };
        if let Some(swapchain) = &mut rig.swapchain {
            if !swapchain.fit(SwapchainOptions { size: settings.size, vsync: settings.vsync })? {
                return Ok(false);
            }
            settings.size = swapchain.size();
        }

        let began = Instant::now();
        let snapshot = world.snapshot(settings.time);
        let culling_camera = rig.state.visibility.history.culling_camera(camera, &settings);
        let survey = Survey::new(world, snapshot.tree()[0].values(), culling_camera, &settings);
        let plan = settings.strategy.plan(&survey).limited(settings.cull_tests);
        self.hooks.update(world, self.device.capabilities().bindless)?;

        // It stays `None` until this frame is submitted, which tells a failure from here on from one above.
        let uploaded_world = self.uploaded_world.take();
        let settings = settings.without_unused_effects();
        let temporal = rig.state.temporal.advance(world, camera, &settings);
        let request = Request {
            world,
            snapshot: &snapshot,
            hooks: &self.hooks,
            camera,
            settings: &settings,
            view: view::of_camera(camera, &settings, temporal.as_ref()),
            temporal,
            is_settling: self.is_settling,
            bgra: rig.swapchain.as_ref().is_some_and(Swapchain::is_bgra),
        };
        rig.last = None;
        rig.last_time = settings.time;
        rig.state.free_unused(&settings);

        let slot = &mut self.slots[self.next_slot];
        let mut graph = Graph::begin(UPLOAD, &mut slot.commands, &mut self.pipelines, &mut rig.transients)?;
        if let Some(description) = &mut self.description {
            graph.describe_in(description);
        }
        if uploaded_world != Some(world.id()) {
            graph.keep(self.world_state.take());
        }
        let world_state = match &mut self.world_state {
            Some(state) => state,
            empty => empty.insert(WorldState::new(&graph)?),
        };
        let mut frame = frame::record(&mut graph, &request, &plan, world_state, &mut rig.state)?;
        let compiling = graph.await_pipelines()?;
        graph.record_last_passes()?;

        let mut pending = PendingFigures::new(&mut frame, &mut rig.state, asked, &settings, began, compiling);
        pending.charge(std::mem::take(&mut self.review_ms));
        if plan.draws != Draws::Indirect {
            pending.count_direct_draws(plan.draws, world_state.lab.batch_totals());
        }
        slot.pending = Some(pending);
        match &mut rig.swapchain {
            Some(swapchain) => graph.present("present", &frame.picture.pixels, swapchain)?,
            None => graph.submit()?,
        }
        rig.last = Some(frame);
        self.uploaded_world = Some(world.id());
        self.next_slot = (self.next_slot + 1) % FRAMES_IN_FLIGHT;
        Ok(true)
    }

    /// Waits for a slot's frame, keeps its statistics and adapts to how its lists fared.
    fn collect(&mut self, slot: usize) -> Result<()> {
        let slot = &mut self.slots[slot];
        let pending = slot.pending.take();
        let Some((finished, pending)) = slot.commands.wait()?.zip(pending) else { return Ok(()) };
        if let Some((feedback, state)) = pending.feedback.as_ref().zip(self.world_state.as_mut()) {
            let began = Instant::now();
            state.residency.note(feedback, &finished);
            self.review_ms += began.elapsed().as_secs_f64() * 1e3;
        }
        if finished.fit > Fit::Whole {
            self.rig.state.forget_shadows();
        }
        let transparency = &mut self.rig.state.transparency;
        if let Some(count) = pending.stacked_layers {
            transparency.review_stacks(finished.read(count));
        }
        // Less detail would remove no blended fragment.
        let mut fit = finished.fit;
        if fit == Fit::Exhausted(FRAGMENT_CONTENTS) {
            transparency.use_stacks();
            fit = Fit::Growing;
        }
        self.rig.coarsening.review(fit, pending.detail)?;
        if self.rig.stats.len() == KEPT_STATS {
            self.rig.stats.pop_front();
        }
        self.rig.stats.push_back(pending.complete(&finished));
        Ok(())
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // If the device is lost, nothing runs on it either.
        let _ = self.device.wait_idle();
    }
}
