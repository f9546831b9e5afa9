//! A scene as its files describe it, before anything is cooked.

mod assemble;
mod from_gltf;
mod from_map;
mod rules;
mod shelf;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use gleaner_assets::{Bounds, FileError, Mesh};
use serde::{Deserialize, Serialize};

use crate::config::{Config, Scenery};
use crate::fittings::Fittings;
use crate::{LoadError, LoadOptions, Progress, Transform, demo};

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
pub struct ModelPlan {
    /// Need not be unique.
    pub name: String,
    /// The regular version.
    pub mesh: Arc<Mesh>,
    pub(crate) light: Option<Arc<Mesh>>,
    pub(crate) families: Vec<String>,
    pub(crate) sway: f32,
    pub(crate) always_in_range: bool,
    pub(crate) fittings: Fittings,
    /// It stands in for one that could not be loaded.
    pub(crate) is_placeholder: bool,
}

impl ModelPlan {
    /// With no light version, family or sway.
    pub fn new(name: impl Into<String>, mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { name: name.into(), mesh: mesh.into(), ..Self::default() }
    }
}

/// One tile of a scene: its meshes and where they stand.
#[derive(Debug, Default)]
pub struct Blueprint {
    /// What the placements refer to.
    pub models: Vec<ModelPlan>,
    /// In the order of the file.
    pub placements: Vec<Placement>,
    /// What is not drawn as authored, and why.
    pub warnings: Vec<String>,
    /// What is drawn as authored, but looks like a mistake.
    pub doubts: Vec<String>,
    /// Those that it was read from, or would have been if they were there.
    pub files: Vec<PathBuf>,
    pub(crate) scenery: Scenery,
}

impl Blueprint {
    /// Reads a glTF file, a map or a demo, and applies its config.
    pub fn read(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        let extension = scene.extension().unwrap_or_default().to_ascii_lowercase();
        let beside = Some(scene.with_file_name("gleaner.toml")).filter(|path| extension == "json" && path.exists());
        let config_path = options.config.clone().or(beside);
        let mut config = config_path.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        for folder in options.allow_files.iter().chain(&options.models) {
            std::fs::read_dir(folder).map_err(|error| FileError::new(folder, error))?;
        }
        let mut blueprint = match (scene.to_str().and_then(|text| text.strip_prefix("demo:")), extension.to_str()) {
            (Some(name), _) => demo::by_name(name).map_err(|cause| FileError::new(scene, cause))?,
            (_, Some("gltf" | "glb")) => from_gltf::read(scene, options)?,
            (_, Some("json")) => from_map::read(scene, options, &mut config, progress)?,
            _ => {
                Err(FileError::new(scene, "not a scene: expected a .gltf, .glb, .json or .gworld file, or demo:NAME"))?
            }
        };
        let source = config_path.as_deref().unwrap_or(scene);
        if extension != "json" && (config.nodes.select != Default::default() || !config.aliases.is_empty()) {
            blueprint.warnings.push(format!("{}: `select` and `aliases` apply to maps only", source.display()));
        }
        let hooks = config.models.values().flat_map(|rules| &rules.hook).map(|hook| source.with_file_name(hook));
        blueprint.files.extend(hooks.chain([source.into(), scene.with_file_name("gleaner.toml")]));
        rules::apply(&mut blueprint, config, source)?;
        Ok(blueprint)
    }

    /// The corners of the smallest box that holds every triangle; the origin if there is none.
    pub fn bounds(&self) -> [DVec3; 2] {
        let boxes: Vec<Bounds> = self.models.iter().map(|model| Bounds::of(model.mesh.positions())).collect();
        let rough = |placement: &Placement| {
            let matrix = placement.transform.matrix();
            let bounds = boxes[placement.model];
            (matrix.transform_point3(bounds.center().as_dvec3()), matrix.matrix3.abs() * bounds.half_size().as_dvec3())
        };
        let solid = self.placements.iter().filter(|placement| !boxes[placement.model].is_empty());
        // Whatever an instance holds lies within its rough box. So the scene reaches at least as far as the near side
        // of each, and only the instances whose far side is beyond all of those need their vertices looked at.
        let mut min = DVec3::INFINITY;
        let mut max = DVec3::NEG_INFINITY;
        let (inner_min, inner_max) = solid.clone().map(rough).fold((min, max), |(min, max), (center, half_size)| {
            (min.min(center + half_size), max.max(center - half_size))
        });
        for placement in solid {
            let (center, half_size) = rough(placement);
            let matrix = placement.transform.matrix();
            if (center - half_size).cmple(inner_min.min(min)).any()
                || (center + half_size).cmpge(inner_max.max(max)).any()
            {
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
