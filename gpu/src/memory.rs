//! The memory behind buffers and images.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::device::Device;
use crate::error::{Error, Result};

/// Shaders assume that arrays start on this many bytes.
pub(crate) const ARRAY_ALIGNMENT: u64 = 16;

/// Linear and tiled resources must be kept apart in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tiling {
    Linear,
    Optimal,
}

/// An allocation that is counted, and freed with this value.
pub(crate) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    pub fn new(
        device: &Arc<Device>,
        mut requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        tiling: Tiling,
    ) -> Result<Self> {
        if device.allocated_bytes().saturating_add(requirements.size) > device.memory_limit {
            return Err(Error::OutOfMemory);
        }
        requirements.alignment = requirements.alignment.max(ARRAY_ALIGNMENT);
        let allocation = device.allocator().allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: tiling == Tiling::Linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        device.allocated_bytes.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.allocated_bytes.fetch_sub(self.allocation.size(), Ordering::Relaxed);
        if let Err(error) = self.device.allocator().free(std::mem::take(&mut self.allocation)) {
            log::error!("GPU memory could not be freed: {error}");
        }
    }
}
