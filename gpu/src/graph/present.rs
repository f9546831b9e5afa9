//! The pass that shows a frame in a window.

use ash::vk;

use super::barriers::{Access, Stages};
use super::recording::{Graph, Transition};
use super::transfer::color_layer;
use crate::buffer::Buffer;
use crate::error::Result;
use crate::swapchain::Swapchain;

impl Graph<'_> {
    /// Starts the frame on the GPU, with a last pass that shows `pixels`, which have the swapchain's size and byte
    /// order. If the window has changed since the swapchain was fitted, or is hidden, the frame runs and is not shown.
    ///
    /// The window's image is taken only here, when nothing else can make the frame fail.
    pub fn present(mut self, name: &'static str, pixels: &Buffer<u32>, swapchain: &mut Swapchain) -> Result<()> {
        use vk::ImageLayout as Layout;
        let [width, height] = swapchain.size();
        assert_eq!(pixels.len(), width as usize * height as usize, "the picture does not have the window's size");
        let Some(acquired) = swapchain.acquire(self.commands.window_ready.raw)? else { return self.submit() };
        let image = acquired.image;
        self.declare(&pixels.region, Stages::TRANSFER, Access::Read);
        self.begin_pass(name);
        self.transition(Transition { image, from: Layout::UNDEFINED, to: Layout::TRANSFER_DST_OPTIMAL });
        self.record_copy_to_image(&pixels.region, image, color_layer(), vk::Extent3D { width, height, depth: 1 });
        self.transition(Transition { image, from: Layout::TRANSFER_DST_OPTIMAL, to: Layout::PRESENT_SRC_KHR });
        self.end(Some(acquired.drawn))?;
        swapchain.present(acquired)
    }
}
