//! Pipelines, made when they are first used. All share one layout.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use gleaner_layout::Push;
use gleaner_shaders::Shader;

use super::descriptors::SetLayout;
use super::device::{Device, Owned};
use super::memory::OVERLAY_FORMAT;
use super::pipeline_cache::PipelineCache;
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
    /// The same with constants, for blending premultiplied into an overlay. Triangles that look clockwise are culled.
    Blend(&'static Shader, &'static Shader, [u32; 2]),
}

pub(crate) struct Pipelines {
    made: HashMap<(&'static str, [u32; 2]), Owned<vk::Pipeline>>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    cache: PipelineCache,
    uniforms: SetLayout,
    textures: SetLayout,
    overlays: SetLayout,
    /// Code that was compiled at run time, by the name of the shader that it stands in for.
    replaced: HashMap<&'static str, Vec<u32>>,
    /// How many textures there can be.
    pub texture_limit: u32,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, cache: Option<std::path::PathBuf>) -> Result<Self> {
        let adapter = &device.adapter;
        let (descriptors, texture_limit) = if adapter.bindless {
            (BINDLESS_TEXTURES, BINDLESS_TEXTURES)
        } else {
            (1, adapter.limits.max_image_array_layers)
        };
        let uniforms = SetLayout::new(device, vk::DescriptorType::UNIFORM_BUFFER, 1, 1)?;
        let textures = SetLayout::new(device, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 1, descriptors)?;
        let overlays = SetLayout::new(device, vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 3, 1)?;
        let sets = [uniforms.handle.raw, textures.handle.raw, overlays.handle.raw];
        let push =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(size_of::<Push>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and the push constants are within the 128 bytes that every device has.
        let created = unsafe { device.raw.create_pipeline_layout(&info, None) };
        let layout = Owned::new(device, created, ash::Device::destroy_pipeline_layout)?;
        Ok(Self {
            made: HashMap::new(),
            cache: PipelineCache::open(device, cache)?,
            layout,
            uniforms,
            textures,
            overlays,
            replaced: HashMap::new(),
            texture_limit,
        })
    }

    pub fn uniform_set(&self, buffer: &Buffer) -> Result<DescriptorSet> {
        DescriptorSet::new(&self.uniforms).inspect(|set| set.set_uniforms(buffer))
    }

    pub fn texture_set(&self) -> Result<DescriptorSet> {
        DescriptorSet::new(&self.textures)
    }

    /// For the noise volume and the overlays at full and half size.
    pub fn overlay_set(&self) -> Result<DescriptorSet> {
        DescriptorSet::new(&self.overlays)
    }

    /// Uses `code` for a shader from now on, or its own if there is none. Returns the old pipelines, to be retired.
    pub fn replace(&mut self, shader: &'static Shader, code: Option<Vec<u32>>) -> impl Send + use<> {
        self.replaced.remove(shader.name);
        self.replaced.extend(code.map(|code| (shader.name, code)));
        self.made.extract_if(|key, _| key.0 == shader.name).collect::<Vec<_>>()
    }

    pub(super) fn get(&mut self, program: Program) -> Result<vk::Pipeline> {
        let key = match program {
            Program::Compute(shader, constants) | Program::Blend(_, shader, constants) => (shader.name, constants),
            Program::Raster(_, fragment) => (fragment.name, [0; 2]),
        };
        if !self.made.contains_key(&key) {
            let created = match program {
                Program::Compute(shader, constants) => self.compute(shader, constants)?,
                Program::Raster(vertex, fragment) => self.raster(vertex, fragment, None)?,
                Program::Blend(vertex, fragment, constants) => self.raster(vertex, fragment, Some(constants))?,
            };
            let created = created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code);
            self.made.insert(key, Owned::new(&self.layout.device, created, ash::Device::destroy_pipeline)?);
        }
        Ok(self.made[&key].raw)
    }

    fn module(&self, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
        let device = &self.layout.device;
        let built_in = if device.adapter.bindless { shader.bindless } else { shader.layered };
        let info =
            vk::ShaderModuleCreateInfo::default().code(self.replaced.get(shader.name).map_or(built_in, Vec::as_slice));
        // SAFETY: the code is SPIR-V that shaderc compiled for the features that the device has.
        Owned::new(device, unsafe { device.raw.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)
    }

    fn compute(&self, shader: &Shader, constants: [u32; 2]) -> Result<Created> {
        let module = self.module(shader)?;
        let values = specialization(&constants);
        let stage = stage(&module, vk::ShaderStageFlags::COMPUTE).specialization_info(&values);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout.raw);
        // SAFETY: the shader uses the shared layout, and all that `info` points to outlives the call.
        Ok(unsafe { module.device.raw.create_compute_pipelines(self.cache.handle.raw, &[info], None) })
    }

    /// With `constants`, it blends.
    fn raster(&self, vertex: &Shader, fragment: &Shader, constants: Option<[u32; 2]>) -> Result<Created> {
        let (vertex, fragment) = (self.module(vertex)?, self.module(fragment)?);
        let (attachments, constants) = (usize::from(constants.is_some()), constants.unwrap_or_default());
        let values = specialization(&constants);
        let stages = [
            stage(&vertex, vk::ShaderStageFlags::VERTEX),
            stage(&fragment, vk::ShaderStageFlags::FRAGMENT).specialization_info(&values),
        ];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .cull_mode([vk::CullModeFlags::NONE, vk::CullModeFlags::BACK][attachments]);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over[..attachments]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[OVERLAY_FORMAT][..attachments]);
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
        Ok(unsafe { vertex.device.raw.create_graphics_pipelines(self.cache.handle.raw, &[info], None) })
    }
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

fn stage(module: &Owned<vk::ShaderModule>, kind: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(kind).module(module.raw).name(c"main")
}

fn specialization(constants: &[u32; 2]) -> vk::SpecializationInfo<'_> {
    static ENTRIES: [vk::SpecializationMapEntry; 2] = [
        vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 },
        vk::SpecializationMapEntry { constant_id: 1, offset: 4, size: 4 },
    ];
    vk::SpecializationInfo::default().map_entries(&ENTRIES).data(bytemuck::bytes_of(constants))
}
