//! Why an input could not be used.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The kinds of failure that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// A file, a folder or a demo does not exist.
    NotFound,
    /// It exists but cannot be read: permission is lacking, it is a folder, or it lies outside the allowed folders.
    Unreadable,
    /// It breaks the rules of its format, is cut short or is damaged.
    Malformed,
    /// It may be sound, but needs a format, a version or an extension that Gleaner does not read.
    Unsupported,
    /// It exceeds one of Gleaner's limits, or the memory that the system grants.
    TooLarge,
    /// An option or an argument is out of range, or does not suit this kind of scene.
    InvalidOptions,
    /// The output could not be written.
    Unwritable,
    /// A thread could not be started, or a job panicked.
    Internal,
}

/// What is wrong with an input whose name is not known here. Plain text converts to one of the kind `Malformed`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Cause {
    kind: LoadErrorKind,
    message: String,
}

impl Cause {
    /// One of any kind.
    pub fn new(kind: LoadErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// One of the kind `Malformed`.
    pub fn malformed(message: impl ToString) -> Self {
        Self::new(LoadErrorKind::Malformed, message)
    }

    /// One of the kind `Unsupported`.
    pub fn unsupported(message: impl ToString) -> Self {
        Self::new(LoadErrorKind::Unsupported, message)
    }

    /// One of the kind `TooLarge`.
    pub fn too_large(message: impl ToString) -> Self {
        Self::new(LoadErrorKind::TooLarge, message)
    }

    /// What a program can match on.
    pub fn kind(&self) -> LoadErrorKind {
        self.kind
    }

    /// Says where the fault lies, as in "buffer 3: it is cut short".
    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.kind, format!("{place}: {self}"))
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::malformed(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::malformed(message)
    }
}

/// For a failure to read.
impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        let kind = match error.kind() {
            std::io::ErrorKind::NotFound => LoadErrorKind::NotFound,
            std::io::ErrorKind::OutOfMemory => LoadErrorKind::TooLarge,
            _ => LoadErrorKind::Unreadable,
        };
        Self::new(kind, error)
    }
}

/// A file that could not be used, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

impl FileError {
    /// Names the file that `cause` is about.
    pub fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }
}
