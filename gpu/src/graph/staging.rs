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
/// A frame that uploads more than this sends what it has, and waits for that, before it stages the rest. One mip of a
/// texture is never split, and so may exceed it.
pub(crate) const MOST_STAGED_BYTES: u64 = 64 << 20;
/// Enough for the parameters of a frame with every effect.
const PARAMETER_BLOCK_BYTES: u64 = 128 << 10;

/// For uploads.
#[derive(Default)]
pub(crate) struct Staging {
    blocks: Vec<Arc<RawBuffer>>,
    /// Bytes of the last block.
    used: u64,
}

impl Staging {
    /// Copies `parts` one after another.
    pub fn write(&mut self, device: &Arc<Device>, name: &'static str, parts: &[&[u8]]) -> Result<Region> {
        let bytes: u64 = parts.iter().map(|part| part.len() as u64).sum();
        if self.blocks.last().is_none_or(|block| self.used + bytes > block.bytes) {
            self.blocks.push(RawBuffer::new(device, bytes.max(BLOCK_BYTES), Placement::Upload)?);
            self.used = 0;
        }
        let region = Region { name, buffer: self.blocks[self.blocks.len() - 1].clone(), offset: self.used, bytes };
        for part in parts {
            // SAFETY: nothing has been given these bytes since the last frame that used them ended.
            unsafe { region.buffer.write(self.used, part) };
            self.used += part.len() as u64;
        }
        self.used = self.used.next_multiple_of(ARRAY_ALIGNMENT);
        Ok(region)
    }

    /// Whether `bytes` more would stay within the most that is staged at once, or nothing can be done about it.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        let held: u64 = self.blocks.iter().map(|block| block.bytes).sum();
        self.used == 0 || held + bytes.max(BLOCK_BYTES) <= MOST_STAGED_BYTES
    }

    /// All commands that read it must have ended.
    pub fn reset(&mut self) {
        self.blocks.retain(|block| block.bytes == BLOCK_BYTES);
        self.blocks.truncate(1);
        self.used = 0;
    }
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
