//! Reads images on the CPU, as the GPU would.

use glam::{Vec2, Vec4};
use gleaner_layout as layout;

use super::color::encode;
use super::image::{Encoding, Image};

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Wrap {
    /// The texture again.
    Repeat = layout::WRAP_REPEAT,
    /// The edge's texel.
    Clamp = layout::WRAP_CLAMP,
    /// The texture's mirror image.
    Mirror = layout::WRAP_MIRROR,
}

/// Along one axis, the two source texels that a new texel lies between.
struct Tap {
    first: usize,
    second: usize,
    /// The share of the second.
    share: f32,
}

/// One for each of `count` new texels, across `size` source texels.
fn taps(count: u32, size: u32, wrap: Wrap, nearest: bool) -> Vec<Tap> {
    let tap = |index: u32| {
        let at = (index as f32 + 0.5) / count as f32 * size as f32;
        let at = if nearest { at.floor() } else { at - 0.5 };
        let texel = |step: i64| wrapped(at.floor() as i64 + step, size.into(), wrap) as usize;
        Tap { first: texel(0), second: texel(1), share: at - at.floor() }
    };
    (0..count).map(tap).collect()
}

impl Image {
    /// A square copy in sRGB, for devices that keep all textures in one array of one format.
    pub fn resampled(&self, side: u32, wrap: [Wrap; 2], nearest: bool) -> Self {
        let level = (0..self.mips.len()).rfind(|&level| self.size(level).iter().all(|&n| n >= side)).unwrap_or(0);
        let level = level.max(self.payload().first_mip);
        // A cutout's mips are dithered, and blending them would change the coverage.
        let nearest = nearest || (level > 0 && matches!(self.encoding, Encoding::Cutout(_)));
        let encoding = if self.is_srgb() { self.encoding } else { Encoding::Srgb };
        let [width, height] = self.size(level);
        let columns = taps(side, width, wrap[0], nearest);
        let rows = taps(side, height, wrap[1], nearest);
        let source_row = |y: usize| &self.mips[level][y * width as usize..][..width as usize];
        let mut texels = Vec::with_capacity(rows.len() * columns.len());
        for row in rows {
            let pairs = source_row(row.first).iter().zip(source_row(row.second));
            let blended: Vec<Vec4> = pairs.map(|(&a, &b)| self.decode(a).lerp(self.decode(b), row.share)).collect();
            let texel = |column: &Tap| encode(blended[column.first].lerp(blended[column.second], column.share), true);
            texels.extend(columns.iter().map(texel));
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
}

fn wrapped(index: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        _ if (0..size).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrap_modes_follow_vulkan() {
        let indices = |wrap| [-4, -1, 3, 4].map(|index| wrapped(index, 3, wrap));
        assert_eq!(indices(Wrap::Repeat), [2, 2, 0, 1]);
        assert_eq!(indices(Wrap::Clamp), [0, 0, 2, 2]);
        assert_eq!(indices(Wrap::Mirror), [2, 0, 2, 1]);
    }
}
