//! Gives a normal map the tangents that it was baked with.

use std::borrow::Cow;

use glam::{Vec3, Vec4};
use gleaner_layout::NORMAL_TEXTURE;
use meshopt::TangentOptions;

use crate::mesh::{Primitive, Vertex};

/// With MikkTSpace's tangents, as glTF asks, if it has normals and a normal map but none of its own. Each corner then
/// has a vertex to itself.
pub(super) fn with_tangents(primitive: &Primitive) -> Cow<'_, Primitive> {
    let Primitive { material, vertices, triangles, bound } = primitive;
    let has_only_normals = |vertex: &Vertex| vertex.normal != Vec3::ZERO && vertex.tangent == Vec4::ZERO;
    let Some(slot) = material.slot(NORMAL_TEXTURE).filter(|_| vertices.iter().all(has_only_normals)) else {
        return Cow::Borrowed(primitive);
    };
    let positions: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.position.into()).collect();
    let normals: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.normal.normalize_or(Vec3::Y).into()).collect();
    // MikkTSpace's v runs up the image.
    let uvs: Vec<[f32; 2]> = vertices.iter().map(|vertex| vertex.uv[slot.uv_set]).map(|uv| [uv.x, -uv.y]).collect();
    let corners = triangles.as_flattened();
    let tangents = meshopt::generate_tangents(Some(corners), &positions, &normals, &uvs, TangentOptions::Compatible);
    let with_tangent =
        |(&index, tangent): (&u32, [f32; 4])| Vertex { tangent: tangent.into(), ..vertices[index as usize] };
    let bound_corners = corners.iter().filter(|_| !bound.is_empty());
    Cow::Owned(Primitive {
        material: material.clone(),
        vertices: corners.iter().zip(tangents).map(with_tangent).collect(),
        triangles: (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
        bound: bound_corners.map(|&index| primitive.bound_vertex(index as usize)).collect(),
    })
}
