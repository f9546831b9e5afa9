//! One frame's command buffer, with its fence, timers and staging memory.
//!
//! Synchronisation is one rule: a pass sees everything that earlier passes wrote, in this frame or before, and the
//! commands within a pass are independent. Nearly every pass reads what the last one wrote, and does so by address,
//! so finer barriers would gain little and no layer could check them.

use std::any::Any;
use std::borrow::Borrow;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use gleaner_assets::Image as Source;
use gleaner_layout::{DISPATCH_WIDTH, GROUP_SIZE, GUARD_BAND, Push};

use super::device::{Device, Owned};
use super::memory::WHOLE_IMAGE;
use super::staging::Staging;
use super::{Buffer, DescriptorSet, Image, Pipelines, Program};
use crate::Result;
use crate::error::OrFail;

const MAX_PASSES: u32 = 63;

pub(crate) struct Commands {
    pub(super) raw: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    timestamps: Owned<vk::QueryPool>,
    passes: Vec<&'static str>,
    staging: Staging,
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

    /// Waits for what was submitted, and returns the milliseconds of each pass. Passes of one name are added up.
    pub fn wait(&mut self) -> Result<Vec<(&'static str, f64)>> {
        if !std::mem::take(&mut self.in_flight) {
            return Ok(Vec::new());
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
        let mut times: Vec<(&'static str, f64)> = Vec::new();
        for (&name, pair) in self.passes.iter().zip(ticks.windows(2)) {
            let elapsed = pair[1].wrapping_sub(pair[0]) & (u64::MAX >> (64 - adapter.timestamp_bits));
            let ms = elapsed as f64 * f64::from(adapter.limits.timestamp_period) / 1e6;
            match times.iter_mut().find(|(other, _)| *other == name) {
                Some((_, sum)) => *sum += ms,
                None => times.push((name, ms)),
            }
        }
        Ok(times)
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

    /// Starts a pass that is timed under `name`.
    pub fn pass(&mut self, name: &'static str) {
        assert!(self.passes.len() < MAX_PASSES as usize, "too many passes");
        // Before the barrier, because lavapipe may hold a timestamp back until the next one.
        if self.passes.last() != Some(&name) {
            self.timestamp();
            self.passes.push(name);
        }
        self.barrier();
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

/// Transfers.
impl Commands {
    pub fn clear(&self, buffer: &Buffer) {
        // SAFETY: recording, outside rendering.
        unsafe { self.vk().cmd_fill_buffer(self.raw, buffer.handle.raw, 0, vk::WHOLE_SIZE, 0) }
    }

    /// Copies as much as both hold.
    pub fn copy(&self, from: &Buffer, to: &Buffer) {
        let region = vk::BufferCopy::default().size(from.size.min(to.size));
        // SAFETY: recording, outside rendering; the region is within both.
        unsafe { self.vk().cmd_copy_buffer(self.raw, from.handle.raw, to.handle.raw, &[region]) }
    }

    /// Copies byte `ranges` of `source`, which must not overlap, to the same places after `offset` in `to`.
    /// Returns how many bytes that is.
    pub fn upload(&mut self, to: &Buffer, offset: u64, source: &[u8], ranges: &[Range<usize>]) -> Result<u64> {
        assert!(ranges.iter().all(|range| offset + range.end as u64 <= to.size), "upload past the end of a buffer");
        let size: u64 = ranges.iter().map(|range| range.len() as u64).sum();
        if size > 0 {
            let parts = ranges.iter().map(|range| &source[range.clone()]);
            let (staged, mut next) = self.staging.write(&self.pool.device, size, parts)?;
            let staged = staged.handle.raw;
            let regions = ranges.iter().filter(|range| !range.is_empty()).map(|range| {
                let size = range.len() as u64;
                next += size;
                vk::BufferCopy { src_offset: next - size, dst_offset: offset + range.start as u64, size }
            });
            // SAFETY: recording, outside rendering; the regions were checked above.
            unsafe { self.vk().cmd_copy_buffer(self.raw, staged, to.handle.raw, &regions.collect::<Vec<_>>()) }
        }
        Ok(size)
    }

    /// The address of a copy of `source` that this frame's shaders can read.
    pub fn stage(&mut self, source: &[u8]) -> Result<u64> {
        let (staged, offset) = self.staging.write(&self.pool.device, source.len() as u64, [source].into_iter())?;
        Ok(staged.address + offset)
    }

    /// Copies all of `source` to `offset` in `to`.
    pub fn upload_all(&mut self, to: &Buffer, offset: u64, source: &[u8]) -> Result<u64> {
        self.upload(to, offset, source, std::slice::from_ref(&(0..source.len())))
    }

    /// Fills `to`: each layer's number, its source, and the mip of that which has the size of `to`. The other layers of
    /// a `fresh` image hold nothing, and it must be filled, if with no layers, before it is bound.
    pub fn upload_image(
        &mut self,
        to: &Image,
        fresh: bool,
        layers: impl Iterator<Item = (u32, impl Borrow<Source>, usize)>,
    ) -> Result<()> {
        use vk::ImageLayout as Layout;
        self.transition(
            to.handle.raw,
            if fresh { Layout::UNDEFINED } else { Layout::SHADER_READ_ONLY_OPTIMAL },
            Layout::TRANSFER_DST_OPTIMAL,
        );
        for (layer, source, first_mip) in layers {
            let source: &Source = source.borrow();
            for (level, mip) in (0..).zip(&source.mips()[first_mip..]) {
                let bytes = mip.as_flattened();
                let (staged, offset) =
                    self.staging.write(&self.pool.device, bytes.len() as u64, [bytes].into_iter())?;
                let staged = staged.handle.raw;
                self.copy_to_image(
                    staged,
                    offset,
                    to.handle.raw,
                    [layer, level],
                    source.size(first_mip + level as usize),
                );
            }
        }
        self.transition(to.handle.raw, Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
        Ok(())
    }

    pub(super) fn copy_to_image(
        &self,
        from: vk::Buffer,
        offset: u64,
        to: vk::Image,
        [layer, level]: [u32; 2],
        [width, height]: [u32; 2],
    ) {
        let part = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(part.base_array_layer(layer).mip_level(level))
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        // SAFETY: recording, outside rendering; callers pass the size of that mip, and a buffer that holds it.
        unsafe {
            self.vk().cmd_copy_buffer_to_image(self.raw, from, to, vk::ImageLayout::TRANSFER_DST_OPTIMAL, &[region])
        }
    }
}

/// Shaders. They reach memory by address, and are trusted to stay within it.
impl Commands {
    /// Binds a view's uniform block and the textures, for all that follows.
    pub fn bind_sets(&self, pipelines: &Pipelines, sets: [&DescriptorSet; 2]) {
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            // SAFETY: recording; the sets were made for this layout.
            unsafe {
                self.vk().cmd_bind_descriptor_sets(
                    self.raw,
                    point,
                    pipelines.layout.raw,
                    0,
                    &sets.map(|set| set.raw),
                    &[],
                )
            }
        }
    }

    pub fn bind(&self, pipelines: &mut Pipelines, program: Program, push: &Push) -> Result<()> {
        let pipeline = pipelines.get(program)?;
        let point = match program {
            Program::Compute(..) => vk::PipelineBindPoint::COMPUTE,
            Program::Raster(..) => vk::PipelineBindPoint::GRAPHICS,
        };
        // SAFETY: recording; the layout has this range of push constants for all stages.
        unsafe {
            self.vk().cmd_bind_pipeline(self.raw, point, pipeline);
            self.vk().cmd_push_constants(
                self.raw,
                pipelines.layout.raw,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(push),
            );
        }
        Ok(())
    }

    pub fn dispatch(&self, [x, y]: [u32; 2]) {
        // SAFETY: recording, with a compute program bound.
        unsafe { self.vk().cmd_dispatch(self.raw, x, y, 1) }
    }

    /// An invocation for each of `count` items, and a few more, in the rows that `group_index()` expects.
    pub fn dispatch_items(&self, count: u32) {
        let groups = count.div_ceil(GROUP_SIZE);
        self.dispatch([groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH)]);
    }

    pub fn dispatch_indirect(&self, buffer: &Buffer, offset: u64) {
        // SAFETY: recording, with a compute program bound; shaders keep the command within the device's limits.
        unsafe { self.vk().cmd_dispatch_indirect(self.raw, buffer.handle.raw, offset) }
    }

    /// One indirect draw over a picture of `size`, with no attachments.
    pub fn draw_indirect(&self, [width, height]: [u32; 2], buffer: &Buffer, offset: u64) {
        let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
        let guard = GUARD_BAND as f32;
        let [width, height] = [width, height].map(|side| side as f32 + 2.0 * guard);
        let viewport = vk::Viewport { x: -guard, y: -guard, width, height, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: recording, with a raster program bound; the size was checked against the device's limits.
        unsafe {
            self.vk().cmd_begin_rendering(self.raw, &vk::RenderingInfo::default().render_area(area).layer_count(1));
            self.vk().cmd_set_viewport(self.raw, 0, &[viewport]);
            self.vk().cmd_set_scissor(self.raw, 0, &[area]);
            self.vk().cmd_draw_indirect(self.raw, buffer.handle.raw, offset, 1, 0);
            self.vk().cmd_end_rendering(self.raw);
        }
    }
}
