//! An image, and what its bytes mean.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use glam::Vec4;

use super::color;

/// What an image's bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// Data: normals, roughness and so on.
    Linear,
    /// Colour.
    Srgb,
    /// Colour, with a hole wherever alpha is below this byte.
    Cutout(u8),
    /// Colour, with an alpha that is blended.
    Blend,
}

impl Encoding {
    /// For a texture whose alpha is multiplied by `factor` and then compared with `cutoff`.
    pub fn cutout(cutoff: f32, factor: f32) -> Self {
        Self::Cutout((cutoff / factor * 255.0).ceil() as u8)
    }
}

/// RGBA bytes with a full chain of mipmaps.
pub struct Image {
    pub(super) size: [u32; 2],
    pub(super) encoding: Encoding,
    pub(super) mips: Vec<Vec<[u8; 4]>>,
    pub(super) least_alpha: u8,
    /// Of the texels as they were given.
    pub(super) digest: u128,
    pub(super) payload: OnceLock<Payload>,
}

/// What the GPU gets of an image.
#[derive(Default)]
pub struct Payload {
    /// The largest that is used.
    pub first_mip: usize,
    /// The blocks of that mip and each smaller one. Empty if they are not compressed.
    pub(super) blocks: Vec<Vec<u32>>,
}

impl Image {
    /// The size of mip `level`.
    pub fn size(&self, level: usize) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// From the full size down to one texel.
    pub fn mips(&self) -> &[Vec<[u8; 4]>] {
        &self.mips
    }

    /// What the bytes mean.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Of all mips.
    pub fn bytes(&self) -> u64 {
        self.mips.iter().map(|mip| mip.len() as u64 * 4).sum()
    }

    /// Whether red, green and blue are sRGB.
    pub fn is_srgb(&self) -> bool {
        self.encoding != Encoding::Linear
    }

    pub(crate) fn least_alpha(&self) -> f32 {
        f32::from(self.least_alpha) / 255.0
    }

    /// The linear value of one of its texels.
    pub(super) fn decode(&self, texel: [u8; 4]) -> Vec4 {
        color::decode(texel, self.is_srgb())
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Image({:?}, {:?}, {:032x})", self.size, self.encoding, self.digest)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.encoding == other.encoding && self.digest == other.digest
    }
}

impl Eq for Image {}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}
