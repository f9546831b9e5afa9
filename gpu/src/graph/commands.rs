//! One frame's command buffer, with all that must live until the frame has ended.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::barriers::Hazards;
use super::capacity::{Capacity, Fit};
use super::counters::{CounterPool, Ticket};
use super::parameters::Encoder;
use super::staging::{ParameterStaging, Staging};
use super::timers::{Timers, Timings};
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::swapchain::semaphore;

/// Claims the count of a list's entries from [`Finished::count`].
#[derive(Clone, Copy)]
pub struct ListTicket(pub(crate) usize);

/// A list that the frame fills.
pub(crate) struct WatchedList {
    pub capacity: Arc<Capacity>,
    /// What it had room for in this frame.
    pub available: u32,
    /// One for each time that it was opened or continued.
    pub counts: Vec<Ticket<u32>>,
}

/// What the CPU learns from a frame that has ended.
pub struct Finished {
    /// How long its passes took.
    pub timings: Timings,
    /// How the worst of its lists fared. They have grown already.
    pub fit: Fit,
    counters: Vec<u8>,
    list_counts: Vec<u64>,
}

impl Finished {
    /// What the frame left in some counters.
    pub fn read<T: Pod>(&self, ticket: Ticket<T>) -> T {
        ticket.read(&self.counters)
    }

    /// How many entries the frame appended to a list, whether they fitted or not.
    pub fn count(&self, ticket: ListTicket) -> u64 {
        self.list_counts[ticket.0]
    }
}

/// What a [`Graph`](crate::Graph) records into. There is one for each frame in flight.
pub struct Commands {
    pub(crate) raw: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    /// Signalled when a window's image can be drawn.
    pub(crate) window_ready: Owned<vk::Semaphore>,
    pub(crate) timers: Timers,
    /// What copies read.
    pub(crate) staging: Staging,
    /// What passes read straight from host memory.
    pub(crate) host_arrays: Staging,
    pub(crate) parameters: ParameterStaging,
    pub(crate) counters: CounterPool,
    pub(crate) lists: Vec<WatchedList>,
    pub(crate) hazards: Hazards,
    pub(crate) encoder: Encoder,
    /// What recorded frames use. It is dropped once a frame that was submitted from here has ended, or by `discard`.
    pub(crate) kept: Vec<Arc<dyn Any + Send + Sync>>,
    in_flight: bool,
}

impl Commands {
    /// Makes one, with nothing recorded.
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let raw = &device.raw;
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the queue family is the device's.
        let created = unsafe { raw.create_command_pool(&pool_info, None) };
        let pool = Owned::new(device, created, ash::Device::destroy_command_pool)?;
        let buffer_info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: the pool is this device's.
        let buffers = unsafe { raw.allocate_command_buffers(&buffer_info) }?;
        // SAFETY: the device is alive.
        let fence = unsafe { raw.create_fence(&Default::default(), None) };
        Ok(Self {
            raw: buffers[0],
            pool,
            fence: Owned::new(device, fence, ash::Device::destroy_fence)?,
            window_ready: semaphore(device)?,
            timers: Timers::new(device)?,
            staging: Staging::default(),
            host_arrays: Staging::default(),
            parameters: ParameterStaging::default(),
            counters: CounterPool::new(device)?,
            lists: Vec::new(),
            hazards: Hazards::default(),
            encoder: Encoder::default(),
            kept: Vec::new(),
            in_flight: false,
        })
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.pool.device
    }

    /// Waits for the frame that was last submitted, unless it has been waited for. Its lists grow if they need to. It
    /// fails if the validation layers have said anything.
    pub fn wait(&mut self) -> Result<Option<Finished>> {
        let finished = if std::mem::take(&mut self.in_flight) { Some(self.finish()?) } else { None };
        self.device().instance.check_messages()?;
        Ok(finished)
    }

    /// Lets go of all that a graph had gathered before it was dropped unsubmitted. It waits for the device, since other
    /// frames may use those things too.
    pub fn discard(&mut self) -> Result<()> {
        self.device().wait_idle()?;
        self.kept.clear();
        self.staging.reset();
        self.host_arrays.reset();
        self.encoder = Encoder::default();
        Ok(())
    }

    /// Runs what has been recorded so far and waits for it, which frees the staging area. The frame then goes on.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.timers.end_label(self.raw);
        self.submit(None)?;
        self.in_flight = false;
        self.wait_for_fence()?;
        self.staging.reset();
        self.start_recording()?;
        self.timers.begin_label(self.raw);
        self.counters.resume(self.raw);
        Ok(())
    }

    fn wait_for_fence(&self) -> Result<()> {
        let raw = &self.pool.device.raw;
        // SAFETY: the fence was submitted.
        unsafe {
            raw.wait_for_fences(&[self.fence.raw], true, u64::MAX)?;
            raw.reset_fences(&[self.fence.raw])?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Finished> {
        self.wait_for_fence()?;
        self.kept.clear();
        self.staging.reset();
        self.host_arrays.reset();
        let counters = self.counters.results();
        let mut list_counts = Vec::new();
        let mut fit = Fit::default();
        for list in self.lists.drain(..) {
            let count: u64 = list.counts.iter().map(|ticket| u64::from(ticket.read(&counters))).sum();
            fit = fit.max(list.capacity.review(count, list.available));
            list_counts.push(count);
        }
        Ok(Finished { timings: self.timers.results()?, fit, counters, list_counts })
    }

    /// Starts recording afresh, once what was submitted has ended.
    pub(crate) fn begin(&mut self) -> Result<()> {
        self.wait()?;
        // A recording that failed was never submitted, and so was not cleared away.
        self.staging.reset();
        self.host_arrays.reset();
        self.lists.clear();
        self.parameters.reset();
        self.hazards.clear();
        self.start_recording()?;
        self.timers.begin(self.raw);
        self.counters.begin(self.raw);
        Ok(())
    }

    fn start_recording(&self) -> Result<()> {
        let raw = &self.pool.device.raw;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is not in flight.
        unsafe {
            raw.reset_command_pool(self.pool.raw, Default::default())?;
            raw.begin_command_buffer(self.raw, &info)?;
        }
        Ok(())
    }

    /// With a semaphore to signal, the commands draw a window's image, and wait until that is ready.
    pub(crate) fn submit(&mut self, window_drawn: Option<vk::Semaphore>) -> Result<()> {
        let buffers = [self.raw];
        let ready = [self.window_ready.raw];
        let stages = [vk::PipelineStageFlags::ALL_COMMANDS];
        let mut info = vk::SubmitInfo::default().command_buffers(&buffers);
        if window_drawn.is_some() {
            info = info.wait_semaphores(&ready).wait_dst_stage_mask(&stages).signal_semaphores(window_drawn.as_slice());
        }
        let device = &self.pool.device;
        // SAFETY: recording; the fence is unsignalled, and the queue is locked.
        unsafe {
            device.raw.end_command_buffer(self.raw)?;
            device.raw.queue_submit(*device.queue(), &[info], self.fence.raw)?;
        }
        self.in_flight = true;
        Ok(())
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // If the device is lost, nothing runs on it either.
        let _ = self.device().wait_idle();
    }
}
