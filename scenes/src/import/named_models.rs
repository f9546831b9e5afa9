//! Finds the models that tables and scatter rules name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gleaner_assets::model_file::{self, ModelFile};
use gleaner_assets::procedural::{self, Plant};
use gleaner_assets::{Cause, FileError, LoadErrorKind, Mesh, paths};

use super::model_folder::{FoundModel, ModelFolder, Search};
use crate::blueprint::{AuthoredModel, Blueprint};
use crate::config::{Config, Snap};
use crate::options::LoadOptions;

/// A name with one of these extensions is that of a file.
const MODEL_EXTENSIONS: [&str; 5] = ["gltf", "glb", "obj", "ply", "stl"];

struct BuiltIn {
    /// Without `demo:`.
    name: &'static str,
    mesh: fn() -> Mesh,
    is_tree: bool,
    sway: f32,
}

const BUILT_INS: [BuiltIn; 4] = [
    BuiltIn { name: "fir", mesh: procedural::conifer, is_tree: true, sway: 0.13 },
    BuiltIn { name: "broadleaf", mesh: || Plant::Tree.mesh(), is_tree: true, sway: 0.13 },
    BuiltIn { name: "bush", mesh: || Plant::Bush.mesh(), is_tree: false, sway: 0.04 },
    BuiltIn { name: "grass", mesh: procedural::grass, is_tree: false, sway: 0.04 },
];

/// Adds each model to a blueprint when it is first named.
pub(super) struct NamedModels<'a> {
    /// The config's file, or the scene's if there is none.
    source: &'a Path,
    models_folder: PathBuf,
    folder: Arc<ModelFolder>,
    /// The folders that the models' URIs may lead into.
    allowed: Vec<PathBuf>,
}

impl<'a> NamedModels<'a> {
    pub fn new(source: &'a Path, options: &LoadOptions) -> Self {
        let models_folder = options.models.clone().unwrap_or_else(|| source.with_file_name("models"));
        let allowed = [&options.allow_files[..], &[models_folder.clone(), source.with_file_name("")]].concat();
        let folder = Arc::new(ModelFolder::new(models_folder.clone(), allowed.clone()));
        Self { source, models_folder, folder, allowed }
    }

    /// The index of one of the scene's own models, a built-in one, a file, or one in the models folder.
    pub fn index_of(&self, name: &str, blueprint: &mut Blueprint, config: &mut Config) -> Result<usize, FileError> {
        if let Some(index) = blueprint.models.iter().position(|model| model.name == name) {
            return Ok(index);
        }
        let model = if let Some(short_name) = name.strip_prefix("demo:") {
            let model = built_in(short_name).map_err(|cause| FileError::new(self.source, cause))?;
            adopt_rules(name, short_name, blueprint, config);
            // They are rooted at their origins.
            config.models.entry(name.into()).or_default().snap.get_or_insert(Snap::Origin);
            model
        } else if let Some(stem) = stem_of_file(name) {
            let path = paths::find(&self.source.with_file_name(""), name.as_ref());
            let model = read_model_file(name, &path, &self.allowed, blueprint)?;
            adopt_rules(name, stem, blueprint, config);
            AuthoredModel { families: vec![stem.into()], ..model }
        } else {
            self.read_from_folder(name, blueprint, config)?
        };
        let index = blueprint.models.len();
        blueprint.models.push(model);
        for part in config.models.get(name).map(|rules| rules.parts.clone()).unwrap_or_default() {
            self.index_of(&part.model, blueprint, config)?;
        }
        Ok(index)
    }

    /// Whether a value from a table is a model's name. A table cannot name a file.
    pub fn knows(&self, name: &str, blueprint: &Blueprint, config: &Config) -> bool {
        let is_built_in = BUILT_INS.iter().any(|plant| name.strip_prefix("demo:") == Some(plant.name));
        let is_plain = !name.contains(['/', '\\', ':']) && !name.starts_with('.') && stem_of_file(name).is_none();
        is_built_in
            || blueprint.models.iter().any(|model| model.name == name)
            || (is_plain && (is_assembly(name, config) || self.models_folder.join(name).is_dir()))
    }

    fn read_from_folder(
        &self,
        name: &str,
        blueprint: &mut Blueprint,
        config: &Config,
    ) -> Result<AuthoredModel, FileError> {
        let search = Search { is_optional: is_assembly(name, config), may_shelve: false };
        let FoundModel { model, warnings, lints, files, .. } = FoundModel::search(&self.folder, name.into(), search);
        blueprint.warnings.extend(warnings);
        blueprint.lints.extend(lints);
        blueprint.files.extend(files);
        model.map_err(|error| {
            if self.has_folder(name) {
                return error;
            }
            let places =
                format!("a folder in {}, a model's file, or one of {}", self.models_folder.display(), built_in_names());
            FileError::new(
                self.source,
                Cause::new(LoadErrorKind::NotFound, format!("the model \"{name}\" is not {places}")),
            )
        })
    }

    fn has_folder(&self, name: &str) -> bool {
        paths::find(&self.models_folder, name.as_ref()).is_dir()
    }
}

fn is_assembly(name: &str, config: &Config) -> bool {
    config.models.get(name).is_some_and(|rules| !rules.parts.is_empty())
}

fn stem_of_file(name: &str) -> Option<&str> {
    let path = Path::new(name);
    let extension = path.extension()?;
    MODEL_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)).then(|| path.file_stem()?.to_str())?
}

/// All that a file holds, as one model.
fn read_model_file(
    name: &str,
    path: &Path,
    allowed: &[PathBuf],
    blueprint: &mut Blueprint,
) -> Result<AuthoredModel, FileError> {
    let ModelFile { mesh, lights, mut warnings, mut files } = model_file::load(path, allowed)?;
    blueprint.files.append(&mut files);
    blueprint.warnings.append(&mut warnings);
    Ok(AuthoredModel::new(name, mesh).lit_by(lights))
}

fn built_in(short_name: &str) -> Result<AuthoredModel, Cause> {
    let name = format!("demo:{short_name}");
    let Some(plant) = BUILT_INS.iter().find(|plant| plant.name == short_name) else {
        let message = format!("there is no model \"{name}\"; the built-in ones are {}", built_in_names());
        return Err(Cause::new(LoadErrorKind::NotFound, message));
    };
    let families = ["vegetation", plant.name].into_iter().chain(plant.is_tree.then_some("trees"));
    let families = families.map(String::from).collect();
    Ok(AuthoredModel { families, sway: plant.sway, ..AuthoredModel::new(name, (plant.mesh)()) })
}

fn built_in_names() -> String {
    BUILT_INS.map(|plant| format!("demo:{}", plant.name)).join(", ")
}

/// Gives a model the rules that are written under its short name, unless those are another model's.
fn adopt_rules(name: &str, short_name: &str, blueprint: &Blueprint, config: &mut Config) {
    let is_taken = blueprint.models.iter().any(|model| model.name == short_name) || config.names_model(short_name);
    if !is_taken
        && !config.models.contains_key(name)
        && let Some(rules) = config.models.remove(short_name)
    {
        config.models.insert(name.into(), rules);
    }
}
