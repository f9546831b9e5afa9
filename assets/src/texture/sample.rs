//! Reads images on the CPU, as the GPU would.

use glam::{Vec2, Vec4};

use super::mips::Mips;
use super::wrap::{Wrap, wrapped};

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
