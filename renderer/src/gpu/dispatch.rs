//! Commands that run shaders. Those reach memory by address, and are trusted to stay within it.

use ash::vk;
use gleaner_layout::{DISPATCH_WIDTH, GROUP_SIZE, GUARD_BAND, Push};

use super::{Buffer, Commands, DescriptorSet, Image, Pipelines, Program};
use crate::Result;

impl Commands {
    /// Binds sets from the `first` on, for all that follows.
    pub fn bind_sets<const N: usize>(&self, pipelines: &Pipelines, first: u32, sets: [&DescriptorSet; N]) {
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            // SAFETY: recording; the sets were made for this layout.
            unsafe {
                self.vk().cmd_bind_descriptor_sets(
                    self.raw,
                    point,
                    pipelines.layout.raw,
                    first,
                    &sets.map(|set| set.raw),
                    &[],
                )
            }
        }
    }

    pub fn bind(&self, pipelines: &mut Pipelines, program: Program, push: &Push) -> Result<()> {
        let pipeline = pipelines.get(program)?;
        let point = match program {
            Program::Compute(..) => vk::PipelineBindPoint::COMPUTE,
            Program::Raster(..) | Program::Blend(..) => vk::PipelineBindPoint::GRAPHICS,
        };
        // SAFETY: recording; the layout has this range of push constants for all stages.
        unsafe {
            self.vk().cmd_bind_pipeline(self.raw, point, pipeline);
            self.vk().cmd_push_constants(
                self.raw,
                pipelines.layout.raw,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(push),
            );
        }
        Ok(())
    }

    pub fn dispatch(&self, [x, y]: [u32; 2]) {
        // SAFETY: recording, with a compute program bound.
        unsafe { self.vk().cmd_dispatch(self.raw, x, y, 1) }
    }

    /// An invocation for each of `count` items, and a few more, in the rows that `group_index()` expects.
    pub fn dispatch_items(&self, count: u32) {
        let groups = count.div_ceil(GROUP_SIZE);
        self.dispatch([groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH)]);
    }

    pub fn dispatch_indirect(&self, buffer: &Buffer, offset: u64) {
        // SAFETY: recording, with a compute program bound; shaders keep the command within the device's limits.
        unsafe { self.vk().cmd_dispatch_indirect(self.raw, buffer.handle.raw, offset) }
    }

    /// Has `draw` draw over a picture of `size`, with no attachments.
    pub fn render_visibility<T>(&self, size: [u32; 2], draw: impl FnOnce(&Self) -> T) -> T {
        self.begin_rendering(size, GUARD_BAND as f32, &[]);
        let drawn = draw(self);
        // SAFETY: rendering.
        unsafe { self.vk().cmd_end_rendering(self.raw) }
        drawn
    }

    /// Clears `overlay`, has `draw` blend into it, and leaves it ready to be sampled.
    pub fn draw_overlay(&self, overlay: &Image, draw: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        use vk::ImageLayout as Layout;
        let attachment = vk::RenderingAttachmentInfo::default()
            .image_view(overlay.view.raw)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR);
        self.transition(overlay.handle.raw, Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL);
        self.begin_rendering([overlay.size[0], overlay.size[1]], 0.0, &[attachment]);
        let drawn = draw(self);
        // SAFETY: rendering.
        unsafe { self.vk().cmd_end_rendering(self.raw) }
        self.transition(overlay.handle.raw, Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
        drawn
    }

    /// While rendering, with a program bound that suits the attachments.
    pub fn draw_indirect(&self, buffer: &Buffer, offset: u64) {
        // SAFETY: rendering, with a program bound that suits the attachments.
        unsafe { self.vk().cmd_draw_indirect(self.raw, buffer.handle.raw, offset, 1, 0) }
    }

    /// Likewise.
    pub fn draw(&self, vertices: u32) {
        // SAFETY: rendering, with a program bound that suits the attachments.
        unsafe { self.vk().cmd_draw(self.raw, vertices, 1, 0, 0) }
    }

    /// Likewise. It binds `indices`, which hold `count` from the `first` on.
    pub fn draw_indexed(&self, indices: &Buffer, first: u32, count: u32, instances: u32) {
        // SAFETY: rendering, with a program bound that suits the attachments.
        unsafe {
            self.vk().cmd_bind_index_buffer(self.raw, indices.handle.raw, 0, vk::IndexType::UINT32);
            self.vk().cmd_draw_indexed(self.raw, count, instances, first, 0, 0);
        }
    }

    fn begin_rendering(&self, [width, height]: [u32; 2], guard: f32, attachments: &[vk::RenderingAttachmentInfo]) {
        let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
        let [width, height] = [width, height].map(|side| side as f32 + 2.0 * guard);
        let viewport = vk::Viewport { x: -guard, y: -guard, width, height, min_depth: 0.0, max_depth: 1.0 };
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(attachments);
        // SAFETY: recording, outside rendering; the size was checked against the device's limits.
        unsafe {
            self.vk().cmd_begin_rendering(self.raw, &info);
            self.vk().cmd_set_viewport(self.raw, 0, &[viewport]);
            self.vk().cmd_set_scissor(self.raw, 0, &[area]);
        }
    }
}
