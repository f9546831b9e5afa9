//! How a job can go wrong.

use std::sync::Arc;

/// What a job may fail with.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a job has no value. The job named is the first that went wrong, which may be one that it came after.
#[derive(Clone, Debug, thiserror::Error)]
pub enum JobError {
    /// The job returned this error.
    #[error("{0}")]
    Failed(Arc<Cause>),
    /// The job of this name panicked with this message.
    #[error("{0} panicked: {1}")]
    Panicked(String, String),
    /// The job of this name was cancelled.
    #[error("{0} was cancelled")]
    Cancelled(String),
}
