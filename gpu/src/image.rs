//! Images: textures, volumes, and those that a frame works in.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use ash::vk;

use crate::device::{Device, Owned};
use crate::error::Result;
use crate::memory::{Memory, Placement, Tiling};

/// What an image that a frame works in holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkFormat {
    /// Four half floats. It can be drawn into. GLSL calls it `rgba16f`.
    Color,
    /// Two half floats: `rg16f`.
    Pair,
    /// Ten bits of each channel and two more: `rgb10_a2`.
    TenBits,
    /// For the hardware's depth test alone.
    Depth,
}

impl WorkFormat {
    pub(crate) fn vulkan(self) -> vk::Format {
        match self {
            Self::Color => vk::Format::R16G16B16A16_SFLOAT,
            Self::Pair => vk::Format::R16G16_SFLOAT,
            Self::TenBits => vk::Format::A2B10G10R10_UNORM_PACK32,
            Self::Depth => vk::Format::D32_SFLOAT,
        }
    }

    fn usage(self) -> vk::ImageUsageFlags {
        use vk::ImageUsageFlags as Usage;
        match self {
            Self::Color => Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT,
            Self::Pair | Self::TenBits => Usage::SAMPLED | Usage::STORAGE,
            Self::Depth => Usage::DEPTH_STENCIL_ATTACHMENT,
        }
    }
}

/// Every mip and layer of an image of this format.
pub(crate) fn whole_image(format: vk::Format) -> vk::ImageSubresourceRange {
    let is_depth = format == WorkFormat::Depth.vulkan();
    vk::ImageSubresourceRange::default()
        .aspect_mask(if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR })
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

const TEXTURE_USAGE: vk::ImageUsageFlags =
    vk::ImageUsageFlags::from_raw(vk::ImageUsageFlags::TRANSFER_DST.as_raw() | vk::ImageUsageFlags::SAMPLED.as_raw());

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
    /// Whether it is filled by uploads, and not by passes.
    pub is_texture: bool,
    /// What the commands that have been recorded leave it in.
    layout: AtomicI32,
    _memory: Memory,
}

/// A handle to an image. Clones name the same image.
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
        let info = flat_image(shape.size, format, TEXTURE_USAGE).mip_levels(width.max(height).ilog2() + 1);
        Self::create(device, "texture", info, vk::ImageViewType::TYPE_2D)
    }

    /// A cube of two bytes a texel, to be filled likewise.
    pub fn volume(device: &Arc<Device>, name: &'static str, side: u32) -> Result<Self> {
        let info = flat_image([side; 2], vk::Format::R8G8_UNORM, TEXTURE_USAGE)
            .image_type(vk::ImageType::TYPE_3D)
            .extent(vk::Extent3D { width: side, height: side, depth: side });
        Self::create(device, name, info, vk::ImageViewType::TYPE_3D)
    }

    /// For passes to write. It starts undefined.
    pub fn for_work(device: &Arc<Device>, name: &'static str, format: WorkFormat, size: [u32; 2]) -> Result<Self> {
        Self::create(device, name, flat_image(size, format.vulkan(), format.usage()), vk::ImageViewType::TYPE_2D)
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
        let is_texture = info.usage == TEXTURE_USAGE;
        let families = device.sharing_families().filter(|_| is_texture);
        let info = match &families {
            Some(families) => info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families),
            None => info,
        };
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
                .subresource_range(whole_image(info.format));
            let view = Owned::new(device, raw.create_image_view(&view_info, None), ash::Device::destroy_image_view)?;
            let image = RawImage {
                name,
                view,
                handle,
                extent: info.extent,
                format: info.format,
                is_texture,
                layout: AtomicI32::new(vk::ImageLayout::UNDEFINED.as_raw()),
                _memory: memory,
            };
            Ok(Self(Arc::new(image)))
        }
    }
}

impl RawImage {
    pub fn layout(&self) -> vk::ImageLayout {
        vk::ImageLayout::from_raw(self.layout.load(Ordering::Relaxed))
    }

    pub fn set_layout(&self, layout: vk::ImageLayout) {
        self.layout.store(layout.as_raw(), Ordering::Relaxed);
    }

    /// The one that shaders read it in.
    pub fn shader_layout(&self) -> vk::ImageLayout {
        if self.is_texture { vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL } else { vk::ImageLayout::GENERAL }
    }

    /// Texels along each side of what is stored together.
    pub fn block_side(&self) -> u32 {
        match self.format {
            vk::Format::R8G8_UNORM | vk::Format::R8G8B8A8_UNORM | vk::Format::R8G8B8A8_SRGB => 1,
            _ => 4,
        }
    }

    pub fn mip_extent(&self, mip: u32) -> vk::Extent3D {
        let shrunk = |side: u32| (side >> mip).max(1);
        vk::Extent3D {
            width: shrunk(self.extent.width),
            height: shrunk(self.extent.height),
            depth: shrunk(self.extent.depth),
        }
    }

    /// Of a texture or a volume.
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
        .usage(usage)
}
