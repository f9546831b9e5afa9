//! Plain values in and out of a block.

use bytemuck::Pod;
use gleaner_assets::Cause;

use crate::catalog::Block;

const _: () = assert!(cfg!(target_endian = "little"), "the format is little-endian");

pub(super) fn put<T: Pod>(bytes: &mut Vec<u8>, value: T) {
    bytes.extend_from_slice(bytemuck::bytes_of(&value));
}

pub(super) fn put_block(bytes: &mut Vec<u8>, block: Block) {
    put(bytes, block.offset);
    put(bytes, block.length);
    put(bytes, block.checksum);
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Cause> {
    serde_json::from_slice(bytes).map_err(Cause::malformed)
}

/// What is left to read.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Cause> {
        self.0.split_off(..count).ok_or_else(|| "it ends too soon".into())
    }

    pub fn take<T: Pod>(&mut self) -> Result<T, Cause> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Allocates nothing unless the bytes are there.
    pub fn many<T: Pod>(&mut self, count: u32) -> Result<Vec<T>, Cause> {
        self.bytes(size_of::<T>().saturating_mul(count as usize)).map(bytemuck::pod_collect_to_vec)
    }

    pub fn block(&mut self) -> Result<Block, Cause> {
        Ok(Block { offset: self.take()?, length: self.take()?, checksum: self.take()? })
    }
}
