//! Blocks: runs of the file's bytes with checksums.

use std::sync::Arc;

use gleaner_assets::store::{Reader, Store, put};
use gleaner_assets::{Cause, LoadErrorKind};

use crate::catalog::Block;

pub(super) fn put_block(bytes: &mut Vec<u8>, block: Block) {
    put(bytes, block.offset);
    put(bytes, block.length);
    put(bytes, block.checksum);
}

pub(super) fn take_block(rest: &mut Reader) -> Result<Block, Cause> {
    Ok(Block { offset: rest.take()?, length: rest.take()?, checksum: rest.take()? })
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    serde_json::from_slice(bytes).map_err(Cause::malformed)
}

/// Those of an open file.
#[derive(Clone)]
pub(super) struct Blocks(pub Arc<Store>);

impl Blocks {
    /// A failure names the block as `what`.
    pub fn decode<T>(
        &self,
        what: &str,
        block: Block,
        decode: impl FnOnce(&[u8]) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        self.read(block).and_then(|bytes| decode(&bytes)).map_err(|cause| match cause.kind() {
            LoadErrorKind::Malformed => cause.within(format_args!("{what} is damaged")),
            _ => cause.within(format_args!("{what} cannot be used")),
        })
    }

    fn read(&self, block: Block) -> Result<Vec<u8>, Cause> {
        let bytes = self.0.read(block.offset, block.length.into())?;
        if Block::of(&bytes, block.offset).checksum == block.checksum {
            Ok(bytes)
        } else {
            Err("its checksum is wrong".into())
        }
    }
}
