//! Interpolation between the four cells around a position.

use std::ops::{Add, Mul, Sub};

use glam::{DVec2, UVec2};

/// `position` is a column and a row with their fractions, and is clamped to the grid. `cell` takes an index into it.
///
/// It uses only operations that give the same bits on every machine.
#[inline]
pub(super) fn interpolate<T, Weight>(
    size: UVec2,
    position: DVec2,
    weight: impl Fn(f64) -> Weight,
    cell: impl Fn(usize) -> T,
) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Weight, Output = T>,
{
    let last = size - 1;
    let position = position.max(DVec2::ZERO).min(last.as_dvec2());
    let low = position.as_uvec2();
    let high = (low + 1).min(last);
    let within = position - low.as_dvec2();
    let mix = |from: T, to: T, share: f64| from + (to - from) * weight(share);
    let along_row = |row: u32| {
        let start = row as usize * size.x as usize;
        mix(cell(start + low.x as usize), cell(start + high.x as usize), within.x)
    };
    mix(along_row(low.y), along_row(high.y), within.y)
}
