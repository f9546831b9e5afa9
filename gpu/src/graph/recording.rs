//! A frame while it is recorded: what every kind of pass does before its own commands.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Masks, Resource, Stages, Use};
use super::commands::Commands;
use super::counters::Counters;
use super::description::FrameDescription;
use super::parameters::Encode;
use super::staging::StagedParameters;
use super::transients::Transients;
use crate::buffer::{Buffer, Region};
use crate::descriptors::{DescriptorSet, IMAGE_SET, IMAGES_PER_PASS, PARAMETER_SET, Place, TEXTURE_SET};
use crate::device::Device;
use crate::error::Result;
use crate::image::{Image, WHOLE_IMAGE};
use crate::pipelines::{Pipelines, Shaders};

const EVERYTHING: Masks = Masks {
    stages: vk::PipelineStageFlags2::ALL_COMMANDS,
    reads: vk::AccessFlags2::MEMORY_READ,
    writes: vk::AccessFlags2::MEMORY_WRITE,
};
const HOST: Masks =
    Masks { stages: vk::PipelineStageFlags2::HOST, reads: vk::AccessFlags2::HOST_READ, writes: vk::AccessFlags2::NONE };

/// A change of a whole image's layout.
#[derive(Clone, Copy)]
pub(crate) struct Transition {
    pub image: vk::Image,
    pub from: vk::ImageLayout,
    pub to: vk::ImageLayout,
}

/// A pipeline and the sets that it runs with.
#[derive(Clone, Copy)]
pub(crate) struct Bindings {
    pub pipeline: vk::Pipeline,
    parameters: StagedParameters,
    textures: Option<vk::DescriptorSet>,
    images: Option<vk::DescriptorSet>,
}

/// One frame's passes, from [`begin`](Self::begin) to [`submit`](Self::submit).
///
/// A pass sees all that earlier passes wrote to what it declares, in this frame or before. Its name is its timer's and
/// its label's. If a graph is dropped without being submitted, only the passes before a very large upload may have run.
pub struct Graph<'a> {
    pub(crate) commands: &'a mut Commands,
    pub(crate) pipelines: &'a mut Pipelines,
    transients: &'a mut Transients,
    /// What the next pass has declared so far.
    uses: Vec<Use>,
    transitions: Vec<Transition>,
    /// The images that have been drawn into, and not sampled since.
    drawn_images: Vec<vk::Image>,
    /// While this is set, every pass goes under it.
    group: Option<&'static str>,
    description: Option<&'a mut FrameDescription>,
    pub(crate) draw_calls: u32,
}

impl<'a> Graph<'a> {
    /// Starts a frame, once the last one in `commands` has ended. Its first stretch is timed under `first_name`.
    pub fn begin(
        first_name: &'static str,
        commands: &'a mut Commands,
        pipelines: &'a mut Pipelines,
        transients: &'a mut Transients,
    ) -> Result<Self> {
        commands.begin()?;
        commands.timers.enter(commands.raw, first_name);
        let mut graph = Self {
            commands,
            pipelines,
            transients,
            uses: Vec::new(),
            transitions: Vec::new(),
            drawn_images: Vec::new(),
            group: None,
            description: None,
            draw_calls: 0,
        };
        // A frame waits for the whole of the one before, so hazards need no tracking from frame to frame.
        graph.record_barrier(EVERYTHING, EVERYTHING);
        Ok(graph)
    }

    /// Adds every pass from here on to `description`.
    pub fn describe_in(&mut self, description: &'a mut FrameDescription) {
        self.description = Some(description);
    }

    /// The device that the frame will run on.
    pub fn device(&self) -> &Arc<Device> {
        self.commands.device()
    }

    /// The device's pipelines.
    pub fn pipelines(&self) -> &Pipelines {
        self.pipelines
    }

    /// Draw commands so far. An indirect one may draw nothing.
    pub fn draw_calls(&self) -> u32 {
        self.draw_calls
    }

    /// Room for `length` values, which start undefined and last until the next frame begins.
    pub fn buffer<T: Pod>(&mut self, name: &'static str, length: usize) -> Result<Buffer<T>> {
        self.transients.buffer(self.commands.device(), name, length)
    }

    /// Likewise, an image of half floats to draw into.
    pub fn image(&mut self, name: &'static str, size: [u32; 2]) -> Result<Image> {
        self.transients.image(self.commands.device(), name, size)
    }

    /// A small record that starts as `initial`, and that the CPU can read when the frame has ended.
    pub fn counters<T: Pod>(&mut self, name: &'static str, initial: T) -> Result<Counters<T>> {
        self.commands.counters.add(name, initial)
    }

    /// Keeps `object` until this frame, and so every earlier one, has ended. What a pass declares is kept unasked.
    pub fn keep(&mut self, object: impl Any + Send + Sync) {
        self.commands.kept.push(Arc::new(object));
    }

    /// Times and labels all the passes that `record` adds as one.
    pub fn group<T>(&mut self, name: &'static str, record: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.group;
        self.group = outer.or(Some(name));
        let result = record(self);
        self.group = outer;
        result
    }

    /// Starts the frame on the GPU. [`Commands::wait`] gives its results.
    pub fn submit(self) -> Result<()> {
        self.end(None)
    }

    pub(crate) fn end(mut self, window_drawn: Option<vk::Semaphore>) -> Result<()> {
        self.commands.timers.end_stretch(self.commands.raw);
        self.record_barrier(EVERYTHING, Stages::TRANSFER.masks());
        self.commands.counters.end(self.commands.raw);
        self.record_barrier(EVERYTHING, HOST);
        self.transients.end_frame();
        self.pipelines.unused.clear();
        self.commands.submit(window_drawn)
    }

    /// Copies `parts`, one after another, to where a copy can read them. That copy must be the next command.
    pub(crate) fn stage_for_copy(&mut self, name: &'static str, parts: &[&[u8]]) -> Result<Region> {
        if !self.commands.staging.has_room_for(parts.iter().map(|part| part.len() as u64).sum()) {
            self.commands.flush()?;
            self.record_barrier(EVERYTHING, EVERYTHING);
        }
        let device = self.device().clone();
        self.commands.staging.write(&device, name, parts)
    }

    pub(crate) fn vulkan(&self) -> &ash::Device {
        &self.commands.device().raw
    }

    /// Adds to what the next pass declares.
    pub(crate) fn declare(&mut self, region: &Region, stage: Stages, access: Access) {
        let resource = Resource::Buffer { address: region.address() };
        if !self.commands.hazards.knows(resource) {
            self.commands.kept.push(region.buffer.clone());
        }
        self.uses.push(Use { resource, name: region.name, stage, access });
    }

    /// Declares that the next pass clears `image` and draws into it.
    pub(crate) fn declare_attachment(&mut self, image: &Image) {
        let raw = image.0.handle.raw;
        self.declare_image(image, Stages::ATTACHMENT, Access::Write);
        self.transitions.push(Transition {
            image: raw,
            from: vk::ImageLayout::UNDEFINED,
            to: vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        });
        self.drawn_images.retain(|&other| other != raw);
        self.drawn_images.push(raw);
    }

    fn declare_sampled(&mut self, image: &Image, stage: Stages) {
        let raw = image.0.handle.raw;
        self.declare_image(image, stage, Access::Read);
        if let Some(index) = self.drawn_images.iter().position(|&other| other == raw) {
            self.drawn_images.swap_remove(index);
            self.transitions.push(Transition {
                image: raw,
                from: vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
                to: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            });
        }
    }

    fn declare_image(&mut self, image: &Image, stage: Stages, access: Access) {
        self.commands.kept.push(image.0.clone());
        self.uses.push(Use { resource: Resource::Image(image.0.handle.raw), name: image.0.name, stage, access });
    }

    /// Encodes a pass's parameters, declares what they name, and finds its pipeline.
    pub(crate) fn prepare(&mut self, parameters: &impl Encode, shaders: &Shaders, stage: Stages) -> Result<Bindings> {
        let mut encoder = std::mem::take(&mut self.commands.encoder);
        encoder.restart(parameters, self.commands.counters.blank_address());
        let pipeline = self.pipelines.get(shaders, encoder.constants)?;
        let mut bindings = Bindings {
            pipeline: pipeline.raw,
            parameters: self.commands.parameters.write(&self.pipelines.parameter_layout, &encoder.bytes)?,
            textures: None,
            images: None,
        };
        self.commands.kept.push(pipeline);
        for used in encoder.buffers.drain(..) {
            self.declare(&used.region, stage, used.access);
        }
        if let Some(table) = encoder.textures.take() {
            bindings.textures = Some(table.0.raw);
            self.commands.kept.push(table.0);
        }
        if let Some(first) = encoder.images.first() {
            let set = DescriptorSet::new(&self.pipelines.image_layout)?;
            // Mesa 22.3 reads every binding of a set, so those that the pass leaves out repeat its first image.
            for binding in 0..IMAGES_PER_PASS {
                let used = encoder.images.iter().find(|used| used.binding == binding).unwrap_or(first);
                set.set_image(Place { binding, index: 0 }, &used.image, &self.pipelines.sampler);
            }
            for used in encoder.images.drain(..) {
                self.declare_sampled(&used.image, stage);
            }
            bindings.images = Some(set.raw);
            self.keep(set);
            self.commands.kept.push(self.pipelines.sampler.clone());
        }
        self.commands.encoder = encoder;
        Ok(bindings)
    }

    /// Starts the pass that has been declared: its timer, its label, and the barrier that it needs.
    pub(crate) fn begin_pass(&mut self, name: &'static str) {
        let name = self.group.unwrap_or(name);
        let is_new_stretch = self.commands.timers.enter(self.commands.raw, name);
        if let Some(description) = &mut self.description {
            description.add_pass(name, &self.uses);
        }
        let barrier = self.commands.hazards.add_pass(&self.uses);
        self.uses.clear();
        if let Some(barrier) = barrier {
            self.record_barrier(barrier.source.masks(), barrier.destination.masks());
        } else if !self.transitions.is_empty() {
            self.record_barrier(Masks::default(), Masks::default());
        } else if is_new_stretch && self.device().profile().separates_timers {
            self.record_barrier(EVERYTHING, EVERYTHING);
        }
    }

    /// Changes an image's layout now, after all that came before and before all that follows.
    pub(crate) fn transition(&mut self, transition: Transition) {
        self.transitions.push(transition);
        self.record_barrier(Masks::default(), Masks::default());
    }

    /// The transitions that are waiting go with it.
    fn record_barrier(&mut self, source: Masks, destination: Masks) {
        let memory = (!source.stages.is_empty()).then(|| {
            vk::MemoryBarrier2::default()
                .src_stage_mask(source.stages)
                .src_access_mask(source.writes)
                .dst_stage_mask(destination.stages)
                .dst_access_mask(destination.reads | destination.writes)
        });
        let image_barrier = |transition: Transition| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(EVERYTHING.stages)
                .src_access_mask(EVERYTHING.writes)
                .dst_stage_mask(EVERYTHING.stages)
                .dst_access_mask(EVERYTHING.reads | EVERYTHING.writes)
                .old_layout(transition.from)
                .new_layout(transition.to)
                .image(transition.image)
                .subresource_range(WHOLE_IMAGE)
        };
        let images: Vec<_> = self.transitions.drain(..).map(image_barrier).collect();
        let info = vk::DependencyInfo::default().memory_barriers(memory.as_slice()).image_memory_barriers(&images);
        // SAFETY: recording, outside rendering; each image is in the layout that its transition starts from.
        unsafe { self.vulkan().cmd_pipeline_barrier2(self.commands.raw, &info) }
    }

    pub(crate) fn bind(&self, point: vk::PipelineBindPoint, bindings: &Bindings) {
        let commands = self.commands.raw;
        let bind_set = |index: u32, set: vk::DescriptorSet, offsets: &[u32]| {
            let layout = self.pipelines.layout.raw;
            // SAFETY: recording; the set was made for this place in the shared layout, and the frame keeps it.
            unsafe { self.vulkan().cmd_bind_descriptor_sets(commands, point, layout, index, &[set], offsets) }
        };
        // SAFETY: recording; the frame keeps the pipeline.
        unsafe { self.vulkan().cmd_bind_pipeline(commands, point, bindings.pipeline) }
        bind_set(PARAMETER_SET, bindings.parameters.set, &[bindings.parameters.offset]);
        if let Some(set) = bindings.textures {
            bind_set(TEXTURE_SET, set, &[]);
        }
        if let Some(set) = bindings.images {
            bind_set(IMAGE_SET, set, &[]);
        }
        if self.device().capabilities().is_software && self.pipelines.unused.contains(&bindings.pipeline) {
            self.stop_recompiling(point, bindings.pipeline);
        }
    }

    /// Whenever a pipeline is bound with new uniforms, Mesa 22.3's lavapipe compiles it again with their values folded
    /// in, which takes up to 20 ms. It stops for good once that has gained it little. Binding the pipeline a second
    /// time with no new uniforms, after a command that does nothing, brings that about.
    fn stop_recompiling(&self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        let commands = self.commands.raw;
        // SAFETY: recording, with the pipeline and its sets bound, and rendering if it is one that draws.
        unsafe {
            if point == vk::PipelineBindPoint::COMPUTE {
                self.vulkan().cmd_dispatch(commands, 0, 0, 0);
            } else {
                self.vulkan().cmd_draw(commands, 0, 0, 0, 0);
            }
            self.vulkan().cmd_bind_pipeline(commands, point, pipeline);
        }
    }
}
