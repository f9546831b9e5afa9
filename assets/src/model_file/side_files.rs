//! Finds the files that a model names, which are seldom quite where its author had them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Result;
use crate::error::{Cause, LoadErrorKind};
use crate::folders::AllowedFolders;
use crate::paths;

/// The files that one model refers to, and what is amiss with it and them.
pub(super) struct SideFiles {
    /// The model's own.
    pub folder: PathBuf,
    pub allowed: AllowedFolders,
    /// Those that were found, and the places of those that were not.
    pub paths: BTreeSet<PathBuf>,
    pub warnings: BTreeSet<String>,
}

impl SideFiles {
    pub fn of(model: &Path, allowed_folders: &[PathBuf]) -> Self {
        Self {
            folder: paths::folder_of(model).into(),
            allowed: AllowedFolders::around(model, allowed_folders),
            paths: BTreeSet::new(),
            warnings: BTreeSet::new(),
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    /// Turns a failure with the texture of this name into a warning.
    pub fn texture_or_warn<T>(&mut self, name: &str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|cause| self.warn(format!("the texture \"{name}\" is left out: {cause}"))).ok()
    }

    /// Where a file in `folder` says that it is, or else by its name alone in that folder or the textures folder there.
    pub fn find(&mut self, folder: &Path, written: &str) -> Result<PathBuf> {
        let written = written.trim_matches('"').replace('\\', "/");
        let name = written.rsplit('/').next().unwrap_or_default();
        let is_remote = written.starts_with("//") || written.contains("://");
        let as_written = (!is_remote).then(|| PathBuf::from(written.trim_start_matches("./")));
        let by_name = [PathBuf::from(name), Path::new("textures").join(name)];
        let mut places = Vec::new();
        let mut refusal = None;
        for relative in as_written.into_iter().chain(by_name) {
            let path = paths::find(folder, &relative);
            match self.allowed.resolve(&path) {
                Ok(_) => {
                    self.paths.insert(path.clone());
                    return Ok(path);
                }
                Err(cause) if cause.kind() != LoadErrorKind::NotFound => refusal = refusal.or(Some(cause)),
                Err(_) => {}
            }
            places.push(path);
        }
        self.paths.extend(places);
        Err(refusal.unwrap_or_else(|| Cause::new(LoadErrorKind::NotFound, "there is no such file")))
    }
}
