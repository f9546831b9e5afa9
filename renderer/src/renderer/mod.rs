//! The renderer: keeps two frames in flight, and learns from each when it ends.

mod read_back;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use gleaner_layout::{self as layout, Counters};
use gleaner_world::{Camera, World};

use crate::camera_rig::CameraRig;
use crate::gpu::{Buffer, Commands, Device, Instance, Memory, Pipelines, Surface, Swapchain};
use crate::history::JITTER;
use crate::hooks::Hooks;
use crate::lists::{self, Capacities, Fit};
use crate::passes::Recorder;
use crate::scene::GpuScene;
use crate::stats::Timeline;
use crate::{
    Canvas, Culler, DeviceInfo, Draws, FrameStats, Funnel, PlumeCounts, RenderError, RendererOptions, Result, Settings,
    Strategy, Survey, Window, frame,
};
pub use read_back::Hit;

const FRAMES_IN_FLIGHT: usize = 2;
const COUNTER_BYTES: u64 = size_of::<Counters>() as u64;
/// Statistics that nobody takes are forgotten after this many frames.
const KEPT_STATS: usize = 256;
/// Beyond this error there is nothing left to simplify.
const MOST_FORCED_ERROR: f32 = 256.0;
/// Enough frames to double the error from its least to its most, and for each list in the chain to grow.
const MOST_SETTLING_FRAMES: u32 = 24;

struct Slot {
    commands: Commands,
    counters: Buffer,
    pending: Option<Pending>,
}

/// What is known of a frame before it has ended.
struct Pending {
    stats: FrameStats,
    /// Of each view.
    capacities: Vec<Capacities>,
    may_coarsen: bool,
}

/// Draws worlds with one Vulkan device.
pub struct Renderer {
    slots: Vec<Slot>,
    next_slot: usize,
    submitted: u64,
    rig: CameraRig,
    /// For references, and for picking. Each is made when it is first needed.
    spare_rigs: [Option<CameraRig>; 2],
    hooks: Hooks,
    scene: GpuScene,
    pipelines: Pipelines,
    swapchain: Option<Swapchain>,
    device: Arc<Device>,
    stats: VecDeque<FrameStats>,
    /// The least error in pixels at which frames fit the lists.
    forced_error: f32,
    /// Whether the last frame that ended changed a capacity or the forced error because it did not fit.
    adapting: bool,
}

impl Renderer {
    /// A renderer whose pictures are read back.
    pub fn new(options: &RendererOptions) -> Result<Self> {
        Self::create(Instance::new(options.validate, None)?, None, options)
    }

    /// A renderer that shows each frame in `window`. Give it the window's size in [`Settings::size`].
    pub fn for_window(window: Arc<impl Window>, options: &RendererOptions) -> Result<Self> {
        let surface = Surface::new(window, options.validate)?;
        Self::create(surface.instance.clone(), Some(surface), options)
    }

    fn create(instance: Arc<Instance>, surface: Option<Surface>, options: &RendererOptions) -> Result<Self> {
        let device = Device::new(instance, surface.as_ref(), options)?;
        let pipelines = Pipelines::new(&device, options.pipeline_cache.clone())?;
        let slot = |_| {
            let counters = Buffer::new(&device, COUNTER_BYTES * u64::from(1 + layout::CASCADES), Memory::GpuToCpu)?;
            Ok(Slot { commands: Commands::new(&device)?, counters, pending: None })
        };
        Ok(Self {
            slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?,
            next_slot: 0,
            submitted: 0,
            rig: CameraRig::new(&device, &pipelines, options.list_limit, false)?,
            spare_rigs: [None, None],
            hooks: Hooks::default(),
            scene: GpuScene::new(&pipelines)?,
            pipelines,
            swapchain: surface.map(|surface| Swapchain::new(&device, surface, FRAMES_IN_FLIGHT)).transpose()?,
            device,
            stats: VecDeque::new(),
            forced_error: 0.0,
            adapting: false,
        })
    }

    /// The device in use.
    pub fn device(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    /// The size of all buffers and images.
    pub fn gpu_bytes(&self) -> u64 {
        self.device.allocated_bytes()
    }

    /// Uploads what changed in `world` and starts a frame. It waits only if the GPU is two frames behind.
    pub fn draw(&mut self, world: &mut World, camera: &Camera, settings: &Settings) -> Result<()> {
        self.check(camera, settings)?;
        if settings.size.contains(&0) {
            return Ok(());
        }
        self.collect(self.next_slot)?;
        // A frame that fails half way leaves nothing that the next could build on.
        let drawn = self.record_and_submit(world, camera, settings.clone());
        if !matches!(drawn, Ok(true)) {
            (self.rig.history, self.rig.screen.overlays, self.rig.gpu_canvas) =
                self.finish().map(|()| Default::default())?;
        }
        drawn.map(drop)
    }

    /// Flat triangles that are drawn over each frame from now on. Not part of the stable API.
    #[doc(hidden)]
    pub fn canvas(&mut self) -> &mut Canvas {
        &mut self.rig.canvas
    }

    /// False if the window cannot be drawn to just now.
    fn record_and_submit(&mut self, world: &World, camera: &Camera, mut settings: Settings) -> Result<bool> {
        let (asked_error, may_coarsen) = (settings.lod_error_pixels, settings.strategy != Strategy::None);
        settings.lod_error_pixels = if may_coarsen { asked_error.max(self.forced_error) } else { asked_error };
        let began = Instant::now();
        let snapshot = world.snapshot(settings.time);
        let survey = Survey::new(
            world,
            snapshot.tree()[0].values(),
            self.rig.history.culling_camera(camera, &settings),
            &settings,
        );
        let plan = settings.strategy.plan(&survey).limited(settings.cull_tests);
        let Slot { commands, counters, pending } = &mut self.slots[self.next_slot];
        commands.begin()?;
        if !self.scene.has_models_of(world) || !self.hooks.has_plumes_of(world) {
            self.hooks.require(commands, &mut self.pipelines, world)?;
        }
        let mut busy = began.elapsed();
        if let Some(swapchain) = &mut self.swapchain {
            if !swapchain.fit((settings.size, settings.vsync))? {
                return Ok(false);
            }
            settings.size = swapchain.size;
        }

        let started = Instant::now();
        commands.pass("upload");
        let instance_upload_bytes = self.scene.upload(commands, &mut self.pipelines, world, &snapshot)?;
        self.scene.follow(
            commands,
            &mut self.pipelines,
            (world, camera, &settings),
            &plan,
            &mut self.rig.view.lists,
        )?;
        let bgra = self.swapchain.as_ref().is_some_and(|swapchain| swapchain.is_bgra);
        self.rig.prepare(commands, &self.pipelines, (world, &self.scene), (camera, &settings, bgra), &plan)?;
        let mut recorder = Recorder::new(commands, &mut self.pipelines, &self.scene, &self.rig);
        frame::record(&mut recorder, &settings, &plan)?;
        let draw_calls = recorder.draw_calls;
        // The last pass counts nothing.
        (0..)
            .zip(self.rig.views())
            .for_each(|(i, view)| commands.copy_to_offset(&view.counters, counters, i * COUNTER_BYTES));
        busy += started.elapsed();
        // A window's image is taken last, when the scene can no longer make the frame fail.
        let mut target = None;
        if let (Some(swapchain), Some(picture)) = (&mut self.swapchain, self.rig.picture())
            && let Some(acquired) = swapchain.acquire(self.next_slot)?
        {
            commands.pass("present");
            swapchain.copy(commands, picture, &acquired);
            target = Some((swapchain, acquired));
        }
        let mut stats = FrameStats {
            timeline: Timeline { recorded: Some([began, Instant::now()]), ..Timeline::default() },
            cpu_ms: busy.as_secs_f64() * 1e3,
            draw_calls,
            draws: plan.draws,
            instance_upload_bytes,
            overflow: settings.lod_error_pixels > asked_error,
            lod_error_pixels: settings.lod_error_pixels,
            funnel: settings.count_funnel.then(Funnel::default),
            ..FrameStats::default()
        };

        if plan.draws != Draws::Indirect {
            let batches = &self.scene.batches;
            (stats.instances, stats.clusters, stats.triangles) =
                (batches.instances, batches.clusters.into(), batches.triangles);
            (stats.lod_error_pixels, stats.funnel) = (0.0, None);
        }
        commands.submit(target.as_ref().map(|(_, acquired)| acquired.semaphores))?;
        *pending = Some(Pending {
            stats,
            capacities: self.rig.views().map(|view| view.lists.capacities).collect(),
            may_coarsen,
        });
        self.submitted += 1;
        if self.rig.view.constants.effects.nozzle_count > 0 {
            self.scene.effects.ordered = self.rig.view.constants.effects.nozzle_count;
        }
        self.scene.world = Some(world.id());
        self.next_slot = (self.next_slot + 1) % FRAMES_IN_FLIGHT;
        target.map_or(Ok(()), |(swapchain, acquired)| swapchain.present(acquired)).map(|()| true)
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<()> {
        (0..FRAMES_IN_FLIGHT).try_for_each(|age| self.collect((self.next_slot + age) % FRAMES_IN_FLIGHT))
    }

    /// The statistics of the frames that have ended since the last call, oldest first. The last 256 are kept.
    pub fn take_stats(&mut self) -> Vec<FrameStats> {
        self.stats.drain(..).collect()
    }

    /// Draws until the picture is whole, and waits for it: one frame, or more if lists must grow, or eight with
    /// anti-aliasing. The result does not depend on the frames before.
    pub fn settle(&mut self, world: &mut World, camera: &Camera, settings: &Settings) -> Result<()> {
        self.finish()?;
        (self.forced_error, self.rig.shadows.anchor) = (0.0, None);
        for _ in 0..MOST_SETTLING_FRAMES {
            self.rig.history.forget_picture();
            self.draw(world, camera, settings)?;
            self.finish()?;
            if !std::mem::take(&mut self.adapting) {
                break;
            }
        }
        let more = if self.rig.view.looks(layout::LOOK_TEMPORAL) { JITTER.len() - 1 } else { 0 };
        (0..more).try_for_each(|_| self.draw(world, camera, settings))?;
        self.finish()
    }

    fn check(&self, camera: &Camera, settings: &Settings) -> Result<()> {
        let limits = &self.device.adapter.limits;
        let viewport =
            limits.max_viewport_dimensions[0].min(limits.max_viewport_dimensions[1]) - 2 * layout::GUARD_BAND;
        // Beyond 16,384 a float no longer holds a snapped vertex exactly enough for the two rasterisers to agree.
        let max_side = viewport.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height).min(16_384);
        let fault = camera
            .fault()
            .map(|fault| format!("the camera cannot be used: {fault}"))
            .or_else(|| settings.fault(max_side));
        fault.map_or(Ok(()), |fault| Err(RenderError::InvalidInput(fault)))
    }

    /// Waits for a slot's frame, keeps its statistics and adapts to its counts.
    fn collect(&mut self, slot: usize) -> Result<()> {
        let slot = &mut self.slots[slot];
        let (gpu_start_ms, stretches) = slot.commands.wait()?;
        self.device.instance.check_messages()?;
        let Some(Pending { stats, capacities, may_coarsen }) = slot.pending.take() else { return Ok(()) };
        let all: Vec<Counters> = bytemuck::pod_collect_to_vec(slot.counters.bytes());
        let reviews = self
            .rig
            .views()
            .zip(&all)
            .zip(&capacities)
            .map(|((view, counters), then)| view.lists.review(counters, then));
        let (fit, counters) = (reviews.max().unwrap_or(Fit::Whole), all[0]);
        self.adapting = !matches!(fit, Fit::Whole);
        let overflow = stats.overflow || self.adapting;
        match fit {
            Fit::Exhausted(list) if !may_coarsen => return Err(RenderError::Overflow(list.into())),
            Fit::Exhausted(_) => {
                self.forced_error = (stats.lod_error_pixels * 2.0).clamp(0.25, MOST_FORCED_ERROR);
                self.adapting = self.forced_error > stats.lod_error_pixels;
            }
            Fit::Whole
                if stats.overflow
                    && all[..capacities.len()]
                        .iter()
                        .all(|counters| self.rig.view.lists.has_room_for_more_detail(counters)) =>
            {
                self.forced_error = if stats.lod_error_pixels > 0.25 { stats.lod_error_pixels / 2.0 } else { 0.0 };
            }
            _ => {}
        }
        let both = |list: u32| lists::count(&counters, list) + lists::count(&counters, list + 1);
        let layout::Funnel { in_kept_chunks, in_range, in_frustum, large_enough, selected_triangles, framed_triangles } =
            counters.funnel;
        let [near, mid, far, culled] = counters.effects.tiers;
        if self.stats.len() == KEPT_STATS {
            self.stats.pop_front();
        }
        let timeline = Timeline { gpu_start_ms, stretches, ..stats.timeline };
        self.stats.push_back(FrameStats {
            gpu_ms: timeline.stretches.iter().map(|(_, ms)| ms).sum(),
            passes: timeline.passes(),
            timeline,
            instances: stats.instances + u64::from(counters.instances) + both(layout::LIST_IMPOSTORS),
            impostors: both(layout::LIST_IMPOSTORS),
            clusters: stats.clusters + both(layout::LIST_CLUSTERS),
            triangles: stats.triangles + (u64::from(counters.triangles[0]) | u64::from(counters.triangles[1]) << 32),
            plumes: PlumeCounts { near, mid, far, culled, sorted: counters.effects.sort[0] > 0 },
            funnel: stats.funnel.map(|_| Funnel {
                in_kept_chunks,
                in_range,
                in_frustum,
                large_enough,
                selected_triangles,
                framed_triangles,
            }),
            fires: counters.effects.fires[1],
            overflow,
            ..stats
        });
        Ok(())
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // If the device is lost, nothing runs on it either.
        let _ = self.device.wait_idle();
    }
}
