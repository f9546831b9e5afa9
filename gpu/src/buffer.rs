//! Buffers, and typed handles to them.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use bytemuck::Pod;

use crate::device::{Device, Owned};
use crate::error::{Error, Result};
use crate::memory::{ARRAY_ALIGNMENT, Memory, Placement, Tiling};

/// A Vulkan buffer for any use.
pub(crate) struct RawBuffer {
    pub handle: Owned<vk::Buffer>,
    memory: Memory,
    pub address: u64,
    pub bytes: u64,
    is_untouched: AtomicBool,
}

impl RawBuffer {
    pub fn new(device: &Arc<Device>, bytes: u64, placement: Placement) -> Result<Arc<Self>> {
        use vk::BufferUsageFlags as Usage;
        let bytes = bytes.max(1).next_multiple_of(ARRAY_ALIGNMENT);
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let raw = &device.raw;
        let mut info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        let families = device.sharing_families();
        if let Some(families) = &families {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
        }
        // SAFETY: the buffer is bound once, to memory that was allocated for its requirements.
        unsafe {
            let handle = Owned::new(device, raw.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let memory =
                Memory::new(device, raw.get_buffer_memory_requirements(handle.raw), placement, Tiling::Linear)?;
            raw.bind_buffer_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())?;
            let address = raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle.raw));
            Ok(Arc::new(Self { handle, memory, address, bytes, is_untouched: AtomicBool::new(true) }))
        }
    }

    /// Notes that the GPU is to use it. True the first time.
    pub fn touch(&self) -> bool {
        self.is_untouched.swap(false, Ordering::Relaxed)
    }

    /// The contents of a buffer that the CPU can see.
    ///
    /// # Safety
    /// Neither the GPU nor [`write`](Self::write) may change the buffer while the slice lives.
    pub unsafe fn contents(&self) -> &[u8] {
        let mapped = self.memory.allocation.mapped_slice().expect("the buffer is in host memory");
        &mapped[..self.bytes as usize]
    }

    /// Writes into a buffer that the CPU can see.
    ///
    /// # Safety
    /// Nothing else may use those bytes meanwhile, on the GPU or on the CPU.
    pub unsafe fn write(&self, offset: u64, bytes: &[u8]) {
        assert!(offset + bytes.len() as u64 <= self.bytes, "a write past the end of a buffer");
        let start = self.memory.allocation.mapped_ptr().expect("the buffer is in host memory").cast::<u8>();
        // SAFETY: the range is within the mapping, and the caller has it to itself.
        unsafe { start.add(offset as usize).as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}

/// A part of a buffer. The regions that a frame uses never overlap, so each is known by its address.
#[derive(Clone)]
pub(crate) struct Region {
    /// For the description of a frame.
    pub name: &'static str,
    pub buffer: Arc<RawBuffer>,
    pub offset: u64,
    pub bytes: u64,
}

impl Region {
    pub fn address(&self) -> u64 {
        self.buffer.address + self.offset
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle.raw
    }
}

/// A handle to an array of `T` on the GPU. Clones name the same array, which lives as long as any of them, and until
/// the last frame that uses it has ended.
///
/// It does not tell its address. A shader gets that only through [`read`](Self::read), [`write`](Self::write) or
/// [`atomic`](Self::atomic), which declare the access:
///
/// ```compile_fail,E0616
/// fn undeclared(buffer: &gleaner_gpu::Buffer<u32>) -> u64 {
///     buffer.region.address()
/// }
/// ```
pub struct Buffer<T> {
    pub(crate) region: Region,
    values: PhantomData<fn() -> T>,
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::from_region(self.region.clone())
    }
}

impl<T> Buffer<T> {
    pub(crate) fn from_region(region: Region) -> Self {
        Self { region, values: PhantomData }
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.region.bytes as usize / size_of::<T>()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.region.bytes == 0
    }
}

impl<T: Pod> Buffer<T> {
    /// Room for `length` values in the GPU's own memory. They start undefined.
    pub fn new(device: &Arc<Device>, name: &'static str, length: usize) -> Result<Self> {
        let bytes = (length * size_of::<T>()) as u64;
        let largest = device.capabilities().largest_buffer_bytes;
        if bytes > largest {
            return Err(Error::Unsupported(format!(
                "the buffer of {name} would have {} MiB, and this device allows {} MiB",
                bytes.div_ceil(1 << 20),
                largest >> 20
            )));
        }
        let buffer = RawBuffer::new(device, bytes, Placement::Device)?;
        Ok(Self::from_region(Region { name, buffer, offset: 0, bytes }))
    }

    /// A handle to the same array, as 32-bit words.
    pub fn as_words(&self) -> Buffer<u32> {
        Buffer::from_region(self.region.clone())
    }
}
