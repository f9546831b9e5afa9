//! Reads the terrain, the tables and the scatter rules of a config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};
use gleaner_assets::{FileError, Mesh};
use gleaner_geo::{Drape, Ground, Heightfield, Heightmap, Mask};

use super::from_tables::{self, TableNode};
use super::named_models::NamedModels;
use crate::blueprint::{AuthoredModel, Blueprint};
use crate::config::{self, Config, LayerTable};
use crate::landscape::{GroundLayer, Landscape, ScatterRule, Terrain};
use crate::options::LoadOptions;

/// The side of the ground that rules cover when nothing else says how large it is.
const DEFAULT_SIDE_METRES: f64 = 1000.0;

/// Sets the blueprint's landscape, if the config has one, and returns its tables' rows. No model has its rules yet.
pub(super) fn read(
    blueprint: &mut Blueprint,
    config: &mut Config,
    source: &Path,
    options: &LoadOptions,
) -> Result<Vec<TableNode>, FileError> {
    if !config.is_a_scene() {
        return Ok(Vec::new());
    }
    let heightmap = read_heightmap(blueprint, config, source)?;
    let terrain_table = config.terrain.as_ref().zip(heightmap.as_ref());
    let terrain = terrain_table.map(|(table, ground)| add_terrain(blueprint, table, ground)).transpose()?;

    let models = NamedModels::new(source, options);
    let under_tables = match &heightmap {
        Some(heightmap) => Ground::Heightmap(heightmap),
        None if config.terrain_model().is_some() => Ground::Model,
        None => Ground::None,
    };
    let nodes = from_tables::read(blueprint, config, &models, under_tables)?;

    let ground = heightmap.unwrap_or_else(|| flat_ground(&nodes));
    let rules = read_rules(blueprint, config, &models, &ground)?;
    if config.terrain_model().is_some() && !rules.is_empty() {
        let message = "scatter rules follow a `terrain.heightmap` but not a `terrain.model`, so they plant at y = 0";
        blueprint.warnings.push(format!("{}: {message}", source.display()));
    }
    if terrain.is_some() || !rules.is_empty() {
        blueprint.landscape = Some(Landscape { heightfield: Arc::new(ground.heightfield), terrain, rules });
    }
    Ok(nodes)
}

fn read_heightmap(blueprint: &mut Blueprint, config: &Config, source: &Path) -> Result<Option<Heightmap>, FileError> {
    let Some(terrain) = config.terrain.as_ref().filter(|terrain| terrain.model.is_none()) else { return Ok(None) };
    if terrain.heightmap.is_empty() {
        return Err(FileError::new(source, "the terrain needs a `heightmap` or a `model`"));
    }
    blueprint.files.extend_from_slice(&terrain.heightmap);
    Heightmap::read(&terrain.heightmap, &terrain.options, &mut blueprint.warnings).map(Some)
}

fn add_terrain(blueprint: &mut Blueprint, table: &config::Terrain, ground: &Heightmap) -> Result<Terrain, FileError> {
    blueprint.files.extend(table.texture.clone());
    let drape = table.texture.as_ref().map(|path| Drape::read(path, ground, &mut blueprint.warnings)).transpose()?;
    let layer_of = |layer: &LayerTable| GroundLayer {
        color: layer.color.0,
        slope_degrees: layer.slope.0,
        elevation: layer.elevation.0,
    };
    let model = blueprint.models.len();
    let families = vec!["terrain".into()];
    blueprint.models.push(AuthoredModel { families, ..AuthoredModel::new("terrain", Mesh::default()) });
    Ok(Terrain { model, drape: drape.map(Arc::new), layers: table.layers.iter().map(layer_of).collect() })
}

/// At y = 0, around the origin and as far as the nodes reach.
fn flat_ground(nodes: &[TableNode]) -> Heightmap {
    let reach = nodes.iter().map(|node| node.place.abs()).reduce(DVec2::max);
    let extent = reach.map_or(DVec2::splat(DEFAULT_SIDE_METRES), |reach| (2.0 * reach).max(DVec2::ONE));
    Heightmap { heightfield: Heightfield::new(UVec2::splat(2), extent, vec![0.0; 4]), frame: None }
}

fn read_rules(
    blueprint: &mut Blueprint,
    config: &mut Config,
    models: &NamedModels,
    ground: &Heightmap,
) -> Result<Vec<ScatterRule>, FileError> {
    let mut masks: BTreeMap<PathBuf, Arc<Mask>> = BTreeMap::new();
    let mut rules = Vec::new();
    for index in 0..config.scatter.len() {
        let name = config.scatter[index].model.clone();
        let model = models.index_of(&name, blueprint, config)?;
        let table = &config.scatter[index];
        if table.per_hectare == 0.0 || config.nodes.ignore.contains(&name) {
            continue;
        }
        if let Some(path) = table.mask.as_ref().filter(|&path| !masks.contains_key(path)) {
            blueprint.files.push(path.clone());
            masks.insert(path.clone(), Arc::new(Mask::read(path, ground, &mut blueprint.warnings)?));
        }
        let [lowest, highest] = ground.heightfield.range();
        let [low, high] = table.elevation.0;
        if high < lowest || low > highest {
            let ground = format!("the ground is from {lowest:.0} to {highest:.0} m");
            blueprint.warnings.push(format!("\"{name}\" is scattered from {low} to {high} m, but {ground}"));
        }
        rules.push(ScatterRule {
            model,
            per_hectare: table.per_hectare,
            slope_degrees: table.slope.0,
            elevation: table.elevation.0,
            mask: table.mask.as_ref().map(|path| masks[path].clone()),
            scale: table.scale.0,
            foot_height: 0.0,
            seed: table.seed.unwrap_or(index as u64 + 1),
        });
    }
    Ok(rules)
}
