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

/// What `garbage_in_new_memory` fills each byte with. As an index it is far out of range, and as a depth negative.
const GARBAGE: u8 = 0xa5;

/// Where memory should be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// In the GPU's own memory.
    Device,
    /// A little that the CPU writes and shaders read often: in the GPU's memory, if the CPU can see that.
    Parameters,
    /// What the CPU writes and the GPU reads once: never in the GPU's memory, if there is any other.
    Upload,
    /// Likewise, but it is a fixed part of the host's memory, and so is not counted as the GPU's.
    Ring,
    /// What the GPU writes and the CPU reads.
    Download,
}

/// Linear and tiled resources must be kept apart in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tiling {
    Linear,
    Optimal,
}

/// An allocation that is counted, and freed with this value.
pub(crate) struct Memory {
    pub allocation: Allocation,
    counted_bytes: u64,
    device: Arc<Device>,
}

impl Memory {
    pub fn new(
        device: &Arc<Device>,
        mut requirements: vk::MemoryRequirements,
        placement: Placement,
        tiling: Tiling,
    ) -> Result<Self> {
        let counted_bytes = if placement == Placement::Ring { 0 } else { requirements.size };
        if device.allocated_bytes().saturating_add(counted_bytes) > device.options.memory_limit.unwrap_or(u64::MAX) {
            return Err(Error::OutOfMemory);
        }
        requirements.alignment = requirements.alignment.max(ARRAY_ALIGNMENT);
        if matches!(placement, Placement::Upload | Placement::Ring) {
            requirements.memory_type_bits = in_host_memory(requirements.memory_type_bits, &device.adapter.memory);
        }
        let location = match placement {
            Placement::Device => MemoryLocation::GpuOnly,
            Placement::Parameters | Placement::Upload | Placement::Ring => MemoryLocation::CpuToGpu,
            Placement::Download => MemoryLocation::GpuToCpu,
        };
        let mut allocation = device.allocator().allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: tiling == Tiling::Linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        device.peak_bytes.fetch_max(device.allocator().capacity(), Ordering::Relaxed);
        if device.options.garbage_in_new_memory
            && let Some(bytes) = allocation.mapped_slice_mut()
        {
            bytes.fill(GARBAGE);
        }
        device.allocated_bytes.fetch_add(counted_bytes, Ordering::Relaxed);
        Ok(Self { allocation, counted_bytes, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.allocated_bytes.fetch_sub(self.counted_bytes, Ordering::Relaxed);
        if let Err(error) = self.device.allocator().free(std::mem::take(&mut self.allocation)) {
            log::error!("GPU memory could not be freed: {error}");
        }
    }
}

/// Of the memory types whose bits are `allowed`, those that the CPU can write and that are not the GPU's own. If there
/// are none, as where both share all memory, it is all that are allowed.
fn in_host_memory(allowed: u32, memory: &vk::PhysicalDeviceMemoryProperties) -> u32 {
    use vk::MemoryPropertyFlags as Flags;
    let mut host = 0;
    for (index, kind) in memory.memory_types_as_slice().iter().enumerate() {
        let flags = kind.property_flags;
        if flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT) && !flags.contains(Flags::DEVICE_LOCAL) {
            host |= 1 << index;
        }
    }
    if allowed & host == 0 { allowed } else { allowed & host }
}

#[cfg(test)]
mod tests {
    use vk::MemoryPropertyFlags as Flags;

    use super::*;

    #[test]
    fn uploads_stay_out_of_a_discrete_gpus_memory() {
        let with_types = |flags: &[Flags]| {
            let types = Vec::from_iter(flags.iter().map(|&flags| vk::MemoryType::default().property_flags(flags)));
            vk::PhysicalDeviceMemoryProperties::default().memory_types(&types)
        };
        let visible = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let discrete = [Flags::DEVICE_LOCAL, visible, Flags::DEVICE_LOCAL | visible, visible | Flags::HOST_CACHED];
        assert_eq!(in_host_memory(0b1111, &with_types(&discrete)), 0b1010);
        assert_eq!(in_host_memory(0b0111, &with_types(&discrete)), 0b0010);
        assert_eq!(in_host_memory(0b11, &with_types(&[Flags::DEVICE_LOCAL, Flags::DEVICE_LOCAL | visible])), 0b11);
    }
}
