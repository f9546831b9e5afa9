//! A glTF mesh's primitives as triangles.

use std::collections::BTreeSet;

use glam::{Vec3, Vec4, Vec4Swizzles};
use gltf::{Semantic, mesh::Mode};

use super::Result;
use super::accessor::{Elements, read_indices};
use super::document::Document;
use super::draco::Draco;
use super::materials::Materials;
use super::pose::{self, Skeleton};
use crate::animation::Influence;
use crate::cutouts::Cutouts;
use crate::error::{Cause, LoadErrorKind};
use crate::limits;
use crate::material::Material;
use crate::mesh::{Mesh, Vertex};

/// One attribute's values.
enum Column<'a> {
    Stored(Elements<'a>),
    Decoded(Vec<Vec4>),
}

impl Column<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Stored(elements) => elements.count,
            Self::Decoded(values) => values.len(),
        }
    }

    fn get(&self, index: u32) -> Vec4 {
        match self {
            Self::Stored(elements) => elements.vector(index as usize),
            Self::Decoded(values) => values[index as usize],
        }
    }
}

/// A mesh in one pose.
pub(super) struct Posed<'a> {
    pub name: String,
    pub mesh: gltf::Mesh<'a>,
    /// Of its morph targets.
    pub weights: Vec<f32>,
    pub skin: Skin<'a>,
}

/// What becomes of a mesh's joints and their weights.
#[derive(Clone, Copy)]
pub(super) enum Skin<'a> {
    None,
    /// They move its vertices to where this has them.
    Applied(&'a Skeleton),
    /// They are listed, for a rig.
    Listed,
}

pub(super) struct ReadMesh {
    pub mesh: Mesh,
    /// That of the first primitive that was left out because it is damaged.
    pub fault: Option<Cause>,
}

pub(super) fn read_mesh(
    document: &Document,
    source: &Posed,
    materials: &Materials,
    cutouts: &mut Cutouts,
    warnings: &mut BTreeSet<String>,
) -> Result<ReadMesh> {
    let mut mesh = Mesh::default();
    let fault = visit(document, source, materials, cutouts, warnings, |_, material, read| {
        mesh.add(material, &read.vertices, &read.triangles);
        Ok(())
    })?;
    Ok(ReadMesh { mesh, fault })
}

/// Hands over each of the mesh's primitives that can be drawn. Returns the fault of the first that is damaged.
pub(super) fn visit(
    document: &Document,
    source: &Posed,
    materials: &Materials,
    cutouts: &mut Cutouts,
    warnings: &mut BTreeSet<String>,
    mut take: impl FnMut(&gltf::Primitive, &Material, &Geometry) -> Result<()>,
) -> Result<Option<Cause>> {
    let mut first_fault = None;
    for primitive in source.mesh.primitives() {
        if !matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            warnings.insert("points and lines are not drawn".into());
            continue;
        }
        let read = match read_primitive(document, &primitive, source) {
            Ok(Some(read)) => read,
            Ok(None) => {
                warnings.insert("primitives without positions are left out".into());
                continue;
            }
            Err(cause) if cause.kind() == LoadErrorKind::Malformed => {
                warnings.insert(format!("a primitive of mesh {} is left out: {cause}", source.mesh.index()));
                first_fault.get_or_insert(cause);
                continue;
            }
            Err(cause) => return Err(cause),
        };
        if !read.vertices.iter().all(|vertex| limits::is_within_reach(vertex.position)) {
            let index = source.mesh.index();
            warnings.insert(format!(
                "a primitive of mesh {index} is left out: its positions are not finite, or beyond a billion"
            ));
            continue;
        }
        let material = &materials[&primitive.material().index()];
        let cutout = cutouts.instead_of(material, &read.vertices, &read.triangles);
        take(&primitive, cutout.as_ref().unwrap_or(material), &read)?;
    }
    Ok(first_fault)
}

pub(super) struct Geometry {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Each vertex's index in the primitive's accessors.
    pub used: Vec<u32>,
    /// Those of each vertex, if the skin is listed.
    pub influences: Vec<Vec<Influence>>,
}

fn read_primitive(document: &Document, primitive: &gltf::Primitive, posed: &Posed) -> Result<Option<Geometry>> {
    let draco = Draco::decode(document, primitive)?;
    let column = |semantic: &Semantic| {
        let Some(accessor) = primitive.get(semantic) else { return Ok(None) };
        match draco.as_ref().map(|draco| draco.attribute(semantic, &accessor)).transpose()?.flatten() {
            Some(values) => Ok(Some(Column::Decoded(values))),
            None => Elements::vectors(document, &accessor).map(Column::Stored).map(Some),
        }
    };
    let Some(positions) = column(&Semantic::Positions)? else { return Ok(None) };
    let mut triangles = match (&draco, primitive.indices()) {
        (Some(draco), _) => triangles(Mode::Triangles, &draco.indices()),
        (None, Some(accessor)) => triangles(primitive.mode(), &read_indices(document, &accessor)?),
        (None, None) => triangles(primitive.mode(), &(0..positions.len() as u32).collect::<Vec<_>>()),
    };
    let used = keep_used(&mut triangles);
    if let Some(index) = used.last().filter(|&&index| index as usize >= positions.len()) {
        return Err(format!("index {index} is out of range for {} vertices", positions.len()).into());
    }
    let mut vertices: Vec<Vertex> = used.iter().map(|&i| Vertex::new(positions.get(i).xyz(), Vec3::ZERO)).collect();
    let attribute = |semantic: Semantic| -> Result<Option<Column>> {
        match column(&semantic)? {
            Some(values) if values.len() != positions.len() => {
                Err(format!("{} has {} values for {} positions", semantic.to_string(), values.len(), positions.len())
                    .into())
            }
            values => Ok(values),
        }
    };
    let mut fill = |semantic: Semantic, set: fn(&mut Vertex, Vec4)| {
        let Some(values) = attribute(semantic)? else { return Result::Ok(()) };
        // Exporters write NaN for the normals and coordinates of degenerate faces; those keep their defaults.
        for (vertex, &index) in vertices.iter_mut().zip(&used) {
            let value = values.get(index);
            if value.is_finite() {
                set(vertex, value);
            }
        }
        Ok(())
    };
    fill(Semantic::Normals, |vertex, value| vertex.normal = value.xyz().normalize_or_zero())?;
    // The specification has tangents ignored where there are no normals.
    if primitive.get(&Semantic::Normals).is_some() {
        fill(Semantic::Tangents, |vertex, value| vertex.tangent = value)?;
    }
    fill(Semantic::TexCoords(0), |vertex, value| vertex.uv[0] = value.xy())?;
    fill(Semantic::TexCoords(1), |vertex, value| vertex.uv[1] = value.xy())?;
    fill(Semantic::Colors(0), |vertex, value| vertex.color = value)?;
    if posed.weights.iter().any(|&weight| weight != 0.0) {
        pose::morph(document, primitive, &posed.weights, &mut vertices, &used)?;
    }
    let set = |i: u32| Ok(attribute(Semantic::Joints(i))?.zip(attribute(Semantic::Weights(i))?));
    let sets = || (0..).map(set).map_while(Result::transpose).collect::<Result<Vec<(Column, Column)>>>();
    let mut influences = Vec::new();
    if let Skin::Listed = posed.skin {
        let sets = sets()?;
        influences.extend(used.iter().map(|&index| influences_of(&sets, index)));
    }
    if let Skin::Applied(skeleton) = posed.skin {
        let sets = sets()?;
        let mut mirrored = 0;
        for (vertex, &i) in vertices.iter_mut().zip(&used) {
            let sets = sets.iter().map(|(joints, weights)| (joints.get(i), weights.get(i)));
            mirrored += usize::from(skeleton.bend(vertex, sets)?);
        }
        if 2 * mirrored > vertices.len() {
            for triangle in &mut triangles {
                triangle.swap(1, 2);
            }
        }
    }
    Ok(Some(Geometry { vertices, triangles, used, influences }))
}

/// `sets` have four joints and their weights for each vertex.
fn influences_of(sets: &[(Column, Column)], index: u32) -> Vec<Influence> {
    let of_set = |(joints, weights): &(Column, Column)| {
        joints.get(index).to_array().into_iter().zip(weights.get(index).to_array())
    };
    let pairs = sets.iter().flat_map(of_set).filter(|&(_, weight)| weight > 0.0 && weight.is_finite());
    pairs.map(|(joint, weight)| Influence { joint: joint as usize, weight }).collect()
}

/// Returns the indices that occur, ascending, and has `triangles` name places among those.
fn keep_used(triangles: &mut [[u32; 3]]) -> Vec<u32> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        for index in triangles.as_flattened_mut() {
            *index = used.partition_point(|other| other < index) as u32;
        }
    }
    used
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let each = 0..indices.len().saturating_sub(2);
    match mode {
        Mode::TriangleStrip => each.map(|i| [indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]]).collect(),
        Mode::TriangleFan => each.map(|i| [indices[i + 1], indices[i + 2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
