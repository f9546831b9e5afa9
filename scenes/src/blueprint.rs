//! A scene as its files describe it, before anything is cooked.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use gleaner_assets::{Bounds, Mesh, PlacedLight};
use gleaner_world::Transform;
use serde::{Deserialize, Serialize};

use crate::config::{Attachments, Environment, LightTable};
use crate::landscape::Landscape;
use crate::shelf::ShelvedMesh;

/// What a node is called, where that is not just its model's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Label {
    /// The node's name.
    pub name: Option<Arc<str>>,
    /// The `id` that a map gave it.
    pub key: Option<Arc<str>>,
}

/// One drawn node.
#[derive(Clone, Debug)]
pub struct Placement {
    /// An index into [`Blueprint::models`].
    pub model: usize,
    /// In world space.
    pub transform: Transform,
    /// Often empty.
    pub label: Label,
}

impl Placement {
    /// With no label.
    pub fn new(model: usize, transform: Transform) -> Self {
        Self { model, transform, label: Label::default() }
    }
}

/// One model.
#[derive(Clone, Debug, Default)]
pub struct AuthoredModel {
    /// Need not be unique.
    pub name: String,
    /// The regular version, or a stand-in for that if it is shelved.
    pub mesh: Arc<Mesh>,
    pub(crate) shelved: Option<ShelvedMesh>,
    pub(crate) low_detail: Option<Arc<Mesh>>,
    pub(crate) families: Vec<String>,
    pub(crate) sway: f32,
    pub(crate) always_in_range: bool,
    /// Where its single instances give way to the far field, if its size on the screen is not to decide.
    pub(crate) view_distance: Option<f32>,
    pub(crate) attachments: Attachments,
    /// It stands in for one that could not be loaded.
    pub(crate) is_placeholder: bool,
}

impl AuthoredModel {
    /// With no low-detail version, family or sway.
    pub fn new(name: impl Into<String>, mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { name: name.into(), mesh: mesh.into(), ..Self::default() }
    }

    /// Likewise, with a mesh that is fetched when it is needed. No rule may change that.
    pub fn shelved(name: impl Into<String>, mesh: ShelvedMesh) -> Self {
        let model = Self::new(name, mesh.stand_in());
        Self { shelved: Some(mesh), ..model }
    }

    /// With the lights of its file, which each of its instances then has.
    pub(crate) fn lit_by(mut self, lights: Vec<PlacedLight>) -> Self {
        self.attachments.lights.extend(lights.into_iter().map(LightTable));
        self
    }
}

/// One tile of a scene: its meshes and where they stand.
#[derive(Debug, Default)]
pub struct Blueprint {
    /// What the placements refer to.
    pub models: Vec<AuthoredModel>,
    /// In the order of the file.
    pub placements: Vec<Placement>,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    /// What is drawn as authored, but looks like a mistake.
    pub lints: Vec<String>,
    /// Those that it was read from, or would have been if they were there.
    pub files: Vec<PathBuf>,
    pub(crate) environment: Environment,
    pub(crate) landscape: Option<Landscape>,
    pub(crate) tileset: Option<crate::tileset::Opened>,
}

impl Blueprint {
    /// The corners of the smallest box that holds every triangle; the origin if there is none.
    pub fn bounds(&self) -> [DVec3; 2] {
        let boxes: Vec<Bounds> = self.models.iter().map(|model| Bounds::of(model.mesh.positions())).collect();
        let rough_box = |placement: &Placement| {
            let matrix = placement.transform.matrix();
            let bounds = boxes[placement.model];
            let center = matrix.transform_point3(bounds.center().as_dvec3());
            let half_size = matrix.matrix3.abs() * bounds.half_size().as_dvec3();
            [center - half_size, center + half_size]
        };
        let has_area =
            |placement: &&Placement| !boxes[placement.model].is_empty() && placement.transform.scale != Vec3::ZERO;
        let solid = self.placements.iter().filter(has_area);
        // Whatever an instance holds lies within its rough box. So the scene reaches at least as far as the near side
        // of each, and only the instances whose far side is beyond all of those need their vertices looked at.
        let mut inner_min = DVec3::INFINITY;
        let mut inner_max = DVec3::NEG_INFINITY;
        for [low, high] in solid.clone().map(rough_box) {
            inner_min = inner_min.min(high);
            inner_max = inner_max.max(low);
        }
        let mut min = DVec3::INFINITY;
        let mut max = DVec3::NEG_INFINITY;
        for placement in solid {
            let [low, high] = rough_box(placement);
            // On level ground, every instance reaches as low as the first did, to within rounding.
            let rounding = 1e-6 * low.distance(high);
            let may_be_lowest = low.cmple(inner_min) & low.cmplt(min - rounding);
            let may_be_highest = high.cmpge(inner_max) & high.cmpgt(max + rounding);
            if (may_be_lowest | may_be_highest).any() {
                let matrix = placement.transform.matrix();
                for position in self.models[placement.model].mesh.positions() {
                    let position = matrix.transform_point3(position.as_dvec3());
                    min = min.min(position);
                    max = max.max(position);
                }
            }
        }
        if min.is_finite() { [min, max] } else { [DVec3::ZERO; 2] }
    }
}
