//! KHR_draco_mesh_compression.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::Vec4;
use gltf::Semantic;
use serde_json::Value;

use super::Result;
use super::accessor::fraction;
use super::document::Document;
use super::sizes::most_size;

/// A decoded primitive.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    extension: &'a Value,
}

impl<'a> Draco<'a> {
    /// None if the primitive is not compressed.
    pub fn decode(document: &Document, primitive: &'a gltf::Primitive) -> Result<Option<Self>> {
        let Some(extension) = primitive.extension_value("KHR_draco_mesh_compression") else { return Ok(None) };
        let view = extension["bufferView"].as_u64().and_then(|index| document.gltf.views().nth(index as usize));
        // The accessors' counts have been checked, and the stream may not claim much more. It may split points at seams.
        let size = most_size(primitive);
        let corners = size.triangles.saturating_mul(3).saturating_add(size.vertices).saturating_add(1024);
        let limits = DecodeLimits::default().with_max_points(corners).with_max_faces(corners);
        let view = view.ok_or("its Draco data has no buffer view")?;
        let mut stream = DecoderBuffer::new(document.view(&view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|error| format!("its Draco data is damaged: {error}"))?;
        Ok(Some(Self { mesh, extension }))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// A value for each point, or None if this attribute is stored the plain way.
    pub fn attribute(&self, semantic: &Semantic, accessor: &gltf::Accessor) -> Result<Option<Vec<Vec4>>> {
        let name = semantic.to_string();
        let Some(id) = self.extension["attributes"].get(&name) else { return Ok(None) };
        let attribute = id.as_u64().and_then(|id| self.mesh.attribute_by_unique_id(id.try_into().ok()?));
        let attribute = attribute.ok_or(format!("its Draco data has no {name}"))?;
        let components = usize::from(attribute.num_components()).clamp(1, 4);
        let normalized = accessor.normalized() && attribute.data_type() != draco_core::DataType::Float32;
        let vector = |values: &[f32]| {
            let mut vector = Vec4::W;
            for (i, &value) in values.iter().enumerate() {
                vector[i] = fraction(value, accessor.data_type(), normalized);
            }
            vector
        };
        Ok(Some(attribute.read_f32s(self.mesh.num_points(), components).chunks(components).map(vector).collect()))
    }
}
