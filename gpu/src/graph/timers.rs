//! Times each pass by the GPU's clock, and labels it for tools such as RenderDoc.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use crate::buffer::RawBuffer;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::memory::Placement;

/// Passes beyond this many stretches are timed as part of the last.
const MOST_STRETCHES: usize = 255;
const TIMESTAMP_BYTES: u64 = 8;

/// Consecutive passes of one name.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    /// That of its passes.
    pub name: &'static str,
    /// How long the GPU took.
    pub milliseconds: f64,
}

/// When a frame ran, by the GPU's clock.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// When its first pass started.
    pub start_ms: f64,
    /// They follow each other with no gaps.
    pub stretches: Vec<Stretch>,
}

pub(crate) struct Timers {
    timestamps: Owned<vk::QueryPool>,
    names: Vec<&'static str>,
    /// Where the profile has the queue wait for each timestamp, it does so by copying it here.
    copies: Option<Arc<RawBuffer>>,
}

impl Timers {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MOST_STRETCHES as u32 + 1);
        // SAFETY: the device's queue keeps time.
        let created = unsafe { device.raw.create_query_pool(&info, None) };
        let timestamps = Owned::new(device, created, ash::Device::destroy_query_pool)?;
        let room = || RawBuffer::new(device, TIMESTAMP_BYTES * (MOST_STRETCHES as u64 + 1), Placement::Device);
        let copies = device.profile().waits_for_timestamps.then(room).transpose()?;
        Ok(Self { timestamps, names: Vec::new(), copies })
    }

    pub fn begin(&mut self, commands: vk::CommandBuffer) {
        self.names.clear();
        // SAFETY: recording, and the last frame that used the queries has ended.
        unsafe { self.device().raw.cmd_reset_query_pool(commands, self.timestamps.raw, 0, MOST_STRETCHES as u32 + 1) }
    }

    /// Times what follows under `name`.
    pub fn enter(&mut self, commands: vk::CommandBuffer, name: &'static str) {
        if self.names.last() == Some(&name) || self.names.len() == MOST_STRETCHES {
            return;
        }
        self.end_stretch(commands);
        self.names.push(name);
        self.begin_label(commands);
    }

    /// Opens the current stretch's label.
    pub fn begin_label(&self, commands: vk::CommandBuffer) {
        if let Some((labels, &name)) = self.device().labels.as_ref().zip(self.names.last()) {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: recording.
            unsafe { labels.cmd_begin_debug_utils_label(commands, &label) }
        }
    }

    pub fn end_stretch(&self, commands: vk::CommandBuffer) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        let query = self.names.len() as u32;
        // SAFETY: recording; the query was reset in `begin` and is written once.
        unsafe { self.device().raw.cmd_write_timestamp2(commands, stage, self.timestamps.raw, query) }
        if let Some(copies) = &self.copies {
            let raw = &self.device().raw;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            let offset = TIMESTAMP_BYTES * u64::from(query);
            let pool = self.timestamps.raw;
            // SAFETY: recording, outside rendering; the buffer has room for every query.
            unsafe {
                raw.cmd_copy_query_pool_results(
                    commands,
                    pool,
                    query,
                    1,
                    copies.handle.raw,
                    offset,
                    TIMESTAMP_BYTES,
                    flags,
                )
            }
        }
        self.end_label(commands);
    }

    /// Closes the current stretch's label. Mesa 22.3 crashes on one that was opened in an earlier submission.
    pub fn end_label(&self, commands: vk::CommandBuffer) {
        if let Some(labels) = self.device().labels.as_ref().filter(|_| !self.names.is_empty()) {
            // SAFETY: recording; each stretch has begun a label, and this ends it once.
            unsafe { labels.cmd_end_debug_utils_label(commands) }
        }
    }

    /// Only once the frame has ended.
    pub fn results(&self) -> Result<Timings> {
        let mut ticks = vec![0u64; self.names.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: commands that write each of these queries were submitted.
        unsafe { self.device().raw.get_query_pool_results(self.timestamps.raw, 0, &mut ticks, flags) }?;
        let stretch = |(&name, &[start, end]): (&&'static str, &[u64; 2])| Stretch {
            name,
            milliseconds: self.milliseconds(end.wrapping_sub(start)),
        };
        Ok(Timings {
            start_ms: self.milliseconds(ticks[0]),
            stretches: self.names.iter().zip(ticks.array_windows()).map(stretch).collect(),
        })
    }

    fn milliseconds(&self, ticks: u64) -> f64 {
        let adapter = &self.device().adapter;
        let valid_bits = u64::MAX >> (64 - adapter.timestamp_bits);
        (ticks & valid_bits) as f64 * f64::from(adapter.limits.timestamp_period) / 1e6
    }

    fn device(&self) -> &Device {
        &self.timestamps.device
    }
}
