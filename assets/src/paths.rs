//! Names of files as other systems spell them: Windows and macOS ignore case, and macOS splits accents from letters.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::error::Cause;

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

/// The one that a file's references are relative to.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The file that a URI names from within `folder`. It fails if that is on another machine.
pub fn of_uri(folder: &Path, uri: &str) -> Result<PathBuf, Cause> {
    // Exporters on Windows write backslashes. There, two at the start name another machine.
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.contains("://") || path.starts_with("//") {
        return Err(Cause::unsupported(format!("\"{uri}\" is not a local file")));
    }
    Ok(find(folder, path.as_ref()))
}
