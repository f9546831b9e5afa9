//! What the simplifier keeps of a surface besides its shape, and how much each part of that weighs.
//!
//! An attribute's error, times its weight, counts as that many triangles' sizes.

use glam::{Mat2, Vec2};
use gleaner_layout::MASKED;

use super::encoding::decode_direction;
use super::soup::{CookedMaterial, Soup};
use crate::model::Corner;
use crate::texture::decode_color;

/// A normal, a colour with its alpha, and two sets of texture coordinates.
pub(super) const COUNT: usize = 11;
const NORMAL_WEIGHT: f32 = 0.3;
/// A texture that is a palette has no size on the surface, and so no weight could be found for it.
const MOST_UV_WEIGHT: f32 = 32.0;
/// Pieces with fewer triangles on average are leaves. They are grown and thinned, so their texture has no fixed place.
const TRIANGLES_OF_A_SHEET: usize = 64;

pub(super) struct Attributes {
    /// For each corner.
    pub values: Vec<[f32; COUNT]>,
    /// It is 0 for one that never varies, which would only cost time.
    pub weights: [f32; COUNT],
}

impl Attributes {
    pub fn of(soup: &Soup, materials: &[CookedMaterial], piece_count: usize) -> Self {
        let of_corner = |corner: &Corner| {
            let material = &materials[corner.material as usize];
            let normal = decode_direction(corner.normal);
            let color = decode_color(corner.color);
            let alpha = if material.flags & MASKED != 0 { color.w } else { 1.0 };
            let [uv0, uv1] = [0, 1].map(|set| to_texture(material, set) * corner.uv[set]);
            [normal.x, normal.y, normal.z, color.x, color.y, color.z, alpha, uv0.x, uv0.y, uv1.x, uv1.y]
        };
        let values: Vec<[f32; COUNT]> = soup.corners.iter().map(of_corner).collect();
        let mut weights = [1.0; COUNT];
        weights[..3].fill(NORMAL_WEIGHT);
        if soup.triangles.len() >= TRIANGLES_OF_A_SHEET * piece_count {
            for first in [7, 9] {
                weights[first..first + 2]
                    .fill(uv_weight(soup, |corner| Vec2::from_slice(&values[corner as usize][first..])));
            }
        }
        let varies = |index: usize| values.iter().any(|own| own[index] != values[0][index]);
        Self { weights: std::array::from_fn(|index| if varies(index) { weights[index] } else { 0.0 }), values }
    }
}

/// From a set of coordinates to those of the first texture that is read at it, but for the offset.
fn to_texture(material: &CookedMaterial, set: usize) -> Mat2 {
    let mut slots = material.source.textures.iter().flatten();
    let transform = slots.find(|slot| slot.uv_set == set).map(|slot| slot.transform.matrix2);
    transform.filter(Mat2::is_finite).unwrap_or(Mat2::IDENTITY)
}

/// A texture that slides by what a triangle spans of it has moved by that triangle's size.
fn uv_weight(soup: &Soup, uv: impl Fn(u32) -> Vec2) -> f32 {
    let spans: f32 = soup.triangles.iter().map(|&[a, b, c]| (uv(b) - uv(a)).perp_dot(uv(c) - uv(a)).abs().sqrt()).sum();
    Some(0.5 * soup.triangles.len() as f32 / spans)
        .filter(|weight| !weight.is_nan())
        .map_or(1.0, |weight| weight.clamp(1.0, MOST_UV_WEIGHT))
}
