//! Passes that use the hardware's rasteriser.

use ash::vk;
use bytemuck::Pod;

use super::barriers::{Access, Stages};
use super::parameters::DrawPass;
use super::recorder::{Bindings, Recorder};
use super::recording::Graph;
use crate::buffer::{Buffer, Region};
use crate::error::{Error, Result};
use crate::image::Image;
use crate::pipelines::PUSH_CONSTANT_BYTES;

/// What a pass draws into.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Only the buffers that its fragment shaders write. No triangle is culled.
    Buffers {
        /// The width and height that fragments are made in.
        size: [u32; 2],
        /// Pixels by which the viewport exceeds that on each side.
        guard_band: u32,
        /// For the early depth test. There must be one exactly if the device's profile asks for it.
        depth: Option<&'a Image>,
        /// Whether an earlier pass of this frame has drawn into that. If not, it is cleared.
        keeps_depth: bool,
    },
    /// An image that is cleared, and blended into with premultiplied alpha. Triangles that look clockwise are culled.
    Blended(&'a Image),
}

/// What a draw does with its target's depth image, if there is one. A fragment passes if it is at least as near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthTest {
    /// Nothing.
    #[default]
    Off,
    /// It tests, for fragments that may turn out to hide nothing.
    Reads,
    /// It tests, and what passes is written.
    Writes,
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
    IndexedIndirect { indices: Region, command: Region },
    Meshes(Region),
    Indexed { indices: Region, draws: Vec<IndexedDraw<[u8; PUSH_CONSTANT_BYTES]>> },
}

struct Draw {
    bindings: Bindings,
    depth_test: DepthTest,
    work: Work,
}

/// Collects the draws of one pass. There is no barrier between them.
pub struct Rendering<'a, 'graph> {
    graph: &'a mut Graph<'graph>,
    /// For the draws that are added from now on.
    pub depth_test: DepthTest,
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

    /// Draws from `indices` what the five words at the start of `command` say.
    pub fn draw_indexed_indirect<I, T>(
        &mut self,
        indices: &Buffer<I>,
        command: &Buffer<T>,
        pass: &impl DrawPass,
    ) -> Result<()> {
        self.graph.declare(&indices.region, Stages::DRAW, Access::Read);
        self.graph.declare(&command.region, Stages::INDIRECT, Access::Read);
        self.add(pass, Work::IndexedIndirect { indices: indices.region.clone(), command: command.region.clone() })
    }

    /// Runs as many workgroups of a mesh shader as the three words at the start of `command` say.
    pub fn draw_meshes<T>(&mut self, command: &Buffer<T>, pass: &impl DrawPass) -> Result<()> {
        if !self.graph.device().info().mesh_shaders {
            return Err(Error::Unsupported(format!("{} has no mesh shaders", self.graph.device().info().name)));
        }
        self.graph.declare(&command.region, Stages::INDIRECT, Access::Read);
        self.add(pass, Work::Meshes(command.region.clone()))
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
        let shaders = pass.shaders(self.graph.device().capabilities().bindless);
        let bindings = self.graph.prepare(pass, shaders, Stages::DRAW)?;
        self.graph.draw_calls += match &work {
            Work::Indexed { draws, .. } => draws.len() as u32,
            _ => 1,
        };
        self.draws.push(Draw { bindings, depth_test: self.depth_test, work });
        Ok(())
    }
}

/// A [`Target`] in Vulkan's terms.
struct Attachments {
    size: [u32; 2],
    guard_band: u32,
    color: Option<vk::RenderingAttachmentInfo<'static>>,
    depth: Option<vk::RenderingAttachmentInfo<'static>>,
}

impl Graph<'_> {
    /// Adds a pass with the draws that `add_draws` gives it.
    pub fn render(
        &mut self,
        name: &'static str,
        target: Target,
        add_draws: impl FnOnce(&mut Rendering) -> Result<()>,
    ) -> Result<()> {
        let attachments = self.declare_target(target);
        let mut rendering = Rendering { graph: self, depth_test: DepthTest::Off, draws: Vec::new() };
        add_draws(&mut rendering)?;
        let draws = rendering.draws;
        self.add_pass(name, move |recorder| {
            begin_rendering(recorder, &attachments);
            for draw in &draws {
                record_draw(recorder, draw);
            }
            // SAFETY: rendering.
            unsafe { recorder.vulkan().cmd_end_rendering(recorder.commands) }
        });
        Ok(())
    }

    fn declare_target(&mut self, target: Target) -> Attachments {
        let mut attach = |image: &Image, layout: vk::ImageLayout, load: vk::AttachmentLoadOp| {
            self.declare_image(image, Stages::ATTACHMENT, Access::Write, layout);
            vk::RenderingAttachmentInfo::default().image_view(image.0.view.raw).image_layout(layout).load_op(load)
        };
        match target {
            Target::Buffers { size, guard_band, depth, keeps_depth } => {
                let load = if keeps_depth { vk::AttachmentLoadOp::LOAD } else { vk::AttachmentLoadOp::CLEAR };
                let depth = depth.map(|image| attach(image, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL, load));
                Attachments { size, guard_band, color: None, depth }
            }
            Target::Blended(image) => {
                let color = attach(image, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL, vk::AttachmentLoadOp::CLEAR);
                Attachments { size: image.size(), guard_band: 0, color: Some(color), depth: None }
            }
        }
    }
}

fn begin_rendering(recorder: &Recorder, attachments: &Attachments) {
    let [width, height] = attachments.size;
    let margin = attachments.guard_band as f32;
    let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
    let viewport = vk::Viewport {
        x: -margin,
        y: -margin,
        width: width as f32 + 2.0 * margin,
        height: height as f32 + 2.0 * margin,
        min_depth: 0.0,
        max_depth: 1.0,
    };
    let mut info =
        vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(attachments.color.as_slice());
    if let Some(depth) = &attachments.depth {
        info = info.depth_attachment(depth);
    }
    // SAFETY: recording, outside rendering; callers keep the size within the device's capabilities.
    unsafe {
        recorder.vulkan().cmd_begin_rendering(recorder.commands, &info);
        recorder.vulkan().cmd_set_viewport(recorder.commands, 0, &[viewport]);
        recorder.vulkan().cmd_set_scissor(recorder.commands, 0, &[area]);
    }
}

fn record_draw(recorder: &Recorder, draw: &Draw) {
    let vulkan = recorder.vulkan();
    let commands = recorder.commands;
    let point = vk::PipelineBindPoint::GRAPHICS;
    let push = |constants: &[u8; PUSH_CONSTANT_BYTES]| {
        // SAFETY: recording; the shared layout has these push constants.
        unsafe { vulkan.cmd_push_constants(commands, draw.bindings.layout, vk::ShaderStageFlags::VERTEX, 0, constants) }
    };
    // A shader that has push constants must be given some, even by a draw that does not read them.
    push(&[0; PUSH_CONSTANT_BYTES]);
    // SAFETY: recording; every graphics pipeline leaves these two open.
    unsafe {
        vulkan.cmd_set_depth_test_enable(commands, draw.depth_test != DepthTest::Off);
        vulkan.cmd_set_depth_write_enable(commands, draw.depth_test == DepthTest::Writes);
    }
    recorder.bind(point, &draw.bindings);
    // SAFETY: rendering, with a pipeline bound that was made for the target. The CPU's indices were checked to be within
    // their buffer, and shaders keep an indirect command within it.
    unsafe {
        match &draw.work {
            Work::Vertices(count) => vulkan.cmd_draw(commands, *count, 1, 0, 0),
            Work::Indirect(command) => vulkan.cmd_draw_indirect(commands, command.handle(), command.offset, 1, 0),
            Work::IndexedIndirect { indices, command } => {
                vulkan.cmd_bind_index_buffer(commands, indices.handle(), indices.offset, vk::IndexType::UINT32);
                vulkan.cmd_draw_indexed_indirect(commands, command.handle(), command.offset, 1, 0);
            }
            Work::Meshes(command) => {
                let functions = recorder.device.mesh_shaders.as_ref().expect("the draw was refused without them");
                functions.cmd_draw_mesh_tasks_indirect(commands, command.handle(), command.offset, 1, 0);
            }
            Work::Indexed { indices, draws } => {
                for call in draws {
                    vulkan.cmd_bind_pipeline(commands, point, draw.bindings.pipeline.raw());
                    push(&call.constants);
                    vulkan.cmd_bind_index_buffer(commands, indices.handle(), indices.offset, vk::IndexType::UINT32);
                    vulkan.cmd_draw_indexed(commands, call.index_count, call.instances, call.first_index, 0, 0);
                }
            }
        }
    }
}
