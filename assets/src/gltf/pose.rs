//! A mesh at rest: under its morph targets' stored weights, and with its skin's joints where their nodes stand.

use glam::{DMat4, DVec3, Mat3, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Result;
use super::accessor::Elements;
use super::document::Document;
use super::nodes::PlacedNode;
use crate::mesh::{Vertex, normal_matrix};

/// Where each joint takes its vertices.
pub(super) struct Skeleton {
    /// Where the posed mesh stands. A skinned node's own transform does not count.
    pub origin: DVec3,
    /// From the mesh to the world, less the origin.
    joints: Vec<Mat4>,
}

impl Skeleton {
    /// Of each skin that these nodes use, if all its joints are among them.
    pub fn of_all(document: &Document, nodes: &[PlacedNode]) -> Result<FxHashMap<usize, Self>> {
        let skins: FxHashMap<usize, gltf::Skin> =
            nodes.iter().filter_map(|placed| placed.node.skin()).map(|skin| (skin.index(), skin)).collect();
        if skins.is_empty() {
            return Ok(FxHashMap::default());
        }
        let places: FxHashMap<usize, &DMat4> =
            nodes.iter().map(|placed| (placed.node.index(), &placed.transform)).collect();
        let mut skeletons = FxHashMap::default();
        for (index, skin) in skins {
            let joints: Option<Vec<&DMat4>> = skin.joints().map(|joint| places.get(&joint.index()).copied()).collect();
            let Some(joints) = joints.filter(|joints| !joints.is_empty()) else { continue };
            let binds = inverse_bind_matrices(document, &skin)?;
            let origin = joints[0].w_axis.truncate();
            let joint = |(&place, bind): (&&DMat4, DMat4)| (DMat4::from_translation(-origin) * place * bind).as_mat4();
            skeletons.insert(index, Self { origin, joints: joints.iter().zip(binds).map(joint).collect() });
        }
        Ok(skeletons)
    }

    /// Moves a vertex by sets of four joints and their weights. Returns whether that mirrors it.
    pub fn bend(&self, vertex: &mut Vertex, sets: impl Iterator<Item = (Vec4, Vec4)>) -> Result<bool> {
        let mut sum = Mat4::ZERO;
        let mut total = 0.0;
        let pairs = sets.flat_map(|(joints, weights)| joints.to_array().into_iter().zip(weights.to_array()));
        for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
            sum += *self.joints.get(joint as usize).ok_or_else(|| format!("its skin has no joint {joint}"))? * weight;
            total += weight;
        }
        let matrix = if total > 0.0 { sum / total } else { self.joints[0] };
        let axes = Mat3::from_mat4(matrix);
        let sign = axes.determinant().signum();
        vertex.position = axes * vertex.position + matrix.w_axis.truncate();
        vertex.normal = (normal_matrix(axes) * vertex.normal).normalize_or_zero();
        vertex.tangent = (axes * vertex.tangent.truncate()).normalize_or_zero().extend(vertex.tangent.w * sign);
        Ok(sign < 0.0)
    }
}

/// One for each of the skin's joints.
pub(super) fn inverse_bind_matrices(document: &Document, skin: &gltf::Skin) -> Result<Vec<DMat4>> {
    let index = skin.index();
    let count = skin.joints().count();
    let Some(accessor) = skin.inverse_bind_matrices() else { return Ok(vec![DMat4::IDENTITY; count]) };
    let binds = Elements::matrices(document, &accessor).map_err(|cause| cause.within(format_args!("skin {index}")))?;
    if binds.count < count {
        return Err(format!("skin {index} has fewer inverse bind matrices than joints").into());
    }
    Ok((0..count).map(|joint| binds.matrix(joint).as_dmat4()).collect())
}

/// Moves one attribute of a vertex.
type AddOffset = fn(&mut Vertex, Vec3);

/// Adds the targets of `primitive` to `vertices`, which are those at `used` in its accessors.
pub(super) fn morph(
    document: &Document,
    primitive: &gltf::Primitive,
    weights: &[f32],
    vertices: &mut [Vertex],
    used: &[u32],
) -> Result<()> {
    for (target, &weight) in primitive.morph_targets().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        let kinds: [(_, AddOffset); 3] = [
            (target.positions(), |vertex, offset| vertex.position += offset),
            (target.normals(), |vertex, offset| vertex.normal += offset),
            // A vertex that has no tangent has a sign of 0.
            (target.tangents(), |vertex, offset| vertex.tangent += offset.extend(0.0) * vertex.tangent.w.abs()),
        ];
        for (accessor, add) in kinds {
            let Some(offsets) = accessor.map(|accessor| Elements::vectors(document, &accessor)).transpose()? else {
                continue;
            };
            if used.last().is_some_and(|&last| last as usize >= offsets.count) {
                return Err("a morph target has fewer values than there are positions".into());
            }
            for (vertex, &index) in vertices.iter_mut().zip(used) {
                add(vertex, offsets.vector(index as usize).truncate() * weight);
            }
        }
    }
    for vertex in vertices {
        vertex.normal = vertex.normal.normalize_or_zero();
    }
    Ok(())
}
