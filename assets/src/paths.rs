//! Names of files as other systems spell them: Windows and macOS ignore case, and macOS splits accents from letters.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// With each accent joined to its letter.
pub fn composed(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().nfc().collect()
}

/// `relative` in `folder`. Where there is no entry of a name, one that differs only in case or accents' form is taken.
pub fn find(folder: &Path, relative: &Path) -> PathBuf {
    relative.iter().fold(folder.into(), |folder: PathBuf, name| {
        let exact = folder.join(name);
        let wanted = composed(name).to_lowercase();
        if exact.exists() {
            return exact;
        }
        let names = folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter(|name| composed(name).to_lowercase() == wanted).min().map_or(exact, |name| folder.join(name))
    })
}
