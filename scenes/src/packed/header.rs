//! The first bytes of the file.

use gleaner_assets::Cause;
use gleaner_assets::store::{Reader, put};

use super::blocks::{put_block, take_block};
use crate::catalog::Block;

/// The line ends show up a transfer that took the file for text.
const MAGIC: &[u8; 8] = b"GWORLD\r\n";
const VERSION: u32 = 2;
/// The magic, the version, the file's length and the block of the table of contents.
pub(super) const HEADER_BYTES: usize = 8 + 4 + 8 + 20;

pub(super) fn encode(file_length: u64, contents: Block) -> Vec<u8> {
    let mut header = MAGIC.to_vec();
    put(&mut header, VERSION);
    put(&mut header, file_length);
    put_block(&mut header, contents);
    header
}

pub(super) struct Header {
    pub version: u32,
    /// The pages follow it.
    pub contents: Block,
    /// Says so if the file ends among the pages.
    pub cut_short: Option<String>,
}

impl Header {
    /// Of the first page.
    pub fn pages_offset(&self) -> u64 {
        self.contents.offset.saturating_add(self.contents.length.into())
    }
}

pub(super) fn decode(header: &[u8], file_length: u64) -> Result<Header, Cause> {
    if !header.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
        return Err("not a packed world: it does not start with GWORLD".into());
    }
    if header.len() < HEADER_BYTES {
        return Err(format!("the file is cut short: it has only {file_length} bytes").into());
    }
    let mut rest = Reader(&header[MAGIC.len()..]);
    let version: u32 = rest.take()?;
    let stated_length: u64 = rest.take()?;
    let cut_short = format!("the file is cut short: it has {file_length} of {stated_length} bytes");
    let cut_short = (stated_length > file_length).then_some(cut_short);
    let header = Header { version, contents: take_block(&mut rest)?, cut_short };
    if version == 0 {
        Err("the header is damaged: there is no version 0".into())
    } else if version > VERSION {
        Err(Cause::unsupported(format!(
            "it is of format version {version}, from a newer Gleaner; this one reads up to version {VERSION}"
        )))
    } else if let Some(message) =
        header.cut_short.as_deref().filter(|_| version == 1 || header.pages_offset() > file_length)
    {
        Err(message.into())
    } else if stated_length < file_length {
        Err(format!("the file is damaged: it has {file_length} bytes, not {stated_length}").into())
    } else {
        Ok(header)
    }
}
