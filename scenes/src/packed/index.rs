//! A page of the index.

use super::bytes::{Reader, put, put_block};
use crate::catalog::IndexEntry;

pub(super) fn encode(entries: &[IndexEntry]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in entries {
        put(&mut bytes, entry.bounds);
        put_block(&mut bytes, entry.block);
        put(&mut bytes, [entry.instances as u16, entry.models.len() as u16]);
        bytes.extend_from_slice(bytemuck::cast_slice(&entry.models));
    }
    bytes
}

/// `offset` is the page's own. What it lists comes before it, so that no page can lead back to itself.
pub(super) fn decode(bytes: &[u8], offset: u64, model_count: usize) -> Result<Vec<IndexEntry>, String> {
    let mut rest = Reader(bytes);
    let mut entries = Vec::new();
    while !rest.0.is_empty() {
        let bounds = rest.take()?;
        let block = rest.block()?;
        let [instances, models] = rest.take::<[u16; 2]>()?;
        let entry = IndexEntry { bounds, block, instances: instances.into(), models: rest.many(models.into())? };
        let finite = entry.bounds.iter().all(|corner| corner.is_finite());
        if !finite || block.offset >= offset || entry.models.iter().any(|&model| model as usize >= model_count) {
            return Err("an entry is out of range".into());
        }
        entries.push(entry);
    }
    Ok(entries)
}
