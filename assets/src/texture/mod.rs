//! Images and their mipmaps.
//!
//! An alpha-tested image keeps its coverage in every mip. Averaging alpha would not: sparse leaves sink below the
//! cutoff and vanish. Instead each texel knows what share of the full-size image under it passes the test, and error
//! diffusion lets that share of texels pass. Shaders test a single texel of such a mip, so that filtering cannot undo it.

mod file;
mod payload;

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, OnceLock};

use glam::{Vec2, Vec3, Vec4};

use crate::Wrap;
pub(crate) use file::size_of_file;
pub use payload::{Payload, TextureOptions};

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
    size: [u32; 2],
    encoding: Encoding,
    mips: Vec<Vec<[u8; 4]>>,
    least_alpha: u8,
    digest: u128,
    payload: OnceLock<Payload>,
}

impl Image {
    /// Builds the mipmaps of `texels`, which are row after row.
    ///
    /// # Panics
    /// If there are none, or not `size[0]` × `size[1]`.
    pub fn new(size: [u32; 2], texels: Vec<[u8; 4]>, encoding: Encoding) -> Self {
        assert!(!texels.is_empty() && texels.len() == size[0] as usize * size[1] as usize, "wrong number of texels");
        let least_alpha = texels.iter().map(|texel| texel[3]).min().unwrap_or(u8::MAX);
        let digest = xxhash_rust::xxh3::xxh3_128(texels.as_flattened());
        let mut image = Self { size, encoding, mips: vec![texels], least_alpha, digest, payload: OnceLock::new() };
        let levels = size[0].max(size[1]).ilog2() as usize + 1;
        match encoding {
            Encoding::Cutout(cutoff) if least_alpha < cutoff => image.build_cutout_mips(cutoff, levels),
            Encoding::Blend => (1..levels).for_each(|_| image.push_blended_mip()),
            _ => (1..levels).for_each(|_| image.push_mip(|_| 1.0)),
        }
        image
    }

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

    /// A square copy in sRGB, for devices that keep all textures in one array of one format.
    pub fn resampled(&self, side: u32, wrap: [Wrap; 2], nearest: bool) -> Self {
        let level = (0..self.mips.len()).rfind(|&level| self.size(level).iter().all(|&n| n >= side)).unwrap_or(0);
        let level = level.max(self.payload().first_mip);
        // A cutout's mips are dithered, and blending them would change the coverage.
        let nearest = nearest || (level > 0 && matches!(self.encoding, Encoding::Cutout(_)));
        let encoding = if self.is_srgb() { self.encoding } else { Encoding::Srgb };
        // Along each axis, the two source texels of each new one, and the second's share.
        let [columns, rows] = [0, 1].map(|axis| {
            let size = i64::from(self.size(level)[axis]);
            let tap = |i: u32| {
                let at = (i as f32 + 0.5) / side as f32 * size as f32;
                let at = if nearest { at.floor() } else { at - 0.5 };
                ([0, 1].map(|step| wrapped(at.floor() as i64 + step, size, wrap[axis]) as usize), at - at.floor())
            };
            (0..side).map(tap).collect::<Vec<_>>()
        });
        let width = self.size(level)[0] as usize;
        let mut texels = Vec::with_capacity(rows.len() * columns.len());
        for (pair, share) in rows {
            let [above, below] = pair.map(|y| &self.mips[level][y * width..][..width]);
            let row: Vec<Vec4> =
                above.iter().zip(below).map(|(&a, &b)| self.decode(a).lerp(self.decode(b), share)).collect();
            texels.extend(columns.iter().map(|&([a, b], share)| encode(row[a].lerp(row[b], share), true)));
        }
        Self::new([side; 2], texels, encoding)
    }

    pub(crate) fn sample(&self, uv: Vec2, wrap: [Wrap; 2], nearest: bool) -> Vec4 {
        self.sample_mip(0, uv, wrap, nearest)
    }

    pub(crate) fn sample_mip(&self, level: usize, uv: Vec2, wrap: [Wrap; 2], nearest: bool) -> Vec4 {
        let [width, height] = self.size(level).map(i64::from);
        let texel = |x: i64, y: i64| {
            self.decode(self.mips[level][(wrapped(y, height, wrap[1]) * width + wrapped(x, width, wrap[0])) as usize])
        };
        let at = (uv * Vec2::new(width as f32, height as f32)).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        if nearest {
            return texel(at.x.floor() as i64, at.y.floor() as i64);
        }
        let corner = (at - 0.5).floor();
        let x = corner.x as i64;
        let y = corner.y as i64;
        let blend = at - 0.5 - corner;
        let row = |y: i64| texel(x, y).lerp(texel(x + 1, y), blend.x);
        row(y).lerp(row(y + 1), blend.y)
    }

    fn decode(&self, texel: [u8; 4]) -> Vec4 {
        let plain = Vec4::from(texel.map(f32::from)) / 255.0;
        if self.is_srgb() { Vec3::from([0, 1, 2].map(|i| LINEAR[texel[i] as usize])).extend(plain.w) } else { plain }
    }

    /// The texels of mip `level` that each texel of the next one covers.
    fn blocks(&self, level: usize) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone + use<>> + use<> {
        let [width, height] = self.size(level).map(|side| side as usize);
        let [columns, rows] = self.size(level + 1).map(|side| side as usize);
        (0..rows).flat_map(move |row| {
            (0..columns).map(move |column| {
                let left = column * width / columns;
                let right = (column + 1) * width / columns;
                (row * height / rows..(row + 1) * height / rows).flat_map(move |y| y * width + left..y * width + right)
            })
        })
    }

    /// Adds the next mip: the weighted means of the last one's texels.
    fn push_mip(&mut self, weight: impl Fn(usize) -> f32) {
        let above = self.mips.len() - 1;
        let texels = self.blocks(above).map(|block| {
            let (sum, weights) = block.fold((Vec4::ZERO, 1e-20), |(sum, weights), i| {
                (sum + self.decode(self.mips[above][i]) * weight(i), weights + weight(i))
            });
            encode(sum / weights, self.is_srgb())
        });
        self.mips.push(texels.collect());
    }

    /// Colours count as much as they show, and alpha is the plain mean.
    fn push_blended_mip(&mut self) {
        let above = self.mips.len() - 1;
        let alphas: Vec<f32> = self.mips[above].iter().map(|texel| texel[3].into()).collect();
        self.push_mip(|i| alphas[i] + 0.01);
        for (texel, block) in self.blocks(above).enumerate() {
            self.mips[above + 1][texel][3] =
                (block.clone().map(|i| alphas[i]).sum::<f32>() / block.count() as f32 + 0.5) as u8;
        }
    }

    fn build_cutout_mips(&mut self, cutoff: u8, levels: usize) {
        // Only solid texels lend their colour, since holes are often black.
        let mut solid: Vec<Vec<f32>> = vec![self.mips[0].iter().map(|texel| f32::from(texel[3] >= cutoff)).collect()];
        let mut coverage = self.coverage(cutoff);
        for above in 0..levels - 1 {
            self.push_mip(|i| solid[above][i]);
            let halved = |plane: &[f32]| -> Vec<f32> {
                self.blocks(above)
                    .map(|block| block.clone().map(|i| plane[i]).sum::<f32>() / block.count() as f32)
                    .collect()
            };
            solid.push(halved(&solid[above]));
            coverage = halved(&coverage);
            let width = self.size(above + 1)[0] as usize;
            dither_alpha(&mut self.mips[above + 1], &coverage, width);
        }
        // Holes take the colour around them, so that filtering leaves no dark fringe.
        for level in (0..levels - 1).rev() {
            for (coarse, block) in self.blocks(level).enumerate() {
                let around = self.mips[level + 1][coarse];
                for hole in block.filter(|&i| solid[level][i] == 0.0) {
                    self.mips[level][hole][..3].copy_from_slice(&around[..3]);
                }
            }
        }
    }

    /// For each texel, the share of its square in which the filtered alpha passes.
    fn coverage(&self, cutoff: u8) -> Vec<f32> {
        let [width, height] = self.size.map(i64::from);
        let alpha = |x: i64, y: i64| self.mips[0][(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize][3];
        let share = |x: i64, y: i64| {
            let passes = alpha(x, y) >= cutoff;
            if (0..9).all(|i| (alpha(x + i % 3 - 1, y + i / 3 - 1) >= cutoff) == passes) {
                return f32::from(u8::from(passes));
            }
            // Sixteen samples, no two in one row or column.
            let passing = (0..16).filter(|&i| {
                let offset = (Vec2::new(i as f32, (i * 7 % 16) as f32) + 0.5) / 16.0;
                let uv = (Vec2::new(x as f32, y as f32) + offset) / Vec2::new(width as f32, height as f32);
                self.sample(uv, [Wrap::Clamp; 2], false).w * 255.0 >= f32::from(cutoff) - 0.5
            });
            passing.count() as f32 / 16.0
        };
        (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| share(x, y)).collect()
    }
}

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|i| match i as f32 / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

/// The linear colour of `0xrrggbb`.
pub fn srgb(hex: u32) -> Vec3 {
    Vec3::from([16, 8, 0].map(|shift| LINEAR[(hex >> shift & 255) as usize]))
}

fn encode(value: Vec4, srgb: bool) -> [u8; 4] {
    const STEPS: f32 = 8191.0;
    static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let curve = |value: f32| if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
        (0..=STEPS as u32).map(|i| (curve(i as f32 / STEPS) * 255.0 + 0.5) as u8).collect()
    });
    let mut bytes = value.to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
    if srgb {
        (0..3).for_each(|i| bytes[i] = SRGB[(value[i].clamp(0.0, 1.0) * STEPS + 0.5) as usize]);
    }
    bytes
}

/// Floyd-Steinberg error diffusion: makes each texel opaque or clear so that every area keeps its coverage.
fn dither_alpha(texels: &mut [[u8; 4]], coverage: &[f32], width: usize) {
    let mut wanted = coverage.to_vec();
    for i in 0..texels.len() {
        let opaque = wanted[i] >= 0.5 && coverage[i] > 0.0 || coverage[i] >= 1.0;
        texels[i][3] = if opaque { u8::MAX } else { 0 };
        let error = wanted[i] - f32::from(u8::from(opaque));
        let left = i % width > 0;
        let right = i % width + 1 < width;
        let below = i + width < texels.len();
        let shares =
            [(right, 1, 7.0), (below && left, width - 1, 3.0), (below, width, 5.0), (below && right, width + 1, 1.0)];
        let total: f32 = shares.iter().filter(|share| share.0).map(|share| share.2).sum();
        for (_, step, weight) in shares.into_iter().filter(|share| share.0) {
            wanted[i + step] += error * weight / total;
        }
    }
}

fn wrapped(index: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        _ if (0..size).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Image({:?}, {:?}, {:032x})", self.size, self.encoding, self.digest)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.encoding, self.digest) == (other.size, other.encoding, other.digest)
    }
}

impl Eq for Image {}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_average_as_light_and_data_as_numbers() {
        let last = |encoding| Image::new([2, 1], vec![[0; 4], [255; 4]], encoding).mips()[1][0];
        assert_eq!(last(Encoding::Srgb), [188, 188, 188, 128]);
        assert_eq!(last(Encoding::Linear), [128; 4]);
    }

    #[test]
    fn odd_sizes_lose_no_row_or_column() {
        let mut texels = vec![[0; 4]; 15];
        texels[14] = [255; 4];
        let image = Image::new([5, 3], texels, Encoding::Linear);
        assert_eq!(image.mips().iter().map(Vec::len).collect::<Vec<_>>(), [15, 2, 1]);
        assert_eq!(image.mips()[1][1], [28; 4]);
    }

    #[test]
    fn a_cutout_keeps_its_coverage_and_colour_in_the_mips() {
        let leaf = [40, 160, 20, 255];
        let texels = (0..250 * 250).map(|i| if i % 10 < 3 { leaf } else { [0; 4] }).collect();
        let image = Image::new([250, 250], texels, Encoding::cutout(0.5, 1.0));
        for mip in &image.mips()[..6] {
            let share = mip.iter().filter(|texel| texel[3] >= 128).count() as f32 / mip.len() as f32;
            assert!((share - 0.3).abs() < 0.02, "{share} of {} texels", mip.len());
            assert!(mip.iter().all(|texel| texel[..3] == leaf[..3]));
        }
    }

    #[test]
    fn wrap_modes_follow_vulkan() {
        let indices = |wrap| [-4, -1, 3, 4].map(|index| wrapped(index, 3, wrap));
        assert_eq!(indices(Wrap::Repeat), [2, 2, 0, 1]);
        assert_eq!(indices(Wrap::Clamp), [0, 0, 2, 2]);
        assert_eq!(indices(Wrap::Mirror), [2, 0, 2, 1]);
    }
}
