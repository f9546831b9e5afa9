//! A frame while its passes are gathered: what every kind of pass does besides its own commands.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Resource, Stages, Use};
use super::commands::Commands;
use super::counters::Counters;
use super::description::FrameDescription;
use super::parameters::{Encode, ImageUse};
use super::recorder::{Bindings, Recorder};
use super::schedule::{Declared, Layout, Schedule, Work};
use super::submissions::Links;
use super::transients::Transients;
use crate::buffer::{Buffer, Region};
use crate::descriptors::{DescriptorSet, IMAGES_PER_PASS, Place};
use crate::device::Device;
use crate::error::Result;
use crate::image::{Image, WorkFormat};
use crate::pipeline::{Recipe, Shaders};
use crate::pipelines::Pipelines;

/// One frame's passes, from [`begin`](Self::begin) to [`submit`](Self::submit).
///
/// A pass sees all that earlier passes wrote to what it declares, in this frame or before. Its name is its timer's and
/// its label's. If a graph is dropped without being submitted, only the passes before a very large upload may have run.
pub struct Graph<'a> {
    pub(crate) commands: &'a mut Commands,
    pub(crate) pipelines: &'a mut Pipelines,
    transients: &'a mut Transients,
    schedule: Schedule,
    /// What the next pass has declared so far.
    declared: Declared,
    /// While this is set, every pass goes under it.
    group: Option<&'static str>,
    /// While this is set, every pass ends its submission.
    are_long: bool,
    /// The frame's own bookkeeping is timed under this.
    first_name: &'static str,
    description: Option<&'a mut FrameDescription>,
    pub(crate) draw_calls: u32,
    /// Whether a pass that is not yet on its way reads the upload ring.
    pub(crate) reads_ring: bool,
    /// Whether the last passes have been recorded.
    is_recorded: bool,
}

impl<'a> Graph<'a> {
    /// Starts a frame, once the last one in `commands` has ended. Its first stretch is timed under `first_name`.
    pub fn begin(
        first_name: &'static str,
        commands: &'a mut Commands,
        pipelines: &'a mut Pipelines,
        transients: &'a mut Transients,
    ) -> Result<Self> {
        commands.begin(first_name)?;
        Ok(Self {
            commands,
            pipelines,
            transients,
            schedule: Schedule::default(),
            declared: Declared::default(),
            group: None,
            are_long: false,
            first_name,
            description: None,
            draw_calls: 0,
            reads_ring: false,
            is_recorded: false,
        })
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

    /// Likewise, an image.
    pub fn image(&mut self, name: &'static str, format: WorkFormat, size: [u32; 2]) -> Result<Image> {
        self.transients.image(self.commands.device(), name, format, size)
    }

    /// A small record that starts as `initial`, and that the CPU can read when the frame has ended.
    pub fn counters<T: Pod>(&mut self, name: &'static str, initial: T) -> Result<Counters<T>> {
        let counters = self.commands.counters.add(name, initial)?;
        // One copy sets all of them, in the first step.
        let setting = use_of(&counters.buffer.region, Stages::TRANSFER, Access::Write);
        self.schedule.add(Declared { uses: vec![setting], ..Declared::default() }, None);
        Ok(counters)
    }

    /// Keeps `object` until this frame, and so every earlier one, has ended. What a pass declares is kept unasked.
    pub fn keep(&mut self, object: impl Any + Send + Sync) {
        self.commands.kept.push(Arc::new(object));
    }

    /// Times and labels all the passes that `add_passes` adds as one.
    pub fn group<T>(&mut self, name: &'static str, add_passes: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.group;
        self.group = outer.or(Some(name));
        let result = add_passes(self);
        self.group = outer;
        result
    }

    /// If the passes that `add_passes` adds `are_long`, no two share a submission. A system resets a GPU that takes
    /// more than a few seconds over one.
    pub fn apart<T>(&mut self, are_long: bool, add_passes: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.are_long;
        self.are_long |= are_long;
        let result = add_passes(self);
        self.are_long = outer;
        result
    }

    /// Starts the frame on the GPU. [`Commands::wait`] gives its results.
    pub fn submit(mut self) -> Result<()> {
        self.record_last_passes()?;
        self.commands.end(&[], Links::default())
    }

    /// Waits until every pass's pipeline is compiled, and says how long that took.
    pub fn await_pipelines(&mut self) -> Result<Duration> {
        let began = Instant::now();
        self.pipelines.await_requested()?;
        Ok(began.elapsed())
    }

    /// Records every pass, and the copy that brings the counters back. No pass may be added after it. Submitting does
    /// this too, unless a caller that times the recording has.
    pub fn record_last_passes(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_recorded, true) {
            return Ok(());
        }
        let regions = &self.commands.counters.regions;
        if !regions.is_empty() {
            let uses = regions.iter().map(|region| use_of(region, Stages::TRANSFER, Access::Read)).collect();
            let record = Box::new(self.commands.counters.bring_back());
            let work = Work { name: self.first_name, is_long: false, record };
            self.schedule.add(Declared { uses, ..Declared::default() }, Some(work));
        }
        self.transients.end_frame();
        self.record_passes()
    }

    /// Records the passes that have been added so far.
    pub(crate) fn record_passes(&mut self) -> Result<()> {
        self.pipelines.await_requested()?;
        self.commands.counters.set_new(self.commands.main.recorder()?.commands);
        for step in std::mem::take(&mut self.schedule).into_steps() {
            self.commands.record_step(step)?;
        }
        Ok(())
    }

    /// Adds the pass that has been declared.
    pub(crate) fn add_pass(&mut self, name: &'static str, record: impl FnOnce(&Recorder) + 'static) {
        let name = self.group.unwrap_or(name);
        if let Some(description) = &mut self.description {
            description.add_pass(name, &self.declared.uses);
        }
        let work = Work { name, is_long: self.are_long, record: Box::new(record) };
        self.schedule.add(std::mem::take(&mut self.declared), Some(work));
    }

    /// Adds to what the next pass declares.
    pub(crate) fn declare(&mut self, region: &Region, stage: Stages, access: Access) {
        region.buffer.touch();
        self.commands.kept.push(region.buffer.clone());
        self.declared.uses.push(use_of(region, stage, access));
    }

    pub(crate) fn declare_image(&mut self, image: &Image, stage: Stages, access: Access, layout: vk::ImageLayout) {
        self.commands.kept.push(image.0.clone());
        self.declared.uses.push(Use {
            resource: Resource::Image(image.0.handle.raw),
            name: image.0.name,
            stage,
            access,
        });
        self.declared.layouts.push(Layout { image: image.0.clone(), layout });
    }

    pub(crate) fn declare_textures(&mut self, stage: Stages, access: Access) {
        self.declared.uses.push(Use { resource: Resource::Textures, name: "textures", stage, access });
    }

    /// Encodes a pass's parameters, declares what they name, and asks for its pipeline.
    pub(crate) fn prepare(&mut self, parameters: &impl Encode, shaders: Shaders, stage: Stages) -> Result<Bindings> {
        let mut encoder = std::mem::take(&mut self.commands.encoder);
        encoder.restart(parameters, self.commands.counters.blank_address());
        let requested = self.pipelines.request(Recipe { shaders, constants: encoder.constants });
        self.commands.kept.push(requested.pipeline.clone());
        let mut bindings = Bindings {
            pipeline: requested.pipeline,
            is_new: requested.is_new,
            layout: self.pipelines.layout.raw,
            parameters: self.commands.parameters.write(&self.pipelines.parameter_layout, &encoder.bytes)?,
            textures: None,
            images: self.sampled_set(&std::mem::take(&mut encoder.images), stage)?,
            storage_images: self.storage_set(&std::mem::take(&mut encoder.storage_images), stage)?,
        };
        for used in encoder.buffers.drain(..) {
            self.declare(&used.region, stage, used.access);
        }
        if let Some(table) = encoder.textures.take().filter(|_| self.device().capabilities().bindless) {
            self.declare_textures(stage, Access::Read);
            bindings.textures = Some(table.0.raw);
            self.commands.kept.push(table.0);
        }
        self.commands.encoder = encoder;
        Ok(bindings)
    }

    fn sampled_set(&mut self, images: &[ImageUse], stage: Stages) -> Result<Option<vk::DescriptorSet>> {
        if images.is_empty() {
            return Ok(None);
        }
        let set = DescriptorSet::new(&self.pipelines.image_layout)?;
        for binding in 0..IMAGES_PER_PASS {
            let image = image_at(images, binding);
            let sampler = match image.0.is_texture {
                true => &self.pipelines.repeating_sampler,
                false => &self.pipelines.clamping_sampler,
            };
            set.set_image(Place { binding, index: 0 }, image, sampler);
            self.commands.kept.push(sampler.clone());
        }
        for ImageUse { image, access, .. } in images {
            self.declare_image(image, stage, *access, image.0.shader_layout());
        }
        Ok(Some(self.keep_set(set)))
    }

    fn storage_set(&mut self, images: &[ImageUse], stage: Stages) -> Result<Option<vk::DescriptorSet>> {
        if images.is_empty() {
            return Ok(None);
        }
        let set = DescriptorSet::new(&self.pipelines.storage_image_layout)?;
        for binding in 0..IMAGES_PER_PASS {
            set.set_storage_image(binding, image_at(images, binding));
        }
        for ImageUse { image, access, .. } in images {
            self.declare_image(image, stage, *access, vk::ImageLayout::GENERAL);
        }
        Ok(Some(self.keep_set(set)))
    }

    fn keep_set(&mut self, set: DescriptorSet) -> vk::DescriptorSet {
        let raw = set.raw;
        self.keep(set);
        raw
    }
}

fn use_of(region: &Region, stage: Stages, access: Access) -> Use {
    Use { resource: Resource::Buffer { address: region.address() }, name: region.name, stage, access }
}

/// Mesa 22.3 reads every binding of a set, so those that a pass leaves out repeat its first image.
fn image_at(images: &[ImageUse], binding: u32) -> &Image {
    &images.iter().find(|used| used.binding == binding).unwrap_or(&images[0]).image
}
