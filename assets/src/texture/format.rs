//! The forms in which a mip's texels are stored and uploaded.

use block_compression::{BC7Settings, CompressionVariant, decode, encode};
use serde::{Deserialize, Serialize};

use super::bc7;
use super::mips::{mip_count, mip_size};

const BLOCK_SIDE: usize = 4;
const BLOCK_BYTES: usize = 16;

/// How a mip's texels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MipFormat {
    /// Four bytes each.
    Rgba,
    /// Blocks whose alpha is apart from their colour, so that a cutout's clear and opaque texels stay exactly that.
    Bc3,
    /// Opaque blocks.
    Bc7,
}

impl MipFormat {
    /// Of one mip of this size.
    pub fn bytes(self, size: [u32; 2]) -> u64 {
        let [width, height] = size.map(|side| side as usize);
        match self {
            Self::Rgba => 4 * width as u64 * height as u64,
            Self::Bc3 | Self::Bc7 => (BLOCK_BYTES * width.div_ceil(BLOCK_SIDE) * height.div_ceil(BLOCK_SIDE)) as u64,
        }
    }

    /// Of mip `first` and all coarser ones, of an image of this size.
    pub fn bytes_from(self, size: [u32; 2], first: u32) -> u64 {
        (first..mip_count(size)).map(|level| self.bytes(mip_size(size, level))).sum()
    }

    pub(super) fn encode(self, size: [u32; 2], texels: &[[u8; 4]]) -> Vec<u8> {
        if self == Self::Rgba {
            return texels.as_flattened().to_vec();
        }
        let [width, height] = size.map(|side| side as usize);
        let mut bytes = vec![0; self.bytes(size) as usize];
        let columns = width.div_ceil(BLOCK_SIDE);
        for (index, block) in bytes.as_chunks_mut::<BLOCK_BYTES>().0.iter_mut().enumerate() {
            let left = index % columns * BLOCK_SIDE;
            let top = index / columns * BLOCK_SIDE;
            // The last row and column are repeated to fill the last blocks.
            let square: [[u8; 4]; 16] = std::array::from_fn(|i| {
                texels[(top + i / BLOCK_SIDE).min(height - 1) * width + (left + i % BLOCK_SIDE).min(width - 1)]
            });
            match self {
                Self::Bc7 => *block = bc7::encode_block(&square),
                _ => encode::compress_rgba8(CompressionVariant::BC3, square.as_flattened(), block, 4, 4, 16),
            }
        }
        bytes
    }

    /// A whole mip of this format, in another.
    pub(super) fn convert(self, size: [u32; 2], bytes: Vec<u8>, to: Self) -> Vec<u8> {
        let variant = match self {
            _ if self == to => return bytes,
            Self::Rgba => return to.encode(size, bytes.as_chunks().0),
            Self::Bc3 => CompressionVariant::BC3,
            Self::Bc7 => CompressionVariant::BC7(BC7Settings::opaque_ultra_fast()),
        };
        let [padded_width, padded_height] = size.map(|side| side.next_multiple_of(BLOCK_SIDE as u32));
        let mut padded = vec![0; Self::Rgba.bytes([padded_width, padded_height]) as usize];
        decode::decompress_blocks_as_rgba8(variant, padded_width, padded_height, &bytes, &mut padded);
        if [padded_width, padded_height] != size {
            let rows = padded.chunks(4 * padded_width as usize).take(size[1] as usize);
            padded = rows.map(|row| &row[..4 * size[0] as usize]).collect::<Vec<&[u8]>>().concat();
        }
        Self::Rgba.convert(size, padded, to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cutout_of_odd_size_keeps_its_alpha_exactly_in_a_byte_a_texel() {
        let texels: Vec<[u8; 4]> =
            (0..65 * 35u32).map(|i| [i as u8, 160, 20, if i % 7 < 3 { 255 } else { 0 }]).collect();
        let blocks = MipFormat::Bc3.encode([65, 35], &texels);
        assert_eq!(blocks.len(), 68 * 36);
        let decoded = MipFormat::Bc3.convert([65, 35], blocks, MipFormat::Rgba);
        assert!(decoded.chunks(4).map(|texel| texel[3]).eq(texels.iter().map(|texel| texel[3])));
    }
}
