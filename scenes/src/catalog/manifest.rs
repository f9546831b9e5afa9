//! What is known of a scene without loading it. A packed world stores this as JSON, whose keys are fixed.

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::config::{Attachments, Budget, Environment};

/// One of a model's two versions. A packed world lists their meshes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Regular,
    Low,
}

/// What is known of a mesh without loading it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct MeshFacts {
    pub triangles: u64,
    pub source_primitives: usize,
    pub merged_primitives: usize,
    /// Indices into [`Manifest::image_bytes`].
    pub images: Vec<u32>,
}

/// What is known of a model without loading it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ModelFacts {
    pub name: String,
    pub instances: u64,
    pub families: Vec<String>,
    pub sway: f32,
    pub always_in_range: bool,
    /// Of a box that holds both versions.
    pub center: Vec3,
    pub half_size: Vec3,
    pub regular: MeshFacts,
    #[serde(rename = "light")]
    pub low_detail: Option<MeshFacts>,
    #[serde(rename = "fittings")]
    pub(crate) attachments: Attachments,
    /// Without it, the model has no proxies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) typical: Option<Typical>,
    /// Where its single instances give way to proxies, if its size is not to decide.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) view_distance: Option<f32>,
    #[serde(skip)]
    pub(crate) is_scattered: bool,
    /// It is a terrain or a tileset, and its triangles are those of all its instances.
    #[serde(skip)]
    pub(crate) is_tiled: bool,
}

/// How a model's instances mostly stand. Its proxies show it like this, turned every way about the vertical.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Typical {
    /// The root of the mean of the squares of their scales.
    pub scale: Vec3,
    pub rotation: Quat,
}

impl ModelFacts {
    /// Of all its instances, as authored.
    pub fn all_triangles(&self) -> u64 {
        if self.is_tiled { self.regular.triangles } else { self.instances.saturating_mul(self.regular.triangles) }
    }

    /// The regular version, then any low-detail one.
    pub fn versions(&self) -> impl Iterator<Item = &MeshFacts> {
        [&self.regular].into_iter().chain(&self.low_detail)
    }

    /// Names the same versions.
    pub(crate) fn details(&self) -> impl Iterator<Item = Detail> {
        [Detail::Regular].into_iter().chain(self.low_detail.as_ref().map(|_| Detail::Low))
    }
}

/// The instances of one of several scenes, whose ids follow those of the scene before.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Section {
    pub instances: u32,
    /// These two are as that scene's manifest had them.
    pub nodes: u32,
    pub sections: Vec<Section>,
}

/// The node that the instance at `index` is a copy of.
pub(super) fn node_of(index: u32, nodes: u32, sections: &[Section]) -> Option<u32> {
    let index = index.checked_rem(nodes)?;
    let mut first = 0;
    for section in sections {
        if index - first < section.instances {
            return Some(first + node_of(index - first, section.nodes, &section.sections)?);
        }
        first += section.instances;
    }
    Some(index)
}

/// What is known of a scene without loading any of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Manifest {
    /// The corners of the smallest box that holds every triangle.
    pub bounds: [DVec3; 2],
    /// What parcels' model indices refer to.
    pub models: Vec<ModelFacts>,
    /// The size of each image with its mipmaps, uncompressed.
    pub image_bytes: Vec<u64>,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    /// What is drawn as authored, but looks like a mistake.
    #[serde(rename = "doubts")]
    pub lints: Vec<String>,
    /// Instances whose ids differ by this many are copies of one node.
    pub(crate) nodes: u32,
    /// If it was made of several scenes, one for each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sections: Vec<Section>,
    #[serde(rename = "scenery")]
    pub(crate) environment: Environment,
}

impl Manifest {
    /// What its config lets a frame cost.
    pub fn budget(&self) -> Option<&Budget> {
        self.environment.budget.as_ref()
    }

    /// Of all models.
    pub fn instances(&self) -> u64 {
        self.models.iter().map(|model| model.instances).fold(0, u64::saturating_add)
    }

    /// Of all instances, as authored.
    pub fn triangles(&self) -> u64 {
        self.models.iter().map(ModelFacts::all_triangles).fold(0, u64::saturating_add)
    }
}
