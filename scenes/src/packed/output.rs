//! The file that a packed world is being written to.
//!
//! Pages are made first but go last, so that all that opening needs lies together at the start, and a file that is cut
//! short still opens. Until then they wait in a second file.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use gleaner_assets::{Cause, LoadErrorKind};

use super::contents::Pages;
use super::header::{self, HEADER_BYTES};
use crate::catalog::Block;
use crate::error::LoadError;

const BUFFER_BYTES: usize = 1 << 20;

pub(crate) fn unwritable(path: &Path, cause: impl ToString) -> LoadError {
    LoadError::new(path, Cause::new(LoadErrorKind::Unwritable, cause))
}

pub(super) struct Output<'a> {
    path: &'a Path,
    blocks: BufWriter<AtomicWriteFile>,
    blocks_length: u64,
    pages: BufWriter<File>,
    pages_length: u64,
}

impl<'a> Output<'a> {
    /// On Linux the new files have no names until the whole is done, so nothing is left if the process is interrupted.
    pub fn create(path: &'a Path) -> Result<Self, LoadError> {
        let fail = |error: std::io::Error| unwritable(path, error);
        // Were `path` a link, the link itself would be replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(fail)?;
        let blocks = BufWriter::with_capacity(BUFFER_BYTES, AtomicWriteFile::open(&target).map_err(fail)?);
        let pages =
            BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(target.with_file_name("")).map_err(fail)?);
        let mut output = Self { path, blocks, blocks_length: 0, pages, pages_length: 0 };
        output.block(&[0; HEADER_BYTES])?;
        Ok(output)
    }

    pub fn block(&mut self, bytes: &[u8]) -> Result<Block, LoadError> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(LoadError::new(self.path, Cause::too_large("a model's head or a table exceeds 4 GiB")));
        }
        let block = Block::of(bytes, self.blocks_length);
        self.blocks.write_all(bytes).map_err(|error| unwritable(self.path, error))?;
        self.blocks_length += bytes.len() as u64;
        Ok(block)
    }

    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<Block, LoadError> {
        self.block(&serde_json::to_vec(value).map_err(|error| unwritable(self.path, error))?)
    }

    pub fn pages(&mut self, bytes: &[u8]) -> Result<Pages, LoadError> {
        let pages = Pages { offset: self.pages_length, length: bytes.len() as u64 };
        self.pages.write_all(bytes).map_err(|error| unwritable(self.path, error))?;
        self.pages_length += pages.length;
        Ok(pages)
    }

    /// `contents` must be the last block.
    pub fn finish(self, contents: Block) -> Result<(), LoadError> {
        let finish = || {
            let mut file = self.blocks.into_inner()?;
            let mut pages = self.pages.into_inner()?;
            pages.rewind()?;
            std::io::copy(&mut pages, file.as_file_mut())?;
            file.rewind()?;
            file.write_all(&header::encode(self.blocks_length + self.pages_length, contents))?;
            file.commit()
        };
        finish().map_err(|error| unwritable(self.path, error))
    }
}
