//! Triangles as authored, merged by material.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::animation::{Bent, BoundPoint, Extents, Rig, envelope};
use crate::error::Cause;
use crate::limits;
use crate::material::Material;
use crate::texture::Image;

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In metres.
    pub position: Vec3,
    /// Zero for flat shading.
    pub normal: Vec3,
    /// Two sets of texture coordinates. The first texel of an image is at 0, 0, and v runs down its rows.
    pub uv: [Vec2; 2],
    /// Linear; multiplies the base colour and alpha.
    pub color: Vec4,
    /// As in glTF. If it is zero, the tangent follows the texture coordinates.
    pub tangent: Vec4,
}

impl Vertex {
    /// A white vertex. A zero `normal` gives flat shading.
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, uv: [Vec2::ZERO; 2], color: Vec4::ONE, tangent: Vec4::ZERO }
    }

    pub(crate) fn moved(&self, transform: Affine3A) -> Self {
        self.turned(transform, normal_matrix(transform.matrix3.into()))
    }

    /// The same, where the transform's matrix for normals is known.
    fn turned(&self, transform: Affine3A, normal_matrix: Mat3) -> Self {
        let sign = if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let tangent = transform.transform_vector3(self.tangent.truncate()).normalize_or_zero();
        Self {
            position: transform.transform_point3(self.position),
            normal: (normal_matrix * self.normal).normalize_or_zero(),
            tangent: tangent.extend(self.tangent.w * sign),
            ..*self
        }
    }

    fn shape(&self) -> Bent {
        Bent { position: self.position, normal: self.normal, tangent: self.tangent.truncate() }
    }

    fn reshape(&mut self, Bent { position, normal, tangent }: Bent) {
        *self = Self { position, normal, tangent: tangent.extend(self.tangent.w), ..*self };
    }
}

/// A vertex of a rigged mesh before any pose has moved it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundVertex {
    pub shape: Bent,
    pub binding: u32,
}

/// All of a mesh's triangles that have one material.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// Their material.
    pub material: Material,
    /// Their corners, at rest.
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// The same corners as the mesh's rig takes them. Those that it lacks at the end stand still.
    pub(crate) bound: Vec<BoundVertex>,
}

impl Primitive {
    pub(crate) fn bound_vertex(&self, index: usize) -> BoundVertex {
        self.bound
            .get(index)
            .copied()
            .unwrap_or_else(|| BoundVertex { shape: self.vertices[index].shape(), binding: 0 })
    }
}

/// A mesh within another.
#[derive(Clone, Debug)]
pub struct MeshPart {
    /// It has no parts of its own.
    pub mesh: Arc<Mesh>,
    /// From the part to the whole.
    pub transform: Affine3A,
}

impl MeshPart {
    fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.mesh.own_positions().map(|position| self.transform.transform_point3(position))
    }

    fn is_valid(&self) -> bool {
        self.transform.matrix3.determinant().is_normal() && self.positions().all(limits::is_within_reach)
    }
}

/// A mesh's parts without their repeats.
#[derive(Debug)]
pub struct DistinctParts<'a> {
    /// Each part's mesh, once.
    pub meshes: Vec<&'a Arc<Mesh>>,
    /// For each part, the index of its mesh among those.
    pub indices: Vec<usize>,
}

/// Triangles and their materials, before cooking.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    primitives: Vec<Primitive>,
    /// From a material's fingerprint to its primitive.
    places: FxHashMap<u64, usize>,
    source_primitives: usize,
    parts: Vec<MeshPart>,
    /// A mesh that has one has no parts.
    rig: Option<Arc<Rig>>,
}

impl Mesh {
    /// Parts in a mesh at most, those of its parts included.
    pub const MAX_PARTS: usize = 2048;

    /// Adds `part`, moved by `transform`, without copying it. The GPU holds equal parts once, whichever models they
    /// are in. Returns false, and adds nothing, if there would be too many parts, or the transform flattens the part
    /// or takes it beyond a billion metres.
    #[must_use]
    pub fn add_part(&mut self, part: &Arc<Mesh>, transform: Affine3A) -> bool {
        let own = match part.parts.is_empty() && part.rig.is_none() {
            true => part.clone(),
            false => Arc::new(Mesh { parts: Vec::new(), ..part.without_rig() }),
        };
        let moved = |inner: &MeshPart| MeshPart { mesh: inner.mesh.clone(), transform: transform * inner.transform };
        let mut new: Vec<MeshPart> = part.parts.iter().map(moved).collect();
        new.push(MeshPart { mesh: own, transform });
        new.retain(|part| !part.mesh.primitives.is_empty());
        let fits = self.parts.len() + new.len() <= Self::MAX_PARTS && new.iter().all(MeshPart::is_valid);
        if fits && self.rig.is_some() {
            return self.append(part, transform);
        }
        if fits {
            self.parts.append(&mut new);
        }
        fits
    }

    #[doc(hidden)]
    pub fn parts(&self) -> &[MeshPart] {
        &self.parts
    }

    #[doc(hidden)]
    pub fn distinct_parts(&self) -> DistinctParts<'_> {
        let mut meshes: Vec<&Arc<Mesh>> = Vec::new();
        let mut indices = Vec::new();
        for part in &self.parts {
            let known = meshes.iter().position(|mesh| Arc::ptr_eq(mesh, &part.mesh));
            indices.push(known.unwrap_or(meshes.len()));
            if known.is_none() {
                meshes.push(&part.mesh);
            }
        }
        DistinctParts { meshes, indices }
    }

    /// With its parts as its own triangles.
    #[doc(hidden)]
    pub fn flattened(&self) -> Cow<'_, Mesh> {
        if self.parts.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut whole = Mesh { parts: Vec::new(), ..self.clone() };
        for part in &self.parts {
            whole.append(&part.mesh, part.transform);
        }
        Cow::Owned(whole)
    }

    /// Its own, then those of each distinct part.
    #[doc(hidden)]
    pub fn materials(&self) -> impl Iterator<Item = &Material> {
        let meshes = [self].into_iter().chain(self.distinct_parts().meshes.into_iter().map(|part| &**part));
        meshes.flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.material)
    }

    /// Adds triangles, counter-clockwise from the front, and merges them with those that have an equal material.
    ///
    /// # Panics
    /// If an index is out of range or a position is not finite.
    pub fn add(&mut self, material: &Material, vertices: &[Vertex], triangles: &[[u32; 3]]) {
        assert!(triangles.as_flattened().iter().all(|&i| (i as usize) < vertices.len()), "index out of range");
        assert!(vertices.iter().all(|vertex| vertex.position.is_finite()), "position is not finite");
        if triangles.is_empty() {
            return;
        }
        self.source_primitives += 1;
        let place = self.places.entry(material.fingerprint()).or_insert(usize::MAX);
        if self.primitives.get(*place).is_none_or(|primitive| primitive.material != *material) {
            *place = self.primitives.len();
            let material = material.clone();
            self.primitives.push(Primitive {
                material,
                vertices: Vec::new(),
                triangles: Vec::new(),
                bound: Vec::new(),
            });
        }
        let primitive = &mut self.primitives[*place];
        let first = primitive.vertices.len() as u32;
        primitive.vertices.extend_from_slice(vertices);
        primitive.triangles.extend(triangles.iter().map(|triangle| triangle.map(|i| first + i)));
    }

    /// Adds a transformed copy of `other` at rest. Returns false, and adds nothing, if a position would not be finite.
    #[doc(hidden)]
    pub fn append(&mut self, other: &Mesh, transform: Affine3A) -> bool {
        let other = &*other.flattened();
        if !other.positions().all(|position| transform.transform_point3(position).is_finite()) {
            return false;
        }
        let sign = if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let normal_matrix = normal_matrix(transform.matrix3.into());
        let source_primitives = self.source_primitives + other.source_primitives;
        for primitive in &other.primitives {
            let moved = |vertex: &Vertex| vertex.turned(transform, normal_matrix);
            let wound = |&[a, b, c]: &[u32; 3]| if sign < 0.0 { [a, c, b] } else { [a, b, c] };
            let vertices: Vec<Vertex> = primitive.vertices.iter().map(moved).collect();
            self.add(&primitive.material, &vertices, &primitive.triangles.iter().map(wound).collect::<Vec<_>>());
        }
        self.source_primitives = source_primitives;
        true
    }

    /// Changes every material.
    #[doc(hidden)]
    pub fn restyle(&mut self, change: &dyn Fn(&mut Material)) {
        self.places.clear();
        for (place, primitive) in self.primitives.iter_mut().enumerate() {
            change(&mut primitive.material);
            self.places.insert(primitive.material.fingerprint(), place);
        }
        let DistinctParts { meshes, indices } = self.distinct_parts();
        let mut copies: Vec<Arc<Mesh>> = meshes.into_iter().cloned().collect();
        for copy in &mut copies {
            Arc::make_mut(copy).restyle(change);
        }
        for (part, index) in self.parts.iter_mut().zip(indices) {
            part.mesh = copies[index].clone();
        }
    }

    /// Each that one of its own materials uses, once.
    #[doc(hidden)]
    pub fn own_images(&self) -> Vec<&Arc<Image>> {
        let slots = self.primitives.iter().flat_map(|primitive| primitive.material.textures.iter().flatten());
        let mut seen = rustc_hash::FxHashSet::default();
        slots.map(|slot| &slot.texture.image).filter(|&image| seen.insert(image)).collect()
    }

    /// One for each of its own materials.
    #[doc(hidden)]
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// How many primitives there were before merging.
    #[doc(hidden)]
    pub fn source_primitives(&self) -> usize {
        self.source_primitives
    }

    /// Degenerate triangles count too.
    pub fn triangle_count(&self) -> u64 {
        let own = self.primitives.iter().map(|primitive| primitive.triangles.len() as u64);
        own.chain(self.parts.iter().map(|part| part.mesh.triangle_count())).sum()
    }

    /// The position of each corner of each triangle.
    #[doc(hidden)]
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.own_positions().chain(self.parts.iter().flat_map(MeshPart::positions))
    }

    fn own_positions(&self) -> impl Iterator<Item = Vec3> {
        self.primitives.iter().flat_map(|primitive| {
            primitive.triangles.as_flattened().iter().map(|&i| primitive.vertices[i as usize].position)
        })
    }
}

/// What only a mesh with a rig needs. None of it is part of the stable API.
#[doc(hidden)]
impl Mesh {
    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.rig.as_ref()
    }

    /// As it is at rest, for good.
    pub fn without_rig(&self) -> Self {
        let mut mesh = Self { rig: None, ..self.clone() };
        mesh.primitives.iter_mut().for_each(|primitive| primitive.bound = Vec::new());
        mesh
    }

    /// Gives it a rig that has all the bindings of its vertices, and puts those at rest. Its parts become its own
    /// triangles. It fails, and changes nothing, if the rig is faulty or may take the mesh out of reach.
    pub fn set_rig(&mut self, rig: Rig) -> Result<(), Cause> {
        rig.check()?;
        let reach = envelope(&rig, &Extents::of(&rig, self.bound_points())).travelling;
        if !(limits::is_within_reach(reach.min) && limits::is_within_reach(reach.max)) {
            return Err(Cause::too_large("its animation may reach beyond a billion"));
        }
        if !self.parts.is_empty() {
            *self = self.flattened().into_owned();
        }
        let pose = rig.rest_pose();
        for Primitive { vertices, bound, .. } in &mut self.primitives {
            for (vertex, bound) in vertices.iter_mut().zip(bound) {
                vertex.reshape(rig.bend(&pose, bound.binding, bound.shape));
            }
        }
        self.rig = Some(Arc::new(rig));
        Ok(())
    }

    /// A copy that is scaled evenly and moved, and that still has its rig. Nothing if it would be out of reach.
    pub fn fitted(&self, scale: f32, shift: Vec3) -> Option<Self> {
        let transform = Affine3A::from_translation(shift) * Affine3A::from_scale(Vec3::splat(scale));
        let mut copy = Self::default();
        if !(copy.append(self, transform) && copy.positions().all(limits::is_within_reach)) {
            return None;
        }
        let Some(mut rig) = self.rig.as_deref().cloned() else { return Some(copy) };
        copy = self.clone();
        for Primitive { vertices, bound, .. } in &mut copy.primitives {
            let at_rest = vertices.iter_mut().map(|vertex| &mut vertex.position);
            for position in at_rest.chain(bound.iter_mut().map(|bound| &mut bound.shape.position)) {
                *position = transform.transform_point3(*position);
            }
        }
        rig.follow(transform);
        copy.set_rig(rig).ok().map(|()| copy)
    }

    /// Adds triangles whose vertices each have one of the `bindings` of the rig that is to be set.
    pub(crate) fn add_bound(
        &mut self,
        material: &Material,
        vertices: &[Vertex],
        bindings: &[u32],
        triangles: &[[u32; 3]],
    ) {
        if triangles.is_empty() {
            return;
        }
        self.add(material, vertices, triangles);
        let primitive = &mut self.primitives[self.places[&material.fingerprint()]];
        for index in primitive.bound.len()..primitive.vertices.len() - vertices.len() {
            primitive.bound.push(primitive.bound_vertex(index));
        }
        let bound =
            vertices.iter().zip(bindings).map(|(vertex, &binding)| BoundVertex { shape: vertex.shape(), binding });
        primitive.bound.extend(bound);
    }

    /// With its vertices where they are bound, and not at rest.
    pub(crate) fn as_bound(&self) -> Self {
        let mut mesh = self.clone();
        for Primitive { vertices, bound, .. } in &mut mesh.primitives {
            vertices.iter_mut().zip(bound).for_each(|(vertex, bound)| vertex.reshape(bound.shape));
        }
        mesh
    }

    pub(crate) fn bound_points(&self) -> impl Iterator<Item = BoundPoint> {
        let vertices = self.primitives.iter().flat_map(|it| (0..it.vertices.len()).map(|index| it.bound_vertex(index)));
        vertices.map(|BoundVertex { shape, binding }| BoundPoint { position: shape.position, binding })
    }
}

/// The cofactors turn normals as the inverse transpose does, and exist for flattened meshes too.
pub(crate) fn normal_matrix(axes: Mat3) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes;
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if axes.determinant() < 0.0 { -1.0 } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirrored_copy_still_faces_along_its_normals() {
        let mut mesh = Mesh::default();
        let vertices = [Vec3::ZERO, Vec3::Y, Vec3::Z].map(|position| Vertex::new(position, Vec3::X));
        mesh.add(&Material::colored(Vec3::ONE), &vertices, &[[0, 1, 2]]);
        let original = mesh.clone();
        assert!(mesh.append(&original, Affine3A::from_scale(Vec3::new(-2.0, 1.0, 1.0))));
        assert_eq!(mesh.source_primitives(), 2);
        assert_eq!(mesh.primitives().len(), 1);
        let merged = &mesh.primitives()[0];
        let [a, b, c] = merged.triangles[1].map(|i| merged.vertices[i as usize]);
        assert_eq!(a.normal, Vec3::NEG_X);
        assert_eq!((b.position - a.position).cross(c.position - a.position), Vec3::NEG_X);
    }
}
