//! The cooker's working form of a mesh: all materials in one list of triangles, with compact, welded vertices.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::bounds::Bounds;
use crate::material::Material;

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
    pub fn bounding_sphere(&self) -> Sphere {
        let center = if self.corners.is_empty() { Vec3::ZERO } else { self.bounds().center() };
        let radius = self.corners.iter().map(|corner| corner.position.distance(center)).fold(0.0, f32::max);
        Sphere { center, radius }
    }
}
