//! A page of the index.

use gleaner_assets::Cause;
use gleaner_assets::store::{Reader, put};

use super::blocks::{put_block, take_block};
use crate::area::Area;
use crate::catalog::IndexEntry;

pub(super) fn encode(entries: &[IndexEntry]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in entries {
        put(&mut bytes, entry.area.min);
        put(&mut bytes, entry.area.max);
        put_block(&mut bytes, entry.block);
        put(&mut bytes, entry.instances as u16);
        put(&mut bytes, entry.models.len() as u16);
        bytes.extend_from_slice(bytemuck::cast_slice(&entry.models));
    }
    bytes
}

/// `offset` is the page's own. What it lists comes before it, so that no page can lead back to itself.
pub(super) fn decode(bytes: &[u8], offset: u64, model_count: usize) -> Result<Vec<IndexEntry>, Cause> {
    let mut rest = Reader(bytes);
    let mut entries = Vec::new();
    while !rest.0.is_empty() {
        let area = Area { min: rest.take()?, max: rest.take()? };
        let block = take_block(&mut rest)?;
        let instances: u16 = rest.take()?;
        let listed_models: u16 = rest.take()?;
        let models: Vec<u32> = rest.many(listed_models.into())?;
        let is_finite = area.min.is_finite() && area.max.is_finite();
        if !is_finite || block.offset >= offset || models.iter().any(|&model| model as usize >= model_count) {
            return Err("an entry is out of range".into());
        }
        entries.push(IndexEntry { area, block, instances: instances.into(), models, heights: None });
    }
    Ok(entries)
}
