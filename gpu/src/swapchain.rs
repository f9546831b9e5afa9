//! The images of a window.

use std::sync::Arc;

use ash::{khr, vk};

use crate::device::{Device, Owned};
use crate::error::{Error, Result};
use crate::surface::Surface;

// A copy moves the bytes as they are, so a format may call itself sRGB or not.
const BGRA_FORMATS: [vk::Format; 2] = [vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB];
const RGBA_FORMATS: [vk::Format; 2] = [vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB];

/// A hidden window may never give an image back, so a frame waits no longer than this for one.
const ACQUIRE_TIMEOUT_NANOSECONDS: u64 = 1_000_000_000;

/// What a swapchain is asked to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwapchainOptions {
    /// Width and height. The window may insist on others.
    pub size: [u32; 2],
    /// Whether it waits for the display.
    pub vsync: bool,
}

struct WindowImage {
    raw: vk::Image,
    drawn: Owned<vk::Semaphore>,
}

/// An image that is ours to draw. It must be presented, or the window runs out of them.
pub(crate) struct Acquired {
    index: u32,
    pub image: vk::Image,
    /// To be signalled once it is drawn.
    pub drawn: vk::Semaphore,
}

/// The images that a window shows in turn.
pub struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    images: Vec<WindowImage>,
    /// `None` once it is out of date.
    made_for: Option<SwapchainOptions>,
    size: [u32; 2],
    is_bgra: bool,
    device: Arc<Device>,
    surface: Surface,
}

pub(crate) fn semaphore(device: &Arc<Device>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the device is alive.
    let created = unsafe { device.raw.create_semaphore(&Default::default(), None) };
    Owned::new(device, created, ash::Device::destroy_semaphore)
}

impl Swapchain {
    /// `device` must have been opened for `surface`. There are no images until [`fit`](Self::fit).
    pub fn new(device: &Arc<Device>, surface: Surface) -> Self {
        Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            images: Vec::new(),
            made_for: None,
            size: [0; 2],
            is_bgra: false,
            device: device.clone(),
            surface,
        }
    }

    /// Makes it for `options`, unless it is so already. False if the window has no area.
    pub fn fit(&mut self, options: SwapchainOptions) -> Result<bool> {
        Ok(self.made_for == Some(options) || self.rebuild(options)?)
    }

    /// Of its images.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether a pixel's bytes are blue, green, red and alpha, and not red first.
    pub fn is_bgra(&self) -> bool {
        self.is_bgra
    }

    /// The next image, or nothing if the window has changed since `fit` or has none to give. `ready` is signalled when
    /// it can be drawn, and its last wait must have ended.
    pub(crate) fn acquire(&mut self, ready: vk::Semaphore) -> Result<Option<Acquired>> {
        // SAFETY: the semaphore is not in use.
        let acquired = unsafe {
            self.functions.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NANOSECONDS, ready, vk::Fence::null())
        };
        if acquired == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.made_for = None;
            return Ok(None);
        }
        if acquired == Err(vk::Result::TIMEOUT) {
            return Ok(None);
        }
        let (index, _suboptimal) = acquired?;
        let image = &self.images[index as usize];
        Ok(Some(Acquired { index, image: image.raw, drawn: image.drawn.raw }))
    }

    pub(crate) fn present(&mut self, target: Acquired) -> Result<()> {
        let swapchains = [self.raw];
        let indices = [target.index];
        let drawn = [target.drawn];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and commands that signal the semaphore were submitted.
        let is_out_of_date = match unsafe { self.functions.queue_present(*self.device.queue(), &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            suboptimal => suboptimal?,
        };
        if is_out_of_date {
            self.made_for = None;
        }
        Ok(())
    }

    /// False if the window has no area.
    fn rebuild(&mut self, options: SwapchainOptions) -> Result<bool> {
        let Surface { raw: surface, functions, .. } = &self.surface;
        let adapter = self.device.adapter.raw;
        // SAFETY: the adapter was chosen for this surface.
        let limits = unsafe { functions.get_physical_device_surface_capabilities(adapter, *surface) }?;
        // SAFETY: likewise.
        let formats = unsafe { functions.get_physical_device_surface_formats(adapter, *surface) }?;
        // SAFETY: likewise.
        let modes = unsafe { functions.get_physical_device_surface_present_modes(adapter, *surface) }?;

        let [width, height] = options.size;
        let extent = vk::Extent2D {
            width: width.max(limits.min_image_extent.width).min(limits.max_image_extent.width),
            height: height.max(limits.min_image_extent.height).min(limits.max_image_extent.height),
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        let format = formats
            .iter()
            .find(|format| BGRA_FORMATS.contains(&format.format) || RGBA_FORMATS.contains(&format.format))
            .filter(|_| limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST))
            .ok_or_else(|| Error::Unsupported("the window accepts no copy of an 8-bit picture".into()))?;
        // A most of 0 stands for no limit.
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(composite_alpha(limits.supported_composite_alpha))
            .present_mode(present_mode(&modes, options.vsync))
            .old_swapchain(self.raw);
        self.device.wait_idle()?;
        // SAFETY: the device is idle, so the old swapchain is not in use; `info` is within the surface's limits.
        let images = unsafe {
            let new = self.functions.create_swapchain(&info, None)?;
            self.functions.destroy_swapchain(std::mem::replace(&mut self.raw, new), None);
            self.functions.get_swapchain_images(new)?
        };
        let with_semaphore = |raw: vk::Image| Ok(WindowImage { raw, drawn: semaphore(&self.device)? });
        self.images = images.into_iter().map(with_semaphore).collect::<Result<_>>()?;
        self.size = [extent.width, extent.height];
        self.is_bgra = BGRA_FORMATS.contains(&format.format);
        self.made_for = Some(options);
        Ok(true)
    }
}

/// A picture's alpha is 1, so any way will do.
fn composite_alpha(supported: vk::CompositeAlphaFlagsKHR) -> vk::CompositeAlphaFlagsKHR {
    use vk::CompositeAlphaFlagsKHR as Alpha;
    let preferred = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED];
    preferred.into_iter().find(|&alpha| supported.contains(alpha)).unwrap_or(Alpha::POST_MULTIPLIED)
}

fn present_mode(supported: &[vk::PresentModeKHR], vsync: bool) -> vk::PresentModeKHR {
    let unsynced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
    unsynced.into_iter().find(|mode| !vsync && supported.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO)
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // If the device is lost, nothing runs on it either.
        let _ = self.device.wait_idle();
        // SAFETY: the device is idle.
        unsafe { self.functions.destroy_swapchain(self.raw, None) }
    }
}
