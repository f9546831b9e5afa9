//! Finds leaves that are marked for blending, as many exporters mark them. Blended, they would be many layers deep, and
//! have no LOD that keeps their coverage.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use crate::material::Material;
use crate::mesh::Vertex;
use crate::texture::{Encoding, Image, Mips, RecentImages};

const CUTOFF: f32 = 0.5;
/// Alphas that are neither clear nor opaque.
const TRANSLUCENT: Range<u8> = 16..240;

/// How soft the edges of a cutout's holes may be.
#[derive(Clone, Copy)]
pub(crate) struct Softness {
    /// It has more than so many opaque texels for each translucent one.
    least_opaque_ratio: usize,
    /// Its image is cut into so many squares along its longer side, and none of those is all translucent.
    squares: usize,
}

impl Softness {
    /// For a format in which the author could have asked for an alpha test, and did not.
    pub const STRICT: Self = Self { least_opaque_ratio: 5, squares: 64 };
    /// For a format that cannot ask for one.
    pub const LENIENT: Self = Self { least_opaque_ratio: 1, squares: 16 };
}

pub(crate) struct Cutouts {
    softness: Softness,
    /// For each blended image that has been looked at, itself as a cutout if it is one.
    known: FxHashMap<Arc<Image>, Option<Arc<Image>>>,
    decoded: RecentImages,
}

impl Cutouts {
    pub fn new(softness: Softness) -> Self {
        Self { softness, known: FxHashMap::default(), decoded: RecentImages::default() }
    }

    /// `material` with an alpha test, if these triangles are translucent only along the edges of its texture's holes.
    pub fn instead_of(&mut self, material: &Material, vertices: &[Vertex], triangles: &[[u32; 3]]) -> Option<Material> {
        let slot = material.textures[0].as_ref().filter(|_| material.blend && material.base_color.w == 1.0)?;
        let image = self.known.entry(slot.texture.image.clone()).or_insert_with_key(|image| {
            let cut = || image.with_encoding(Encoding::cutout(CUTOFF, 1.0));
            has_only_soft_edges(&self.decoded.mips(image), self.softness).then(cut).map(Arc::new)
        });
        let image = image.clone()?;
        let mips = self.decoded.mips(&slot.texture.image);
        // Glass that takes its alpha from a palette, or from a corner of an atlas.
        let is_pane = |triangle: &[u32; 3]| {
            let corners = triangle.map(|i| vertices[i as usize].uv[slot.uv_set]);
            let middle = corners.iter().sum::<Vec2>() / 3.0;
            let alphas =
                corners.map(|corner| (slot.sample(&mips, [corner.midpoint(middle); 2]).w * 255.0).round() as u8);
            TRANSLUCENT.contains(&alphas[0]) && alphas == [alphas[0]; 3]
        };
        let has_opaque_vertices = vertices.iter().all(|vertex| vertex.color.w >= 1.0);
        if !has_opaque_vertices || triangles.iter().any(is_pane) {
            return None;
        }
        let mut cutout = Material { alpha_cutoff: Some(CUTOFF), ..material.clone() };
        cutout.textures[0].as_mut()?.texture.image = image;
        Some(cutout)
    }
}

/// It has holes, few translucent texels, and no square that is all translucent.
fn has_only_soft_edges(image: &Mips, softness: Softness) -> bool {
    let texels = &image.levels()[0];
    let [width, height] = image.size(0).map(|side| side as usize);
    let count = |test: fn(u8) -> bool| texels.iter().filter(|texel| test(texel[3])).count();
    let side = (width.max(height) / softness.squares).max(4);
    let is_translucent = |column: usize, row: usize| {
        let mut square = (0..side).flat_map(|y| &texels[(row * side + y) * width + column * side..][..side]);
        square.all(|texel| TRANSLUCENT.contains(&texel[3]))
    };
    count(|alpha| alpha < TRANSLUCENT.start) > 0
        && count(|alpha| TRANSLUCENT.contains(&alpha)) * softness.least_opaque_ratio
            < count(|alpha| alpha >= TRANSLUCENT.end)
        && !(0..height / side).any(|row| (0..width / side).any(|column| is_translucent(column, row)))
}

#[cfg(test)]
mod tests {
    use glam::{Affine2, Vec3};

    use super::*;
    use crate::{Texture, TextureSlot, Wrap};

    /// A triangle within `reach` of the texture's first corner. The texture's last quarter is a hole with a soft edge.
    fn is_cut(pane_side: u32, reach: f32, vertex_alpha: f32) -> bool {
        let alpha = |x: u32, y: u32| match y {
            _ if x.max(y) < pane_side => 100,
            ..48 => 255,
            48 => 128,
            _ => 0,
        };
        let texels = (0..64 * 64).map(|i| [9, 9, 9, alpha(i % 64, i / 64)]).collect();
        let image = Arc::new(Image::new([64; 2], texels, Encoding::Blend));
        let mut material = Material { blend: true, ..Material::colored(Vec3::ONE) };
        let texture = Texture { image, wrap: [Wrap::Clamp; 2], nearest: true, unmipped: false };
        material.textures[0] = Some(TextureSlot { texture, uv_set: 0, transform: Affine2::IDENTITY });
        let vertices = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| Vertex {
            uv: [uv * reach; 2],
            color: Vec3::ONE.extend(vertex_alpha),
            ..Vertex::new(uv.extend(0.0), Vec3::Z)
        });
        Cutouts::new(Softness::STRICT).instead_of(&material, &vertices, &[[0, 1, 2]]).is_some()
    }

    #[test]
    fn a_leaf_is_cut_out_but_not_a_painted_window_a_palettes_glass_or_a_faded_vertex() {
        assert!(is_cut(0, 1.0, 1.0));
        assert_eq!([is_cut(8, 1.0, 1.0), is_cut(1, 0.0, 1.0), is_cut(0, 1.0, 0.4)], [false; 3]);
    }
}
