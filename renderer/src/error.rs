//! What can go wrong while drawing.

use ash::vk;

/// Why a renderer could not be made, or a frame not drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// There is no Vulkan, or the device lacks something. The text says what.
    #[error("{0}")]
    Unsupported(String),
    /// A setting or the camera is out of range.
    #[error("{0}")]
    InvalidInput(String),
    /// The scene or the picture does not fit.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The driver gave up on the device. The renderer cannot be used again.
    #[error("the GPU was lost: its driver crashed or was reset")]
    DeviceLost,
    /// A strategy that never coarsens has more to draw than a list can hold. The text names the list.
    #[error("the frame has too many {0} to draw with this strategy")]
    Overflow(String),
    /// A hook or a culling shader does not compile. The text gives its name and the line.
    #[error("{0}")]
    Shader(String),
    /// The validation layers reported this.
    #[error("the validation layers report: {0}")]
    Validation(String),
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed: {0}")]
    Vulkan(String),
}

/// A Vulkan failure on its way to becoming a [`RenderError`], which keeps ash's types out of the public API.
pub(crate) trait OrFail<T> {
    fn or_fail(self) -> crate::Result<T>;
}

impl<T> OrFail<T> for Result<T, vk::Result> {
    fn or_fail(self) -> crate::Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => RenderError::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => RenderError::DeviceLost,
            _ => RenderError::Vulkan(format!("{code:?}")),
        })
    }
}

impl<T> OrFail<T> for Result<T, gpu_allocator::AllocationError> {
    fn or_fail(self) -> crate::Result<T> {
        self.map_err(|error| match error {
            gpu_allocator::AllocationError::OutOfMemory => RenderError::OutOfMemory,
            _ => RenderError::Vulkan(error.to_string()),
        })
    }
}
