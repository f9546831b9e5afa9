//! Evaluates a material at a point, as shading does at mip 0, for baking.

use glam::{Vec2, Vec3, Vec4};
use gleaner_layout::{self as layout, Surface};

use super::encoding::decode_direction;
use super::soup::CookedMaterial;
use crate::model::Corner;
use crate::texture::decode_color;

/// A point in a triangle.
pub(super) struct Point<'a> {
    pub corners: [&'a Corner; 3],
    pub weights: Vec3,
    pub material: &'a CookedMaterial,
}

impl Point<'_> {
    fn mix<T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>(&self, of: impl Fn(&Corner) -> T) -> T {
        let [a, b, c] = self.corners.map(of);
        a * self.weights.x + b * self.weights.y + c * self.weights.z
    }

    pub fn position(&self) -> Vec3 {
        self.mix(|corner| corner.position)
    }

    pub fn uv(&self, set: usize) -> Vec2 {
        self.mix(|corner| corner.uv[set])
    }

    fn texture(&self, index: u32) -> Option<Vec4> {
        self.material.texture(index).map(|(slot, mips)| slot.sample(mips, [self.uv(0), self.uv(1)]))
    }

    pub fn base_color(&self) -> Vec4 {
        let colored = self.material.flags & layout::HAS_COLOR != 0;
        let color = if colored { self.mix(|corner| decode_color(corner.color)) } else { Vec4::ONE };
        self.material.source.base_color * color * self.texture(layout::BASE_COLOR_TEXTURE).unwrap_or(Vec4::ONE)
    }

    /// A blended surface is a hole at random, as often as it lets light through.
    pub fn is_hole(&self) -> bool {
        if self.material.flags & layout::BLENDED != 0 {
            let opacity = self.base_color().w * (1.0 - self.material.source.finish.held().transmission);
            return opacity <= fastrand::Rng::with_seed(self.weights.x.to_bits().into()).f32();
        }
        self.material.flags & layout::MASKED != 0 && Some(self.base_color().w) < self.material.source.alpha_cutoff
    }

    pub fn surface(&self) -> Surface {
        let source = &self.material.source;
        let texture = |index: u32| self.texture(index).unwrap_or(Vec4::ONE);
        let metallic_roughness = texture(layout::METALLIC_ROUGHNESS_TEXTURE);
        if source.unlit {
            return Surface {
                emissive: self.base_color().truncate().into(),
                metallic: 1.0,
                roughness: 1.0,
                ..Surface::default()
            };
        }
        Surface {
            base_color: self.base_color().truncate().into(),
            roughness: source.roughness * metallic_roughness.y,
            emissive: (source.emissive * texture(layout::EMISSIVE_TEXTURE).truncate()).into(),
            metallic: source.metallic * metallic_roughness.z,
            occlusion: 1.0 + source.occlusion_strength * (texture(layout::OCCLUSION_TEXTURE).x - 1.0),
            translucency: f32::from(self.material.flags & layout::LEAFY != 0),
            unused: [0.0; 2],
        }
    }

    /// The shading normal of the front face.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        let edges = [b.position - a.position, c.position - a.position];
        let face = edges[0].cross(edges[1]).normalize_or(Vec3::Y);
        let normal = self.mix(|corner| decode_direction(corner.normal)).normalize_or(face);
        let Some((slot, mips)) = self.material.texture(layout::NORMAL_TEXTURE) else { return normal };
        let texel = slot.sample(mips, [self.uv(0), self.uv(1)]);
        let tangent;
        let handedness;
        if self.material.flags & layout::HAS_TANGENT != 0 && a.tangent & !1 != layout::NO_NORMAL {
            tangent = self.mix(|corner| decode_direction(corner.tangent & !1));
            handedness = if a.tangent & 1 == 0 { 1.0 } else { -1.0 };
        } else {
            let uv_edges: [Vec2; 2] = [b, c].map(|corner| corner.uv[slot.uv_set] - a.uv[slot.uv_set]);
            let sign = uv_edges[0].perp_dot(uv_edges[1]).signum();
            tangent = (edges[0] * uv_edges[1].y - edges[1] * uv_edges[0].y) * sign;
            handedness = -sign;
        }
        let tangent = tangent.reject_from_normalized(normal).normalize_or_zero();
        let bent = texel.truncate() * 2.0 - 1.0;
        let sideways = tangent * bent.x + normal.cross(tangent) * handedness * bent.y;
        (sideways * self.material.source.normal_scale + normal * bent.z).normalize_or(normal)
    }
}
