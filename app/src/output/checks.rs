//! Refuses outputs that cannot be written, that are one file, or that are among a command's inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use file_id::FileId;

use super::destination::Destination;

/// The files that one command will write.
#[derive(Default)]
pub struct Outputs {
    files: HashMap<Identity, Output>,
}

struct Output {
    /// The option that names it, such as `--json`.
    option: &'static str,
    /// As the user spelt it.
    path: PathBuf,
}

/// It is the same for every path to one file, through links of either kind.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Existing(FileId),
    /// By its path with every link followed.
    New(PathBuf),
}

impl Outputs {
    /// Adds the file that an option names, if it was given. It must be writable, and no other output.
    pub fn add<'a>(&mut self, option: &'static str, path: impl Into<Option<&'a PathBuf>>) -> Result<()> {
        let Some(path) = path.into() else { return Ok(()) };
        Destination::of(path)
            .and_then(|destination| destination.check_writable())
            .with_context(|| format!("{}: {option} cannot write there", path.display()))?;
        self.reserve(option, path)
    }

    /// Like [`add`](Self::add), for a file that the user did not ask for and may never need. It need not be writable.
    pub fn reserve(&mut self, option: &'static str, path: &Path) -> Result<()> {
        let identity = match (existing(path), Destination::of(path)) {
            (Some(identity), _) => identity,
            (None, Ok(Destination::File(real_path))) => Identity::New(real_path),
            // Any number of outputs may go to one pipe or device.
            (None, _) => return Ok(()),
        };
        if let Some(other) = self.files.get(&identity) {
            bail!("{}: {option} and {} would write the same file", path.display(), other.option);
        }
        self.files.insert(identity, Output { option, path: path.into() });
        Ok(())
    }

    /// Fails if an output is one of these files.
    pub fn protect(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        for input in inputs {
            let input = input.as_ref();
            if let Some(output) = existing(input).and_then(|identity| self.files.get(&identity)) {
                bail!("{}: {} would write over the input {}", output.path.display(), output.option, input.display());
            }
        }
        Ok(())
    }
}

/// Of a regular file.
fn existing(path: &Path) -> Option<Identity> {
    if path.is_file() { file_id::get_file_id(path).ok().map(Identity::Existing) } else { None }
}
