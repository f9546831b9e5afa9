//! The descriptor sets: a view's uniform block, the textures, and the images of the effects.

use std::sync::Arc;

use ash::vk;
use gleaner_assets::Wrap;

use super::device::{Device, Owned};
use super::{Buffer, Image};
use crate::Result;
use crate::error::OrFail;

pub(crate) struct Sampler(Owned<vk::Sampler>);

impl Sampler {
    /// Trilinear. Unless it is `nearest`, it has the device's anisotropy.
    pub fn new(device: &Arc<Device>, wrap: [Wrap; 2], nearest: bool) -> Result<Self> {
        // Anisotropic filtering blends even when it magnifies.
        Self::create(device, wrap, nearest, !nearest)
    }

    /// Trilinear.
    pub fn isotropic(device: &Arc<Device>, wrap: [Wrap; 2]) -> Result<Self> {
        Self::create(device, wrap, false, false)
    }

    fn create(device: &Arc<Device>, wrap: [Wrap; 2], nearest: bool, anisotropic: bool) -> Result<Self> {
        let [u, v] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        });
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(if nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR })
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .address_mode_u(u)
            .address_mode_v(v)
            .anisotropy_enable(device.adapter.anisotropy > 1.0 && anisotropic)
            .max_anisotropy(device.adapter.anisotropy)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: anisotropy is asked for only if it was enabled.
        Owned::new(device, unsafe { device.raw.create_sampler(&info, None) }, ash::Device::destroy_sampler).map(Self)
    }
}

/// The shape of a set whose bindings are all alike.
pub(super) struct SetLayout {
    pub handle: Owned<vk::DescriptorSetLayout>,
    size: vk::DescriptorPoolSize,
    bindless: bool,
}

impl SetLayout {
    /// With a `count` above 1 the binding is a bindless array: sparse, and written to while frames use other entries.
    pub fn new(device: &Arc<Device>, kind: vk::DescriptorType, bindings: u32, count: u32) -> Result<Self> {
        use vk::DescriptorBindingFlags as Flags;
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(count);
        let size = vk::DescriptorPoolSize { ty: kind, descriptor_count: bindings * count };
        let bindings: Vec<_> =
            (0..bindings).map(|index| binding.binding(index).stage_flags(vk::ShaderStageFlags::ALL)).collect();
        let flags = [Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING];
        let mut bindless = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        if count > 1 {
            info = info.flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL).push_next(&mut bindless);
        }
        // SAFETY: a bindless array is asked for only on devices that have the features.
        let created = unsafe { device.raw.create_descriptor_set_layout(&info, None) };
        let handle = Owned::new(device, created, ash::Device::destroy_descriptor_set_layout)?;
        Ok(Self { handle, size, bindless: count > 1 })
    }
}

pub(crate) struct DescriptorSet {
    pub(super) raw: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
}

impl DescriptorSet {
    pub(super) fn new(layout: &SetLayout) -> Result<Self> {
        let (device, sizes, layouts) = (&layout.handle.device, [layout.size], [layout.handle.raw]);
        let mut info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        if layout.bindless {
            info = info.flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND);
        }
        // SAFETY: the pool is made for exactly this set.
        unsafe {
            let pool = Owned::new(
                device,
                device.raw.create_descriptor_pool(&info, None),
                ash::Device::destroy_descriptor_pool,
            )?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
            Ok(Self { raw: device.raw.allocate_descriptor_sets(&info).or_fail()?[0], pool })
        }
    }

    pub(super) fn set_uniforms(&self, buffer: &Buffer) {
        let info = [vk::DescriptorBufferInfo::default().buffer(buffer.handle.raw).range(buffer.size)];
        self.write(
            vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::UNIFORM_BUFFER).buffer_info(&info),
        );
    }

    /// No frame in flight may use entry `index` of that `binding`.
    pub fn set_texture(&self, [binding, index]: [u32; 2], image: &Image, sampler: &Sampler) {
        let info = [vk::DescriptorImageInfo {
            sampler: sampler.0.raw,
            image_view: image.view.raw,
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        }];
        let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        self.write(write.dst_binding(binding).dst_array_element(index).image_info(&info));
    }

    fn write(&self, write: vk::WriteDescriptorSet) {
        // SAFETY: the write has the set's one descriptor type, and its entry is not in use.
        unsafe { self.pool.device.raw.update_descriptor_sets(&[write.dst_set(self.raw)], &[]) }
    }
}
