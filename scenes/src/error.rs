//! Why a scene could not be loaded.

use std::path::Path;

use gleaner_assets::{Cause, FileError, LoadErrorKind};
use gleaner_jobs::JobError;

/// Why a scene could not be loaded or packed. The message names the file and the cause.
///
/// ```
/// # mod gleaner { pub use {gleaner_assets::LoadErrorKind, gleaner_scenes::*}; }
/// use gleaner::{LoadErrorKind, LoadOptions, Scene};
///
/// let error = Scene::load("no such.glb", &LoadOptions::default(), |_| {}).unwrap_err();
/// assert_eq!(error.kind(), LoadErrorKind::NotFound);
/// assert!(error.path().ends_with("no such.glb"));
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(FileError);

impl LoadError {
    /// What went wrong, for a program to match on. The wording of the message may change between releases.
    pub fn kind(&self) -> LoadErrorKind {
        self.0.cause.kind()
    }

    /// The file or folder that the message starts with: the scene, its config, a hook, or the output.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub(crate) fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self(FileError::new(path, cause))
    }

    /// The error that a job returned, or else one that says how the job for `scene` came to its end.
    pub(crate) fn of_job(scene: &Path, error: JobError) -> Self {
        if let JobError::Failed(cause) = &error
            && let Some(Self(own)) = cause.downcast_ref()
        {
            return Self(own.clone());
        }
        Self::new(scene, Cause::new(LoadErrorKind::Internal, error))
    }
}

#[doc(hidden)]
impl From<FileError> for LoadError {
    fn from(error: FileError) -> Self {
        Self(error)
    }
}
