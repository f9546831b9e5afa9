//! Descriptor sets. Every pipeline has the same four: a pass's parameters, the texture table, the images that the
//! pass samples, and those that it writes.

use std::sync::Arc;

use ash::vk;

use crate::buffer::RawBuffer;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::image::Image;
use crate::sampler::Sampler;

pub(crate) const PARAMETER_SET: u32 = 0;
pub(crate) const TEXTURE_SET: u32 = 1;
pub(crate) const IMAGE_SET: u32 = 2;
pub(crate) const STORAGE_IMAGE_SET: u32 = 3;
/// The most that a pass's parameters can take.
pub(crate) const PARAMETER_BYTES: u64 = 2048;
/// The most images that one pass can sample, besides the texture table, and the most that it can write.
pub(crate) const IMAGES_PER_PASS: u32 = 4;

/// The shape of a set whose bindings are all alike.
pub(crate) struct SetLayout {
    pub handle: Owned<vk::DescriptorSetLayout>,
    pool_size: vk::DescriptorPoolSize,
    pool_flags: vk::DescriptorPoolCreateFlags,
}

impl SetLayout {
    pub fn for_parameters(device: &Arc<Device>) -> Result<Self> {
        Self::plain(device, vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 1)
    }

    pub fn for_images(device: &Arc<Device>) -> Result<Self> {
        Self::plain(device, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, IMAGES_PER_PASS)
    }

    pub fn for_storage_images(device: &Arc<Device>) -> Result<Self> {
        Self::plain(device, vk::DescriptorType::STORAGE_IMAGE, IMAGES_PER_PASS)
    }

    /// On a bindless device, a sparse array that is written to while frames use other entries.
    pub fn for_textures(device: &Arc<Device>) -> Result<Self> {
        use vk::DescriptorBindingFlags as Flags;
        let kind = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
        if !device.capabilities().bindless {
            return Self::plain(device, kind, 1);
        }
        let count = device.capabilities().most_textures;
        let bindings = [binding(kind).descriptor_count(count)];
        let flags = [Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING];
        let mut binding_flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .bindings(&bindings)
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .push_next(&mut binding_flags);
        // SAFETY: the device has the features of a bindless array.
        let created = unsafe { device.raw.create_descriptor_set_layout(&info, None) };
        Ok(Self {
            handle: Owned::new(device, created, ash::Device::destroy_descriptor_set_layout)?,
            pool_size: vk::DescriptorPoolSize { ty: kind, descriptor_count: count },
            pool_flags: vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND,
        })
    }

    fn plain(device: &Arc<Device>, kind: vk::DescriptorType, count: u32) -> Result<Self> {
        let bindings: Vec<_> = (0..count).map(|index| binding(kind).binding(index)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: every device has this many descriptors of these kinds.
        let created = unsafe { device.raw.create_descriptor_set_layout(&info, None) };
        Ok(Self {
            handle: Owned::new(device, created, ash::Device::destroy_descriptor_set_layout)?,
            pool_size: vk::DescriptorPoolSize { ty: kind, descriptor_count: count },
            pool_flags: vk::DescriptorPoolCreateFlags::empty(),
        })
    }
}

fn binding(kind: vk::DescriptorType) -> vk::DescriptorSetLayoutBinding<'static> {
    vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(kind)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::ALL)
}

/// Where in a set an image goes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub binding: u32,
    pub index: u32,
}

/// A set in a pool of its own.
pub(crate) struct DescriptorSet {
    pub raw: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
}

impl DescriptorSet {
    pub fn new(layout: &SetLayout) -> Result<Self> {
        let device = &layout.handle.device;
        let sizes = [layout.pool_size];
        let layouts = [layout.handle.raw];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes).flags(layout.pool_flags);
        // SAFETY: the pool is made for exactly this set.
        unsafe {
            let created = device.raw.create_descriptor_pool(&info, None);
            let pool = Owned::new(device, created, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
            Ok(Self { raw: device.raw.allocate_descriptor_sets(&info)?[0], pool })
        }
    }

    /// Each pass then chooses its part of `buffer` by an offset.
    pub fn set_parameters(&self, buffer: &RawBuffer) {
        let info = [vk::DescriptorBufferInfo::default().buffer(buffer.handle.raw).range(PARAMETER_BYTES)];
        let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC);
        self.write(write.buffer_info(&info));
    }

    /// No frame in flight may use that place.
    pub fn set_image(&self, place: Place, image: &Image, sampler: &Sampler) {
        let info = [vk::DescriptorImageInfo {
            sampler: sampler.0.raw,
            image_view: image.0.view.raw,
            image_layout: image.0.shader_layout(),
        }];
        let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        self.write(write.dst_binding(place.binding).dst_array_element(place.index).image_info(&info));
    }

    /// Likewise.
    pub fn set_storage_image(&self, binding: u32, image: &Image) {
        let info =
            [vk::DescriptorImageInfo::default().image_view(image.0.view.raw).image_layout(vk::ImageLayout::GENERAL)];
        let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::STORAGE_IMAGE);
        self.write(write.dst_binding(binding).image_info(&info));
    }

    fn write(&self, write: vk::WriteDescriptorSet) {
        // SAFETY: the write has the set's one descriptor type, and its entry is not in use.
        unsafe { self.pool.device.raw.update_descriptor_sets(&[write.dst_set(self.raw)], &[]) }
    }
}
