//! Reads a scene's files into a blueprint, and applies its config.

mod assemble;
mod duplicates;
mod from_gltf;
mod from_map;
mod from_model_file;
mod from_tileset;
mod map_format;
mod model_folder;
mod rules;
mod snap;

use std::path::Path;

use gleaner_assets::{Cause, FileError};

use crate::blueprint::Blueprint;
use crate::config::Config;
use crate::demo;
use crate::error::LoadError;
use crate::options::{LoadOptions, Progress};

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
            (_, Some("obj" | "ply" | "stl")) => from_model_file::read(scene, options)?,
            (_, Some("json")) if crate::tileset::is_tileset(scene) => from_tileset::read(scene, options)?,
            (_, Some("json")) => from_map::read(scene, options, &mut config, progress)?,
            _ => {
                let message =
                    "not a scene: expected a .gltf, .glb, .obj, .ply, .stl, .json or .gworld file, or demo:NAME";
                return Err(LoadError::new(scene, Cause::unsupported(message)));
            }
        };
        let source = config_path.as_deref().unwrap_or(scene);
        if extension != "json" && (config.nodes.select != Default::default() || !config.aliases.is_empty()) {
            blueprint.warnings.push(format!("{}: `select` and `aliases` apply to maps only", source.display()));
        }
        blueprint.files.extend(hook_names(&config).into_iter().map(|name| source.with_file_name(name)));
        blueprint.files.extend([source.into(), scene.with_file_name("gleaner.toml")]);
        rules::apply(&mut blueprint, config, source)?;
        Ok(blueprint)
    }
}

/// Of materials and of plumes. All but the built-in ones are files, relative to the config.
fn hook_names(config: &Config) -> Vec<&str> {
    let models = config.models.values();
    let nozzles = models.clone().flat_map(|rules| &rules.plumes).chain(&config.plumes);
    let of_plumes = nozzles.filter_map(|nozzle| nozzle.plume.hook.as_ref()).map(|hook| hook.name());
    models.filter_map(|rules| rules.hook.as_deref()).chain(of_plumes).collect()
}
