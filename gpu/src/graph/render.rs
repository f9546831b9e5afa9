//! Passes that use the hardware's rasteriser.

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Stages};
use super::parameters::DrawPass;
use super::recording::{Bindings, Graph};
use crate::buffer::{Buffer, Region};
use crate::error::Result;
use crate::image::Image;
use crate::pipelines::{Output, PUSH_CONSTANT_BYTES, Shaders};

/// What a pass draws into.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Only the buffers that its fragment shaders write. No triangle is culled.
    Buffers {
        /// The width and height that fragments are made in.
        size: [u32; 2],
        /// Pixels by which the viewport exceeds that on each side.
        guard_band: u32,
    },
    /// An image that is cleared, and blended into with premultiplied alpha. Triangles that look clockwise are culled.
    Blended(&'a Image),
}

/// One instanced draw from an index buffer.
#[derive(Clone, Copy)]
pub struct IndexedDraw<C> {
    /// Where its indices start.
    pub first_index: u32,
    /// Three for each triangle.
    pub index_count: u32,
    /// How many times they are drawn.
    pub instances: u32,
    /// The vertex shader's push constants, of up to 16 bytes.
    pub constants: C,
}

enum Work {
    Vertices(u32),
    Indirect(Region),
    Indexed { indices: Region, draws: Vec<IndexedDraw<[u8; PUSH_CONSTANT_BYTES]>> },
}

struct Draw {
    bindings: Bindings,
    work: Work,
}

/// Collects the draws of one pass. There is no barrier between them.
pub struct Rendering<'a, 'graph> {
    graph: &'a mut Graph<'graph>,
    output: Output,
    draws: Vec<Draw>,
}

impl Rendering<'_, '_> {
    /// Draws this many vertices.
    pub fn draw(&mut self, vertices: u32, pass: &impl DrawPass) -> Result<()> {
        self.add(pass, Work::Vertices(vertices))
    }

    /// Draws what the four words at the start of `command` say.
    pub fn draw_indirect<T>(&mut self, command: &Buffer<T>, pass: &impl DrawPass) -> Result<()> {
        self.graph.declare(&command.region, Stages::INDIRECT, Access::Read);
        self.add(pass, Work::Indirect(command.region.clone()))
    }

    /// Sets the pipeline, the constants and the index buffer, and draws, for each of `draws`.
    pub fn draw_indexed<C: Pod>(
        &mut self,
        indices: &Buffer<u32>,
        draws: impl Iterator<Item = IndexedDraw<C>>,
        pass: &impl DrawPass,
    ) -> Result<()> {
        let untyped = |draw: IndexedDraw<C>| {
            let IndexedDraw { first_index, index_count, instances, .. } = draw;
            assert!(first_index as usize + index_count as usize <= indices.len(), "a draw past the last index");
            let mut constants = [0; PUSH_CONSTANT_BYTES];
            constants[..size_of::<C>()].copy_from_slice(bytemuck::bytes_of(&draw.constants));
            IndexedDraw { first_index, index_count, instances, constants }
        };
        let draws: Vec<_> = draws.map(untyped).collect();
        if draws.is_empty() {
            return Ok(());
        }
        self.graph.declare(&indices.region, Stages::DRAW, Access::Read);
        self.add(pass, Work::Indexed { indices: indices.region.clone(), draws })
    }

    fn add(&mut self, pass: &impl DrawPass, work: Work) -> Result<()> {
        let bindless = self.graph.device().capabilities().bindless;
        let shaders = Shaders::Graphics {
            vertex: pass.vertex_code(bindless),
            fragment: pass.fragment_code(bindless),
            output: self.output,
        };
        let bindings = self.graph.prepare(pass, &shaders, Stages::DRAW)?;
        self.draws.push(Draw { bindings, work });
        Ok(())
    }
}

impl Graph<'_> {
    /// Adds a pass with the draws that `add_draws` gives it.
    pub fn render(
        &mut self,
        name: &'static str,
        target: Target,
        add_draws: impl FnOnce(&mut Rendering) -> Result<()>,
    ) -> Result<()> {
        let output = match target {
            Target::Buffers { .. } => Output::Buffers,
            Target::Blended(image) => {
                self.declare_attachment(image);
                Output::Blended
            }
        };
        let mut rendering = Rendering { graph: self, output, draws: Vec::new() };
        add_draws(&mut rendering)?;
        let draws = rendering.draws;
        self.begin_pass(name);
        self.begin_rendering(target);
        for draw in &draws {
            self.draw_calls += self.record_draw(draw);
        }
        // SAFETY: rendering.
        unsafe { self.vulkan().cmd_end_rendering(self.commands.raw) }
        Ok(())
    }

    fn begin_rendering(&self, target: Target) {
        let mut attachment = None;
        let mut margin = 0.0;
        let [width, height] = match target {
            Target::Buffers { size, guard_band } => {
                margin = guard_band as f32;
                size
            }
            Target::Blended(image) => {
                attachment = Some(
                    vk::RenderingAttachmentInfo::default()
                        .image_view(image.0.view.raw)
                        .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
                        .load_op(vk::AttachmentLoadOp::CLEAR),
                );
                image.size()
            }
        };
        let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
        let viewport = vk::Viewport {
            x: -margin,
            y: -margin,
            width: width as f32 + 2.0 * margin,
            height: height as f32 + 2.0 * margin,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        let info =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(attachment.as_slice());
        let commands = self.commands.raw;
        // SAFETY: recording, outside rendering; callers keep the size within the device's capabilities.
        unsafe {
            self.vulkan().cmd_begin_rendering(commands, &info);
            self.vulkan().cmd_set_viewport(commands, 0, &[viewport]);
            self.vulkan().cmd_set_scissor(commands, 0, &[area]);
            // A shader that has push constants must be given some, even by a draw that does not read them.
            let zeros = [0; PUSH_CONSTANT_BYTES];
            self.vulkan().cmd_push_constants(
                commands,
                self.pipelines.layout.raw,
                vk::ShaderStageFlags::VERTEX,
                0,
                &zeros,
            );
        }
    }

    /// Returns how many draw commands that took.
    fn record_draw(&self, draw: &Draw) -> u32 {
        let vulkan = self.vulkan();
        let commands = self.commands.raw;
        let point = vk::PipelineBindPoint::GRAPHICS;
        self.bind(point, &draw.bindings);
        match &draw.work {
            Work::Vertices(count) => {
                // SAFETY: rendering, with a pipeline bound that was made for the target.
                unsafe { vulkan.cmd_draw(commands, *count, 1, 0, 0) }
                1
            }
            Work::Indirect(command) => {
                // SAFETY: likewise.
                unsafe { vulkan.cmd_draw_indirect(commands, command.handle(), command.offset, 1, 0) }
                1
            }
            Work::Indexed { indices, draws } => {
                let layout = self.pipelines.layout.raw;
                for call in draws {
                    // SAFETY: likewise; the indices were checked to be within their buffer.
                    unsafe {
                        vulkan.cmd_bind_pipeline(commands, point, draw.bindings.pipeline);
                        vulkan.cmd_push_constants(commands, layout, vk::ShaderStageFlags::VERTEX, 0, &call.constants);
                        vulkan.cmd_bind_index_buffer(commands, indices.handle(), indices.offset, vk::IndexType::UINT32);
                        vulkan.cmd_draw_indexed(commands, call.index_count, call.instances, call.first_index, 0, 0);
                    }
                }
                draws.len() as u32
            }
        }
    }
}
