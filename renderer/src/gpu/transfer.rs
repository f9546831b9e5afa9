//! Commands that fill and copy buffers and images.

use std::borrow::Borrow;
use std::ops::Range;

use ash::vk;
use gleaner_assets::Image as Source;

use super::{Buffer, Commands, Image};
use crate::Result;

impl Commands {
    pub fn clear(&self, buffer: &Buffer) {
        // SAFETY: recording, outside rendering.
        unsafe { self.vk().cmd_fill_buffer(self.raw, buffer.handle.raw, 0, vk::WHOLE_SIZE, 0) }
    }

    /// Copies as much as both hold.
    pub fn copy(&self, from: &Buffer, to: &Buffer) {
        self.copy_to_offset(from, to, 0);
    }

    /// Copies as much as `from` holds and fits in `to` after `offset`.
    pub fn copy_to_offset(&self, from: &Buffer, to: &Buffer, offset: u64) {
        let region = vk::BufferCopy::default().dst_offset(offset).size(from.size.min(to.size - offset));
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
                let blocks = source.blocks_of(first_mip + level as usize).filter(|_| to.has_blocks);
                let bytes = blocks.unwrap_or(mip.as_flattened());
                let (staged, offset) =
                    self.staging.write(&self.pool.device, bytes.len() as u64, [bytes].into_iter())?;
                let staged = staged.handle.raw;
                let [width, height] = source.size(first_mip + level as usize);
                self.copy_to_image(staged, offset, to.handle.raw, [layer, level], [width, height, 1]);
            }
        }
        self.transition(to.handle.raw, Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
        Ok(())
    }

    /// Fills a new volume.
    pub fn upload_volume(&mut self, to: &Image, texels: &[u8]) -> Result<()> {
        use vk::ImageLayout as Layout;
        assert_eq!(texels.len(), 2 * to.size.iter().product::<u32>() as usize);
        let (staged, offset) = self.staging.write(&self.pool.device, texels.len() as u64, [texels].into_iter())?;
        let staged = staged.handle.raw;
        self.transition(to.handle.raw, Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
        self.copy_to_image(staged, offset, to.handle.raw, [0, 0], to.size);
        self.transition(to.handle.raw, Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
        Ok(())
    }

    pub(super) fn copy_to_image(
        &self,
        from: vk::Buffer,
        offset: u64,
        to: vk::Image,
        [layer, level]: [u32; 2],
        [width, height, depth]: [u32; 3],
    ) {
        let part = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(part.base_array_layer(layer).mip_level(level))
            .image_extent(vk::Extent3D { width, height, depth });
        // SAFETY: recording, outside rendering; callers pass the size of that mip, and a buffer that holds it.
        unsafe {
            self.vk().cmd_copy_buffer_to_image(self.raw, from, to, vk::ImageLayout::TRANSFER_DST_OPTIMAL, &[region])
        }
    }
}
