//! Images: textures, volumes, and targets that are drawn into.

use std::sync::Arc;

use ash::vk;

use crate::device::{Device, Owned};
use crate::error::Result;
use crate::memory::{Memory, Placement, Tiling};

/// Of every image that is drawn into.
pub(crate) const TARGET_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

pub(crate) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: vk::REMAINING_MIP_LEVELS,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

/// How a texture's texels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelFormat {
    /// Four bytes each.
    Rgba,
    /// Blocks of 4 × 4 in 16 bytes, with a separate alpha.
    Bc3,
    /// Blocks of 4 × 4 in 16 bytes.
    Bc7,
}

/// What a texture is like. The size and the format must be ones that the device has.
#[derive(Clone, Copy, Debug)]
pub struct TextureShape {
    /// Of its finest mip. It has every mip down to one texel.
    pub size: [u32; 2],
    /// For an array texture.
    pub layers: Option<u32>,
    /// How its texels are stored.
    pub format: TexelFormat,
    /// Whether its colours are sRGB.
    pub srgb: bool,
}

pub(crate) struct RawImage {
    pub name: &'static str,
    pub view: Owned<vk::ImageView>,
    pub handle: Owned<vk::Image>,
    pub extent: vk::Extent3D,
    pub format: vk::Format,
    _memory: Memory,
}

/// A handle to an image that shaders sample. Clones name the same image.
#[derive(Clone)]
pub struct Image(pub(crate) Arc<RawImage>);

impl Image {
    /// A texture, to be filled by [`Graph::fill_image`](crate::Graph::fill_image).
    pub fn texture(device: &Arc<Device>, shape: TextureShape) -> Result<Self> {
        let format = match (shape.format, shape.srgb) {
            (TexelFormat::Rgba, false) => vk::Format::R8G8B8A8_UNORM,
            (TexelFormat::Rgba, true) => vk::Format::R8G8B8A8_SRGB,
            (TexelFormat::Bc3, false) => vk::Format::BC3_UNORM_BLOCK,
            (TexelFormat::Bc3, true) => vk::Format::BC3_SRGB_BLOCK,
            (TexelFormat::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
            (TexelFormat::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        };
        let [width, height] = shape.size;
        let info = flat_image(shape.size, format, vk::ImageUsageFlags::TRANSFER_DST)
            .mip_levels(width.max(height).ilog2() + 1)
            .array_layers(shape.layers.unwrap_or(1));
        let view = if shape.layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        Self::create(device, "texture", info, view)
    }

    /// A cube of two bytes a texel, to be filled likewise.
    pub fn volume(device: &Arc<Device>, name: &'static str, side: u32) -> Result<Self> {
        let info = flat_image([side; 2], vk::Format::R8G8_UNORM, vk::ImageUsageFlags::TRANSFER_DST)
            .image_type(vk::ImageType::TYPE_3D)
            .extent(vk::Extent3D { width: side, height: side, depth: side });
        Self::create(device, name, info, vk::ImageViewType::TYPE_3D)
    }

    /// Half floats, to be drawn into.
    pub(crate) fn target(device: &Arc<Device>, name: &'static str, size: [u32; 2]) -> Result<Self> {
        let info = flat_image(size, TARGET_FORMAT, vk::ImageUsageFlags::COLOR_ATTACHMENT);
        Self::create(device, name, info, vk::ImageViewType::TYPE_2D)
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.0.extent.width, self.0.extent.height]
    }

    fn create(
        device: &Arc<Device>,
        name: &'static str,
        info: vk::ImageCreateInfo,
        view_type: vk::ImageViewType,
    ) -> Result<Self> {
        let raw = &device.raw;
        // SAFETY: the device has the format, and the image is bound once, to memory that meets its requirements.
        unsafe {
            let handle = Owned::new(device, raw.create_image(&info, None), ash::Device::destroy_image)?;
            let requirements = raw.get_image_memory_requirements(handle.raw);
            let memory = Memory::new(device, requirements, Placement::Device, Tiling::Optimal)?;
            raw.bind_image_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())?;
            let view_info = vk::ImageViewCreateInfo::default()
                .image(handle.raw)
                .view_type(view_type)
                .format(info.format)
                .subresource_range(WHOLE_IMAGE);
            let view = Owned::new(device, raw.create_image_view(&view_info, None), ash::Device::destroy_image_view)?;
            let image = RawImage { name, view, handle, extent: info.extent, format: info.format, _memory: memory };
            Ok(Self(Arc::new(image)))
        }
    }
}

impl RawImage {
    pub fn mip_extent(&self, mip: u32) -> vk::Extent3D {
        let shrunk = |side: u32| (side >> mip).max(1);
        vk::Extent3D {
            width: shrunk(self.extent.width),
            height: shrunk(self.extent.height),
            depth: shrunk(self.extent.depth),
        }
    }

    /// Of one layer of a texture or a volume.
    pub fn mip_bytes(&self, mip: u32) -> usize {
        let vk::Extent3D { width, height, depth } = self.mip_extent(mip);
        let texels = width as usize * height as usize * depth as usize;
        match self.format {
            vk::Format::R8G8_UNORM => 2 * texels,
            vk::Format::R8G8B8A8_UNORM | vk::Format::R8G8B8A8_SRGB => 4 * texels,
            _ => 16 * width.div_ceil(4) as usize * height.div_ceil(4) as usize,
        }
    }
}

fn flat_image(size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(vk::Extent3D { width: size[0], height: size[1], depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | vk::ImageUsageFlags::SAMPLED)
}
