//! Where an output's path leads, and how it is written without harm to what was there.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

/// Links that are followed in a row, as on Linux.
const MOST_LINKS: usize = 40;

/// Replaces a file only when the new one is whole. On Linux the new one has no name until then, so that nothing is left
/// if the process is interrupted. A pipe or a device is written to directly.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || match Destination::of(path)? {
        Destination::Stream => fs::write(path, bytes),
        Destination::File(real_path) => {
            let mut replacement = open_replacement(&real_path)?;
            replacement.write_all(bytes)?;
            replacement.commit()
        }
    };
    attempt().with_context(|| path.display().to_string())
}

pub enum Destination {
    /// A regular file, which need not exist yet, by its path with every link followed.
    File(PathBuf),
    /// A pipe, a device, or a descriptor that is already open, such as `/dev/stdout`.
    Stream,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder, and not a file"));
        }
        if path.exists() && !path.is_file() {
            return Ok(Self::Stream);
        }
        // Links are followed one by one, because the last may lead to a file that is still to be made.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let folder = path.parent().ok_or(ErrorKind::NotFound)?.canonicalize()?;
            let real_path = folder.join(path.file_name().ok_or(ErrorKind::NotFound)?);
            if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
                return real_path.metadata().map(|_| Self::Stream);
            }
            match real_path.read_link() {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(Self::File(real_path)),
            }
        }
        Err(io::Error::other("its links lead in a circle"))
    }

    /// Changes nothing. A stream is not tried, because its reader would take the closing for the end.
    pub fn check_writable(&self) -> io::Result<()> {
        match self {
            Self::File(real_path) => open_replacement(real_path)?.discard(),
            Self::Stream => Ok(()),
        }
    }
}

fn open_replacement(real_path: &Path) -> io::Result<AtomicWriteFile> {
    // Renaming would replace even a file that is read-only.
    if real_path.exists() {
        File::options().write(true).open(real_path)?;
    }
    AtomicWriteFile::open(real_path)
}
