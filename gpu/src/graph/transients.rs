//! Buffers and images that last for one frame, and whose memory the next frame takes over.

use std::sync::Arc;

use bytemuck::Pod;

use crate::buffer::{Buffer, Region};
use crate::device::Device;
use crate::error::Result;
use crate::image::{Image, WorkFormat};

/// What one camera's frames work in. What a frame does not ask for again is freed.
#[derive(Default)]
pub struct Transients {
    buffers: Pool<Region>,
    images: Pool<Image>,
}

struct Pool<T> {
    /// The last frame's, which this one has not asked for yet.
    spare: Vec<T>,
    taken: Vec<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { spare: Vec::new(), taken: Vec::new() }
    }
}

impl<T: Clone> Pool<T> {
    fn take(&mut self, suits: impl Fn(&T) -> bool, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let item = match self.spare.iter().position(suits) {
            Some(index) => self.spare.remove(index),
            None => make()?,
        };
        self.taken.push(item.clone());
        Ok(item)
    }

    fn end_frame(&mut self) {
        self.spare.clear();
        self.spare.append(&mut self.taken);
    }
}

impl Transients {
    pub(crate) fn buffer<T: Pod>(
        &mut self,
        device: &Arc<Device>,
        name: &'static str,
        length: usize,
    ) -> Result<Buffer<T>> {
        let bytes = (length * size_of::<T>()) as u64;
        let suits = |region: &Region| region.name == name && region.bytes == bytes;
        let make = || Ok(Buffer::<T>::new(device, name, length)?.region);
        self.buffers.take(suits, make).map(Buffer::from_region)
    }

    pub(crate) fn image(
        &mut self,
        device: &Arc<Device>,
        name: &'static str,
        format: WorkFormat,
        size: [u32; 2],
    ) -> Result<Image> {
        let suits = |image: &Image| image.0.name == name && image.0.format == format.vulkan() && image.size() == size;
        self.images.take(suits, || Image::for_work(device, name, format, size))
    }

    pub(crate) fn end_frame(&mut self) {
        self.buffers.end_frame();
        self.images.end_frame();
    }
}
