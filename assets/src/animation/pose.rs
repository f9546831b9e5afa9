//! A rig at one moment, and where that takes a vertex. `shaders/glsl/animation/` does the same on the GPU.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

use super::rig::{Property, Rig};

/// A rig at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Pose {
    /// From the mesh as it is bound to the model.
    pub joints: Vec<Affine3A>,
    /// Of the morph targets. Their count is a multiple of four.
    pub weights: Vec<f32>,
}

/// What a pose changes of a vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bent {
    pub position: Vec3,
    /// Of unit length or zero, like the tangent.
    pub normal: Vec3,
    pub tangent: Vec3,
}

impl Rig {
    pub(crate) fn rest_pose(&self) -> Pose {
        self.pose_of(&self.rest)
    }

    /// At a share of a clip's length, from 0 to 1.
    pub(crate) fn pose(&self, clip: usize, share: f32) -> Pose {
        let clip = &self.clips[clip];
        let mut properties = self.rest.clone();
        for channel in &clip.channels {
            let property = channel.property as usize;
            properties[property] = self.keys(channel).sample(share * clip.seconds, self.is_rotation(property));
        }
        self.pose_of(&properties)
    }

    fn pose_of(&self, properties: &[Vec4]) -> Pose {
        let mut nodes: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let own = Affine3A::from_scale_rotation_translation(
                properties[Property::Scale.of_node(index)].truncate(),
                rotation_of(properties[Property::Rotation.of_node(index)]),
                properties[Property::Translation.of_node(index)].truncate(),
            );
            nodes.push(hung_from(&nodes, node.parent, node.parent_from_base * own));
        }
        Pose {
            joints: self.joints.iter().map(|joint| hung_from(&nodes, joint.node, joint.node_from_mesh)).collect(),
            weights: properties[self.first_weights()..].iter().flat_map(Vec4::to_array).collect(),
        }
    }

    /// Morphs a vertex, and then moves it by its joints.
    pub(crate) fn bend(&self, pose: &Pose, binding: u32, mut vertex: Bent) -> Bent {
        let binding = &self.bindings[binding as usize];
        for offset in self.offsets_of(binding) {
            vertex.position += offset.position * pose.weights[offset.target as usize];
            vertex.normal += offset.normal * pose.weights[offset.target as usize];
        }
        let mut sum = Bent::default();
        for (joint, weight) in binding.influences() {
            let joint = &pose.joints[joint];
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = joint.matrix3;
            sum.position += joint.transform_point3(vertex.position) * weight;
            sum.normal += Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * vertex.normal * weight;
            sum.tangent += joint.transform_vector3(vertex.tangent) * weight;
        }
        Bent { normal: sum.normal.normalize_or_zero(), tangent: sum.tangent.normalize_or_zero(), ..sum }
    }

    /// Likewise, for a position alone.
    pub(crate) fn bend_point(&self, pose: &Pose, binding: u32, position: Vec3) -> Vec3 {
        self.bend(pose, binding, Bent { position, ..Bent::default() }).position
    }
}

/// A property as a unit quaternion.
pub(super) fn rotation_of(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

fn hung_from(nodes: &[Affine3A], node: Option<u32>, transform: Affine3A) -> Affine3A {
    node.map_or(transform, |node| nodes[node as usize] * transform)
}
