//! A map as a scene: each drawn node is an instance of the model of its name, which lies in a folder of that name.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use gleaner_assets::procedural;
use gleaner_jobs::{Job, Jobs};
use gleaner_world::Transform;
use rustc_hash::FxHashMap;

use super::map_format::{self, DrawnNode};
use super::model_folder::{FoundModel, ModelFolder};
use crate::blueprint::{AuthoredModel, Blueprint, Label, Placement};
use crate::config::Config;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};

pub(super) fn read(
    path: &Path,
    options: &LoadOptions,
    config: &mut Config,
    progress: &mut dyn FnMut(Progress),
) -> Result<Blueprint, LoadError> {
    let mut nodes = map_format::read(path, config.nodes.select)?;
    config.respell(nodes.iter().map(|node| node.name.as_str()));
    nodes.retain(|node| !config.nodes.ignore.contains(&node.name));
    let model_of = |node: &DrawnNode| config.aliases.get(&node.name).unwrap_or(&node.name).clone();
    if let Some(terrain) =
        config.terrain.as_ref().filter(|terrain| nodes.iter().all(|node| model_of(node) != terrain.model))
    {
        nodes.push(DrawnNode { name: terrain.model.clone(), id: None, transform: Transform::at(DVec3::ZERO) });
    }
    let folder = options.models.clone().unwrap_or_else(|| path.with_file_name("models"));

    let allowed = [&options.allow_files[..], &[folder.clone(), path.with_file_name("")]].concat();
    let model_folder = Arc::new(ModelFolder::new(folder, allowed));
    let mut blueprint = Blueprint::default();
    let jobs = Jobs::new();
    let mut indices = FxHashMap::<String, usize>::default();
    let mut reads = Vec::<(Job<FoundModel>, usize)>::new();
    let mut model_named = |name: String, nodes: usize| {
        let model = *indices.entry(name).or_insert_with_key(|name| {
            let model_folder = model_folder.clone();
            let owned = name.clone();
            // An assembly needs no folder of its own.
            let optional = config.models.get(name).is_some_and(|rules| !rules.parts.is_empty());
            reads.push((
                jobs.job(format!("reading {name}"))
                    .spawn(move |_| Ok(FoundModel::search(&model_folder, owned, optional))),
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
        let FoundModel { name, regular, low_detail, warnings, lints, files } = read.wait()?;
        blueprint.files.extend(files);
        blueprint.warnings.extend(warnings);
        blueprint.lints.extend(lints);
        blueprint.models.push(match regular {
            Ok(mesh) => AuthoredModel { low_detail: low_detail.map(Arc::new), ..AuthoredModel::new(name, mesh) },
            Err(error) => {
                let nodes = if count == 1 { "1 node".into() } else { format!("{count} nodes") };
                blueprint.warnings.push(format!("{error}; a placeholder cube stands in for \"{name}\" ({nodes})"));
                AuthoredModel { is_placeholder: true, ..AuthoredModel::new(name, placeholder.clone()) }
            }
        });
    }
    blueprint.lints.extend(model_folder.unplaced(indices.keys(), &config.nodes.ignore));
    Ok(blueprint)
}
