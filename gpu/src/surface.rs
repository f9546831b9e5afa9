//! A window, as Vulkan knows it.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::error::{Error, Result};
use crate::instance::Instance;

/// Anything that Vulkan can draw into, such as a winit window.
pub trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static> Window for T {}

/// A window that a device can be chosen for, and a [`Swapchain`](crate::Swapchain) made from.
pub struct Surface {
    pub(crate) raw: vk::SurfaceKHR,
    pub(crate) functions: khr::surface::Instance,
    pub(crate) instance: Arc<Instance>,
    _window: Arc<dyn Window>,
}

impl Surface {
    /// Starts Vulkan for the window's display, under the validation layers if `validate` is set.
    pub fn new(window: Arc<dyn Window>, validate: bool) -> Result<Self> {
        let unusable = |error: HandleError| Error::Unsupported(format!("the window cannot be used: {error}"));
        let display = window.display_handle().map_err(unusable)?.as_raw();
        let handle = window.window_handle().map_err(unusable)?.as_raw();
        let instance = Instance::new(validate, Some(display))?;
        // SAFETY: the handles are valid while the window is, and the surface keeps it.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, functions, instance, _window: window })
    }

    pub(crate) fn accepts(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device and its queue family come from this surface's instance.
        unsafe { self.functions.get_physical_device_surface_support(device, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, and has destroyed itself.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}
