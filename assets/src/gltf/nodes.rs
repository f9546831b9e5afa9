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
    /// False if `KHR_node_visibility` hides it, or a node above it.
    pub is_visible: bool,
}

/// The default scene's nodes, depth first.
pub(super) fn walk(document: &Document) -> Result<Vec<PlacedNode<'_>>> {
    let roots = document.gltf.default_scene().or_else(|| document.gltf.scenes().next());
    let place = |node, parent_transform: DMat4, is_parent_visible: bool| {
        let transform = parent_transform * local_transform(document, &node);
        let is_hidden = node.extension_value("KHR_node_visibility").is_some_and(|it| it["visible"] == false);
        PlacedNode { node, transform, is_visible: is_parent_visible && !is_hidden }
    };
    let mut stack: Vec<_> =
        roots.iter().flat_map(gltf::Scene::nodes).map(|node| place(node, DMat4::IDENTITY, true)).collect();
    stack.reverse();
    let mut nodes = Vec::new();
    let mut visited = vec![false; document.gltf.nodes().len()];
    while let Some(placed) = stack.pop() {
        let node = &placed.node;
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} is its own ancestor or has two parents", node.index()).into());
        }
        let first_child = stack.len();
        stack.extend(node.children().map(|child| place(child, placed.transform, placed.is_visible)));
        stack[first_child..].reverse();
        nodes.push(placed);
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
