//! Reads a scene's files into a blueprint, and applies its config.

mod assemble;
mod centring;
mod clips;
mod duplicates;
mod from_gltf;
mod from_landscape;
mod from_map;
mod from_model_file;
mod from_tables;
mod from_tileset;
mod map_format;
mod model_folder;
mod named_models;
mod rules;
mod snap;
mod spellings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use gleaner_assets::{Cause, FileError, LoadErrorKind};
use gleaner_geo::{Heightmap, Table};

use crate::blueprint::Blueprint;
use crate::config::{Config, PlacementTable};
use crate::demo;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};

impl Blueprint {
    /// Reads a glTF file, a map, a landscape or a demo, and applies its config.
    pub fn read(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(Progress)) -> Result<Self, LoadError> {
        let extension = scene.extension().unwrap_or_default().to_ascii_lowercase();
        let config_path = config_of(scene, options)?;
        let mut config = config_path.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        for folder in options.allow_files.iter().chain(&options.models) {
            std::fs::read_dir(folder).map_err(|error| FileError::new(folder, error))?;
        }
        let mut blueprint = match (scene.to_str().and_then(|text| text.strip_prefix("demo:")), extension.to_str()) {
            (Some(name), _) => demo::by_name(name).map_err(|cause| FileError::new(scene, cause))?,
            (_, Some("gltf" | "glb")) => from_gltf::read(scene, options)?,
            (_, Some("obj" | "ply" | "stl")) => from_model_file::read(scene, options)?,
            (_, Some("json")) if crate::tileset::is_tileset(scene) => from_tileset::read(scene, options)?,
            (_, Some("json")) => {
                from_map::read(scene, options, &mut config, config_path.as_deref().unwrap_or(scene), progress)?
            }
            (_, Some("toml")) if config.is_a_scene() => Blueprint::default(),
            (_, Some("toml")) => {
                let lack = "it has no `terrain.heightmap`, [[table]] or [[scatter]]";
                let message = format!("not a scene: {lack}; the rules for another scene are given with --config");
                return Err(LoadError::new(scene, Cause::unsupported(message)));
            }
            _ if Heightmap::has_known_extension(scene) => {
                let terrain = config.terrain.get_or_insert_default();
                terrain.model = None;
                terrain.heightmap = vec![scene.into()];
                Blueprint::default()
            }
            _ if Table::has_known_extension(scene) => {
                let identity = file_id::get_file_id(scene).map_err(|error| FileError::new(scene, error))?;
                if !config.tables.iter().any(|table| file_id::get_file_id(&table.file).is_ok_and(|id| id == identity)) {
                    config.tables.push(PlacementTable::bare(scene));
                }
                Blueprint::default()
            }
            _ => {
                let files = "a .gltf, .glb, .obj, .ply, .stl, .json, .toml or .gworld file, a heightmap, a table";
                let message = format!("not a scene: expected {files}, or demo:NAME");
                return Err(LoadError::new(scene, Cause::unsupported(message)));
            }
        };
        let source = config_path.as_deref().unwrap_or(scene);
        let has_idle_aliases = !config.aliases.is_empty() && !config.has_model_column();
        if extension != "json" && (config.nodes.select != Default::default() || has_idle_aliases) {
            let message = "`select` and `aliases` apply to maps only, and `aliases` also to a table's `model_column`";
            blueprint.warnings.push(format!("{}: {message}", source.display()));
        }
        blueprint.files.extend(hook_names(&config).into_iter().map(|name| source.with_file_name(name)));
        blueprint.files.extend(config.look.iter().flat_map(|look| look.environment.clone()));
        blueprint.files.extend([source.into(), scene.with_file_name("gleaner.toml")]);
        let table_nodes = from_landscape::read(&mut blueprint, &mut config, source, options)?;
        rules::apply(&mut blueprint, config, &table_nodes, source)?;
        centring::centre_far_meshes(&mut blueprint);
        Ok(blueprint)
    }
}

/// The file that holds a scene's rules, which may be the scene itself.
fn config_of(scene: &Path, options: &LoadOptions) -> Result<Option<PathBuf>, LoadError> {
    let has_extension = |wanted| scene.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    if !has_extension("toml") {
        let beside = Some(scene.with_file_name("gleaner.toml")).filter(|path| has_extension("json") && path.exists());
        return Ok(options.config.clone().or(beside));
    }
    if options.config.as_ref().is_some_and(|config| config != scene) {
        let message = "this scene is a config itself, and takes no other";
        return Err(LoadError::new(scene, Cause::new(LoadErrorKind::InvalidOptions, message)));
    }
    Ok(Some(scene.into()))
}

/// Of materials and of plumes. All but the built-in ones are files, relative to the config.
fn hook_names(config: &Config) -> Vec<&str> {
    let models = config.models.values();
    let nozzles = models.clone().flat_map(|rules| &rules.plumes).chain(&config.plumes);
    let of_plumes = nozzles.filter_map(|nozzle| nozzle.plume.hook.as_ref()).map(|hook| hook.name());
    models.filter_map(|rules| rules.hook.as_deref()).chain(of_plumes).collect()
}
