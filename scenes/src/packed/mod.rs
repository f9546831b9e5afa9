//! The `.gworld` format. `docs/gworld.md` describes it byte by byte.
//!
//! A checksum shows only that a block is as somebody wrote it, so each decoder also checks what it reads.

mod blocks;
mod contents;
mod far_field;
mod header;
mod index;
mod models;
mod output;
mod parcel;
mod read;
mod version_1;
mod write;
mod write_index;
mod write_models;

pub(crate) use output::unwritable;
pub(crate) use read::PackedFile;
pub(crate) use write::write;
