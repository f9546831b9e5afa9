//! The renderer: keeps two frames in flight, and learns from each when it ends.

mod read_back;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use gleaner_layout::{self as layout, Counters};
use gleaner_world::{Camera, World};

use crate::gpu::{Buffer, Commands, Device, Instance, Memory, Pipelines, Surface, Swapchain};
use crate::hooks::Hooks;
use crate::lists::{self, Capacities, Fit};
use crate::passes::Recorder;
use crate::scene::GpuScene;
use crate::view::View;
use crate::{
    DeviceInfo, FrameStats, PlumeCounts, RenderError, RendererOptions, Result, Settings, Strategy, Window, frame,
};
pub use read_back::Hit;

const FRAMES_IN_FLIGHT: usize = 2;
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
    capacities: Capacities,
    may_coarsen: bool,
}

/// Draws worlds with one Vulkan device.
pub struct Renderer {
    slots: Vec<Slot>,
    next_slot: usize,
    view: View,
    /// Made when it is first needed.
    picker: Option<View>,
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
        let device = Device::new(instance, surface.as_ref(), options.device)?;
        let pipelines = Pipelines::new(&device)?;
        let slot = |_| {
            let counters = Buffer::new(&device, size_of::<Counters>() as u64, Memory::GpuToCpu)?;
            Ok(Slot { commands: Commands::new(&device)?, counters, pending: None })
        };
        Ok(Self {
            slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?,
            next_slot: 0,
            view: View::new(&device, &pipelines, options.list_limit, false)?,
            picker: None,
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
        let (mut settings, asked_error) = (settings.clone(), settings.lod_error_pixels);
        let may_coarsen = settings.strategy != Strategy::None;
        settings.lod_error_pixels = if may_coarsen { asked_error.max(self.forced_error) } else { asked_error };
        let mut target = None;
        if let Some(swapchain) = &mut self.swapchain {
            let Some(acquired) = swapchain.acquire(settings.size, self.next_slot)? else { return Ok(()) };
            (settings.size, target) = (swapchain.size, Some((swapchain, acquired)));
        }

        let started = Instant::now();
        let Slot { commands, counters, pending } = &mut self.slots[self.next_slot];
        world.refit();
        world.advance_effects(settings.time);
        commands.begin()?;
        commands.pass("upload");
        let instance_upload_bytes = self.scene.upload(commands, &mut self.pipelines, world)?;
        self.hooks.require(commands, &mut self.pipelines, [&self.scene.hooks, &world.effects().hooks])?;
        let bgra = target.as_ref().is_some_and(|(swapchain, _)| swapchain.is_bgra);
        self.view.prepare(commands, (world, &self.scene, &self.pipelines), camera, &settings, bgra)?;
        let mut recorder = Recorder::new(commands, &mut self.pipelines, &self.scene, &self.view);
        frame::record(&mut recorder, &settings)?;
        let draw_calls = recorder.draw_calls;
        // The last pass counts nothing.
        commands.copy(&self.view.counters, counters);
        if let Some((swapchain, acquired)) = &target {
            commands.pass("present");
            swapchain.copy(commands, &self.view.targets.color, acquired);
        }
        let stats = FrameStats {
            cpu_ms: started.elapsed().as_secs_f64() * 1e3,
            draw_calls,
            instance_upload_bytes,
            overflow: settings.lod_error_pixels > asked_error,
            lod_error_pixels: settings.lod_error_pixels,
            ..FrameStats::default()
        };

        commands.submit(target.as_ref().map(|(_, acquired)| acquired.semaphores))?;
        *pending = Some(Pending { stats, capacities: self.view.lists.capacities, may_coarsen });
        world.forget_changes();
        if !self.view.picks {
            self.scene.effects.ordered = self.view.constants.effects.nozzle_count;
        }
        self.scene.baseline = Some(world.baseline());
        self.view.pyramid_camera = Some(*camera).filter(|_| settings.strategy == Strategy::GpuOcclusion);
        self.next_slot = (self.next_slot + 1) % FRAMES_IN_FLIGHT;
        target.map_or(Ok(()), |(swapchain, acquired)| swapchain.present(acquired))
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<()> {
        (0..FRAMES_IN_FLIGHT).try_for_each(|age| self.collect((self.next_slot + age) % FRAMES_IN_FLIGHT))
    }

    /// The statistics of the frames that have ended since the last call, oldest first. The last 256 are kept.
    pub fn take_stats(&mut self) -> Vec<FrameStats> {
        self.stats.drain(..).collect()
    }

    /// Draws one frame, or more if lists must grow for it to be whole, and waits for it.
    pub fn settle(&mut self, world: &mut World, camera: &Camera, settings: &Settings) -> Result<()> {
        self.finish()?;
        self.forced_error = 0.0;
        for _ in 0..MOST_SETTLING_FRAMES {
            self.draw(world, camera, settings)?;
            self.finish()?;
            if !std::mem::take(&mut self.adapting) {
                break;
            }
        }
        Ok(())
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
        let passes = slot.commands.wait()?;
        self.device.instance.check_messages()?;
        let Some(Pending { stats, capacities, may_coarsen }) = slot.pending.take() else { return Ok(()) };
        let counters: Counters = bytemuck::pod_read_unaligned(slot.counters.bytes());
        let fit = self.view.lists.review(&counters, &capacities);
        self.adapting = !matches!(fit, Fit::Whole);
        let overflow = stats.overflow || self.adapting;
        match fit {
            Fit::Exhausted(list) if !may_coarsen => return Err(RenderError::Overflow(list.into())),
            Fit::Exhausted(_) => {
                self.forced_error = (stats.lod_error_pixels * 2.0).clamp(0.25, MOST_FORCED_ERROR);
                self.adapting = self.forced_error > stats.lod_error_pixels;
            }
            Fit::Whole if stats.overflow && self.view.lists.has_room_for_more_detail(&counters) => {
                self.forced_error = if stats.lod_error_pixels > 0.25 { stats.lod_error_pixels / 2.0 } else { 0.0 };
            }
            _ => {}
        }
        let both = |list: u32| lists::count(&counters, list) + lists::count(&counters, list + 1);
        let [near, mid, far, culled] = counters.effects.tiers;
        if self.stats.len() == KEPT_STATS {
            self.stats.pop_front();
        }
        self.stats.push_back(FrameStats {
            gpu_ms: passes.iter().map(|(_, ms)| ms).sum(),
            passes,
            instances: u64::from(counters.instances) + both(layout::LIST_IMPOSTORS),
            impostors: both(layout::LIST_IMPOSTORS),
            clusters: both(layout::LIST_CLUSTERS),
            triangles: u64::from(counters.triangles[0]) | u64::from(counters.triangles[1]) << 32,
            plumes: PlumeCounts { near, mid, far, culled, sorted: counters.effects.sort[0] > 0 },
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
