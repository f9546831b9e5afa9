//! A map as a scene: each drawn node is an instance of the model of its name, which lies in a folder of that name.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use gleaner_assets::{Mesh, procedural};
use gleaner_jobs::{Job, Jobs};
use gleaner_world::Transform;
use rustc_hash::{FxHashMap, FxHashSet};

use super::map_format::{self, DrawnNode};
use super::model_folder::{FoundModel, ModelFolder, Search};
use super::spellings::Spellings;
use crate::blueprint::{AuthoredModel, Blueprint, Label, Placement};
use crate::config::{Config, ModelRules};
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};

const PROGRESS_PERIOD: Duration = Duration::from_millis(50);

pub(super) fn read(
    path: &Path,
    options: &LoadOptions,
    config: &mut Config,
    config_path: &Path,
    progress: &mut dyn FnMut(Progress),
) -> Result<Blueprint, LoadError> {
    let mut blueprint = Blueprint::default();
    let nodes = drawn_nodes(path, config, config_path, &mut blueprint.lints)?;
    let folder = options.models.clone().unwrap_or_else(|| path.with_file_name("models"));
    let allowed = [&options.allow_files[..], &[folder.clone(), path.with_file_name("")]].concat();
    let folder = Arc::new(ModelFolder::new(folder, allowed));
    let mut reader = ModelReader {
        config,
        shelves: folder.exceeds(options.held_model_bytes),
        folder,
        jobs: Jobs::new(),
        indices: FxHashMap::default(),
        reads: Vec::new(),
    };

    for node in nodes {
        let name = model_name(&node, config).clone();
        let label = Label { name: (name != node.name).then(|| node.name.into()), key: node.id.map(Arc::from) };
        let model = reader.index_of(name);
        reader.reads[model].nodes += 1;
        blueprint.placements.push(Placement { model, transform: node.transform, label });
    }
    for part in config.models.values().flat_map(|rules| &rules.parts) {
        reader.index_of(part.model.clone());
    }

    let placeholder = Arc::new(procedural::placeholder());
    for ModelRead { job, nodes } in reader.reads {
        // One of the pool's own threads must not sleep here: `wait` has it run the jobs.
        while rayon::current_thread_index().is_none() && !job.ends_within(PROGRESS_PERIOD) {
            let counts = reader.jobs.progress();
            progress(Progress { stage: "reading", done: counts.ended, total: counts.spawned });
        }
        let found = job.wait().map_err(|error| LoadError::of_job(path, error))?;
        add_model(&mut blueprint, found, nodes, &placeholder);
    }
    let placed = reader.indices.keys().chain(config.planted_models());
    blueprint.lints.extend(reader.folder.unplaced(placed, &config.nodes.ignore));
    // Ignoring a model's folder says that it is not meant to be placed.
    let folders: Vec<String> = config.nodes.ignore.iter().filter(|name| reader.folder.has(name)).cloned().collect();
    config.nodes.found_ignored.extend(folders);
    Ok(blueprint)
}

/// The map's own, and one for a terrain that the config names but the map lacks.
fn drawn_nodes(
    path: &Path,
    config: &mut Config,
    config_path: &Path,
    lints: &mut Vec<String>,
) -> Result<Vec<DrawnNode>, LoadError> {
    let mut nodes = map_format::read(path, config.nodes.select)?;
    let mut spellings = Spellings::default();
    for name in nodes.iter_mut().map(|node| &mut node.name).chain(config.aliases.values_mut()) {
        spellings.respell(name);
    }
    config.respell(nodes.iter().map(|node| node.name.as_str()));
    let names: FxHashSet<&String> = nodes.iter().map(|node| &node.name).collect();
    // A table's column of models may have the others.
    for alias in config.aliases.keys().filter(|alias| !names.contains(alias) && !config.has_model_column()) {
        lints.push(format!("{}: \"{alias}\" has an alias, but no node has that name", config_path.display()));
    }
    config.nodes.found_ignored.extend(config.nodes.ignore.iter().filter(|name| names.contains(name)).cloned());
    nodes.retain(|node| !config.nodes.ignore.contains(&node.name));
    if let Some(terrain) = config.terrain_model()
        && nodes.iter().all(|node| model_name(node, config) != terrain)
    {
        nodes.push(DrawnNode { name: terrain.clone(), id: None, transform: Transform::at(DVec3::ZERO) });
    }
    Ok(nodes)
}

fn model_name<'a>(node: &'a DrawnNode, config: &'a Config) -> &'a String {
    config.aliases.get(&node.name).unwrap_or(&node.name)
}

/// Reads each model once, in a job of its own.
struct ModelReader<'a> {
    config: &'a Config,
    folder: Arc<ModelFolder>,
    /// Whether the models are too many to keep in memory.
    shelves: bool,
    jobs: Jobs,
    /// From a model's name to its place in `reads`, and then in the blueprint.
    indices: FxHashMap<String, usize>,
    reads: Vec<ModelRead>,
}

struct ModelRead {
    job: Job<FoundModel>,
    /// How many use the model.
    nodes: usize,
}

impl ModelReader<'_> {
    /// Starts to read the model, if this is the first time that it is named.
    fn index_of(&mut self, name: String) -> usize {
        *self.indices.entry(name).or_insert_with_key(|name| {
            let folder = self.folder.clone();
            let search = Search {
                is_optional: self.config.models.get(name).is_some_and(|rules| !rules.parts.is_empty()),
                may_shelve: self.shelves && !needs_mesh(self.config, name),
            };
            let builder = self.jobs.job(format!("reading {name}"));
            let name = name.clone();
            let job = builder.spawn(move |_| Ok(FoundModel::search(&folder, name, search)));
            self.reads.push(ModelRead { job, nodes: 0 });
            self.reads.len() - 1
        })
    }
}

/// Whether a rule changes a model's mesh, or needs more of it than its box.
fn needs_mesh(config: &Config, name: &str) -> bool {
    let is_changed = |rules: &ModelRules| rules.changes_materials() || rules.changes_rig() || !rules.parts.is_empty();
    config.models.get(name).is_some_and(is_changed)
        || config.nodes.clip.is_some()
        || config.terrain_model().is_some_and(|terrain| terrain == name)
        || config.names_model(name)
        || config.models.values().flat_map(|rules| &rules.parts).any(|part| part.model == name)
}

fn add_model(blueprint: &mut Blueprint, found: FoundModel, nodes: usize, placeholder: &Arc<Mesh>) {
    let FoundModel { name, model, warnings, lints, files } = found;
    blueprint.files.extend(files);
    blueprint.warnings.extend(warnings);
    blueprint.lints.extend(lints);
    blueprint.models.push(match model {
        Ok(model) => model,
        Err(error) => {
            let nodes = if nodes == 1 { "1 node".into() } else { format!("{nodes} nodes") };
            blueprint.warnings.push(format!("{error}; a placeholder cube stands in for \"{name}\" ({nodes})"));
            AuthoredModel { is_placeholder: true, ..AuthoredModel::new(name, placeholder.clone()) }
        }
    });
}
