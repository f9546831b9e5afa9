//! The pass that shows a frame in a window.

use ash::vk;

use super::barriers::Stages;
use super::recorder::Transition;
use super::recording::Graph;
use super::submissions::{Links, Signal};
use super::upload::{color_layer, copy_to_image};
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
        self.record_last_passes()?;
        // The rest of the frame need not wait for the window.
        self.commands.split()?;
        let ready = Signal { semaphore: self.commands.window_ready.raw, value: 0 };
        let Some(acquired) = swapchain.acquire(ready.semaphore)? else {
            return self.commands.end(&[], Links::default());
        };
        let change = |from, to| [Transition { image: acquired.image, format: vk::Format::UNDEFINED, from, to }];
        let writers = Stages::COMPUTE | Stages::TRANSFER;
        let to_copy = change(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
        self.commands.barrier(writers.masks(), Stages::TRANSFER.masks(), &to_copy)?;

        self.commands.kept.push(pixels.region.buffer.clone());
        let recorder = self.commands.main.recorder()?;
        self.commands.timers.enter(recorder.commands, name);
        let extent = vk::Extent3D { width, height, depth: 1 };
        let whole = vk::BufferImageCopy::default().image_subresource(color_layer()).image_extent(extent);
        copy_to_image(&recorder, &pixels.region, acquired.image, whole);

        let links = Links { waits: &[ready], signals: &[Signal { semaphore: acquired.drawn, value: 0 }] };
        self.commands.end(&change(Layout::TRANSFER_DST_OPTIMAL, Layout::PRESENT_SRC_KHR), links)?;
        swapchain.present(acquired)
    }
}
