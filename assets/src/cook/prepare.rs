//! From a mesh as authored to the cooker's working form.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gleaner_layout as layout;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bending::Bending;
use super::decals::Decal;
use super::encoding::{decode_direction, encode_direction};
use super::quantise::Grid;
use super::soup::{CookedMaterial, Soup, hash_of_point};
use super::tangents::with_tangents;
use crate::mesh::{Mesh, Primitive, Vertex};
use crate::model::Corner;
use crate::texture::{RecentImages, encode_color};

/// Vertices or triangles that are worth handing to another thread.
const BATCH: usize = 1 << 15;

pub(super) struct Prepared {
    pub soup: Soup,
    /// What the corners' material indices refer to.
    pub materials: Vec<CookedMaterial>,
    pub grid: Grid,
    /// If its corners have bindings.
    pub bending: Option<Bending>,
    /// Once they have been looked for.
    pub decals: Vec<Decal>,
}

impl Prepared {
    /// Of the mesh's own triangles at rest, without its parts.
    pub fn of(mesh: &Mesh, images: &Arc<RecentImages>) -> Self {
        Self::on_grid(mesh, Grid::of(mesh), images)
    }

    /// Likewise, on a grid that the caller has chosen.
    pub fn on_grid(mesh: &Mesh, grid: Grid, images: &Arc<RecentImages>) -> Self {
        Self::build(mesh, grid, None, images)
    }

    /// Of a rigged mesh, as it is bound.
    pub fn bound(mesh: &Mesh, bending: Bending, images: &Arc<RecentImages>) -> Self {
        let mesh = mesh.as_bound();
        Self::build(&mesh, Grid::of(&mesh), Some(bending), images)
    }

    fn build(mesh: &Mesh, grid: Grid, bending: Option<Bending>, images: &Arc<RecentImages>) -> Self {
        let is_bound = bending.is_some();
        let mut prepared = Self { soup: Soup::default(), materials: Vec::new(), grid, bending, decals: Vec::new() };
        for primitive in mesh.primitives() {
            let primitive = &*with_tangents(primitive);
            let flags = material_flags(primitive) | if is_bound { layout::HAS_BINDING } else { 0 };
            let corner = |(index, vertex): (usize, &Vertex)| Corner {
                binding: if is_bound { primitive.bound_vertex(index).binding } else { 0 },
                ..grid.corner(encode(vertex, flags))
            };
            let corners = primitive.vertices.par_iter().enumerate().with_min_len(BATCH).map(corner);
            let mut soup = Soup { corners: corners.collect(), triangles: Vec::new() };
            let has_three_corners = |triangle: &&[u32; 3]| {
                // Corners in one place may part if they move differently.
                let [a, b, c] = triangle.map(|i| &soup.corners[i as usize]).map(|it| (it.position, it.binding));
                a != b && b != c && c != a
            };
            soup.triangles =
                primitive.triangles.par_iter().with_min_len(BATCH).filter(has_three_corners).copied().collect();
            // A normal map's frame is not mirrored on a back face as it is on a second front face.
            let material = &primitive.material;
            let foldable = !material.double_sided && material.slot(layout::NORMAL_TEXTURE).is_none();
            let folded = if foldable { take_two_faced(&mut soup) } else { Vec::new() };
            prepared.add(&soup, CookedMaterial::new(material.clone(), flags, images.clone()));
            soup.triangles = folded;
            prepared.add(&soup, CookedMaterial::new(material.clone(), flags | layout::DOUBLE_SIDED, images.clone()));
        }
        prepared
    }

    /// Lets light shine through the surfaces that have two sides.
    pub fn mark_leaves(&mut self) {
        for material in &mut self.materials {
            if material.flags & layout::DOUBLE_SIDED != 0 {
                material.flags |= layout::LEAFY;
            }
        }
    }

    fn add(&mut self, soup: &Soup, material: CookedMaterial) {
        let mut soup = soup.welded();
        if soup.triangles.is_empty() {
            return;
        }
        for corner in &mut soup.corners {
            corner.material = self.materials.len() as u32;
        }
        self.soup.append(&soup);
        self.materials.push(material);
    }
}

/// The attributes and tests that a primitive really needs. The flags are plain numbers because shaders share them.
fn material_flags(Primitive { material, vertices, .. }: &Primitive) -> u32 {
    let uses_uv = |set: usize| material.textures.iter().flatten().any(|slot| slot.uv_set == set);
    let least_alpha = material.least_alpha() * vertices.iter().map(|vertex| vertex.color.w).fold(1.0, f32::min);
    let has_colors = vertices.iter().any(|vertex| vertex.color != Vec4::ONE);
    let has_tangents = vertices.iter().any(|vertex| vertex.tangent != Vec4::ZERO);
    let has_detail_maps = material.textures[layout::BASE_COLOR_TEXTURE as usize + 1..].iter().any(Option::is_some);
    let mut flags = 0;
    let mut set = |flag: u32, needed: bool| flags |= if needed { flag } else { 0 };
    set(layout::HAS_UV0 | layout::TEXTURED, uses_uv(0));
    set(layout::HAS_UV1 | layout::TEXTURED, uses_uv(1));
    set(layout::DETAIL_MAPS, has_detail_maps);
    set(layout::HOOKED, material.hook.is_some());
    set(layout::HAS_COLOR, has_colors);
    set(layout::HAS_TANGENT, has_tangents && material.slot(layout::NORMAL_TEXTURE).is_some());
    set(layout::DOUBLE_SIDED, material.double_sided);
    set(layout::GROUND, material.is_ground);
    set(layout::UNLIT, material.unlit);
    set(layout::MASKED | layout::BLENDED, material.blend && material.alpha_cutoff.is_none() && least_alpha < 0.99);
    set(layout::FINISHED | layout::DETAIL_MAPS, !material.finish.is_plain());
    set(layout::TRANSMISSIVE | layout::MASKED | layout::BLENDED, material.finish.transmission > 0.0);
    // A test that nothing can fail is not worth running.
    set(layout::MASKED, material.alpha_cutoff.is_some_and(|cutoff| least_alpha < cutoff));
    flags
}

fn encode(vertex: &Vertex, flags: u32) -> Corner {
    let has = |flag: u32| flags & flag != 0;
    let uv = |set: usize, flag: u32| if has(flag) { vertex.uv[set] } else { Vec2::ZERO };
    // The lowest bit is set for a negative bitangent.
    let tangent = encode_direction(vertex.tangent.truncate()) & !1 | u32::from(vertex.tangent.w < 0.0);
    Corner {
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        position: vertex.position + Vec3::ZERO,
        normal: encode_direction(vertex.normal),
        uv: [uv(0, layout::HAS_UV0), uv(1, layout::HAS_UV1)],
        color: encode_color(vertex.color),
        tangent: if has(layout::HAS_TANGENT) { tangent } else { 0 },
        binding: 0,
        material: 0,
    }
}

/// All cores can share this, and most meshes then need no search for pairs.
fn has_coincident_triangles(soup: &Soup) -> bool {
    let hash = |triangle: &[u32; 3]| {
        soup.positions(triangle).into_iter().fold(0, |sum: u64, point| sum.wrapping_add(hash_of_point(point)))
    };
    let mut hashes: Vec<u64> = soup.triangles.par_iter().with_min_len(BATCH).map(hash).collect();
    hashes.par_sort_unstable();
    hashes.array_windows().any(|[a, b]| a == b)
}

/// Removes each pair of triangles that are the two faces of one surface, and returns one of each pair.
/// Drawn double-sided they give the same picture for half the work, and the simplifier sees a sheet with a border.
fn take_two_faced(soup: &mut Soup) -> Vec<[u32; 3]> {
    if !has_coincident_triangles(soup) {
        return Vec::new();
    }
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
        opposed && front.uv == back.uv && front.color == back.color && front.binding == back.binding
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
