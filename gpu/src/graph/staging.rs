//! Memory that the CPU writes while it records a frame, and that only that frame reads.

use std::sync::Arc;

use ash::vk;

use crate::buffer::{RawBuffer, Region};
use crate::descriptors::{DescriptorSet, PARAMETER_BYTES, SetLayout};
use crate::device::Device;
use crate::error::Result;
use crate::memory::{ARRAY_ALIGNMENT, Placement};

/// One block of this size is kept between frames. What a frame needs beyond it is freed when that frame ends.
const BLOCK_BYTES: u64 = 1 << 20;
/// The upload ring has a segment of this size for each frame in flight.
pub(crate) const SEGMENT_BYTES: u64 = 16 << 20;
/// Enough for the parameters of a frame with every effect.
const PARAMETER_BLOCK_BYTES: u64 = 128 << 10;

/// One frame's part of the upload ring, which copies read. It never grows: a frame that fills it waits for its copies.
pub(crate) struct RingSegment {
    buffer: Arc<RawBuffer>,
    used: u64,
    is_mapped_in: bool,
}

impl RingSegment {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self { buffer: RawBuffer::new(device, SEGMENT_BYTES, Placement::Ring)?, used: 0, is_mapped_in: false })
    }

    /// Writes once to each page of memory that the frame has not used, so that no later frame stops for a page fault.
    pub fn map_in(&mut self) {
        const PAGE_BYTES: usize = 4096;
        if !std::mem::replace(&mut self.is_mapped_in, true) {
            for offset in (self.used..SEGMENT_BYTES).step_by(PAGE_BYTES) {
                // SAFETY: nothing has been given this byte since the last commands that used it ended.
                unsafe { self.buffer.write(offset, &[0]) };
            }
        }
    }

    pub fn has_room_for(&self, parts: &[&[u8]]) -> bool {
        self.used + total_bytes(parts) <= SEGMENT_BYTES
    }

    /// Copies `parts` one after another.
    pub fn write(&mut self, parts: &[&[u8]]) -> Region {
        append(&self.buffer, &mut self.used, "upload ring", parts)
    }

    /// All commands that read it must have ended.
    pub fn reset(&mut self) {
        self.used = 0;
    }
}

/// For arrays that passes read straight from host memory.
#[derive(Default)]
pub(crate) struct HostArrays {
    blocks: Vec<Arc<RawBuffer>>,
    /// Bytes of the last block.
    used: u64,
}

impl HostArrays {
    pub fn write(&mut self, device: &Arc<Device>, name: &'static str, bytes: &[u8]) -> Result<Region> {
        let length = bytes.len() as u64;
        if self.blocks.last().is_none_or(|block| self.used + length > block.bytes) {
            self.blocks.push(RawBuffer::new(device, length.max(BLOCK_BYTES), Placement::Upload)?);
            self.used = 0;
        }
        Ok(append(&self.blocks[self.blocks.len() - 1], &mut self.used, name, &[bytes]))
    }

    /// All commands that read them must have ended.
    pub fn reset(&mut self) {
        self.blocks.retain(|block| block.bytes == BLOCK_BYTES);
        self.blocks.truncate(1);
        self.used = 0;
    }
}

fn total_bytes(parts: &[&[u8]]) -> u64 {
    parts.iter().map(|part| part.len() as u64).sum()
}

/// Writes `parts` after the `used` bytes of `buffer`.
fn append(buffer: &Arc<RawBuffer>, used: &mut u64, name: &'static str, parts: &[&[u8]]) -> Region {
    let region = Region { name, buffer: buffer.clone(), offset: *used, bytes: total_bytes(parts) };
    for part in parts {
        // SAFETY: nothing has been given these bytes since the last commands that used them ended.
        unsafe { buffer.write(*used, part) };
        *used += part.len() as u64;
    }
    *used = used.next_multiple_of(ARRAY_ALIGNMENT);
    region
}

struct ParameterBlock {
    set: DescriptorSet,
    buffer: Arc<RawBuffer>,
}

/// Where a pass's parameters are.
#[derive(Clone, Copy)]
pub(crate) struct StagedParameters {
    pub set: vk::DescriptorSet,
    pub offset: u32,
}

/// For the passes' uniform blocks.
#[derive(Default)]
pub(crate) struct ParameterStaging {
    blocks: Vec<ParameterBlock>,
    current: usize,
    /// Bytes of the current block.
    used: u64,
}

impl ParameterStaging {
    pub fn write(&mut self, layout: &SetLayout, bytes: &[u8]) -> Result<StagedParameters> {
        assert!(bytes.len() as u64 <= PARAMETER_BYTES, "a pass has more than {PARAMETER_BYTES} bytes of parameters");
        let device = &layout.handle.device;
        if self.used + PARAMETER_BYTES > PARAMETER_BLOCK_BYTES {
            self.current += 1;
            self.used = 0;
        }
        if self.current == self.blocks.len() {
            let buffer = RawBuffer::new(device, PARAMETER_BLOCK_BYTES, Placement::Parameters)?;
            let set = DescriptorSet::new(layout)?;
            set.set_parameters(&buffer);
            self.blocks.push(ParameterBlock { set, buffer });
        }
        let block = &self.blocks[self.current];
        let offset = self.used;
        // SAFETY: nothing has been given these bytes since the last frame that used them ended.
        unsafe { block.buffer.write(offset, bytes) };
        let alignment = device.adapter.limits.min_uniform_buffer_offset_alignment.max(ARRAY_ALIGNMENT);
        self.used = (offset + bytes.len() as u64).next_multiple_of(alignment);
        Ok(StagedParameters { set: block.set.raw, offset: offset as u32 })
    }

    /// The frame must have ended.
    pub fn reset(&mut self) {
        self.current = 0;
        self.used = 0;
    }
}
