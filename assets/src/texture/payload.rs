//! What the GPU gets of an image: its mips from some size down, block-compressed or not.

use block_compression::{BC7Settings, CompressionVariant, encode::compress_rgba8};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::image::{Encoding, Image, Payload};
use crate::cache::{Cache, Key};

const BLOCK_BYTES: usize = 16;
/// Of 256 × 256 texels with their mips. Palettes and pixel art are this small, and a block cannot hold their colours.
const NEVER_COMPRESSED_BYTES: u64 = 256 * 256 * 16 / 3;

/// How images are made ready.
#[derive(Clone, Copy, Debug)]
pub struct TextureOptions {
    /// To a byte a texel, unless they are small.
    pub compress: bool,
    /// Larger mips are left out.
    pub max_side: u32,
}

impl TextureOptions {
    /// About what an image takes on the GPU, if all its mips have `plain` bytes.
    pub fn bytes(&self, plain: u64) -> u64 {
        let largest = u64::from(self.max_side).pow(2).saturating_mul(16) / 3;
        let capped = plain.min(largest);
        if self.compresses(plain) { capped / 4 } else { capped }
    }

    fn compresses(&self, plain: u64) -> bool {
        self.compress && plain > NEVER_COMPRESSED_BYTES
    }
}

impl Image {
    /// Only the first call counts. It is slow, so it belongs in a job.
    pub fn prepare(&self, options: TextureOptions, cache: Option<&Cache>) {
        if self.payload.get().is_some() {
            return;
        }
        let fits = |&mip: &usize| self.size(mip).iter().all(|&side| side <= options.max_side.max(1));
        let first_mip = (0..).find(fits).unwrap_or(0);
        let blocks = if options.compresses(self.bytes()) { self.compress_from(first_mip, cache) } else { Vec::new() };
        // Not `get_or_init`: a thread that waits for rayon takes other work, which may be this image again.
        _ = self.payload.set(Payload { first_mip, blocks });
    }

    /// As it was prepared, or else whole and uncompressed.
    pub fn payload(&self) -> &Payload {
        static PLAIN: Payload = Payload { first_mip: 0, blocks: Vec::new() };
        self.payload.get().unwrap_or(&PLAIN)
    }

    /// Of a mip, if it was compressed: BC3 if the image [`has_alpha`](Self::has_alpha), and else BC7.
    pub fn blocks_of(&self, mip: usize) -> Option<&[u8]> {
        let Payload { first_mip, blocks } = self.payload();
        blocks.get(mip.checked_sub(*first_mip)?).map(|words| bytemuck::cast_slice(words))
    }

    /// Whether it has an alpha that is used.
    pub fn has_alpha(&self) -> bool {
        matches!(self.encoding, Encoding::Cutout(_) | Encoding::Blend) && self.least_alpha < u8::MAX
    }

    /// The blocks of `first_mip` and of each smaller mip.
    fn compress_from(&self, first_mip: usize, cache: Option<&Cache>) -> Vec<Vec<u32>> {
        let mips = first_mip..self.mips.len();
        let word_count = |mip: usize| {
            let [columns, rows] = self.size(mip).map(|side| side.div_ceil(4) as usize);
            columns * rows * BLOCK_BYTES / 4
        };
        let compress_all = || mips.clone().flat_map(|mip| self.compress(mip)).collect();
        // Any bits are valid blocks, so only their number can be wrong.
        let is_sound = |words: &[u32]| words.len() == mips.clone().map(word_count).sum::<usize>();
        let words = match cache {
            Some(cache) => cache.get_or_insert(self.cache_key(first_mip), is_sound, compress_all),
            None => compress_all(),
        };
        let mut words = words.into_iter();
        mips.map(|mip| words.by_ref().take(word_count(mip)).collect()).collect()
    }

    fn cache_key(&self, first_mip: usize) -> Key {
        let mut hasher = Xxh3::new();
        for source in super::SOURCE {
            hasher.update(source.as_bytes());
        }
        // The debug form has the size, the encoding and a digest of the texels.
        hasher.update(format!("{} {self:?} {first_mip}", env!("CARGO_PKG_VERSION")).as_bytes());
        Key { hash: hasher.digest128(), extension: "texture" }
    }

    fn compress(&self, mip: usize) -> Vec<u32> {
        // BC3 stores alpha apart from colour, so a cutout's clear and opaque texels stay exactly that.
        let variant = match self.has_alpha() {
            true => CompressionVariant::BC3,
            false => CompressionVariant::BC7(BC7Settings::opaque_ultra_fast()),
        };
        let [width, height] = self.size(mip).map(|side| side as usize);
        let padded = width.next_multiple_of(4);
        let mut words = vec![0u32; padded * height.next_multiple_of(4) / 4];
        words.par_chunks_mut(padded).enumerate().for_each(|(row, blocks)| {
            // The last row and column are repeated to fill the last blocks.
            let texel = |i: usize| {
                let x = (i % padded).min(width - 1);
                let y = (4 * row + i / padded).min(height - 1);
                self.mips[mip][y * width + x]
            };
            let texels: Vec<[u8; 4]> = (0..4 * padded).map(texel).collect();
            let side = padded as u32;
            compress_rgba8(variant, texels.as_flattened(), bytemuck::cast_slice_mut(blocks), side, 4, 4 * side);
        });
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_palette_is_not_compressed() {
        let image = Image::new([256; 2], vec![[9; 4]; 256 * 256], Encoding::Srgb);
        let options = TextureOptions { compress: true, max_side: 999 };
        image.prepare(options, None);
        assert_eq!(image.blocks_of(0), None);
        assert_eq!(options.bytes(image.bytes()), image.bytes());
    }

    #[test]
    fn a_capped_cutout_of_odd_size_keeps_its_alpha_exactly_in_a_byte_a_texel() {
        let texels = (0..524 * 280).map(|i: u32| [i as u8, 160, 20, if i % 7 < 3 { 255 } else { 0 }]).collect();
        let image = Image::new([524, 280], texels, Encoding::cutout(0.5, 1.0));
        image.prepare(TextureOptions { compress: true, max_side: 100 }, None);
        assert_eq!(image.blocks_of(2), None);
        assert_eq!(image.blocks_of(9).map(<[u8]>::len), Some(16));
        let blocks = image.blocks_of(3).unwrap();
        let mut decoded = vec![[0u8; 4]; 68 * 36];
        assert_eq!(blocks.len(), decoded.len());
        block_compression::decode::decompress_blocks_as_rgba8(
            CompressionVariant::BC3,
            68,
            36,
            blocks,
            decoded.as_flattened_mut(),
        );
        assert!(image.mips[3].iter().enumerate().all(|(i, texel)| decoded[i / 65 * 68 + i % 65][3] == texel[3]));
    }
}
