//! Buffers and images.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::{Device, Owned};
use crate::Result;
use crate::error::OrFail;

pub(crate) use gpu_allocator::MemoryLocation as Memory;

struct Backing {
    allocation: Allocation,
    device: Arc<Device>,
}

impl Backing {
    fn new(
        device: &Arc<Device>,
        mut requirements: vk::MemoryRequirements,
        location: Memory,
        linear: bool,
    ) -> Result<Self> {
        if device.allocated_bytes().saturating_add(requirements.size) > device.memory_limit {
            return Err(crate::RenderError::OutOfMemory);
        }
        // Shaders assume that arrays start on 16 bytes.
        requirements.alignment = requirements.alignment.max(16);
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = device.allocator().allocate(&description).or_fail()?;
        device.allocated_bytes.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        self.device.allocated_bytes.fetch_sub(self.allocation.size(), Ordering::Relaxed);
        if let Err(error) = self.device.allocator().free(std::mem::take(&mut self.allocation)) {
            log::error!("GPU memory could not be freed: {error}");
        }
    }
}

pub(crate) struct Buffer {
    pub(super) handle: Owned<vk::Buffer>,
    backing: Backing,
    pub address: u64,
    pub size: u64,
}

impl Buffer {
    /// A buffer for any use, of at least 16 bytes.
    pub fn new(device: &Arc<Device>, size: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let size = size.max(16);
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let (raw, info) = (&device.raw, vk::BufferCreateInfo::default().size(size).usage(usage));
        // SAFETY: the buffer is bound once, to memory that was allocated for its requirements.
        unsafe {
            let handle = Owned::new(device, raw.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let backing = Backing::new(device, raw.get_buffer_memory_requirements(handle.raw), memory, true)?;
            raw.bind_buffer_memory(handle.raw, backing.allocation.memory(), backing.allocation.offset()).or_fail()?;
            let address = raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle.raw));
            Ok(Self { handle, backing, address, size })
        }
    }

    /// The contents; empty unless the CPU can see them.
    pub fn bytes(&self) -> &[u8] {
        self.backing.allocation.mapped_slice().map_or(&[], |bytes| &bytes[..self.size as usize])
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.backing.allocation.mapped_slice_mut().unwrap_or_default()
    }
}

pub(super) const OVERLAY_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Texels {
    Rgba,
    Bc3,
    Bc7,
}

/// An image that shaders sample.
pub(crate) struct Image {
    pub(super) view: Owned<vk::ImageView>,
    pub(super) handle: Owned<vk::Image>,
    pub size: [u32; 3],
    pub(super) has_blocks: bool,
    _backing: Backing,
}

pub(super) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: vk::REMAINING_MIP_LEVELS,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

impl Image {
    /// Mipmapped; with `layers`, an array texture. The size and the format must be ones that the device has.
    pub fn new(
        device: &Arc<Device>,
        [width, height]: [u32; 2],
        layers: Option<u32>,
        texels: Texels,
        srgb: bool,
    ) -> Result<Self> {
        use vk::Format as F;
        let formats = [
            [F::R8G8B8A8_UNORM, F::R8G8B8A8_SRGB],
            [F::BC3_UNORM_BLOCK, F::BC3_SRGB_BLOCK],
            [F::BC7_UNORM_BLOCK, F::BC7_SRGB_BLOCK],
        ];
        let format = formats[texels as usize][usize::from(srgb)];
        let info =
            vk::ImageCreateInfo::default().mip_levels(width.max(height).ilog2() + 1).array_layers(layers.unwrap_or(1));
        let kind = if layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        Self::create(device, info.usage(vk::ImageUsageFlags::TRANSFER_DST), kind, format, [width, height, 1])
            .map(|image| Self { has_blocks: texels != Texels::Rgba, ..image })
    }

    /// Half floats, to be drawn into.
    pub fn overlay(device: &Arc<Device>, [width, height]: [u32; 2]) -> Result<Self> {
        let info =
            vk::ImageCreateInfo::default().mip_levels(1).array_layers(1).usage(vk::ImageUsageFlags::COLOR_ATTACHMENT);
        Self::create(device, info, vk::ImageViewType::TYPE_2D, OVERLAY_FORMAT, [width, height, 1])
    }

    /// A cube of two bytes a texel.
    pub fn volume(device: &Arc<Device>, side: u32) -> Result<Self> {
        let info =
            vk::ImageCreateInfo::default().mip_levels(1).array_layers(1).usage(vk::ImageUsageFlags::TRANSFER_DST);
        Self::create(device, info, vk::ImageViewType::TYPE_3D, vk::Format::R8G8_UNORM, [side; 3])
    }

    fn create(
        device: &Arc<Device>,
        info: vk::ImageCreateInfo,
        view_type: vk::ImageViewType,
        format: vk::Format,
        size: [u32; 3],
    ) -> Result<Self> {
        let info = info
            .image_type(if view_type == vk::ImageViewType::TYPE_3D {
                vk::ImageType::TYPE_3D
            } else {
                vk::ImageType::TYPE_2D
            })
            .format(format)
            .extent(vk::Extent3D { width: size[0], height: size[1], depth: size[2] })
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(info.usage | vk::ImageUsageFlags::SAMPLED);
        let raw = &device.raw;
        // SAFETY: every device has these formats, and the image is bound once, to memory that meets its requirements.
        unsafe {
            let handle = Owned::new(device, raw.create_image(&info, None), ash::Device::destroy_image)?;
            let backing = Backing::new(device, raw.get_image_memory_requirements(handle.raw), Memory::GpuOnly, false)?;
            raw.bind_image_memory(handle.raw, backing.allocation.memory(), backing.allocation.offset()).or_fail()?;
            let info = vk::ImageViewCreateInfo::default().image(handle.raw).view_type(view_type).format(format);
            let view = raw.create_image_view(&info.subresource_range(WHOLE_IMAGE), None);
            Ok(Self {
                view: Owned::new(device, view, ash::Device::destroy_image_view)?,
                handle,
                size,
                has_blocks: false,
                _backing: backing,
            })
        }
    }
}
