//! One pipeline: what it is made of, and how it is compiled.

use std::sync::{Arc, OnceLock};

use ash::vk;

use crate::device::{Device, Owned};
use crate::error::Result;
use crate::image::WorkFormat;
use crate::pipeline_cache::PipelineCache;
use crate::profile::Profile;

/// The values of a pass's own specialisation constants, by their ids.
pub type Constants = [u32; Profile::FIRST_CONSTANT_ID as usize];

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
    pub(crate) fn identity(&self) -> usize {
        self.words().as_ptr().addr()
    }
}

/// What a graphics pipeline draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// No colours: its fragment shader writes to buffers. No triangle is culled.
    Buffers,
    /// An image, by premultiplied blending. Triangles that look clockwise are culled.
    Blended,
}

/// The shaders of a pipeline.
#[derive(Clone)]
pub enum Shaders {
    /// For a dispatch.
    Compute(Code),
    /// For a draw of triangles, with no vertex inputs.
    Graphics {
        /// A vertex or a mesh shader.
        geometry: Code,
        /// Which of the two that is.
        is_mesh: bool,
        /// The fragment shader.
        fragment: Code,
        /// What that writes.
        output: Output,
    },
}

/// Everything that makes one pipeline differ from another.
#[derive(Clone)]
pub struct Recipe {
    /// Its stages.
    pub shaders: Shaders,
    /// For all of them.
    pub constants: Constants,
}

impl Recipe {
    /// Whether it takes a device with mesh shaders.
    pub fn has_mesh_shader(&self) -> bool {
        matches!(self.shaders, Shaders::Graphics { is_mesh: true, .. })
    }
}

/// It is compiled once, by whichever thread asks first.
#[derive(Default)]
pub(crate) struct Pipeline(OnceLock<Result<Owned<vk::Pipeline>>>);

impl Pipeline {
    /// Compiles it, or waits for the thread that is doing so.
    pub fn compiled(&self, compiler: &Compiler, recipe: &Recipe) -> Result<vk::Pipeline> {
        let compiled = self.0.get_or_init(|| compiler.compile(recipe));
        compiled.as_ref().map(|pipeline| pipeline.raw).map_err(Clone::clone)
    }

    /// Only once it has compiled.
    pub fn raw(&self) -> vk::Pipeline {
        let compiled = self.0.get().and_then(|result| result.as_ref().ok());
        compiled.expect("a frame's pipelines are compiled before it is recorded").raw
    }

    pub fn is_compiled(&self) -> bool {
        self.0.get().is_some()
    }
}

/// What compiling takes. Any number of threads may use it at once.
pub(crate) struct Compiler {
    pub layout: Arc<Owned<vk::PipelineLayout>>,
    pub cache: PipelineCache,
}

impl Compiler {
    fn device(&self) -> &Arc<Device> {
        &self.layout.device
    }

    fn compile(&self, recipe: &Recipe) -> Result<Owned<vk::Pipeline>> {
        use vk::ShaderStageFlags as Stage;
        let values = [&recipe.constants[..], &self.device().profile().constants()].concat();
        let entry = |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries: Vec<_> = (0..values.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
        let stage = |module: &Owned<vk::ShaderModule>, kind: Stage| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(kind)
                .module(module.raw)
                .name(c"main")
                .specialization_info(&constants)
        };
        let created = match &recipe.shaders {
            Shaders::Compute(code) => {
                let module = self.module(code)?;
                self.create_compute(stage(&module, Stage::COMPUTE))?
            }
            Shaders::Graphics { geometry, is_mesh, fragment, output } => {
                let geometry = self.module(geometry)?;
                let fragment = self.module(fragment)?;
                let kind = if *is_mesh { Stage::MESH_EXT } else { Stage::VERTEX };
                self.create_graphics(&[stage(&geometry, kind), stage(&fragment, Stage::FRAGMENT)], *output)?
            }
        };
        Owned::new(self.device(), Ok(created), ash::Device::destroy_pipeline)
    }

    fn flags(&self) -> vk::PipelineCreateFlags {
        match self.device().options.keeps_statistics {
            true => vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR,
            false => vk::PipelineCreateFlags::empty(),
        }
    }

    fn module(&self, code: &Code) -> Result<Owned<vk::ShaderModule>> {
        let info = vk::ShaderModuleCreateInfo::default().code(code.words());
        // SAFETY: the code is SPIR-V that was compiled for the features that the device has.
        let created = unsafe { self.device().raw.create_shader_module(&info, None) };
        Owned::new(self.device(), created, ash::Device::destroy_shader_module)
    }

    fn create_compute(&self, stage: vk::PipelineShaderStageCreateInfo) -> Result<vk::Pipeline> {
        let info = vk::ComputePipelineCreateInfo::default().flags(self.flags()).stage(stage).layout(self.layout.raw);
        // SAFETY: the shader uses the shared layout, and all that `info` points to outlives the call.
        let created = unsafe { self.device().raw.create_compute_pipelines(self.cache.handle.raw, &[info], None) };
        Ok(created.map_err(|(_, code)| code)?[0])
    }

    fn create_graphics(&self, stages: &[vk::PipelineShaderStageCreateInfo], output: Output) -> Result<vk::Pipeline> {
        let blends = output == Output::Blended;
        let formats: &[vk::Format] = if blends { &[WorkFormat::Color.vulkan()] } else { &[] };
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
        let depth =
            vk::PipelineDepthStencilStateCreateInfo::default().depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&premultiplied[..formats.len()]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::DEPTH_TEST_ENABLE,
            vk::DynamicState::DEPTH_WRITE_ENABLE,
        ]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(formats);
        if !blends && self.device().profile().early_depth {
            rendering = rendering.depth_attachment_format(WorkFormat::Depth.vulkan());
        }
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags())
            .stages(stages)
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
        let created = unsafe { self.device().raw.create_graphics_pipelines(self.cache.handle.raw, &[info], None) };
        Ok(created.map_err(|(_, code)| code)?[0])
    }
}
