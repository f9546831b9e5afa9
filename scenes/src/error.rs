//! Why a scene could not be loaded.

use gleaner_assets::FileError;
use gleaner_jobs::JobError;

/// Why a scene could not be loaded. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub(crate) String);

impl From<FileError> for LoadError {
    fn from(error: FileError) -> Self {
        Self(error.to_string())
    }
}

impl From<JobError> for LoadError {
    fn from(error: JobError) -> Self {
        Self(error.to_string())
    }
}
