//! Passes that bring the CPU's values and texels to the GPU, through the upload ring.

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Stages};
use super::recorder::Recorder;
use super::recording::Graph;
use super::staging::SEGMENT_BYTES;
use super::transfer::copy_parts;
use super::upload_queue::UploadQueue;
use crate::adapter::BAND_ROWS;
use crate::buffer::{Buffer, Region};
use crate::error::Result;
use crate::image::Image;

/// The most that one copy command uploads.
const BATCH_BYTES: u64 = SEGMENT_BYTES / 4;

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

/// One mip of an image.
#[derive(Clone, Copy)]
pub struct Mip<'a> {
    /// 0 for the finest.
    pub level: u32,
    /// All of its texels or blocks, row after row.
    pub bytes: &'a [u8],
}

/// The queue that an upload goes by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Frame,
    UploadQueue,
}

impl Graph<'_> {
    /// Adds a pass that writes `spans` into `to`. Returns how many bytes that is.
    ///
    /// It may overlap the frame's other uploads to that buffer, and passes that were given its
    /// [`write_part`](Buffer::write_part). No two of them may write the same value.
    pub fn upload<T: Pod>(&mut self, name: &'static str, to: &Buffer<T>, spans: &[Span<T>]) -> Result<u64> {
        let route = self.route(to.region.buffer.touch());
        let mut batch = Batch::default();
        for span in spans {
            assert!(span.first + span.values.len() <= to.len(), "an upload past the end of a buffer");
            let mut offset = to.region.offset + (span.first * size_of::<T>()) as u64;
            for part in bytemuck::cast_slice::<T, u8>(span.values).chunks(BATCH_BYTES as usize) {
                if batch.bytes + part.len() as u64 > BATCH_BYTES {
                    self.upload_batch(name, route, to.region.clone(), std::mem::take(&mut batch))?;
                }
                batch.add(part, offset);
                offset += part.len() as u64;
            }
        }
        if batch.bytes > 0 {
            self.upload_batch(name, route, to.region.clone(), batch)?;
        }
        Ok(spans.iter().map(|span| size_of_val(span.values) as u64).sum())
    }

    /// Readies the upload ring for large uploads in frames that must be quick. Only the first calls cost anything.
    pub fn expect_large_uploads(&mut self) {
        self.commands.ring.map_in();
    }

    /// A copy of `values` in host memory, for this frame's passes to read.
    pub fn stage<T: Pod>(&mut self, name: &'static str, values: &[T]) -> Result<Buffer<T>> {
        let device = self.device().clone();
        self.commands.host_arrays.write(&device, name, bytemuck::cast_slice(values)).map(Buffer::from_region)
    }

    /// Adds passes that write mips of a texture or a volume, and leave it ready to be sampled. `add_mips` is given the
    /// function that takes them. A new image must be filled, if with nothing, before the texture table names it.
    pub fn fill_image(
        &mut self,
        name: &'static str,
        image: &Image,
        add_mips: impl FnOnce(&mut dyn FnMut(Mip) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let route = self.route(image.0.layout() == vk::ImageLayout::UNDEFINED);
        self.commands.kept.push(image.0.clone());
        if let Some(queue) = self.queue_of(route) {
            queue.open_image(&image.0)?;
        }
        add_mips(&mut |mip: Mip| self.upload_mip(name, route, image, mip))?;
        if let Some(queue) = self.queue_of(route) {
            return queue.close_image(&image.0);
        }
        // Passes read textures through the table without declaring each, so this waits on their behalf.
        self.declare_image(image, Stages::COMPUTE, Access::Write, image.0.shader_layout());
        self.declare_textures(Stages::TRANSFER, Access::Atomic);
        self.add_pass(name, |_| {});
        Ok(())
    }

    fn route(&self, is_new: bool) -> Route {
        if is_new && self.commands.uploads.is_some() { Route::UploadQueue } else { Route::Frame }
    }

    fn queue_of(&mut self, route: Route) -> Option<&mut UploadQueue> {
        self.commands.uploads.as_mut().filter(|_| route == Route::UploadQueue)
    }

    fn upload_batch(&mut self, name: &'static str, route: Route, to: Region, batch: Batch) -> Result<()> {
        let staged = self.write_to_ring(route, &batch.parts)?;
        let mut copies = batch.copies;
        for copy in &mut copies {
            copy.src_offset += staged.offset;
        }
        if let Some(queue) = self.queue_of(route) {
            copy_parts(&queue.recorder()?, &staged, &to, &copies);
            self.commands.kept.push(to.buffer);
        } else {
            self.declare(&to, Stages::TRANSFER, Access::Atomic);
            self.add_pass(name, move |recorder| copy_parts(recorder, &staged, &to, &copies));
        }
        Ok(())
    }

    /// A large mip goes in bands of rows. A volume is small, and goes whole.
    fn upload_mip(&mut self, name: &'static str, route: Route, image: &Image, mip: Mip) -> Result<()> {
        assert_eq!(mip.bytes.len(), image.0.mip_bytes(mip.level), "a mip has the wrong size");
        let extent = image.0.mip_extent(mip.level);
        let block_side = image.0.block_side();
        let row_bytes = mip.bytes.len() / extent.height.div_ceil(block_side) as usize;
        let band_rows = (BATCH_BYTES as u32 / row_bytes as u32 / BAND_ROWS).max(1) * BAND_ROWS;
        assert!(extent.depth == 1 || extent.height <= band_rows, "a volume is too large to upload");
        for (index, band) in (0..).zip(mip.bytes.chunks(band_rows as usize * row_bytes)) {
            let top = index * band_rows * block_side;
            let part = vk::BufferImageCopy::default()
                .image_subresource(color_layer().mip_level(mip.level))
                .image_offset(vk::Offset3D { x: 0, y: top as i32, z: 0 })
                .image_extent(extent.height((band_rows * block_side).min(extent.height - top)));
            let staged = self.write_to_ring(route, &[band])?;
            let raw = image.0.handle.raw;
            if let Some(queue) = self.queue_of(route) {
                copy_to_image(&queue.recorder()?, &staged, raw, part);
            } else {
                self.declare_image(image, Stages::TRANSFER, Access::Atomic, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
                self.add_pass(name, move |recorder| copy_to_image(recorder, &staged, raw, part));
            }
        }
        Ok(())
    }

    /// If this frame's segment is full, it first runs the copies that read it, and waits for them.
    fn write_to_ring(&mut self, route: Route, parts: &[&[u8]]) -> Result<Region> {
        if !self.commands.ring.has_room_for(parts) {
            if let Some(queue) = &mut self.commands.uploads {
                queue.flush()?;
            }
            if std::mem::take(&mut self.reads_ring) {
                self.record_passes()?;
                self.commands.flush()?;
            }
            self.commands.ring.reset();
        }
        self.reads_ring |= route == Route::Frame;
        Ok(self.commands.ring.write(parts))
    }
}

/// `from` must hold all the texels of `part`.
pub(crate) fn copy_to_image(recorder: &Recorder, from: &Region, to: vk::Image, part: vk::BufferImageCopy) {
    let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
    let copies = [part.buffer_offset(from.offset)];
    // SAFETY: recording, outside rendering; callers have checked the size, and put the image in that layout.
    unsafe { recorder.vulkan().cmd_copy_buffer_to_image(recorder.commands, from.handle(), to, layout, &copies) }
}

/// The finest mip of the first layer.
pub(crate) fn color_layer() -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1)
}
