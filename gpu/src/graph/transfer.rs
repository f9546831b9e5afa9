//! Passes that clear, copy and download buffers.

use std::marker::PhantomData;

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Stages};
use super::commands::Finished;
use super::recorder::Recorder;
use super::recording::Graph;
use crate::buffer::{Buffer, RawBuffer, Region};
use crate::error::Result;
use crate::memory::Placement;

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
        self.fill(name, buffer, 0);
    }

    /// Adds a pass that sets each 32 bits of `buffer` to `word`.
    pub fn fill<T>(&mut self, name: &'static str, buffer: &Buffer<T>, word: u32) {
        let region = buffer.region.clone();
        if region.bytes > 0 {
            self.declare(&region, Stages::TRANSFER, Access::Write);
            self.add_pass(name, move |recorder| {
                // SAFETY: recording, outside rendering; the region is within its buffer.
                unsafe {
                    recorder.vulkan().cmd_fill_buffer(
                        recorder.commands,
                        region.handle(),
                        region.offset,
                        region.bytes,
                        word,
                    )
                }
            });
        }
    }

    /// Adds a pass that copies as many values as both buffers hold.
    pub fn copy<T>(&mut self, name: &'static str, from: &Buffer<T>, to: &Buffer<T>) {
        let from = from.region.clone();
        let to = to.region.clone();
        let size = from.bytes.min(to.bytes);
        if size > 0 {
            let copy = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size };
            self.declare(&from, Stages::TRANSFER, Access::Read);
            self.declare(&to, Stages::TRANSFER, Access::Write);
            self.add_pass(name, move |recorder| copy_parts(recorder, &from, &to, &[copy]));
        }
    }

    /// Adds a pass that copies `buffer` to where the CPU can read it.
    pub fn download<T: Pod>(&mut self, name: &'static str, buffer: &Buffer<T>) -> Result<Download<T>> {
        let bytes = buffer.region.bytes;
        let raw = RawBuffer::new(self.device(), bytes, Placement::Download)?;
        let region = Region { name, buffer: raw, offset: 0, bytes };
        self.copy(name, buffer, &Buffer::from_region(region.clone()));
        Ok(Download { region, values: PhantomData })
    }
}

pub(crate) fn copy_parts(recorder: &Recorder, from: &Region, to: &Region, copies: &[vk::BufferCopy]) {
    // SAFETY: recording, outside rendering; callers keep each copy within both regions.
    unsafe { recorder.vulkan().cmd_copy_buffer(recorder.commands, from.handle(), to.handle(), copies) }
}
