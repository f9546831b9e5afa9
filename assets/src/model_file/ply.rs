//! PLY, as text or binary.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3};
use gleaner_layout as layout;
use rustc_hash::FxHashMap;

use super::Result;
use super::images::{Images, Recipe};
use super::ply_rows::{FaceRow, Rows};
use super::side_files::SideFiles;
use super::surface::{self, Surface};
use crate::limits;
use crate::material::{Material, Texture, TextureSlot};
use crate::mesh::{Mesh, Vertex};
use crate::mesh_size::MeshSize;
use crate::texture::Wrap;

/// Where a surface's colour comes from. A scan that has several has the same colours in each, so they do not multiply.
#[derive(Clone, Copy, PartialEq)]
enum Coloring {
    Texture,
    Vertices,
    Faces,
    Plain,
}

pub(super) fn read(bytes: Vec<u8>, side_files: &mut SideFiles) -> Result<Mesh> {
    let rows = Rows::parse(&bytes)?;
    drop(bytes);
    let triangles = rows.faces.iter().map(|face| face.corners.len().saturating_sub(2) as u64).sum();
    MeshSize { vertices: rows.vertices.len() as u64, triangles }.check()?;
    if rows.has_edges {
        side_files.warn("points and lines are not drawn");
    }
    let mut paints = rows.vertices.iter().map(|row| row.paint).chain(rows.faces.iter().map(|row| row.paint));
    if paints.any(|paint| paint.is_translucent) {
        side_files.warn("the alpha of its colours is ignored");
    }

    let mut by_texture = BTreeMap::<usize, Vec<&FaceRow>>::new();
    for face in &rows.faces {
        by_texture.entry(face.texture.min(rows.textures.len())).or_default().push(face);
    }
    let untextured = coloring_of(&rows);
    let mut images = Images::default();
    let mut mesh = Mesh::default();
    let mut vertices = 0;
    for (texture, faces) in by_texture {
        let textured = rows.textures.get(texture).and_then(|name| textured(name, &mut images, side_files));
        let coloring = if textured.is_some() { Coloring::Texture } else { untextured };
        let color = if coloring == Coloring::Plain { surface::PLAIN_COLOR } else { Vec3::ONE };
        let surface = surface_of(&rows, &faces, coloring, limits::VERTICES - vertices)?;
        vertices += surface.vertices.len() as u64;
        surface.add_to(&mut mesh, &textured.unwrap_or_else(|| surface::material_of(color)), side_files);
    }
    Ok(mesh)
}

/// Some programs give both vertices and faces a colour, and leave one of the two the same everywhere.
fn coloring_of(Rows { vertices, faces, .. }: &Rows) -> Coloring {
    let of_vertex = vertices.first().and_then(|row| row.paint.color);
    let of_face = faces.first().and_then(|row| row.paint.color);
    let vertices_vary = vertices.iter().any(|row| row.paint.color != of_vertex);
    let faces_vary = faces.iter().any(|row| row.paint.color != of_face);
    match (of_vertex, of_face) {
        (Some(_), _) if vertices_vary || !faces_vary => Coloring::Vertices,
        (_, Some(_)) => Coloring::Faces,
        _ => Coloring::Plain,
    }
}

fn textured(name: &str, images: &mut Images, side_files: &mut SideFiles) -> Option<Material> {
    let path = side_files.find(&side_files.folder.clone(), name);
    let image = path.and_then(|path| images.make(Recipe::Opaque(path), &side_files.allowed));
    let texture = Texture {
        image: side_files.texture_or_warn(name, image)?,
        wrap: [Wrap::Repeat; 2],
        nearest: false,
        unmipped: false,
    };
    let mut material = surface::material_of(Vec3::ONE);
    material.textures[layout::BASE_COLOR_TEXTURE as usize] =
        Some(TextureSlot { texture, uv_set: 0, transform: Affine2::IDENTITY });
    Some(material)
}

/// Corners that agree in all this share a vertex.
#[derive(PartialEq, Eq, Hash)]
struct CornerKey {
    row: u32,
    uv_bits: [u32; 2],
    color_bits: [u32; 3],
}

fn surface_of(rows: &Rows, faces: &[&FaceRow], coloring: Coloring, most_vertices: u64) -> Result<Surface> {
    let mut surface = Surface::default();
    let mut known = FxHashMap::default();
    let mut corners = Vec::new();
    for face in faces {
        corners.clear();
        for (place, &index) in face.corners.iter().enumerate() {
            let out_of_range =
                || format!("not valid PLY: an index is out of range for {} vertices", rows.vertices.len());
            let row = rows.vertices.get(index as usize).ok_or_else(out_of_range)?;
            let uv = face.uvs.as_chunks().0.get(place).map_or(row.uv, |&uv| Vec2::from_array(uv));
            let color = match coloring {
                Coloring::Vertices => row.paint.color,
                Coloring::Faces => face.paint.color,
                Coloring::Texture | Coloring::Plain => None,
            };
            let color = color.unwrap_or(Vec3::ONE);
            let uv_bits = uv.to_array().map(f32::to_bits);
            let key = CornerKey { row: index, uv_bits, color_bits: color.to_array().map(f32::to_bits) };
            corners.push(*known.entry(key).or_insert_with(|| {
                let mut vertex = Vertex::new(row.position, row.normal.normalize_or_zero());
                vertex.uv[0] = surface::vertex_uv(uv);
                vertex.color = surface::vertex_color(color);
                surface.vertices.push(vertex);
                surface.vertices.len() as u32 - 1
            }));
        }
        limits::check(surface.vertices.len() as u64, most_vertices, "vertices or more")?;
        surface.add_face(&corners);
    }
    Ok(surface)
}
