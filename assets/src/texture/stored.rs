//! An image's mips as pages, in the cache or in a packed world.
//!
//! A table of seals comes first: one for the image's own file, and one for each mip from the finest. The pages follow in
//! that order. One that is not stored has no bytes.

use super::file::is_lossy;
use super::format::MipFormat;
use super::image::Image;
use super::mips::{Mips, mip_count, mip_size};
use crate::error::Cause;
use crate::limits;
use crate::store::{Extent, Reader, Seal, Sealed};

/// Beside a lossy file, the coarse mips take up to this share of its size.
const SHARE_BESIDE_FILE: f64 = 0.4;
/// A mip with no longer side is always stored.
const SMALL_SIDE: u32 = 16;

/// Where an image's pages lie.
#[derive(Clone, Debug)]
pub struct StoredMips {
    /// The table and the pages.
    pub extent: Extent,
    /// Of every mip.
    pub format: MipFormat,
}

/// What a read gives.
pub(super) struct Found {
    /// The mips that were asked for and are stored, down to the coarsest.
    pub mips: Vec<Vec<u8>>,
    /// If finer ones were asked for, the file that they must be made from.
    pub file: Option<Vec<u8>>,
}

/// Every mip, from the finest.
pub(super) fn encode_whole(mips: &[Vec<u8>]) -> Vec<u8> {
    let pages = mips.iter().map(|mip| Sealed::of(mip));
    join([Sealed::default()].into_iter().chain(pages).collect())
}

/// For a packed world. A JPEG is an eighth of its blocks' size, so a lossy file stands in for its finest mips.
pub(super) fn encode_compactly(image: &Image, format: MipFormat) -> Vec<u8> {
    let file = image.file().filter(|file| is_lossy(file));
    let mut room = file.map_or(f64::INFINITY, |file| file.len() as f64 * SHARE_BESIDE_FILE);
    let mips = image.mips();
    let mut pages = Vec::new();
    for level in (0..mips.levels().len()).rev() {
        let page = Sealed::of(&encode_mip(&mips, level, format));
        room -= page.bytes.len() as f64;
        if room < 0.0 && mips.size(level).iter().any(|&side| side > SMALL_SIDE) {
            break;
        }
        pages.push(page);
    }
    let needed_file = file.filter(|_| pages.len() < mips.levels().len());
    pages.resize_with(mips.levels().len(), Sealed::default);
    pages.push(needed_file.map(Sealed::of).unwrap_or_default());
    pages.reverse();
    join(pages)
}

pub(super) fn encode_mip(mips: &Mips, level: usize, format: MipFormat) -> Vec<u8> {
    format.encode(mips.size(level), &mips.levels()[level])
}

fn join(pages: Vec<Sealed>) -> Vec<u8> {
    let seals = pages.iter().map(|page| bytemuck::bytes_of(&page.seal));
    seals.chain(pages.iter().map(|page| &page.bytes[..])).collect::<Vec<&[u8]>>().concat()
}

impl StoredMips {
    /// Mip `first` and all coarser ones, of an image of this size.
    pub(super) fn read(&self, size: [u32; 2], first: u32) -> Result<Found, Cause> {
        let count = mip_count(size);
        let table_bytes = u64::from(1 + count) * size_of::<Seal>() as u64;
        let seals: Vec<Seal> = Reader(&self.extent.read(0, table_bytes)?).many(1 + count)?;
        let total = |seals: &[Seal]| seals.iter().map(|seal| u64::from(seal.length)).sum::<u64>();
        let first_stored = (first..count).find(|&level| seals[1 + level as usize].length > 0).unwrap_or(count);
        let (before, wanted) = seals.split_at(1 + first_stored as usize);

        let stored = self.extent.read(table_bytes + total(before), total(wanted))?;
        let mut rest = Reader(&stored);
        let mut mips = Vec::new();
        for (level, seal) in (first_stored..).zip(wanted) {
            let length = self.format.bytes(mip_size(size, level));
            let mip = seal.unpack(rest.bytes(seal.length as usize)?, length)?;
            if mip.len() as u64 != length {
                return Err("a mip has the wrong size".into());
            }
            mips.push(mip);
        }
        let read_file = || seals[0].unpack(&self.extent.read(table_bytes, total(&seals[..1]))?, limits::FILE_BYTES);
        Ok(Found { mips, file: (first_stored > first).then(read_file).transpose()? })
    }
}
