//! A map as a scene: each drawn node is an instance of the model of its name, which lies in a folder of that name.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use gleaner_assets::{FileError, Mesh, gltf, procedural};
use gleaner_jobs::{Job, Jobs};
use rustc_hash::FxHashMap;

use super::{Blueprint, Label, ModelPlan, Placement};
use crate::config::Config;
use crate::map::{self, DrawnNode};
use crate::{LoadError, LoadOptions, Progress, Transform};

const LIGHT_SUFFIX: &str = "-LOD";

pub(super) fn read(
    path: &Path,
    options: &LoadOptions,
    config: &Config,
    progress: &mut dyn FnMut(Progress),
) -> Result<Blueprint, LoadError> {
    let mut nodes = map::read(path, config.nodes.select)?;
    nodes.retain(|node| !config.nodes.ignore.contains(&node.name));
    let model_of = |node: &DrawnNode| config.aliases.get(&node.name).unwrap_or(&node.name).clone();
    if let Some(terrain) =
        config.terrain.as_ref().filter(|terrain| nodes.iter().all(|node| model_of(node) != terrain.model))
    {
        nodes.push(DrawnNode { name: terrain.model.clone(), id: None, transform: Transform::at(DVec3::ZERO) });
    }
    let folder = options.models.clone().unwrap_or_else(|| path.with_file_name("models"));
    if options.models.is_some() {
        std::fs::read_dir(&folder).map_err(|error| FileError::new(&folder, error))?;
    }

    let allowed = [&options.allow_files[..], &[folder.clone(), path.with_file_name("")]].concat();
    let shelf = Arc::new(Shelf { folder: folder.clone(), allowed });
    let (mut blueprint, jobs) = (Blueprint::default(), Jobs::new());
    let (mut indices, mut reads) = (FxHashMap::<String, usize>::default(), Vec::<(Job<Found>, usize)>::new());
    let mut model_named = |name: String, nodes: usize| {
        let model = *indices.entry(name).or_insert_with_key(|name| {
            let (shelf, owned) = (shelf.clone(), name.clone());
            // An assembly needs no folder of its own.
            let optional = config.models.get(name).is_some_and(|rules| !rules.parts.is_empty());
            reads.push((
                jobs.job(format!("reading {name}")).spawn(move |_| Ok(Found::search(&shelf, owned, optional))),
                0,
            ));
            reads.len() - 1
        });
        reads[model].1 += nodes;
        model
    };
    for node in nodes {
        let name = model_of(&node);
        let label = Label { name: (name != node.name).then(|| node.name.into()), key: node.id.map(Arc::from) };
        blueprint.placements.push(Placement { model: model_named(name, 1), transform: node.transform, label });
    }
    config.models.values().flat_map(|rules| &rules.parts).for_each(|part| _ = model_named(part.model.clone(), 0));
    let placeholder = Arc::new(procedural::placeholder());
    for (read, count) in reads {
        // One of the pool's own threads must not sleep here: `wait` has it run the jobs.
        while rayon::current_thread_index().is_none() && !read.ends_within(Duration::from_millis(50)) {
            let (done, total) = jobs.progress();
            progress(Progress { stage: "reading", done, total });
        }
        let Found { name, regular, light, warnings, doubts, files } = read.wait()?;
        blueprint.files.extend(files);
        blueprint.warnings.extend(warnings);
        blueprint.doubts.extend(doubts);
        blueprint.models.push(match regular {
            Ok(mesh) => ModelPlan { light: light.map(Arc::new), ..ModelPlan::new(name, mesh) },
            Err(error) => {
                let nodes = if count == 1 { "1 node".into() } else { format!("{count} nodes") };
                blueprint.warnings.push(format!("{error}; a placeholder cube stands in for \"{name}\" ({nodes})"));
                ModelPlan { is_placeholder: true, ..ModelPlan::new(name, placeholder.clone()) }
            }
        });
    }
    blueprint.doubts.extend(unplaced(&folder, &indices, &config.nodes.ignore));
    Ok(blueprint)
}

/// Where the models are, and the folders that their URIs may lead into.
struct Shelf {
    folder: PathBuf,
    allowed: Vec<PathBuf>,
}

/// What the models folder holds for one name.
struct Found {
    name: String,
    regular: Result<Mesh, FileError>,
    light: Option<Mesh>,
    warnings: Vec<String>,
    doubts: Vec<String>,
    files: Vec<PathBuf>,
}

impl Found {
    fn search(shelf @ Shelf { folder, .. }: &Shelf, name: String, optional: bool) -> Self {
        let (mut warnings, mut doubts, mut files, mut light) = (Vec::new(), Vec::new(), Vec::new(), None);
        let regular = if optional && !folder.join(&name).exists() {
            Ok(Mesh::default())
        } else {
            read_model(shelf, &name, &mut warnings, &mut files)
        };
        let light_name = format!("{name}{LIGHT_SUFFIX}");
        if let (Ok(regular), true) = (&regular, folder.join(&light_name).is_dir()) {
            match read_model(shelf, &light_name, &mut warnings, &mut files) {
                Ok(mesh) => {
                    let (own, other) = (mesh.triangle_count(), regular.triangle_count());
                    if own >= other {
                        let home = folder.join(&light_name);
                        doubts.push(format!(
                            "{}: no lighter than \"{name}\": {own} triangles against {other}",
                            home.display()
                        ));
                    }
                    light = Some(mesh);
                }
                Err(error) => warnings.push(format!("{error}; \"{name}\" has no light version")),
            }
        }
        Self { name, regular, light, warnings, doubts, files }
    }
}

fn read_model(
    Shelf { folder, allowed }: &Shelf,
    name: &str,
    warnings: &mut Vec<String>,
    files: &mut Vec<PathBuf>,
) -> Result<Mesh, FileError> {
    let home = folder.join(name);
    if !Path::new(name).components().all(|component| matches!(component, Component::Normal(_))) {
        return Err(FileError::new(&home, "a model's name may not lead out of the models folder"));
    }
    let candidates: [PathBuf; 3] = ["model.glb", "model.gltf", &format!("{name}.gltf")].map(|file| home.join(file));
    files.extend(candidates.clone());
    let missing = || FileError::new(&home, format!("no model.glb, model.gltf or {name}.gltf"));
    let present: BTreeSet<PathBuf> =
        std::fs::read_dir(&home).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let in_any_case = |wanted: &PathBuf| {
        present.get(wanted).or(present.iter().find(|path| path.as_os_str().eq_ignore_ascii_case(wanted)))
    };
    let path = candidates.iter().find_map(in_any_case).ok_or_else(missing)?;
    let mut scene = gltf::load(path, allowed)?;
    files.extend(scene.files.drain(..).chain([path.clone()]));
    let mesh = scene.flatten().map_err(|cause| FileError::new(path, format!("as one model, {cause}")))?;
    warnings.extend(scene.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
    Ok(mesh)
}

/// A doubt for each folder of models that no node leads to.
fn unplaced(folder: &Path, placed: &FxHashMap<String, usize>, ignored: &[String]) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let names: BTreeSet<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    let tops: BTreeSet<&std::ffi::OsStr> = placed.keys().filter_map(|placed| Path::new(placed).iter().next()).collect();
    let used = |name: &str| tops.contains(std::ffi::OsStr::new(name));
    let doubt = |name: &String| match name.strip_suffix(LIGHT_SUFFIX) {
        _ if name.starts_with('.') || placed.contains_key(name) || ignored.contains(name) || used(name) => None,
        Some(regular) if names.contains(regular) => None,
        Some(regular) => {
            Some(format!("{}: a light version, but there is no model \"{regular}\"", folder.join(name).display()))
        }
        None => Some(format!("{}: this model is never placed", folder.join(name).display())),
    };
    names.iter().filter_map(doubt).collect()
}
