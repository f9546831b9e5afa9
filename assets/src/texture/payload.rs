//! What the GPU gets of an image: its mips from some size down, block-compressed or not.

use block_compression::{BC7Settings, CompressionVariant, encode::compress_rgba8};
use rayon::prelude::*;

use super::{Encoding, Image};
use crate::Cache;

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
        plain.min(u64::from(self.max_side).pow(2).saturating_mul(16) / 3) / if self.compresses(plain) { 4 } else { 1 }
    }

    fn compresses(&self, plain: u64) -> bool {
        self.compress && plain > NEVER_COMPRESSED_BYTES
    }
}

/// The result.
#[derive(Default)]
pub struct Payload {
    /// The largest that is used.
    pub first_mip: usize,
    /// The blocks of that mip and each smaller one. Empty if they are not compressed.
    blocks: Vec<Vec<u32>>,
}

impl Image {
    /// Only the first call counts. It is slow, so it belongs in a job.
    pub fn prepare(&self, options: TextureOptions, cache: Option<&Cache>) {
        if self.payload.get().is_some() {
            return;
        }
        let fits = |&mip: &usize| self.size(mip).iter().all(|&side| side <= options.max_side.max(1));
        let first_mip = (0..).find(fits).unwrap_or(0);
        let mut blocks = Vec::new();
        if options.compresses(self.bytes()) {
            let mips = first_mip..self.mips.len();
            let encode = || mips.clone().flat_map(|mip| self.compress(mip)).collect();
            let name = format!("{self:?} {first_mip} {}", include_str!("payload.rs"));
            let mut words = cache.map_or_else(encode, |cache| cache.texture(&name, encode)).into_iter();
            let count = |mip: usize| self.size(mip).map(|side| side.div_ceil(4) as usize).iter().product::<usize>();
            blocks = mips.clone().map(|mip| words.by_ref().take(count(mip) * BLOCK_BYTES / 4).collect()).collect();
        }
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
            let texel =
                |i: usize| self.mips[mip][(4 * row + i / padded).min(height - 1) * width + (i % padded).min(width - 1)];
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
        assert_eq!((image.blocks_of(0), options.bytes(image.bytes())), (None, image.bytes()));
    }

    #[test]
    fn a_capped_cutout_of_odd_size_keeps_its_alpha_exactly_in_a_byte_a_texel() {
        let texels = (0..524 * 280).map(|i: u32| [i as u8, 160, 20, if i % 7 < 3 { 255 } else { 0 }]).collect();
        let image = Image::new([524, 280], texels, Encoding::cutout(0.5, 1.0));
        image.prepare(TextureOptions { compress: true, max_side: 100 }, None);
        assert_eq!((image.blocks_of(2), image.blocks_of(9).map(<[u8]>::len)), (None, Some(16)));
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
