//! Faces of one material, on their way into a mesh.

use glam::{Vec2, Vec3, Vec4};

use super::polygon;
use super::side_files::SideFiles;
use crate::cutouts::{Cutouts, Softness};
use crate::limits;
use crate::material::Material;
use crate::mesh::{Mesh, Vertex};
use crate::texture::srgb;

/// Of a face whose file gives it no colour.
pub(super) const PLAIN_COLOR: Vec3 = Vec3::splat(0.6);

/// These formats do not say which side of a face is seen, and the programs that write them show both.
pub(super) fn material_of(color: Vec3) -> Material {
    Material { double_sided: true, ..Material::colored(color) }
}

/// From sRGB channels between 0 and 1. One that is not a number counts as full.
pub(super) fn vertex_color(channels: Vec3) -> Vec4 {
    let byte = |channel: f32| if channel.is_nan() { u8::MAX } else { (channel * 255.0).round() as u8 };
    srgb(u32::from_be_bytes([0, byte(channels.x), byte(channels.y), byte(channels.z)])).extend(1.0)
}

/// From coordinates whose v runs up an image.
pub(super) fn vertex_uv(upward: Vec2) -> Vec2 {
    if upward.is_finite() { Vec2::new(upward.x, 1.0 - upward.y) } else { Vec2::ZERO }
}

#[derive(Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    /// Faces that have under three corners.
    lines: usize,
    /// Faces with a corner that is out of reach.
    strays: usize,
}

impl Surface {
    /// `corners` index the vertices.
    pub fn add_face(&mut self, corners: &[u32]) {
        if corners.len() < 3 {
            self.lines += 1;
        } else if corners.iter().all(|&corner| limits::is_within_reach(self.vertices[corner as usize].position)) {
            polygon::triangulate(corners, &self.vertices, &mut self.triangles);
        } else {
            self.strays += 1;
        }
    }

    pub fn add_to(mut self, mesh: &mut Mesh, material: &Material, side_files: &mut SideFiles) {
        if self.lines > 0 {
            side_files.warn("points and lines are not drawn");
        }
        if self.strays > 0 {
            let cause = "their positions are not finite, or beyond a billion";
            side_files.warn(format!("{} faces are left out: {cause}", self.strays));
        }
        // No triangle uses these, but a mesh takes only finite positions.
        let within_reach = self.triangles.first().map(|triangle| self.vertices[triangle[0] as usize]);
        let Some(within_reach) = within_reach else { return };
        for vertex in self.vertices.iter_mut().filter(|vertex| !limits::is_within_reach(vertex.position)) {
            *vertex = within_reach;
        }
        let cutout = Cutouts::new(Softness::LENIENT).instead_of(material, &self.vertices, &self.triangles);
        mesh.add(cutout.as_ref().unwrap_or(material), &self.vertices, &self.triangles);
    }
}
