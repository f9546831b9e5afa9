//! The node hierarchy, and each node's transform.

use glam::{DMat4, Mat4, Quat, Vec3, Vec4};
use gltf::scene::Transform;

use super::Result;
use super::document::Document;

/// A node of the default scene.
pub(super) struct PlacedNode<'a> {
    pub node: gltf::Node<'a>,
    /// From the node to the world.
    pub transform: DMat4,
}

/// The default scene's nodes, depth first.
pub(super) fn walk(document: &Document) -> Result<Vec<PlacedNode<'_>>> {
    let roots = document.gltf.default_scene().or_else(|| document.gltf.scenes().next());
    // Each node with its parent's transform.
    let mut stack: Vec<_> = roots.iter().flat_map(gltf::Scene::nodes).map(|node| (node, DMat4::IDENTITY)).collect();
    stack.reverse();
    let mut nodes = Vec::new();
    let mut visited = vec![false; document.gltf.nodes().len()];
    while let Some((node, parent)) = stack.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} is its own ancestor or has two parents", node.index()).into());
        }
        let transform = parent * local_transform(document, &node);
        let first_child = stack.len();
        stack.extend(node.children().map(|child| (child, transform)));
        stack[first_child..].reverse();
        nodes.push(PlacedNode { node, transform });
    }
    Ok(nodes)
}

/// Whether its rotation is too far from a unit quaternion to be normalised.
pub(super) fn has_invalid_rotation(node: &gltf::Node) -> bool {
    matches!(node.transform(), Transform::Decomposed { rotation, .. } if !is_rounded_unit(rotation.into()))
}

pub(super) fn local_transform(document: &Document, node: &gltf::Node) -> DMat4 {
    let mut matrix = match node.transform() {
        Transform::Matrix { matrix } => Mat4::from_cols_array_2d(&matrix).as_dmat4(),
        Transform::Decomposed { translation, rotation, scale } => {
            compose(translation.into(), rotation.into(), scale.into())
        }
    };
    matrix.w_axis = document.translations[node.index()].extend(matrix.w_axis.w);
    matrix
}

pub(super) fn compose(translation: Vec3, rotation: Vec4, scale: Vec3) -> DMat4 {
    let stored = Quat::from_vec4(rotation).as_dquat();
    let rotation = if is_rounded_unit(rotation) { stored.normalize() } else { stored };
    DMat4::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation.as_dvec3())
}

/// Any other quaternion is invalid. It is applied as it is stored, which is what three.js shows its author.
fn is_rounded_unit(rotation: Vec4) -> bool {
    (rotation.length() - 1.0).abs() < 0.02
}
