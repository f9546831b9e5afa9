//! The `.gworld` format. `docs/gworld.md` describes it byte by byte.
//!
//! A checksum shows only that a block is as somebody wrote it, so each decoder also checks what it reads.

mod bytes;
mod contents;
mod header;
mod index;
mod material;
mod mesh;
mod parcel;
mod read;
mod write;

pub(crate) use read::PackedFile;
pub(crate) use write::{unwritable, write};
