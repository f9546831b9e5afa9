//! A map's folder of models.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use gleaner_assets::model_file::{self, ModelFile};
use gleaner_assets::paths::{self, composed};
use gleaner_assets::{Bounds, Cause, FileError, Mesh};
use gleaner_world::la_fabrik::LOW_DETAIL_SUFFIX;

use crate::blueprint::AuthoredModel;
use crate::shelf::{MeshSummary, ShelvedMesh};

pub(super) struct ModelFolder {
    folder: PathBuf,
    /// The folders in it, by their composed names.
    homes: BTreeMap<String, PathBuf>,
    /// The folders that the models' URIs may lead into.
    allowed: Vec<PathBuf>,
}

impl ModelFolder {
    pub fn new(folder: PathBuf, allowed: Vec<PathBuf>) -> Self {
        let entries = folder.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
        Self { homes: entries.map(|entry| (composed(entry.file_name()), entry.path())).collect(), folder, allowed }
    }

    /// Whether its files together have more than so many bytes.
    pub fn exceeds(&self, bytes: u64) -> bool {
        let mut files = Vec::new();
        add_files_below(&self.folder, &mut files);
        files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum::<u64>() > bytes
    }

    /// Whether anything in it goes by a name.
    pub fn has(&self, name: &str) -> bool {
        self.homes.contains_key(&composed(name))
    }

    fn home(&self, name: &str) -> PathBuf {
        self.homes.get(&composed(name)).cloned().unwrap_or_else(|| self.folder.join(name))
    }

    fn read_model(
        &self,
        name: &str,
        warnings: &mut Vec<String>,
        files: &mut Vec<PathBuf>,
    ) -> Result<ModelFile, FileError> {
        let home = self.home(name);
        if !Path::new(name).components().all(|component| matches!(component, Component::Normal(_))) {
            return Err(FileError::new(&home, "a model's name may not lead out of the models folder"));
        }
        let mut places = file_names(name).map(|file| paths::find(&home, file.as_ref()));
        let path = places.find(|path| {
            files.push(path.clone());
            path.exists()
        });
        let missing = format!("no model.glb, and no model or {name} that ends in .gltf, .glb, .obj, .ply or .stl");
        let path = path.ok_or_else(|| FileError::new(&home, missing))?;
        // A model that cannot be read does not say which files are its own, so all in its folder count.
        let mut model = model_file::load(&path, &self.allowed).inspect_err(|_| add_files_below(&home, files))?;
        files.append(&mut model.files);
        warnings.append(&mut model.warnings);
        Ok(model)
    }

    /// A lint for each folder of models that no node leads to.
    pub fn unplaced<'a>(&self, placed: impl Iterator<Item = &'a String>, ignored: &'a [String]) -> Vec<String> {
        let known: BTreeSet<String> =
            placed.chain(ignored).filter_map(|name| Path::new(name).iter().next()).map(composed).collect();
        let lint = |(name, home): (&String, &PathBuf)| match name.strip_suffix(LOW_DETAIL_SUFFIX) {
            _ if name.starts_with('.') || known.contains(name) => None,
            Some(regular) if self.homes.contains_key(regular) => None,
            Some(regular) => {
                Some(format!("{}: a low-detail version, but there is no model \"{regular}\"", home.display()))
            }
            None => Some(format!("{}: this model is never placed", home.display())),
        };
        self.homes.iter().filter_map(lint).collect()
    }
}

/// Those that a model's file may have. The first that exists is taken.
fn file_names(model: &str) -> impl Iterator<Item = String> {
    let of_gltf = ["model.glb".into(), "model.gltf".into(), format!("{model}.gltf"), format!("{model}.glb")];
    let others = ["obj", "ply", "stl"].map(|extension| [format!("model.{extension}"), format!("{model}.{extension}")]);
    of_gltf.into_iter().chain(others.into_iter().flatten())
}

/// How a model is looked for.
#[derive(Clone, Copy)]
pub(super) struct Search {
    /// An assembly needs no folder of its own.
    pub is_optional: bool,
    /// Its mesh need not stay in memory.
    pub may_shelve: bool,
}

/// What the models folder holds for one name.
pub(super) struct FoundModel {
    pub name: String,
    pub model: Result<AuthoredModel, FileError>,
    pub warnings: Vec<String>,
    pub lints: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl FoundModel {
    pub fn search(model_folder: &Arc<ModelFolder>, name: String, Search { is_optional, may_shelve }: Search) -> Self {
        let mut warnings = Vec::new();
        let mut lints = Vec::new();
        let mut files = Vec::new();
        let mut low_detail = None;
        let mut lights = Vec::new();
        let regular = if is_optional && !model_folder.home(&name).exists() {
            Ok(Mesh::default())
        } else {
            model_folder.read_model(&name, &mut warnings, &mut files).map(|file| {
                lights = file.lights;
                file.mesh
            })
        };
        let low_detail_name = format!("{name}{LOW_DETAIL_SUFFIX}");
        if let Ok(regular) = &regular
            && model_folder.home(&low_detail_name).is_dir()
        {
            match model_folder.read_model(&low_detail_name, &mut warnings, &mut files) {
                Ok(ModelFile { mesh, .. }) => {
                    let own = mesh.triangle_count();
                    let other = regular.triangle_count();
                    if own >= other {
                        let home = model_folder.home(&low_detail_name);
                        lints.push(format!(
                            "{}: no simpler than \"{name}\": {own} triangles against {other}",
                            home.display()
                        ));
                    }
                    low_detail = Some(mesh);
                }
                Err(error) => warnings.push(format!("{error}; \"{name}\" has no low-detail version")),
            }
        }
        let model = regular.map(|mesh| match low_detail {
            None if may_shelve => AuthoredModel::shelved(&name, shelved(model_folder.clone(), name.clone(), &mesh)),
            low_detail => AuthoredModel { low_detail: low_detail.map(Arc::new), ..AuthoredModel::new(&name, mesh) },
        });
        let model = model.map(|model| model.lit_by(lights));
        Self { name, model, warnings, lints, files }
    }
}

fn shelved(folder: Arc<ModelFolder>, name: String, mesh: &Mesh) -> ShelvedMesh {
    // Its warnings were given when it was first read.
    let fetch = move || {
        let read = folder.read_model(&name, &mut Vec::new(), &mut Vec::new());
        read.map(|file| file.mesh).map_err(|error| Cause::new(error.cause.kind(), error))
    };
    ShelvedMesh { summary: MeshSummary::of(mesh), bounds: Bounds::of(mesh.positions()), fetch: Arc::new(fetch) }
}

fn add_files_below(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_files_below(&entry.path(), files);
        } else {
            files.push(entry.path());
        }
    }
}
