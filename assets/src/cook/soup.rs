//! The cooker's working form of a mesh: all materials in one list of triangles, with compact, welded vertices.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use gleaner_layout::{BLENDED, MASKED};
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::material::{Material, TextureSlot};
use crate::model::Corner;
use crate::texture::{Mips, RecentImages};

/// A material, and the flags that say which attributes and tests it really needs.
pub(super) struct CookedMaterial {
    pub source: Material,
    pub flags: u32,
    pub widest_filter: f32,
    /// For each texture, once it has been needed. Most models are cooked without.
    mips: [OnceLock<Arc<Mips>>; 5],
    images: Arc<RecentImages>,
}

impl CookedMaterial {
    /// Whether it is alpha-tested, and not blended.
    pub fn is_cutout(&self) -> bool {
        self.flags & (MASKED | BLENDED) == MASKED
    }

    pub fn new(source: Material, flags: u32, images: Arc<RecentImages>) -> Self {
        Self { source, flags, widest_filter: f32::MAX, mips: Default::default(), images }
    }

    /// One of its textures, with the texels.
    pub fn texture(&self, index: u32) -> Option<(&TextureSlot, &Mips)> {
        let slot = self.source.slot(index)?;
        Some((slot, self.mips[index as usize].get_or_init(|| self.images.mips(&slot.texture.image))))
    }
}

/// The same for equal positions, and as good as never for others.
pub(super) fn hash_of_point(point: Vec3) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&point))
}

#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// A triangle soup: indexed triangles of any materials, with no other structure.
#[derive(Clone, Default)]
pub(super) struct Soup {
    pub corners: Vec<Corner>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    pub fn joined<'a>(soups: impl Iterator<Item = &'a Soup>) -> Self {
        let mut whole = Self::default();
        for soup in soups {
            whole.append(soup);
        }
        whole
    }

    /// The triangles at these places, with only the corners that they use.
    pub fn subset(&self, triangles: impl Iterator<Item = u32>) -> Self {
        let mut places: FxHashMap<u32, u32> = FxHashMap::default();
        let mut corners = Vec::new();
        let mut place_of = |corner: u32| {
            *places.entry(corner).or_insert_with(|| {
                corners.push(self.corners[corner as usize]);
                corners.len() as u32 - 1
            })
        };
        let triangles = triangles.map(|index| self.triangles[index as usize].map(&mut place_of)).collect();
        Self { corners, triangles }
    }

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

    /// Along the triangle's normal.
    pub fn twice_area(&self, triangle: &[u32; 3]) -> Vec3 {
        let [a, b, c] = self.positions(triangle);
        (b - a).cross(c - a)
    }

    pub fn area(&self, triangle: &[u32; 3]) -> f32 {
        self.twice_area(triangle).length() / 2.0
    }

    pub fn material(&self, triangle: &[u32; 3]) -> u32 {
        self.corners[triangle[0] as usize].material
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().map(|corner| corner.position))
    }

    /// Around the middle of the bounds.
    pub fn bounding_sphere(&self) -> Sphere {
        let center = if self.corners.is_empty() { Vec3::ZERO } else { self.bounds().center() };
        let radius = self.corners.iter().map(|corner| corner.position.distance(center)).fold(0.0, f32::max);
        Sphere { center, radius }
    }
}
