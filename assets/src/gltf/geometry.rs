//! A glTF mesh's primitives as triangles.

use std::collections::BTreeSet;

use glam::{Vec3, Vec4, Vec4Swizzles};
use gltf::{Semantic, mesh::Mode};

use super::accessor::{read_indices, read_vectors};
use super::{Document, Result};
use crate::{Material, Mesh, Vertex};

/// `materials` are the file's, followed by glTF's default one.
pub(super) fn read_mesh(
    document: &Document,
    source: &gltf::Mesh,
    materials: &[Material],
    warnings: &mut BTreeSet<String>,
) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    for primitive in source.primitives() {
        if !matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            warnings.insert("points and lines are not drawn".into());
            continue;
        }
        let Some(vertices) = read_vertices(document, &primitive)? else {
            warnings.insert("primitives without positions are left out".into());
            continue;
        };
        if !vertices.iter().all(|vertex| vertex.position.is_finite()) {
            warnings
                .insert(format!("a primitive of mesh {} is left out: its positions are not finite", source.index()));
            continue;
        }
        let indices = match primitive.indices() {
            Some(accessor) => read_indices(document, &accessor)?,
            None => (0..vertices.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(format!("index {index} is out of range for {} vertices", vertices.len()));
        }
        let material = &materials[primitive.material().index().unwrap_or(materials.len() - 1)];
        mesh.add(material, &vertices, &triangles(primitive.mode(), &indices));
    }
    Ok(mesh)
}

fn read_vertices(document: &Document, primitive: &gltf::Primitive) -> Result<Option<Vec<Vertex>>> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(None) };
    let positions = read_vectors(document, &positions)?;
    let mut vertices: Vec<Vertex> = positions.iter().map(|position| Vertex::new(position.xyz(), Vec3::ZERO)).collect();
    let mut fill = |semantic: Semantic, set: fn(&mut Vertex, Vec4)| {
        let Some(accessor) = primitive.get(&semantic) else { return Ok(()) };
        if accessor.count() != vertices.len() {
            return Err(format!(
                "{} has {} values for {} positions",
                semantic.to_string(),
                accessor.count(),
                vertices.len()
            ));
        }
        // Exporters write NaN for the normals and coordinates of degenerate faces; those keep their defaults.
        let values = read_vectors(document, &accessor)?;
        vertices
            .iter_mut()
            .zip(values)
            .filter(|(_, value)| value.is_finite())
            .for_each(|(vertex, value)| set(vertex, value));
        Ok(())
    };
    fill(Semantic::Normals, |vertex, value| vertex.normal = value.xyz().normalize_or_zero())?;
    fill(Semantic::Tangents, |vertex, value| vertex.tangent = value)?;
    fill(Semantic::TexCoords(0), |vertex, value| vertex.uv[0] = value.xy())?;
    fill(Semantic::TexCoords(1), |vertex, value| vertex.uv[1] = value.xy())?;
    fill(Semantic::Colors(0), |vertex, value| vertex.color = value)?;
    Ok(Some(vertices))
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let each = 0..indices.len().saturating_sub(2);
    match mode {
        Mode::TriangleStrip => each.map(|i| [indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]]).collect(),
        Mode::TriangleFan => each.map(|i| [indices[i + 1], indices[i + 2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
