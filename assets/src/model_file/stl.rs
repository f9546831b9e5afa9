//! STL, as text or binary. Its normals are those of flat triangles, so they are not read.

use std::io::Cursor;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Result;
use super::side_files::SideFiles;
use super::surface::{self, Surface};
use super::text::{self, Statement};
use crate::limits;
use crate::mesh::{Mesh, Vertex};
use crate::mesh_size::MeshSize;

/// Of the comment that a binary file starts with. The count of triangles follows.
const COMMENT_BYTES: usize = 80;
const HEADER_BYTES: u64 = 84;
const TRIANGLE_BYTES: u64 = 50;
const CUT: &str = "not valid STL: it is cut short";

pub(super) fn read(bytes: Vec<u8>, side_files: &mut SideFiles) -> Result<Mesh> {
    let tidied = if is_text(&bytes) { tidy_text(&bytes)? } else { tidy_binary(bytes)? };
    // Triangles share their corners, so there are about half as many of those.
    MeshSize { vertices: tidied.triangles / 2, triangles: tidied.triangles }.check()?;
    let mut cursor = Cursor::new(tidied.bytes);
    let mut surface = Surface::default();
    let mut welded = FxHashMap::default();
    let triangles = stl_io::create_stl_reader(&mut cursor).map_err(|error| format!("not valid STL: {error}"))?;
    for (index, triangle) in triangles.enumerate() {
        let triangle = triangle.map_err(|error| format!("not valid STL: facet {}: {error}", index + 1))?;
        let corners = triangle.vertices.map(|corner| {
            // Adding zero turns -0 into 0.
            let position = Vec3::from(corner.0) + 0.0;
            *welded.entry(position.to_array().map(f32::to_bits)).or_insert_with(|| {
                surface.vertices.push(Vertex::new(position, Vec3::ZERO));
                surface.vertices.len() as u32 - 1
            })
        });
        surface.add_face(&corners);
        limits::check(surface.vertices.len() as u64, limits::VERTICES, "vertices or more")?;
    }
    let mut mesh = Mesh::default();
    surface.add_to(&mut mesh, &surface::material_of(surface::PLAIN_COLOR), side_files);
    Ok(mesh)
}

/// A file in the one form of its kind that `stl_io` takes.
struct Tidied {
    bytes: Vec<u8>,
    triangles: u64,
}

/// Many binary files start with the same word, but those have a zero in their count.
fn is_text(bytes: &[u8]) -> bool {
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let is_solid = start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    is_solid && !bytes.iter().take(1024).any(|&byte| byte == 0)
}

fn tidy_binary(mut bytes: Vec<u8>) -> Result<Tidied> {
    let count = bytes.get(COMMENT_BYTES..).and_then(|rest| rest.first_chunk()).ok_or(CUT)?;
    let triangles = u64::from(u32::from_le_bytes(*count));
    if (bytes.len() as u64) < HEADER_BYTES + triangles * TRIANGLE_BYTES {
        return Err(format!("{CUT}, for {triangles} triangles").into());
    }
    bytes[..COMMENT_BYTES].fill(0);
    Ok(Tidied { bytes, triangles })
}

/// As one solid, in lower case, and without normals, which are often not numbers.
fn tidy_text(bytes: &[u8]) -> Result<Tidied> {
    let mut tidied = String::from("solid all\n");
    let mut triangles = 0;
    let mut is_closed = false;
    for line in text::decode(bytes).to_ascii_lowercase().split(['\n', '\r']) {
        match Statement::of(line).keyword {
            "" => {}
            "solid" => is_closed = false,
            "endsolid" => is_closed = true,
            "facet" => {
                tidied.push_str("facet normal 0 0 0\n");
                triangles += 1;
            }
            _ => tidied.extend([line, "\n"]),
        }
    }
    tidied.push_str("endsolid\n");
    if is_closed { Ok(Tidied { bytes: tidied.into(), triangles }) } else { Err(CUT.into()) }
}
