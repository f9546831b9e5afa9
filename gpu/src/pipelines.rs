//! Pipelines, made when they are first used. All share one layout.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use ash::vk;
use rustc_hash::FxHashMap;

use crate::descriptors::SetLayout;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::image::TARGET_FORMAT;
use crate::pipeline_cache::PipelineCache;
use crate::sampler::{Sampler, SamplerOptions};

/// The most that one indexed draw can be told, besides its pass's parameters.
pub(crate) const PUSH_CONSTANT_BYTES: usize = 16;

/// The values of a pass's specialisation constants, by their ids.
pub(crate) type Constants = [u32; 4];

/// The SPIR-V of one shader stage.
#[derive(Clone)]
pub enum Code {
    /// Compiled with the program.
    BuiltIn(&'static [u32]),
    /// Compiled while it runs. The pipelines that were made from it go when it does.
    Compiled(Arc<[u32]>),
}

impl Code {
    fn words(&self) -> &[u32] {
        match self {
            Self::BuiltIn(words) => words,
            Self::Compiled(words) => words,
        }
    }

    /// Where it lies in memory, which no other code does for as long as a pipeline is known by it.
    fn identity(&self) -> usize {
        self.words().as_ptr().addr()
    }
}

/// What a graphics pipeline draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    /// Nothing: its fragment shader writes to buffers. No triangle is culled.
    Buffers,
    /// An image, by premultiplied blending. Triangles that look clockwise are culled.
    Blended,
}

/// The shaders of a pipeline. Graphics pipelines draw triangle lists, and have no vertex inputs.
pub(crate) enum Shaders {
    Compute(Code),
    Graphics { vertex: Code, fragment: Code, output: Output },
}

/// Everything that makes one pipeline differ from another.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
    Compute { code: usize, constants: Constants },
    Graphics { vertex: usize, fragment: usize, output: Output, constants: Constants },
}

impl Shaders {
    fn key(&self, constants: Constants) -> Key {
        match self {
            Self::Compute(code) => Key::Compute { code: code.identity(), constants },
            Self::Graphics { vertex, fragment, output } => {
                Key::Graphics { vertex: vertex.identity(), fragment: fragment.identity(), output: *output, constants }
            }
        }
    }

    fn compiled_code(&self) -> Vec<Weak<[u32]>> {
        let stages = match self {
            Self::Compute(code) => vec![code],
            Self::Graphics { vertex, fragment, .. } => vec![vertex, fragment],
        };
        let compiled = |code: &Code| match code {
            Code::BuiltIn(_) => None,
            Code::Compiled(words) => Some(Arc::downgrade(words)),
        };
        stages.into_iter().filter_map(compiled).collect()
    }
}

pub(crate) type Pipeline = Arc<Owned<vk::Pipeline>>;

struct Made {
    pipeline: Pipeline,
    /// Holding these keeps other code from taking their addresses.
    compiled_code: Vec<Weak<[u32]>>,
}

/// A device's pipelines, and the layouts that they share.
pub struct Pipelines {
    made: FxHashMap<Key, Made>,
    /// Those that no submitted frame has used yet.
    pub(crate) unused: Vec<vk::Pipeline>,
    cache: PipelineCache,
    pub(crate) layout: Owned<vk::PipelineLayout>,
    pub(crate) parameter_layout: SetLayout,
    pub(crate) texture_layout: SetLayout,
    pub(crate) image_layout: SetLayout,
    /// For a pass's own images.
    pub(crate) sampler: Arc<Sampler>,
}

impl Pipelines {
    /// The driver's compiled pipelines are kept in `cache_file` from one run to the next.
    pub fn new(device: &Arc<Device>, cache_file: Option<PathBuf>) -> Result<Self> {
        let parameter_layout = SetLayout::for_parameters(device)?;
        let texture_layout = SetLayout::for_textures(device)?;
        let image_layout = SetLayout::for_images(device)?;
        let sets = [parameter_layout.handle.raw, texture_layout.handle.raw, image_layout.handle.raw];
        let push_constants = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: PUSH_CONSTANT_BYTES as u32,
        }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push_constants);
        // SAFETY: the set layouts are alive, and the push constants are within the 128 bytes that every device has.
        let created = unsafe { device.raw.create_pipeline_layout(&info, None) };
        Ok(Self {
            made: FxHashMap::default(),
            unused: Vec::new(),
            layout: Owned::new(device, created, ash::Device::destroy_pipeline_layout)?,
            cache: PipelineCache::open(device, cache_file)?,
            parameter_layout,
            texture_layout,
            image_layout,
            sampler: Arc::new(Sampler::new(device, SamplerOptions::default())?),
        })
    }

    pub(crate) fn get(&mut self, shaders: &Shaders, constants: Constants) -> Result<Pipeline> {
        let key = shaders.key(constants);
        if let Some(made) = self.made.get(&key) {
            return Ok(made.pipeline.clone());
        }
        self.made.retain(|_, made| made.compiled_code.iter().all(|code| code.strong_count() > 0));
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let values = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&constants));
        let created = match shaders {
            Shaders::Compute(code) => self.create_compute(code, &values)?,
            Shaders::Graphics { vertex, fragment, output } => {
                self.create_graphics(vertex, fragment, *output, &values)?
            }
        };
        let pipeline = Arc::new(Owned::new(&self.layout.device, Ok(created), ash::Device::destroy_pipeline)?);
        self.unused.push(pipeline.raw);
        self.made.insert(key, Made { pipeline: pipeline.clone(), compiled_code: shaders.compiled_code() });
        Ok(pipeline)
    }

    fn module(&self, code: &Code) -> Result<Owned<vk::ShaderModule>> {
        let device = &self.layout.device;
        let info = vk::ShaderModuleCreateInfo::default().code(code.words());
        // SAFETY: the code is SPIR-V that was compiled for the features that the device has.
        let created = unsafe { device.raw.create_shader_module(&info, None) };
        Owned::new(device, created, ash::Device::destroy_shader_module)
    }

    fn create_compute(&self, code: &Code, constants: &vk::SpecializationInfo) -> Result<vk::Pipeline> {
        let module = self.module(code)?;
        let stage = stage(&module, vk::ShaderStageFlags::COMPUTE, constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout.raw);
        // SAFETY: the shader uses the shared layout, and all that `info` points to outlives the call.
        let created = unsafe { module.device.raw.create_compute_pipelines(self.cache.handle.raw, &[info], None) };
        Ok(created.map_err(|(_, code)| code)?[0])
    }

    fn create_graphics(
        &self,
        vertex: &Code,
        fragment: &Code,
        output: Output,
        constants: &vk::SpecializationInfo,
    ) -> Result<vk::Pipeline> {
        let vertex = self.module(vertex)?;
        let fragment = self.module(fragment)?;
        let stages = [
            stage(&vertex, vk::ShaderStageFlags::VERTEX, constants),
            stage(&fragment, vk::ShaderStageFlags::FRAGMENT, constants),
        ];
        let blends = output == Output::Blended;
        let formats: &[vk::Format] = if blends { &[TARGET_FORMAT] } else { &[] };
        let cull_mode = if blends { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
        let premultiplied = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0).cull_mode(cull_mode);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&premultiplied[..formats.len()]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(formats);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout.raw)
            .push_next(&mut rendering);
        // SAFETY: the shaders use the shared layout, and all that `info` points to outlives the call.
        let created = unsafe { vertex.device.raw.create_graphics_pipelines(self.cache.handle.raw, &[info], None) };
        Ok(created.map_err(|(_, code)| code)?[0])
    }
}

fn stage<'a>(
    module: &Owned<vk::ShaderModule>,
    kind: vk::ShaderStageFlags,
    constants: &'a vk::SpecializationInfo,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default()
        .stage(kind)
        .module(module.raw)
        .name(c"main")
        .specialization_info(constants)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn graphics_pipelines_differ_by_either_shader_their_output_and_their_constants() {
        let first = Code::Compiled([1].into());
        let second = Code::Compiled([2].into());
        let key = |vertex: &Code, fragment: &Code, output, constants| {
            Shaders::Graphics { vertex: vertex.clone(), fragment: fragment.clone(), output }.key(constants)
        };
        let plain = key(&first, &first, Output::Buffers, [0; 4]);
        assert_eq!(plain, key(&first, &first, Output::Buffers, [0; 4]));
        assert_ne!(plain, key(&second, &first, Output::Buffers, [0; 4]));
        assert_ne!(plain, key(&first, &second, Output::Buffers, [0; 4]));
        assert_ne!(plain, key(&first, &first, Output::Blended, [0; 4]));
        assert_ne!(plain, key(&first, &first, Output::Buffers, [0, 1, 0, 0]));
    }
}
