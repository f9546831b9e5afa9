//! Small records that a frame counts into, and that the CPU reads when the frame has ended.
//!
//! They share one buffer, so that one copy sets them all and one more brings them back.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::recorder::Recorder;
use crate::buffer::{Buffer, RawBuffer, Region};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::{ARRAY_ALIGNMENT, Placement};

/// Room for about 500 lists. A frame with every effect has about 80.
const POOL_BYTES: u64 = 16 << 10;
/// More than any record has.
const BLANK_BYTES: u64 = 512;

/// Claims a record's last value from [`Finished::read`](crate::Finished::read).
#[derive(Clone, Copy)]
pub struct Ticket<T> {
    offset: usize,
    record: PhantomData<fn() -> T>,
}

impl<T: Pod> Ticket<T> {
    /// For the field that lies `offset` bytes into the record.
    pub(crate) fn field<F>(self, offset: usize) -> Ticket<F> {
        Ticket { offset: self.offset + offset, record: PhantomData }
    }

    pub(crate) fn read(self, results: &[u8]) -> T {
        bytemuck::pod_read_unaligned(&results[self.offset..][..size_of::<T>()])
    }
}

/// One record, which lasts for one frame.
#[derive(Clone)]
pub struct Counters<T> {
    /// For the passes.
    pub buffer: Buffer<T>,
    /// For when the frame has ended.
    pub ticket: Ticket<T>,
}

pub(crate) struct CounterPool {
    initial: Arc<RawBuffer>,
    live: Arc<RawBuffer>,
    blank: Arc<RawBuffer>,
    results: Arc<RawBuffer>,
    used: u64,
    /// The bytes that a recorded copy sets.
    set: u64,
    /// Every record of this frame.
    pub regions: Vec<Region>,
}

impl CounterPool {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let blank = RawBuffer::new(device, BLANK_BYTES, Placement::Parameters)?;
        // SAFETY: the buffer is new.
        unsafe { blank.write(0, &[0; BLANK_BYTES as usize]) };
        Ok(Self {
            blank,
            initial: RawBuffer::new(device, POOL_BYTES, Placement::Upload)?,
            live: RawBuffer::new(device, POOL_BYTES, Placement::Device)?,
            results: RawBuffer::new(device, POOL_BYTES, Placement::Download)?,
            used: 0,
            set: 0,
            regions: Vec::new(),
        })
    }

    /// The last frame that used the pool must have ended.
    pub fn reset(&mut self) {
        self.used = 0;
        self.set = 0;
        self.regions.clear();
    }

    /// Records the copy that sets the counters that have been added since the last.
    pub fn set_new(&mut self, commands: vk::CommandBuffer) {
        if self.set < self.used {
            copy(commands, &self.initial, &self.live, self.set..self.used);
            self.set = self.used;
        }
    }

    /// What a parameter that names no buffer points to: a few zeros. It is never null, because a driver may load from
    /// an address in a branch that is not taken, as Mesa 26 does.
    pub fn blank_address(&self) -> u64 {
        self.blank.address
    }

    /// Only while the frame is recorded.
    pub fn add<T: Pod>(&mut self, name: &'static str, initial: T) -> Result<Counters<T>> {
        let offset = self.used;
        let bytes = size_of::<T>() as u64;
        if offset + bytes > POOL_BYTES {
            return Err(Error::Overflow("lists and counters"));
        }
        // SAFETY: the last frame that used the pool has ended, and this one is not submitted yet.
        unsafe { self.initial.write(offset, bytemuck::bytes_of(&initial)) };
        self.used = (offset + bytes).next_multiple_of(ARRAY_ALIGNMENT);
        let region = Region { name, buffer: self.live.clone(), offset, bytes };
        self.regions.push(region.clone());
        Ok(Counters {
            buffer: Buffer::from_region(region),
            ticket: Ticket { offset: offset as usize, record: PhantomData },
        })
    }

    /// What records the copy that brings them back.
    pub fn bring_back(&self) -> impl FnOnce(&Recorder) + use<> {
        let live = self.live.clone();
        let results = self.results.clone();
        let used = self.used;
        move |recorder| copy(recorder.commands, &live, &results, 0..used)
    }

    /// Only once the frame has ended.
    pub fn results(&self) -> Vec<u8> {
        // SAFETY: the frame that writes them has ended.
        let contents = unsafe { self.results.contents() };
        contents[..self.used as usize].to_vec()
    }
}

fn copy(commands: vk::CommandBuffer, from: &RawBuffer, to: &RawBuffer, bytes: Range<u64>) {
    let region = vk::BufferCopy { src_offset: bytes.start, dst_offset: bytes.start, size: bytes.end - bytes.start };
    // SAFETY: recording, outside rendering; both buffers have the pool's size.
    unsafe { from.handle.device.raw.cmd_copy_buffer(commands, from.handle.raw, to.handle.raw, &[region]) }
}
