//! The rule about which files a scene's files may lead to.

use std::path::{Path, PathBuf};

use crate::error::{Cause, LoadErrorKind};
use crate::{limits, paths};

/// The folders that references from one file to another may lead into.
#[derive(Clone, Debug)]
pub struct AllowedFolders {
    /// With links resolved.
    roots: Vec<PathBuf>,
}

impl AllowedFolders {
    /// The folder of `file`, and the `others`.
    pub fn around(file: &Path, others: &[PathBuf]) -> Self {
        let folders = others.iter().map(PathBuf::as_path).chain([paths::folder_of(file)]);
        Self { roots: folders.flat_map(|folder| folder.join(".").canonicalize()).collect() }
    }

    /// `path` with links resolved. It fails unless that is a file in one of the folders.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, Cause> {
        let real = path.canonicalize()?;
        if !self.roots.iter().any(|root| real.starts_with(root)) {
            let message = "it lies outside the scene's folder; --allow-files names more folders";
            return Err(Cause::new(LoadErrorKind::Unreadable, message));
        }
        if !real.is_file() {
            return Err(Cause::new(LoadErrorKind::Unreadable, "it is not a file"));
        }
        Ok(real)
    }

    /// A whole file in one of the folders.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Cause> {
        limits::read(&self.resolve(path)?, limits::FILE_BYTES)
    }
}
