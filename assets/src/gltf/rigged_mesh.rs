//! The meshes of nodes that move, as one mesh with a rig.

use std::collections::BTreeSet;

use glam::{Affine3A, DMat4, DVec3, Vec3};

use super::Result;
use super::accessor::Elements;
use super::document::Document;
use super::geometry::{self, Geometry, Posed, Skin};
use super::instancing::Copies;
use super::materials::Materials;
use super::movement::Movement;
use super::pose::inverse_bind_matrices;
use super::rigging::{Rigging, affine};
use super::sizes;
use crate::animation::{Binder, Influence, MorphOffset};
use crate::cutouts::Cutouts;
use crate::limits;
use crate::mesh::{Mesh, Vertex, normal_matrix};
use crate::mesh_size::MeshSize;

/// What the rigs of one file may take together. Each has its own copy of the keys that move it.
const MOST_FILE_BYTES: u64 = 1 << 30;

/// Reads the rigged meshes of one file.
pub(super) struct RiggedMeshes<'a> {
    document: &'a Document,
    movement: &'a Movement,
    materials: &'a Materials,
    cutouts: Cutouts,
    /// Of all meshes so far. Nodes that move cannot share one.
    size: MeshSize,
    rig_bytes: u64,
}

/// How one node's vertices are tied to a rig.
struct Ties {
    /// From the node's mesh to the space that it is bound in, which is the model's at rest wherever that can be.
    bound_from_mesh: DMat4,
    first_joint: usize,
    joint_count: usize,
    is_skinned: bool,
    /// If a clip changes its weights.
    first_weight: Option<usize>,
}

/// A mesh that is being put together.
struct Unfinished<'a> {
    mesh: Mesh,
    rigging: Rigging<'a>,
    binder: Binder,
}

/// One morph target of one primitive.
struct MorphTarget<'a> {
    positions: Option<Elements<'a>>,
    normals: Option<Elements<'a>>,
}

impl<'a> RiggedMeshes<'a> {
    pub fn new(document: &'a Document, movement: &'a Movement, materials: &'a Materials, cutouts: Cutouts) -> Self {
        Self { document, movement, materials, cutouts, size: MeshSize::total(std::iter::empty()), rig_bytes: 0 }
    }

    /// `origin` is where the mesh's own origin is to lie in the world.
    pub fn read(&mut self, nodes: &[&gltf::Node], origin: DVec3, warnings: &mut BTreeSet<String>) -> Result<Mesh> {
        let rigging = Rigging::new(self.document, self.movement, origin);
        let mut unfinished = Unfinished { mesh: Mesh::default(), rigging, binder: Binder::default() };
        limits::check(self.rig_bytes, MOST_FILE_BYTES, "bytes of animation or more")?;
        for node in nodes {
            self.add_node(node, &mut unfinished, warnings)?;
        }
        let Unfinished { mut mesh, rigging, binder } = unfinished;
        if binder.has_dropped_joints {
            warnings.insert("a vertex follows only the four strongest of its joints".into());
        }
        let rig = rigging.finish()?;
        self.rig_bytes += rig.bytes();
        mesh.set_rig(rig)?;
        Ok(mesh)
    }

    fn add_node(&mut self, node: &gltf::Node, to: &mut Unfinished, warnings: &mut BTreeSet<String>) -> Result<()> {
        let Some(mesh) = node.mesh() else { return Ok(()) };
        let document = self.document;
        let copies = Copies::of(document, node)?;
        let one = MeshSize::total(mesh.primitives().map(|primitive| sizes::most_size(&primitive)));
        self.size = MeshSize::total(std::iter::repeat_n(one, copies.count).chain([self.size]));
        self.size.check()?;

        let weights = node.weights().or(mesh.weights()).unwrap_or(&[]);
        let ties = self.tie(node, weights, &mut to.rigging)?;
        let source = Posed {
            name: String::new(),
            mesh: mesh.clone(),
            weights: if ties.first_weight.is_some() { Vec::new() } else { weights.into() },
            skin: if ties.is_skinned { Skin::Listed } else { Skin::None },
        };
        geometry::visit(document, &source, self.materials, &mut self.cutouts, warnings, |primitive, material, read| {
            let targets = if ties.first_weight.is_some() { morph_targets(document, primitive, read)? } else { vec![] };
            for copy in 0..copies.count {
                let transform = affine(ties.bound_from_mesh * copies.transform(copy));
                let bindings = to.bind(read, &targets, &ties, transform)?;
                let vertices: Vec<Vertex> = read.vertices.iter().map(|vertex| vertex.moved(transform)).collect();
                if !vertices.iter().all(|vertex| limits::is_within_reach(vertex.position)) {
                    return Err("a node places it beyond a billion".into());
                }
                let is_mirrored = transform.matrix3.determinant() < 0.0;
                let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
                to.mesh.add_bound(
                    material,
                    &vertices,
                    &bindings,
                    &read.triangles.iter().map(wound).collect::<Vec<_>>(),
                );
            }
            Ok(())
        })
    }

    fn tie(&self, node: &gltf::Node, weights: &[f32], rigging: &mut Rigging) -> Result<Ties> {
        let skin = self.movement.skin_of(node);
        let (joints, binds): (Vec<usize>, Vec<DMat4>) = match &skin {
            Some(skin) => (skin.joints().map(|it| it.index()).collect(), inverse_bind_matrices(self.document, skin)?),
            None => (vec![node.index()], vec![DMat4::IDENTITY]),
        };
        let at_rest = rigging.at_rest(joints[0]) * binds[0];
        // What starts flat and grows is bound as it is stored.
        let is_flat = at_rest.determinant().abs() < 1e-24 || !at_rest.inverse().is_finite();
        let bound_from_mesh = if is_flat { DMat4::IDENTITY } else { at_rest };
        let first_joint = rigging.rig.joints.len();
        for (&joint, bind) in joints.iter().zip(binds) {
            rigging.add_joint(joint, bind * bound_from_mesh.inverse());
        }
        Ok(Ties {
            bound_from_mesh,
            first_joint,
            joint_count: joints.len(),
            is_skinned: skin.is_some(),
            first_weight: self.movement.is_morphed(node).then(|| rigging.add_weights(node, weights)),
        })
    }
}

impl Unfinished<'_> {
    /// The binding of each vertex, in a copy that is moved by `transform`.
    fn bind(&mut self, read: &Geometry, targets: &[MorphTarget], ties: &Ties, transform: Affine3A) -> Result<Vec<u32>> {
        let turn_normal = normal_matrix(transform.matrix3.into());
        let mut bindings = Vec::with_capacity(read.vertices.len());
        for (place, (vertex, &index)) in read.vertices.iter().zip(&read.used).enumerate() {
            let mut influences = read.influences.get(place).cloned().unwrap_or_default();
            if influences.is_empty() {
                influences.push(Influence { joint: 0, weight: 1.0 });
            }
            for influence in &mut influences {
                if influence.joint >= ties.joint_count {
                    return Err(format!("its skin has no joint {}", influence.joint).into());
                }
                influence.joint += ties.first_joint;
            }
            // The offsets of a normal shrink as the normal itself does when it gets its unit length.
            let normal_scale = Some((turn_normal * vertex.normal).length_recip()).filter(|scale| scale.is_finite());
            let value = |values: &Option<Elements>| {
                let value = values.as_ref().map(|values| values.vector(index as usize).truncate());
                value.filter(|value| value.is_finite()).unwrap_or_default()
            };
            let offsets = (ties.first_weight.unwrap_or(0)..).zip(targets).map(|(weight, target)| MorphOffset {
                target: weight as u32,
                position: transform.transform_vector3(value(&target.positions)),
                normal: turn_normal * value(&target.normals) * normal_scale.unwrap_or(0.0),
            });
            let offsets: Vec<_> = offsets.filter(|it| it.position != Vec3::ZERO || it.normal != Vec3::ZERO).collect();
            bindings.push(self.binder.bind(&mut self.rigging.rig, &mut influences, &offsets));
            self.rigging.check_size()?;
        }
        Ok(bindings)
    }
}

fn morph_targets<'a>(
    document: &'a Document,
    primitive: &gltf::Primitive,
    read: &Geometry,
) -> Result<Vec<MorphTarget<'a>>> {
    let values = |accessor: Option<gltf::Accessor>| {
        let values = accessor.map(|accessor| Elements::vectors(document, &accessor)).transpose()?;
        match values.as_ref().zip(read.used.last()) {
            Some((values, &last)) if last as usize >= values.count => {
                Err("a morph target has fewer values than there are positions".into())
            }
            _ => Result::Ok(values),
        }
    };
    let target = |target: gltf::mesh::MorphTarget| {
        Ok(MorphTarget { positions: values(target.positions())?, normals: values(target.normals())? })
    };
    primitive.morph_targets().map(target).collect()
}
