//! Writes barriers and bindings into a command buffer.

use std::sync::Arc;

use ash::vk;

use super::barriers::Masks;
use super::staging::StagedParameters;
use crate::descriptors::{IMAGE_SET, PARAMETER_SET, STORAGE_IMAGE_SET, TEXTURE_SET};
use crate::device::Device;
use crate::image::{RawImage, whole_image};
use crate::pipeline::Pipeline;

/// A change of a whole image's layout.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub image: vk::Image,
    pub format: vk::Format,
    pub from: vk::ImageLayout,
    pub to: vk::ImageLayout,
}

impl Transition {
    /// `None` if the image is in that layout already. From now on it counts as being so.
    pub fn of(image: &RawImage, to: vk::ImageLayout) -> Option<Self> {
        let from = image.layout();
        image.set_layout(to);
        (from != to).then_some(Self { image: image.handle.raw, format: image.format, from, to })
    }
}

/// A pipeline and the sets that it runs with.
pub(crate) struct Bindings {
    pub pipeline: Arc<Pipeline>,
    /// Whether no earlier frame has used the pipeline.
    pub is_new: bool,
    pub layout: vk::PipelineLayout,
    pub parameters: StagedParameters,
    pub textures: Option<vk::DescriptorSet>,
    pub images: Option<vk::DescriptorSet>,
    pub storage_images: Option<vk::DescriptorSet>,
}

/// A command buffer that is being recorded. The frame keeps alive all that is recorded into it.
pub(crate) struct Recorder<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
}

impl Recorder<'_> {
    pub fn vulkan(&self) -> &ash::Device {
        &self.device.raw
    }

    /// Outside rendering. The `transitions` take place between the two sides.
    pub fn barrier(&self, source: Masks, destination: Masks, transitions: &[Transition]) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(source.stages)
            .src_access_mask(source.writes)
            .dst_stage_mask(destination.stages)
            .dst_access_mask(destination.reads | destination.writes)];
        let image_barrier = |transition: &Transition| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(source.stages)
                .src_access_mask(source.writes)
                .dst_stage_mask(destination.stages)
                .dst_access_mask(destination.reads | destination.writes)
                .old_layout(transition.from)
                .new_layout(transition.to)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(transition.image)
                .subresource_range(whole_image(transition.format))
        };
        let images: Vec<_> = transitions.iter().map(image_barrier).collect();
        let info = vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(&images);
        // SAFETY: recording, outside rendering; each image is in the layout that its transition starts from.
        unsafe { self.vulkan().cmd_pipeline_barrier2(self.commands, &info) }
    }

    pub fn bind(&self, point: vk::PipelineBindPoint, bindings: &Bindings) {
        let bind_set = |index: u32, set: vk::DescriptorSet, offsets: &[u32]| {
            // SAFETY: recording; the set was made for this place in the shared layout, and the frame keeps it.
            unsafe {
                self.vulkan().cmd_bind_descriptor_sets(self.commands, point, bindings.layout, index, &[set], offsets)
            }
        };
        // SAFETY: recording; the frame keeps the pipeline.
        unsafe { self.vulkan().cmd_bind_pipeline(self.commands, point, bindings.pipeline.raw()) }
        bind_set(PARAMETER_SET, bindings.parameters.set, &[bindings.parameters.offset]);
        if let Some(set) = bindings.textures {
            bind_set(TEXTURE_SET, set, &[]);
        }
        if let Some(set) = bindings.images {
            bind_set(IMAGE_SET, set, &[]);
        }
        if let Some(set) = bindings.storage_images {
            bind_set(STORAGE_IMAGE_SET, set, &[]);
        }
        // Every lavapipe that needs this is too old to have mesh shaders.
        if bindings.is_new && self.device.capabilities().is_software && self.device.mesh_shaders.is_none() {
            self.stop_recompiling(point, bindings.pipeline.raw());
        }
    }

    /// Whenever a pipeline is bound with new uniforms, Mesa 22.3's lavapipe compiles it again with their values folded
    /// in, which takes up to 20 ms. It stops for good once that has gained it little. Binding the pipeline a second
    /// time with no new uniforms, after a command that does nothing, brings that about.
    fn stop_recompiling(&self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        // SAFETY: recording, with the pipeline and its sets bound, and rendering if it is one that draws.
        unsafe {
            if point == vk::PipelineBindPoint::COMPUTE {
                self.vulkan().cmd_dispatch(self.commands, 0, 0, 0);
            } else {
                self.vulkan().cmd_draw(self.commands, 0, 0, 0, 0);
            }
            self.vulkan().cmd_bind_pipeline(self.commands, point, pipeline);
        }
    }
}
