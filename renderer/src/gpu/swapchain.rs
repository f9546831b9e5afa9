//! Getting pictures into a window.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::device::{Device, Owned};
use super::{Buffer, Commands, Instance};
use crate::error::OrFail;
use crate::{RenderError, Result};

/// Anything that Vulkan can draw into, such as a winit window.
pub trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static> Window for T {}

pub(crate) struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    pub instance: Arc<Instance>,
    _window: Arc<dyn Window>,
}

impl Surface {
    /// Makes an instance for the window's display too.
    pub fn new(window: Arc<dyn Window>, validate: bool) -> Result<Self> {
        let unusable = |error: raw_window_handle::HandleError| {
            RenderError::Unsupported(format!("the window cannot be used: {error}"))
        };
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let handle = window.window_handle().map_err(unusable)?.as_raw();
        let instance = Instance::new(validate, Some(display))?;
        // SAFETY: the handles are valid while the window is, and the surface keeps it.
        let raw =
            unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }.or_fail()?;
        Ok(Self {
            raw,
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            instance,
            _window: window,
        })
    }

    pub(super) fn accepts(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device and its queue family come from this surface's instance.
        unsafe { self.functions.get_physical_device_surface_support(device, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain that owns this surface has destroyed itself.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}

pub(crate) struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    /// Each with the semaphore that says it is drawn.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    /// One for each frame in flight.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The size and the vsync that were asked for when it was made; `None` once it is out of date.
    made_for: Option<([u32; 2], bool)>,
    pub size: [u32; 2],
    pub is_bgra: bool,
    device: Arc<Device>,
    surface: Surface,
}

/// An image that is ours to draw.
pub(crate) struct Acquired {
    index: u32,
    /// The one to wait for and the one to signal.
    pub semaphores: [vk::Semaphore; 2],
}

fn semaphore(device: &Arc<Device>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the device is alive.
    Owned::new(
        device,
        unsafe { device.raw.create_semaphore(&Default::default(), None) },
        ash::Device::destroy_semaphore,
    )
}

impl Swapchain {
    pub fn new(device: &Arc<Device>, surface: Surface, frames_in_flight: usize) -> Result<Self> {
        Ok(Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            images: Vec::new(),
            acquired: (0..frames_in_flight).map(|_| semaphore(device)).collect::<Result<_>>()?,
            made_for: None,
            size: [0; 2],
            is_bgra: false,
            device: device.clone(),
            surface,
        })
    }

    /// Makes it for a size and a vsync, unless it is so already. False if the window has no area.
    pub fn fit(&mut self, wanted: ([u32; 2], bool)) -> Result<bool> {
        Ok(self.made_for == Some(wanted) || self.rebuild(wanted)?)
    }

    /// The next image, or nothing if the window has changed since `fit`. The last use of `frame` must have ended.
    /// An image must be presented, or the window runs out of them.
    pub fn acquire(&mut self, frame: usize) -> Result<Option<Acquired>> {
        let acquired = self.acquired[frame].raw;
        // SAFETY: the semaphore's last wait has ended.
        match unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                Ok(None)
            }
            other => {
                let (index, _) = other.or_fail()?;
                Ok(Some(Acquired { index, semaphores: [acquired, self.images[index as usize].1.raw] }))
            }
        }
    }

    /// `pixels` are of the swapchain's size and byte order.
    pub fn copy(&self, commands: &Commands, pixels: &Buffer, target: &Acquired) {
        let image = self.images[target.index as usize].0;
        commands.transition(image, vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        commands.copy_to_image(pixels.handle.raw, 0, image, [0, 0], [self.size[0], self.size[1], 1]);
        commands.transition(image, vk::ImageLayout::TRANSFER_DST_OPTIMAL, vk::ImageLayout::PRESENT_SRC_KHR);
    }

    pub fn present(&mut self, target: Acquired) -> Result<()> {
        let (swapchains, indices) = ([self.raw], [target.index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&target.semaphores[1..]).swapchains(&swapchains);
        // SAFETY: the image was acquired, and commands that signal the semaphore were submitted.
        match unsafe { self.functions.queue_present(self.device.queue, &info.image_indices(&indices)) } {
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            other => drop(other.or_fail()?),
        }
        Ok(())
    }

    /// False if the window has no area.
    fn rebuild(&mut self, ([width, height], vsync): ([u32; 2], bool)) -> Result<bool> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, Format as F};
        let (Surface { raw: surface, functions, .. }, adapter) = (&self.surface, self.device.adapter.raw);
        // SAFETY: the adapter was chosen for this surface.
        let (limits, formats) = unsafe {
            let limits = functions.get_physical_device_surface_capabilities(adapter, *surface).or_fail()?;
            (limits, functions.get_physical_device_surface_formats(adapter, *surface).or_fail()?)
        };
        // SAFETY: likewise.
        let modes = unsafe { functions.get_physical_device_surface_present_modes(adapter, *surface) }.or_fail()?;
        let unsynced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let extent = vk::Extent2D {
            width: width.max(least.width).min(most.width),
            height: height.max(least.height).min(most.height),
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        // A copy moves the bytes as they are, so a format may call itself sRGB or not.
        let (bgra, rgba) = ([F::B8G8R8A8_UNORM, F::B8G8R8A8_SRGB], [F::R8G8B8A8_UNORM, F::R8G8B8A8_SRGB]);
        let format = formats.iter().find(|format| bgra.contains(&format.format) || rgba.contains(&format.format));
        let format = format.filter(|_| limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST));
        let format =
            format.ok_or_else(|| RenderError::Unsupported("the window accepts no copy of an 8-bit picture".into()))?;
        // A picture's alpha is 1, so any way will do.
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED]
            .into_iter()
            .find(|&alpha| limits.supported_composite_alpha.contains(alpha));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count((limits.min_image_count + 1).min(limits.max_image_count.wrapping_sub(1).saturating_add(1)))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha.unwrap_or(Alpha::POST_MULTIPLIED))
            .present_mode(
                unsynced.into_iter().find(|mode| !vsync && modes.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO),
            )
            .old_swapchain(self.raw);
        self.device.wait_idle()?;
        // SAFETY: the device is idle, so the old swapchain is not in use; `info` is within the surface's limits.
        let images = unsafe {
            let new = self.functions.create_swapchain(&info, None).or_fail()?;
            self.functions.destroy_swapchain(std::mem::replace(&mut self.raw, new), None);
            self.functions.get_swapchain_images(new).or_fail()?
        };
        self.images = images.into_iter().map(|image| Ok((image, semaphore(&self.device)?))).collect::<Result<_>>()?;
        (self.size, self.is_bgra) = ([extent.width, extent.height], bgra.contains(&format.format));
        self.made_for = Some(([width, height], vsync));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the renderer waits for the device before it drops its parts.
        unsafe { self.functions.destroy_swapchain(self.raw, None) }
    }
}
