//! Builds an image's mipmaps.
//!
//! An alpha-tested image keeps its coverage in every mip. Averaging alpha would not: sparse leaves sink below the
//! cutoff and vanish. Instead each texel knows what share of the full-size image under it passes the test, and error
//! diffusion lets that share of texels pass. Shaders test a single texel of such a mip, so that filtering cannot undo it.

use glam::{Vec2, Vec4};

use super::color::{self, encode};
use super::encoding::Encoding;
use super::wrap::Wrap;

/// How many mips an image of this size has, down to one texel.
pub fn mip_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).ilog2() + 1
}

/// The size of mip `level` of an image of this size.
pub fn mip_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

/// An image's RGBA bytes, with a full chain of mipmaps.
pub(crate) struct Mips {
    size: [u32; 2],
    is_srgb: bool,
    mips: Vec<Vec<[u8; 4]>>,
}

impl Mips {
    /// `texels` are row after row.
    pub(super) fn build(size: [u32; 2], texels: Vec<[u8; 4]>, encoding: Encoding) -> Self {
        let mut image = Self { size, is_srgb: encoding != Encoding::Linear, mips: vec![texels] };
        let levels = mip_count(size) as usize;
        match encoding {
            Encoding::Cutout(cutoff) if image.mips[0].iter().any(|texel| texel[3] < cutoff) => {
                image.build_cutout_mips(cutoff, levels);
            }
            Encoding::Blend => (1..levels).for_each(|_| image.push_blended_mip()),
            _ => (1..levels).for_each(|_| image.push_plain_mip()),
        }
        image
    }

    /// The size of mip `level`.
    pub fn size(&self, level: usize) -> [u32; 2] {
        mip_size(self.size, level as u32)
    }

    /// From the full size down to one texel.
    pub fn levels(&self) -> &[Vec<[u8; 4]>] {
        &self.mips
    }

    /// The linear value of one of its texels.
    #[inline]
    pub(super) fn decode(&self, texel: [u8; 4]) -> Vec4 {
        color::decode(texel, self.is_srgb)
    }

    /// Adds the next mip, with equal weights. Most texels of most images come this way.
    fn push_plain_mip(&mut self) {
        let above = self.mips.len() - 1;
        let [width, height] = self.size(above).map(|side| side as usize);
        if width % 2 == 1 || height % 2 == 1 {
            return self.push_mip(|_| 1.0);
        }
        let mut texels = Vec::with_capacity(width * height / 4);
        for rows in self.mips[above].chunks_exact(2 * width) {
            let (upper, lower) = rows.split_at(width);
            texels.extend(upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(|(&[a, b], &[c, d])| {
                encode((self.decode(a) + self.decode(b) + self.decode(c) + self.decode(d)) / 4.0, self.is_srgb)
            }));
        }
        self.mips.push(texels);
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
            let mut sum = Vec4::ZERO;
            // Not zero, so that a block with no weight is black.
            let mut weights = 1e-20;
            for i in block {
                sum += self.decode(self.mips[above][i]) * weight(i);
                weights += weight(i);
            }
            encode(sum / weights, self.is_srgb)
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
                self.sample(0, uv, [Wrap::Clamp; 2], false).w * 255.0 >= f32::from(cutoff) - 0.5
            });
            passing.count() as f32 / 16.0
        };
        (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| share(x, y)).collect()
    }
}

/// Floyd-Steinberg error diffusion: makes each texel opaque or clear so that every area keeps its coverage.
fn dither_alpha(texels: &mut [[u8; 4]], coverage: &[f32], width: usize) {
    /// A later texel, which takes a share of the error.
    struct Neighbour {
        exists: bool,
        step: usize,
        weight: f32,
    }
    let mut wanted = coverage.to_vec();
    for i in 0..texels.len() {
        let opaque = wanted[i] >= 0.5 && coverage[i] > 0.0 || coverage[i] >= 1.0;
        texels[i][3] = if opaque { u8::MAX } else { 0 };
        let error = wanted[i] - f32::from(u8::from(opaque));
        let left = i % width > 0;
        let right = i % width + 1 < width;
        let below = i + width < texels.len();
        let neighbours = [
            Neighbour { exists: right, step: 1, weight: 7.0 },
            Neighbour { exists: below && left, step: width - 1, weight: 3.0 },
            Neighbour { exists: below, step: width, weight: 5.0 },
            Neighbour { exists: below && right, step: width + 1, weight: 1.0 },
        ];
        let existing = || neighbours.iter().filter(|neighbour| neighbour.exists);
        let total: f32 = existing().map(|neighbour| neighbour.weight).sum();
        for neighbour in existing() {
            wanted[i + neighbour.step] += error * neighbour.weight / total;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_average_as_light_and_data_as_numbers() {
        let last = |encoding| Mips::build([2, 1], vec![[0; 4], [255; 4]], encoding).levels()[1][0];
        assert_eq!(last(Encoding::Srgb), [188, 188, 188, 128]);
        assert_eq!(last(Encoding::Linear), [128; 4]);
    }

    #[test]
    fn odd_sizes_lose_no_row_or_column() {
        let mut texels = vec![[0; 4]; 15];
        texels[14] = [255; 4];
        let image = Mips::build([5, 3], texels, Encoding::Linear);
        assert_eq!(image.levels().iter().map(Vec::len).collect::<Vec<_>>(), [15, 2, 1]);
        assert_eq!(image.levels()[1][1], [28; 4]);
    }

    #[test]
    fn a_cutout_keeps_its_coverage_and_colour_in_the_mips() {
        let leaf = [40, 160, 20, 255];
        let texels = (0..250 * 250).map(|i| if i % 10 < 3 { leaf } else { [0; 4] }).collect();
        let image = Mips::build([250, 250], texels, Encoding::cutout(0.5, 1.0));
        for mip in &image.levels()[..6] {
            let share = mip.iter().filter(|texel| texel[3] >= 128).count() as f32 / mip.len() as f32;
            assert!((share - 0.3).abs() < 0.02, "{share} of {} texels", mip.len());
            assert!(mip.iter().all(|texel| texel[..3] == leaf[..3]));
        }
    }
}
