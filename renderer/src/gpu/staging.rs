//! Memory that the CPU writes and one frame copies from.

use std::sync::Arc;

use super::{Buffer, Device, Memory};
use crate::Result;

/// One block of this size is kept between frames. What a frame needs beyond it is freed when that frame ends.
const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Staging {
    blocks: Vec<Buffer>,
    /// Of the last block.
    used: u64,
}

impl Staging {
    /// Copies `parts`, which have `size` bytes in all, one after another. Returns where the first starts.
    pub fn write<'a>(
        &mut self,
        device: &Arc<Device>,
        size: u64,
        parts: impl Iterator<Item = &'a [u8]>,
    ) -> Result<(&Buffer, u64)> {
        if self.blocks.last().is_none_or(|block| self.used + size > block.size) {
            self.blocks.push(Buffer::new(device, size.max(BLOCK_BYTES), Memory::CpuToGpu)?);
            self.used = 0;
        }
        let (start, last) = (self.used, self.blocks.len() - 1);
        let mut rest = &mut self.blocks[last].bytes_mut()[start as usize..];
        for part in parts {
            let (here, after) = rest.split_at_mut(part.len());
            here.copy_from_slice(part);
            rest = after;
        }
        self.used = (start + size).next_multiple_of(16);
        Ok((&self.blocks[last], start))
    }

    /// The frame must have ended.
    pub fn reset(&mut self) {
        self.blocks.retain(|block| block.size == BLOCK_BYTES);
        self.blocks.truncate(1);
        self.used = 0;
    }
}
