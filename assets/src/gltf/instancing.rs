//! EXT_mesh_gpu_instancing.

use glam::{DMat4, Vec4};

use super::Result;
use super::accessor::Elements;
use super::document::Document;
use super::nodes::compose;

/// The copies of a node's mesh that the extension asks for, or else just one.
pub(super) struct Copies<'a> {
    translations: Option<Elements<'a>>,
    rotations: Option<Elements<'a>>,
    scales: Option<Elements<'a>>,
    pub count: usize,
}

impl<'a> Copies<'a> {
    pub fn of(document: &'a Document, node: &gltf::Node) -> Result<Self> {
        Self::read(document, node).map_err(|cause| cause.within(format_args!("node {}", node.index())))
    }

    fn read(document: &'a Document, node: &gltf::Node) -> Result<Self> {
        let translations = attribute(document, node, "TRANSLATION")?;
        let rotations = attribute(document, node, "ROTATION")?;
        let scales = attribute(document, node, "SCALE")?;
        let counts: Vec<usize> =
            [&translations, &rotations, &scales].into_iter().flatten().map(|values| values.count).collect();
        let count = counts.first().copied().unwrap_or(1);
        if counts.iter().any(|&other| other != count) {
            return Err("the instances' attributes differ in length".into());
        }
        Ok(Self { translations, rotations, scales, count })
    }

    /// From a copy to its node.
    pub fn transform(&self, index: usize) -> DMat4 {
        let value = |values: &Option<Elements>| values.as_ref().map(|values| values.vector(index));
        let translation = value(&self.translations).unwrap_or(Vec4::ZERO);
        let rotation = value(&self.rotations).unwrap_or(Vec4::W);
        let scale = value(&self.scales).unwrap_or(Vec4::ONE);
        if rotation.is_finite() { compose(translation.truncate(), rotation, scale.truncate()) } else { DMat4::NAN }
    }
}

fn attribute<'a>(document: &'a Document, node: &gltf::Node, name: &str) -> Result<Option<Elements<'a>>> {
    let extension = node.extension_value("EXT_mesh_gpu_instancing");
    let Some(index) = extension.and_then(|extension| extension["attributes"].get(name)) else { return Ok(None) };
    let accessor = index.as_u64().and_then(|index| document.gltf.accessors().nth(index as usize));
    let accessor = accessor.ok_or_else(|| format!("the instances' {name} is not an accessor"))?;
    Elements::vectors(document, &accessor).map(Some)
}
