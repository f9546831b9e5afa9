//! One frame's command buffer, with its fence, timers and staging memory.
//!
//! Synchronisation is one rule: a pass sees everything that earlier passes wrote, in this frame or before, and the
//! commands within a pass are independent. Nearly every pass reads what the last one wrote, and does so by address,
//! so finer barriers would gain little and no layer could check them.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use super::device::{Device, Owned};
use super::memory::WHOLE_IMAGE;
use super::staging::Staging;
use crate::Result;
use crate::error::OrFail;

const MAX_PASSES: u32 = 127;

pub(crate) struct Commands {
    pub(super) raw: vk::CommandBuffer,
    pub(super) pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    timestamps: Owned<vk::QueryPool>,
    passes: Vec<&'static str>,
    /// While this is set, every pass is timed under it.
    pub timed_as: Option<&'static str>,
    pub(super) staging: Staging,
    retired: Vec<Box<dyn Any + Send>>,
    in_flight: bool,
}

impl Commands {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        let query_info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_PASSES + 1);
        let raw = &device.raw;
        // SAFETY: the queue family is the device's, and it keeps time.
        unsafe {
            let pool =
                Owned::new(device, raw.create_command_pool(&pool_info, None), ash::Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
            Ok(Self {
                raw: raw.allocate_command_buffers(&info).or_fail()?[0],
                pool,
                fence: Owned::new(device, raw.create_fence(&Default::default(), None), ash::Device::destroy_fence)?,
                timestamps: Owned::new(
                    device,
                    raw.create_query_pool(&query_info, None),
                    ash::Device::destroy_query_pool,
                )?,
                passes: Vec::new(),
                timed_as: None,
                staging: Staging::default(),
                retired: Vec::new(),
                in_flight: false,
            })
        }
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.pool.device
    }

    pub(super) fn vk(&self) -> &ash::Device {
        &self.pool.device.raw
    }

    /// Waits for what was submitted, and returns when it started by the GPU's clock, and each pass's length. Both
    /// are in milliseconds.
    pub fn wait(&mut self) -> Result<(f64, Vec<(&'static str, f64)>)> {
        if !std::mem::take(&mut self.in_flight) {
            return Ok(Default::default());
        }
        let mut ticks = vec![0u64; self.passes.len() + 1];
        // SAFETY: the fence was submitted, with commands that write each of these queries.
        unsafe {
            self.vk().wait_for_fences(&[self.fence.raw], true, u64::MAX).or_fail()?;
            self.vk().reset_fences(&[self.fence.raw]).or_fail()?;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            self.vk().get_query_pool_results(self.timestamps.raw, 0, &mut ticks, flags).or_fail()?;
        }
        self.retired.clear();
        self.staging.reset();
        let adapter = &self.device().adapter;
        let ms = |ticks: u64| {
            (ticks & u64::MAX >> (64 - adapter.timestamp_bits)) as f64 * f64::from(adapter.limits.timestamp_period)
                / 1e6
        };
        let lengths = ticks.windows(2).map(|pair| ms(pair[1].wrapping_sub(pair[0])));
        Ok((ms(ticks[0]), self.passes.iter().copied().zip(lengths).collect()))
    }

    /// Starts recording afresh, once what was submitted has ended.
    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        self.passes.clear();
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is not in flight.
        unsafe {
            self.vk().reset_command_pool(self.pool.raw, Default::default()).or_fail()?;
            self.vk().begin_command_buffer(self.raw, &info).or_fail()?;
            self.vk().cmd_reset_query_pool(self.raw, self.timestamps.raw, 0, MAX_PASSES + 1);
        }
        Ok(())
    }

    /// Starts a pass that is timed and labelled under `name`.
    pub fn pass(&mut self, name: &'static str) {
        assert!(self.passes.len() < MAX_PASSES as usize, "too many passes");
        let name = self.timed_as.unwrap_or(name);
        // Before the barrier, because lavapipe may hold a timestamp back until the next one.
        if self.passes.last() != Some(&name) {
            self.timestamp();
            self.relabel(Some(name));
            self.passes.push(name);
        }
        self.barrier();
    }

    /// Ends the last pass's label, and begins the next one's.
    fn relabel(&self, name: Option<&str>) {
        let Some(labels) = &self.device().labels else { return };
        // SAFETY: recording; each pass has begun a label, and this ends it once.
        unsafe {
            if !self.passes.is_empty() {
                labels.cmd_end_debug_utils_label(self.raw);
            }
            if let Some(Ok(name)) = name.map(std::ffi::CString::new) {
                labels.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(&name));
            }
        }
    }

    fn timestamp(&self) {
        let (stage, query) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.passes.len() as u32);
        // SAFETY: recording; the query was reset in `begin` and is written once.
        unsafe { self.vk().cmd_write_timestamp2(self.raw, stage, self.timestamps.raw, query) }
    }

    /// Makes what follows wait for all before it.
    pub fn barrier(&self) {
        self.barrier_to(
            vk::PipelineStageFlags2::ALL_COMMANDS,
            vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE,
        );
    }

    fn barrier_to(&self, stage: vk::PipelineStageFlags2, access: vk::AccessFlags2) {
        let barrier = vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access);
        // SAFETY: recording, outside rendering.
        unsafe { self.vk().cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&[barrier])) }
    }

    /// Changes the layout of a whole image, after all before and before all after.
    pub(super) fn transition(&self, image: vk::Image, from: vk::ImageLayout, to: vk::ImageLayout) {
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(WHOLE_IMAGE);
        // SAFETY: recording, outside rendering; the image is in layout `from`.
        unsafe {
            self.vk().cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().image_memory_barriers(&[barrier]))
        }
    }

    /// Ends the last pass and submits. `semaphores` are the one to wait for and the one to signal.
    pub fn submit(&mut self, semaphores: Option<[vk::Semaphore; 2]>) -> Result<()> {
        self.timestamp();
        self.relabel(None);
        self.barrier_to(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        let (buffers, stages) = ([self.raw], [vk::PipelineStageFlags::ALL_COMMANDS]);
        let mut info = vk::SubmitInfo::default().command_buffers(&buffers);
        if let Some(semaphores) = &semaphores {
            info =
                info.wait_semaphores(&semaphores[..1]).wait_dst_stage_mask(&stages).signal_semaphores(&semaphores[1..]);
        }
        // SAFETY: recording; the fence is unsignalled, and no other thread uses the queue.
        unsafe {
            self.vk().end_command_buffer(self.raw).or_fail()?;
            self.vk().queue_submit(self.device().queue, &[info], self.fence.raw).or_fail()?;
        }
        self.in_flight = true;
        Ok(())
    }

    /// Keeps `object` until these commands, and so all earlier ones, have ended.
    pub fn retire(&mut self, object: impl Any + Send) {
        self.retired.push(Box::new(object));
    }
}
