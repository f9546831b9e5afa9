//! The cooker's working form of a mesh: all materials in one list of triangles, with compact, welded vertices.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use gleaner_layout as layout;
use rustc_hash::FxHashMap;

use crate::{Bounds, Material, Mesh, Primitive, Vertex};

/// A vertex with its attributes encoded as the GPU reads them, and zero where its material does not.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Corner {
    pub position: Vec3,
    pub normal: u32,
    pub uv: [Vec2; 2],
    pub color: u32,
    pub tangent: u32,
    pub material: u32,
}

/// A material, and the flags that say which attributes and tests it really needs.
pub(super) struct CookedMaterial {
    pub source: Material,
    pub flags: u32,
    pub widest_filter: f32,
}

#[derive(Clone, Default)]
pub(super) struct Soup {
    pub corners: Vec<Corner>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    pub fn append(&mut self, other: &Soup) {
        let first = self.corners.len() as u32;
        self.corners.extend_from_slice(&other.corners);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|i| first + i)));
    }

    /// Merges equal corners and drops unused ones.
    pub fn welded(&self) -> Self {
        if self.triangles.is_empty() {
            return Self::default();
        }
        let (count, remap) = meshopt::generate_vertex_remap(&self.corners, Some(self.triangles.as_flattened()));
        let mut corners = vec![Corner::default(); count];
        for (corner, &to) in self.corners.iter().zip(&remap).filter(|(_, to)| **to != u32::MAX) {
            corners[to as usize] = *corner;
        }
        Self { corners, triangles: self.triangles.iter().map(|triangle| triangle.map(|i| remap[i as usize])).collect() }
    }

    pub fn adapter(&self) -> meshopt::VertexDataAdapter<'_> {
        meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&self.corners), size_of::<Corner>(), 0)
            .expect("a slice of corners is a whole number of corners")
    }

    /// For each corner, the first one with the same position: its point.
    pub fn points(&self) -> Vec<u32> {
        meshopt::generate_position_remap(&self.adapter())
    }

    pub fn positions(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|i| self.corners[i as usize].position)
    }

    pub fn material(&self, triangle: &[u32; 3]) -> u32 {
        self.corners[triangle[0] as usize].material
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().map(|corner| corner.position))
    }

    /// Around the middle of the bounds.
    pub fn bounding_sphere(&self) -> (Vec3, f32) {
        let center = if self.corners.is_empty() { Vec3::ZERO } else { self.bounds().center() };
        (center, self.corners.iter().map(|corner| corner.position.distance(center)).fold(0.0, f32::max))
    }
}

pub(super) fn prepare(mesh: &Mesh) -> (Soup, Vec<CookedMaterial>) {
    let mut whole = Soup::default();
    let mut materials = Vec::new();
    for primitive in mesh.primitives() {
        let flags = flags(primitive);
        let corners = primitive.vertices.iter().map(|vertex| encode(vertex, flags)).collect();
        let mut soup = Soup { corners, triangles: primitive.triangles.clone() };
        let distinct = |[a, b, c]: [Vec3; 3]| a != b && b != c && c != a;
        soup.triangles =
            primitive.triangles.iter().filter(|triangle| distinct(soup.positions(triangle))).copied().collect();
        // A normal map's frame is not mirrored on a back face as it is on a second front face.
        let foldable = !primitive.material.double_sided && primitive.material.slot(layout::NORMAL_TEXTURE).is_none();
        let folded = if foldable { take_two_faced(&mut soup) } else { Vec::new() };
        let two_faced = Soup { corners: soup.corners.clone(), triangles: folded };
        for (part, flags) in [(soup, flags), (two_faced, flags | layout::DOUBLE_SIDED)] {
            let mut part = part.welded();
            if !part.triangles.is_empty() {
                part.corners.iter_mut().for_each(|corner| corner.material = materials.len() as u32);
                whole.append(&part);
                materials.push(CookedMaterial { source: primitive.material.clone(), flags, widest_filter: f32::MAX });
            }
        }
    }
    (whole, materials)
}

fn flags(Primitive { material, vertices, .. }: &Primitive) -> u32 {
    let uses_uv = |set: usize| material.textures.iter().flatten().any(|slot| slot.uv_set == set);
    let least_alpha = material.least_alpha() * vertices.iter().map(|vertex| vertex.color.w).fold(1.0, f32::min);
    let has_tangents = vertices.iter().any(|vertex| vertex.tangent != Vec4::ZERO);
    [
        (layout::HAS_UV0, uses_uv(0)),
        (layout::HAS_UV1, uses_uv(1)),
        (layout::TEXTURED, uses_uv(0) || uses_uv(1)),
        (layout::HAS_COLOR, vertices.iter().any(|vertex| vertex.color != Vec4::ONE)),
        (layout::HAS_TANGENT, has_tangents && material.slot(layout::NORMAL_TEXTURE).is_some()),
        (layout::DOUBLE_SIDED, material.double_sided),
        (layout::UNLIT, material.unlit),
        (layout::MASKED | layout::BLENDED, material.blend && material.alpha_cutoff.is_none() && least_alpha < 0.99),
        // A test that nothing can fail is not worth running.
        (layout::MASKED, material.alpha_cutoff.is_some_and(|cutoff| least_alpha < cutoff)),
    ]
    .into_iter()
    .fold(0, |flags, (flag, needed)| if needed { flags | flag } else { flags })
}

fn encode(vertex: &Vertex, flags: u32) -> Corner {
    let has = |flag: u32| flags & flag != 0;
    let color = vertex.color.clamp(Vec4::ZERO, Vec4::ONE);
    let color = [color.x.sqrt(), color.y.sqrt(), color.z.sqrt(), color.w].map(|value| (value * 255.0 + 0.5) as u8);
    let tangent = encode_direction(vertex.tangent.truncate()) & !1 | u32::from(vertex.tangent.w < 0.0);
    Corner {
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        position: vertex.position + Vec3::ZERO,
        normal: encode_direction(vertex.normal),
        uv: [(0, layout::HAS_UV0), (1, layout::HAS_UV1)]
            .map(|(set, flag)| if has(flag) { vertex.uv[set] } else { Vec2::ZERO }),
        color: u32::from_le_bytes(color),
        tangent: if has(layout::HAS_TANGENT) { tangent } else { 0 },
        material: 0,
    }
}

/// Removes each pair of triangles that are the two faces of one surface, and returns one of each pair.
/// Drawn double-sided they give the same picture for half the work, and the simplifier sees a sheet with a border.
fn take_two_faced(soup: &mut Soup) -> Vec<[u32; 3]> {
    let points = soup.points();
    let point = |i: u32| points[i as usize];
    let lowest_first = |mut triangle: [u32; 3]| {
        let first = (0..3).min_by_key(|&i| point(triangle[i])).unwrap_or(0);
        triangle.rotate_left(first);
        triangle
    };
    let mirrors = |front: u32, back: u32| {
        let front = soup.corners[front as usize];
        let back = soup.corners[back as usize];
        let opposed = (decode_direction(front.normal) + decode_direction(back.normal)).length() < 0.01;
        opposed && front.uv == back.uv && front.color == back.color
    };
    let mut unpaired: FxHashMap<[u32; 3], usize> = FxHashMap::default();
    let mut paired = vec![false; soup.triangles.len()];
    let mut folded = Vec::new();
    for (index, triangle) in soup.triangles.iter().enumerate() {
        let [a, b, c] = lowest_first(*triangle);
        let opposite = [a, c, b].map(point);
        match unpaired.get(&opposite).map(|&other| (other, lowest_first(soup.triangles[other]))) {
            Some((other, front)) if front.into_iter().zip([a, c, b]).all(|(front, back)| mirrors(front, back)) => {
                unpaired.remove(&opposite);
                paired[index] = true;
                paired[other] = true;
                folded.push(front);
            }
            _ => drop(unpaired.insert([a, b, c].map(point), index)),
        }
    }
    let mut paired = paired.into_iter();
    soup.triangles.retain(|_| paired.next() == Some(false));
    folded
}

/// Folds a direction onto the square from -1 to 1, with +Y at the centre (Cigolle et al. 2014).
pub(super) fn to_octahedron(direction: Vec3) -> Vec2 {
    let flat = direction.xz() / direction.abs().element_sum();
    if direction.y >= 0.0 { flat } else { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) }
}

pub(super) fn from_octahedron(point: Vec2) -> Vec3 {
    let y = 1.0 - point.abs().element_sum();
    let flat = point - Vec2::splat((-y).max(0.0)).copysign(point);
    Vec3::new(flat.x, y, flat.y).normalize()
}

fn encode_direction(direction: Vec3) -> u32 {
    let Some(direction) = direction.try_normalize() else { return layout::NO_NORMAL };
    bytemuck::cast(to_octahedron(direction).to_array().map(|value| (value * 32_767.0).round() as i16))
}

/// Zero for `NO_NORMAL`.
pub(super) fn decode_direction(word: u32) -> Vec3 {
    let point = Vec2::from(bytemuck::cast::<u32, [i16; 2]>(word).map(f32::from)) / 32_767.0;
    if word == layout::NO_NORMAL { Vec3::ZERO } else { from_octahedron(point) }
}

pub(super) fn decode_color(word: u32) -> Vec4 {
    let stored = Vec4::from(word.to_le_bytes().map(f32::from)) / 255.0;
    stored * stored.with_w(1.0)
}
