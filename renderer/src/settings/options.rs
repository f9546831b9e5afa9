//! What the caller chooses once for a renderer.

/// Chosen once, when a renderer is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RendererOptions {
    /// An index into [`devices`](crate::devices). By default, the fastest kind of device that will do.
    pub device: Option<usize>,
    /// Runs under the validation layers, with synchronisation checks. Any message of theirs is an error.
    pub validate: bool,
    /// A file in which the driver's compiled pipelines are kept from one run to the next.
    pub pipeline_cache: Option<std::path::PathBuf>,
    /// Whether every pipeline is compiled on the job graph from the start, so that no later frame waits for one. By
    /// default they are for a window on a GPU.
    #[doc(hidden)]
    pub compile_ahead: Option<bool>,
    /// Fails as if the GPU had no more memory than this, to test what happens then.
    #[doc(hidden)]
    pub memory_limit: Option<u64>,
    /// Keeps every list below this many entries, to test what happens when one is full.
    #[doc(hidden)]
    pub list_limit: Option<u32>,
    /// Makes a software driver take a desktop GPU's paths, with garbage in new memory, to test those.
    #[doc(hidden)]
    pub poses_as_desktop: bool,
}
