//! A mesh as authored.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use gleaner_assets::store::Reader;
use gleaner_assets::{Cause, Mesh, MeshSize, Vertex, limits};
use serde::Deserialize;

use super::super::blocks::from_json;
use super::material::{ReadImage, StoredMaterial};
use crate::catalog::Block;

/// All of a vertex.
type Floats = [f32; 18];

const POSITION: Range<usize> = 0..3;
const NORMAL: Range<usize> = 3..6;
const UV0: Range<usize> = 6..8;
const UV1: Range<usize> = 8..10;
const COLOR: Range<usize> = 10..14;
const TANGENT: Range<usize> = 14..18;
const ATTRIBUTES: [Range<usize>; 6] = [POSITION, NORMAL, UV0, UV1, COLOR, TANGENT];

/// The JSON that comes before the vertices and triangles.
#[derive(Deserialize)]
struct Head {
    primitives: Vec<StoredPrimitive>,
    /// The distinct parts, each a mesh with no parts.
    part_meshes: Vec<Block>,
    /// A place among those, and the four columns of its transform.
    parts: Vec<(usize, [f32; 12])>,
}

#[derive(Deserialize)]
struct StoredPrimitive {
    material: StoredMaterial,
    vertices: u32,
    triangles: u32,
    /// Which of the six are stored. The others have their defaults.
    attributes: [bool; 6],
}

fn floats_of(vertex: &Vertex) -> Floats {
    let mut floats = Floats::default();
    vertex.position.write_to_slice(&mut floats[POSITION]);
    vertex.normal.write_to_slice(&mut floats[NORMAL]);
    vertex.uv[0].write_to_slice(&mut floats[UV0]);
    vertex.uv[1].write_to_slice(&mut floats[UV1]);
    vertex.color.write_to_slice(&mut floats[COLOR]);
    vertex.tangent.write_to_slice(&mut floats[TANGENT]);
    floats
}

fn vertex_of(floats: &Floats) -> Vertex {
    let mut vertex = Vertex::new(Vec3::from_slice(&floats[POSITION]), Vec3::from_slice(&floats[NORMAL]));
    vertex.uv = [Vec2::from_slice(&floats[UV0]), Vec2::from_slice(&floats[UV1])];
    vertex.color = Vec4::from_slice(&floats[COLOR]);
    vertex.tangent = Vec4::from_slice(&floats[TANGENT]);
    vertex
}

fn default_floats() -> Floats {
    floats_of(&Vertex::new(Vec3::ZERO, Vec3::ZERO))
}

/// The places of the floats that each vertex stores. The position is always among them.
fn stored_places(attributes: [bool; 6]) -> Vec<usize> {
    let stored = ATTRIBUTES.into_iter().zip(attributes).filter(|(range, is_stored)| *is_stored || *range == POSITION);
    stored.flat_map(|(range, _)| range).collect()
}

pub(super) fn decode(
    bytes: &[u8],
    read_image: ReadImage,
    read_part: &dyn Fn(Block) -> Result<Mesh, Cause>,
) -> Result<Mesh, Cause> {
    let mut rest = Reader(bytes);
    let head_length: u32 = rest.take()?;
    let head: Head = from_json(rest.bytes(head_length as usize)?)?;

    // A small file can name one block many times over, so the size is checked as it grows.
    let mut part_meshes = Vec::new();
    let mut size = MeshSize::default();
    for block in head.part_meshes.into_iter().take(Mesh::MAX_PARTS) {
        let part = read_part(block)?;
        size = MeshSize::total([size, MeshSize::of_mesh(&part)]);
        size.check()?;
        part_meshes.push(Arc::new(part));
    }
    let mut mesh = Mesh::default();
    for primitive in head.primitives {
        let vertices = decode_vertices(&mut rest, &primitive)?;
        let triangles: Vec<[u32; 3]> = rest.many(primitive.triangles)?;
        if triangles.as_flattened().iter().any(|&index| index >= primitive.vertices) {
            return Err("an index is out of range".into());
        }
        mesh.add(&primitive.material.load(read_image)?, &vertices, &triangles);
    }
    for (place, columns) in head.parts {
        let transform = Affine3A::from_cols_array(&columns);
        if !part_meshes.get(place).is_some_and(|part| mesh.add_part(part, transform)) {
            return Err("a part is out of range".into());
        }
    }
    MeshSize::of_mesh(&mesh).check()?;
    Ok(mesh)
}

fn decode_vertices(rest: &mut Reader, primitive: &StoredPrimitive) -> Result<Vec<Vertex>, Cause> {
    let places = stored_places(primitive.attributes);
    let mut floats = default_floats();
    // The count is not trusted with an allocation: the bytes run out first.
    let mut vertices = Vec::new();
    for _ in 0..primitive.vertices {
        for &place in &places {
            floats[place] = rest.take()?;
        }
        if !floats.into_iter().all(f32::is_finite) {
            return Err("a vertex is not finite".into());
        }
        let vertex = vertex_of(&floats);
        if !limits::is_within_reach(vertex.position) {
            return Err("a vertex lies beyond a billion".into());
        }
        vertices.push(vertex);
    }
    Ok(vertices)
}
