//! Pipelines, made when they are first used. All share one layout.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use gleaner_layout::Push;
use gleaner_shaders::Shader;

use super::descriptors::SetLayout;
use super::device::{Device, Owned};
use super::{Buffer, DescriptorSet};
use crate::Result;

/// The size of the bindless array. Devices with descriptor indexing allow at least 500,000.
const BINDLESS_TEXTURES: u32 = 16_384;

/// The shaders of a pipeline.
#[derive(Clone, Copy)]
pub(crate) enum Program {
    /// With the values of specialisation constants 0 and 1.
    Compute(&'static Shader, [u32; 2]),
    /// A vertex and a fragment shader, for triangle lists with no vertex inputs, culling or attachments.
    Raster(&'static Shader, &'static Shader),
}

pub(crate) struct Pipelines {
    made: HashMap<(&'static str, [u32; 2]), Owned<vk::Pipeline>>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    uniforms: SetLayout,
    textures: SetLayout,
    /// How many textures there can be.
    pub texture_limit: u32,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let adapter = &device.adapter;
        let (descriptors, texture_limit) = if adapter.bindless {
            (BINDLESS_TEXTURES, BINDLESS_TEXTURES)
        } else {
            (1, adapter.limits.max_image_array_layers)
        };
        let uniforms = SetLayout::new(device, vk::DescriptorType::UNIFORM_BUFFER, 1)?;
        let textures = SetLayout::new(device, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, descriptors)?;
        let sets = [uniforms.handle.raw, textures.handle.raw];
        let push =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(size_of::<Push>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and the push constants are within the 128 bytes that every device has.
        let created = unsafe { device.raw.create_pipeline_layout(&info, None) };
        let layout = Owned::new(device, created, ash::Device::destroy_pipeline_layout)?;
        Ok(Self { made: HashMap::new(), layout, uniforms, textures, texture_limit })
    }

    pub fn uniform_set(&self, buffer: &Buffer) -> Result<DescriptorSet> {
        DescriptorSet::new(&self.uniforms).inspect(|set| set.set_uniforms(buffer))
    }

    pub fn texture_set(&self) -> Result<DescriptorSet> {
        DescriptorSet::new(&self.textures)
    }

    pub(super) fn get(&mut self, program: Program) -> Result<vk::Pipeline> {
        let key = match program {
            Program::Compute(shader, constants) => (shader.name, constants),
            Program::Raster(_, fragment) => (fragment.name, [0; 2]),
        };
        if !self.made.contains_key(&key) {
            let created = match program {
                Program::Compute(shader, constants) => self.compute(shader, constants)?,
                Program::Raster(vertex, fragment) => self.raster(vertex, fragment)?,
            };
            let created = created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
            self.made.insert(key, Owned::new(&self.layout.device, created, ash::Device::destroy_pipeline)?);
        }
        Ok(self.made[&key].raw)
    }

    fn module(&self, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
        let device = &self.layout.device;
        let info = vk::ShaderModuleCreateInfo::default().code(if device.adapter.bindless {
            shader.bindless
        } else {
            shader.layered
        });
        // SAFETY: the code is SPIR-V that the build compiled for the features that the device has.
        Owned::new(device, unsafe { device.raw.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)
    }

    fn compute(&self, shader: &Shader, constants: [u32; 2]) -> Result<Created> {
        let module = self.module(shader)?;
        let entries = [0, 1].map(|id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 });
        let values = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&constants));
        let stage = stage(&module, vk::ShaderStageFlags::COMPUTE).specialization_info(&values);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout.raw);
        // SAFETY: the shader uses the shared layout, and all that `info` points to outlives the call.
        Ok(unsafe { module.device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) })
    }

    fn raster(&self, vertex: &Shader, fragment: &Shader) -> Result<Created> {
        let (vertex, fragment) = (self.module(vertex)?, self.module(fragment)?);
        let stages = [stage(&vertex, vk::ShaderStageFlags::VERTEX), stage(&fragment, vk::ShaderStageFlags::FRAGMENT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let (depth, blend) =
            (vk::PipelineDepthStencilStateCreateInfo::default(), vk::PipelineColorBlendStateCreateInfo::default());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default();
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
        Ok(unsafe { vertex.device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    }
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

fn stage(module: &Owned<vk::ShaderModule>, kind: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(kind).module(module.raw).name(c"main")
}
