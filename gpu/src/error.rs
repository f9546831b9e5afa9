//! What can go wrong on the GPU.

use ash::vk;

/// Why a device could not be opened, or a frame not recorded or finished.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// There is no Vulkan, or the device lacks something. The text says what.
    #[error("{0}")]
    Unsupported(String),
    /// A buffer or an image does not fit.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The driver gave up on the device.
    #[error("the GPU was lost")]
    DeviceLost,
    /// A list was asked to hold more than its limit. The text says what it holds.
    #[error("there are too many {0}")]
    Overflow(&'static str),
    /// The validation layers reported this.
    #[error("the validation layers report: {0}")]
    Validation(String),
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed: {0}")]
    Vulkan(String),
}

/// The result of anything that calls Vulkan.
pub type Result<T> = std::result::Result<T, Error>;

impl From<vk::Result> for Error {
    fn from(code: vk::Result) -> Self {
        match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            _ => Self::Vulkan(format!("{code:?}")),
        }
    }
}

impl From<gpu_allocator::AllocationError> for Error {
    fn from(error: gpu_allocator::AllocationError) -> Self {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => Self::OutOfMemory,
            _ => Self::Vulkan(error.to_string()),
        }
    }
}
