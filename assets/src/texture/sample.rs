//! Reads images on the CPU, as the GPU would.

use glam::{Vec2, Vec4};
use gleaner_layout as layout;

use super::mips::Mips;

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

impl Mips {
    /// The linear value at `uv` in one mip.
    pub fn sample(&self, level: usize, uv: Vec2, wrap: [Wrap; 2], nearest: bool) -> Vec4 {
        let [width, height] = self.size(level).map(i64::from);
        let texel = |x: i64, y: i64| {
            self.decode(
                self.levels()[level][(wrapped(y, height, wrap[1]) * width + wrapped(x, width, wrap[0])) as usize],
            )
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
