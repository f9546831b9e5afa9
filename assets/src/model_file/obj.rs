//! Wavefront OBJ.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use tobj::LoadError;

use super::Result;
use super::mtl::Library;
use super::obj_text::ObjText;
use super::side_files::SideFiles;
use super::surface::{self, Surface};
use super::text;
use crate::mesh::{Mesh, Vertex};
use crate::mesh_size::MeshSize;

/// If any channel of a vertex's colour is above this, they are all bytes.
const GREATEST_FRACTION: f32 = 1.5;

pub(super) fn read(bytes: Vec<u8>, side_files: &mut SideFiles) -> Result<Mesh> {
    let tidied = ObjText::tidy(&text::decode(&bytes))?;
    drop(bytes);
    tidied.size.check()?;
    let groups = parse(&tidied)?;
    let vertices = groups.iter().map(|group| group.mesh.positions.len() as u64 / 3).sum();
    MeshSize { vertices, ..tidied.size }.check()?;
    if tidied.has_other_shapes {
        side_files.warn("points, lines, curves and free-form surfaces are not drawn");
    }

    let mut channels = groups.iter().flat_map(|group| &group.mesh.vertex_color).peekable();
    let has_colors = channels.peek().is_some();
    let full_color = if channels.any(|&channel| channel > GREATEST_FRACTION) { 255.0 } else { 1.0 };
    let mut surfaces = BTreeMap::<usize, Surface>::new();
    for group in groups {
        let material = group.name.parse().unwrap_or_default();
        add_group(surfaces.entry(material).or_default(), &group.mesh, full_color, side_files);
    }

    let plain_color = if has_colors { Vec3::ONE } else { surface::PLAIN_COLOR };
    let mut library = Library::read(&tidied.libraries, side_files);
    let mut mesh = Mesh::default();
    for (material, surface) in surfaces {
        let material = library.material(&tidied.materials[material], plain_color, side_files);
        surface.add_to(&mut mesh, &material, side_files);
    }
    Ok(mesh)
}

fn parse(tidied: &ObjText) -> Result<Vec<tobj::Model>> {
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut unread = tidied.geometry.as_bytes();
    match tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default())) {
        Ok((groups, _)) => Ok(groups),
        // These are found at the end of a group, so their line is not known.
        Err(
            error @ (LoadError::FaceVertexOutOfBounds
            | LoadError::FaceTexCoordOutOfBounds
            | LoadError::FaceNormalOutOfBounds),
        ) => Err(format!("not valid OBJ: {error}").into()),
        Err(error) => {
            let line = tidied.line_at(tidied.geometry.len() - unread.len());
            Err(format!("not valid OBJ: line {line}: {error}").into())
        }
    }
}

fn add_group(surface: &mut Surface, group: &tobj::Mesh, full_color: f32, side_files: &mut SideFiles) {
    let first = surface.vertices.len();
    let positions = group.positions.as_chunks::<3>().0;
    surface.vertices.extend(positions.iter().map(|&position| Vertex::new(position.into(), Vec3::ZERO)));
    let vertices = &mut surface.vertices[first..];
    for (vertex, &color) in vertices.iter_mut().zip(group.vertex_color.as_chunks::<3>().0) {
        vertex.color = surface::vertex_color(Vec3::from(color) / full_color);
    }
    for (vertex, &normal) in vertices.iter_mut().zip(of_each::<3>(&group.normals, positions.len(), side_files)) {
        vertex.normal = Vec3::from(normal).normalize_or_zero();
    }
    for (vertex, &uv) in vertices.iter_mut().zip(of_each::<2>(&group.texcoords, positions.len(), side_files)) {
        vertex.uv[0] = surface::vertex_uv(Vec2::from(uv));
    }

    let corners: Vec<u32> = group.indices.iter().map(|index| first as u32 + index).collect();
    let mut rest = &corners[..];
    let mut counts = group.face_arities.iter();
    while !rest.is_empty() {
        // There are no counts if all are three.
        let count = counts.next().map_or(3, |&count| count as usize);
        let (face, after) = rest.split_at(count.min(rest.len()));
        surface.add_face(face);
        rest = after;
    }
}

/// An attribute's values, if there is one for each vertex, and else none.
fn of_each<'a, const N: usize>(values: &'a [f32], vertices: usize, side_files: &mut SideFiles) -> &'a [[f32; N]] {
    if values.len() == N * vertices {
        return values.as_chunks().0;
    }
    if !values.is_empty() {
        side_files.warn("normals and texture coordinates that only some corners of a face have are left out");
    }
    &[]
}
