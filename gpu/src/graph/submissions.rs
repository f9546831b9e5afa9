//! The command buffers that one frame sends to one queue.

use std::sync::Arc;

use ash::vk;

use super::recorder::Recorder;
use crate::device::{Device, Owned};
use crate::error::Result;

/// A semaphore's value that a submission waits for, or signals. A binary semaphore has the value 0.
#[derive(Clone, Copy)]
pub(crate) struct Signal {
    pub semaphore: vk::Semaphore,
    pub value: u64,
}

/// What a submission waits for and signals, besides its own progress.
#[derive(Clone, Copy, Default)]
pub(crate) struct Links<'a> {
    pub waits: &'a [Signal],
    pub signals: &'a [Signal],
}

pub(crate) struct Submissions {
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    /// How many of them have been begun since the pool was reset.
    begun: usize,
    is_recording: bool,
    /// A timeline that counts the submissions that have ended.
    progress: Owned<vk::Semaphore>,
    submitted: u64,
}

impl Submissions {
    pub fn new(device: &Arc<Device>, queue_family: u32) -> Result<Self> {
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(queue_family);
        // SAFETY: the device has a queue of that family.
        let pool = unsafe { device.raw.create_command_pool(&pool_info, None) };
        let pool = Owned::new(device, pool, ash::Device::destroy_command_pool)?;
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let semaphore_info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are enabled.
        let progress = unsafe { device.raw.create_semaphore(&semaphore_info, None) };
        let progress = Owned::new(device, progress, ash::Device::destroy_semaphore)?;
        Ok(Self { pool, buffers: Vec::new(), begun: 0, is_recording: false, progress, submitted: 0 })
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.pool.device
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Begins a command buffer, unless one is being recorded.
    pub fn recorder(&mut self) -> Result<Recorder<'_>> {
        let raw = &self.pool.device.raw;
        if !self.is_recording {
            if self.begun == self.buffers.len() {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool.raw).command_buffer_count(1);
                // SAFETY: the pool is this device's.
                self.buffers.extend(unsafe { raw.allocate_command_buffers(&info) }?);
            }
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: the buffer has not been used since the pool was reset.
            unsafe { raw.begin_command_buffer(self.buffers[self.begun], &info) }?;
            self.begun += 1;
            self.is_recording = true;
        }
        Ok(Recorder { device: &self.pool.device, commands: self.buffers[self.begun - 1] })
    }

    /// Sends what has been recorded. The caller has locked `queue`, which is of this one's family.
    pub fn submit(&mut self, queue: vk::Queue, links: Links) -> Result<()> {
        let commands = self.recorder()?.commands;
        self.is_recording = false;
        let as_info = |signal: &Signal| {
            vk::SemaphoreSubmitInfo::default()
                .semaphore(signal.semaphore)
                .value(signal.value)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let own = Signal { semaphore: self.progress.raw, value: self.submitted + 1 };
        let waits: Vec<_> = links.waits.iter().map(as_info).collect();
        let signals: Vec<_> = links.signals.iter().chain([&own]).map(as_info).collect();
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals);
        // SAFETY: recording, and the queue is locked.
        unsafe {
            self.device().raw.end_command_buffer(commands)?;
            self.device().raw.queue_submit2(queue, &[info], vk::Fence::null())?;
        }
        self.submitted = own.value;
        Ok(())
    }

    /// It is signalled when all that has been submitted has ended.
    pub fn end(&self) -> Signal {
        Signal { semaphore: self.progress.raw, value: self.submitted }
    }

    /// Waits for all that has been submitted, and forgets whatever has only been recorded.
    pub fn finish(&mut self) -> Result<()> {
        let semaphores = [self.progress.raw];
        let values = [self.submitted];
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the pool is reset only once none of its buffers is in flight.
        unsafe {
            self.device().raw.wait_semaphores(&info, u64::MAX)?;
            self.device().raw.reset_command_pool(self.pool.raw, Default::default())?;
        }
        self.begun = 0;
        self.is_recording = false;
        Ok(())
    }
}
