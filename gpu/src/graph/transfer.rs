//! Passes that fill and copy buffers and images.

use std::marker::PhantomData;

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Stages};
use super::commands::Finished;
use super::recording::{Graph, Transition};
use super::staging::MOST_STAGED_BYTES;
use crate::buffer::{Buffer, RawBuffer, Region};
use crate::error::Result;
use crate::image::Image;
use crate::memory::Placement;

/// The most that one copy command uploads into a buffer.
const BATCH_BYTES: u64 = MOST_STAGED_BYTES / 4;

/// What one copy command uploads.
#[derive(Default)]
struct Batch<'a> {
    parts: Vec<&'a [u8]>,
    /// One for each part. Their sources count from the start of the first.
    copies: Vec<vk::BufferCopy>,
    bytes: u64,
}

impl<'a> Batch<'a> {
    fn add(&mut self, part: &'a [u8], dst_offset: u64) {
        let size = part.len() as u64;
        self.parts.push(part);
        self.copies.push(vk::BufferCopy { src_offset: self.bytes, dst_offset, size });
        self.bytes += size;
    }
}

/// Values for consecutive places of a buffer.
#[derive(Clone, Copy)]
pub struct Span<'a, T> {
    /// The index that the first goes to.
    pub first: usize,
    /// What goes there.
    pub values: &'a [T],
}

/// One mip of one layer of an image.
#[derive(Clone, Copy)]
pub struct Mip<'a> {
    /// 0 unless the image is an array.
    pub layer: u32,
    /// 0 for the finest.
    pub level: u32,
    /// All of its texels or blocks, row after row.
    pub bytes: &'a [u8],
}

/// A copy of a buffer that is on its way to the CPU.
pub struct Download<T> {
    region: Region,
    values: PhantomData<fn() -> T>,
}

impl<T: Pod> Download<T> {
    /// The values, once the frame that copies them has ended.
    pub fn values(&self, _frame: &Finished) -> &[T] {
        // SAFETY: only that frame writes the buffer.
        let contents = unsafe { self.region.buffer.contents() };
        bytemuck::cast_slice(&contents[..self.region.bytes as usize])
    }
}

impl Graph<'_> {
    /// Adds a pass that fills `buffer` with zeros.
    pub fn clear<T>(&mut self, name: &'static str, buffer: &Buffer<T>) {
        let region = &buffer.region;
        if region.bytes > 0 {
            self.declare(region, Stages::TRANSFER, Access::Write);
            self.begin_pass(name);
            // SAFETY: recording, outside rendering; the region is within its buffer.
            unsafe { self.vulkan().cmd_fill_buffer(self.commands.raw, region.handle(), region.offset, region.bytes, 0) }
        }
    }

    /// Adds a pass that copies as many values as both buffers hold.
    pub fn copy<T>(&mut self, name: &'static str, from: &Buffer<T>, to: &Buffer<T>) {
        let size = from.region.bytes.min(to.region.bytes);
        if size > 0 {
            let copy = vk::BufferCopy { src_offset: from.region.offset, dst_offset: to.region.offset, size };
            self.declare(&from.region, Stages::TRANSFER, Access::Read);
            self.record_copies(name, &from.region, &to.region, &[copy]);
        }
    }

    /// Adds a pass that writes `spans`, which must not overlap, into `to`. Returns how many bytes that is.
    pub fn upload<T: Pod>(&mut self, name: &'static str, to: &Buffer<T>, spans: &[Span<T>]) -> Result<u64> {
        let mut batch = Batch::default();
        for span in spans {
            assert!(span.first + span.values.len() <= to.len(), "an upload past the end of a buffer");
            let mut offset = to.region.offset + (span.first * size_of::<T>()) as u64;
            for part in bytemuck::cast_slice::<T, u8>(span.values).chunks(BATCH_BYTES as usize) {
                if batch.bytes + part.len() as u64 > BATCH_BYTES {
                    self.upload_batch(name, &to.region, std::mem::take(&mut batch))?;
                }
                batch.add(part, offset);
                offset += part.len() as u64;
            }
        }
        if batch.bytes > 0 {
            self.upload_batch(name, &to.region, batch)?;
        }
        Ok(spans.iter().map(|span| size_of_val(span.values) as u64).sum())
    }

    fn upload_batch(&mut self, name: &'static str, to: &Region, mut batch: Batch) -> Result<()> {
        let staged = self.stage_for_copy(name, &batch.parts)?;
        for copy in &mut batch.copies {
            copy.src_offset += staged.offset;
        }
        self.record_copies(name, &staged, to, &batch.copies);
        Ok(())
    }

    /// A copy of `values` in host memory, for this frame's passes to read.
    pub fn stage<T: Pod>(&mut self, name: &'static str, values: &[T]) -> Result<Buffer<T>> {
        let device = self.device().clone();
        self.commands.host_arrays.write(&device, name, &[bytemuck::cast_slice(values)]).map(Buffer::from_region)
    }

    /// Adds a pass that copies `buffer` to where the CPU can read it.
    pub fn download<T: Pod>(&mut self, name: &'static str, buffer: &Buffer<T>) -> Result<Download<T>> {
        let bytes = buffer.region.bytes;
        let raw = RawBuffer::new(self.device(), bytes, Placement::Download)?;
        let region = Region { name, buffer: raw, offset: 0, bytes };
        self.copy(name, buffer, &Buffer::from_region(region.clone()));
        Ok(Download { region, values: PhantomData })
    }

    /// Adds a pass that writes mips of a texture or a volume, and leaves it ready to be sampled. `add_mips` is given
    /// the function that takes them. An image that `is_new` must be filled, if with nothing, before a pass names it.
    pub fn fill_image(
        &mut self,
        name: &'static str,
        image: &Image,
        is_new: bool,
        add_mips: impl FnOnce(&mut dyn FnMut(Mip) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        use vk::ImageLayout as Layout;
        let raw = image.0.handle.raw;
        self.commands.kept.push(image.0.clone());
        self.begin_pass(name);
        let from = if is_new { Layout::UNDEFINED } else { Layout::SHADER_READ_ONLY_OPTIMAL };
        self.transition(Transition { image: raw, from, to: Layout::TRANSFER_DST_OPTIMAL });
        add_mips(&mut |mip: Mip| {
            assert_eq!(mip.bytes.len(), image.0.mip_bytes(mip.level), "a mip has the wrong size");
            let staged = self.stage_for_copy(name, &[mip.bytes])?;
            let part = color_layer().base_array_layer(mip.layer).mip_level(mip.level);
            self.record_copy_to_image(&staged, raw, part, image.0.mip_extent(mip.level));
            Ok(())
        })?;
        // Passes read textures through the table without declaring each, so this waits on their behalf.
        let to = Layout::SHADER_READ_ONLY_OPTIMAL;
        self.transition(Transition { image: raw, from: Layout::TRANSFER_DST_OPTIMAL, to });
        Ok(())
    }

    /// `from` must hold all the texels of `extent`, which is that of `part`.
    pub(crate) fn record_copy_to_image(
        &self,
        from: &Region,
        to: vk::Image,
        part: vk::ImageSubresourceLayers,
        extent: vk::Extent3D,
    ) {
        let copy =
            vk::BufferImageCopy::default().buffer_offset(from.offset).image_subresource(part).image_extent(extent);
        let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        // SAFETY: recording, outside rendering; callers have checked the size, and put the image in that layout.
        unsafe { self.vulkan().cmd_copy_buffer_to_image(self.commands.raw, from.handle(), to, layout, &[copy]) }
    }

    fn record_copies(&mut self, name: &'static str, from: &Region, to: &Region, copies: &[vk::BufferCopy]) {
        self.declare(to, Stages::TRANSFER, Access::Write);
        self.begin_pass(name);
        // SAFETY: recording, outside rendering; callers keep each copy within both regions.
        unsafe { self.vulkan().cmd_copy_buffer(self.commands.raw, from.handle(), to.handle(), copies) }
    }
}

/// The finest mip of the first layer.
pub(crate) fn color_layer() -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1)
}
