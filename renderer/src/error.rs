//! What can go wrong while drawing.

use gleaner_gpu as gpu;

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

pub(crate) type Result<T> = std::result::Result<T, RenderError>;

impl RenderError {
    /// From the first complaint in a shader compiler's log. The later ones mostly follow from it.
    pub(crate) fn from_compiler_log(log: String) -> Self {
        let first = log.lines().find(|line| line.contains(": error") || line.contains(": warning"));
        Self::Shader(first.unwrap_or(log.trim()).into())
    }
}

#[doc(hidden)]
impl From<gpu::Error> for RenderError {
    fn from(error: gpu::Error) -> Self {
        match error {
            gpu::Error::Unsupported(text) => Self::Unsupported(text),
            gpu::Error::OutOfMemory => Self::OutOfMemory,
            gpu::Error::DeviceLost => Self::DeviceLost,
            gpu::Error::Overflow(contents) => Self::Overflow(contents.into()),
            gpu::Error::Validation(text) => Self::Validation(text),
            gpu::Error::Vulkan(text) => Self::Vulkan(text),
        }
    }
}

/// A job of the renderer's own fails only if it panics.
#[doc(hidden)]
impl From<gleaner_jobs::JobError> for RenderError {
    fn from(error: gleaner_jobs::JobError) -> Self {
        Self::Unsupported(error.to_string())
    }
}
