//! Makes a node of each row of a config's tables.

use glam::{DVec2, DVec3, Quat, Vec3};
use gleaner_assets::paths::composed;
use gleaner_assets::{Bounds, FileError};
use gleaner_geo::{Ground, PlacedTable, Table, place_tables};
use gleaner_world::Transform;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::named_models::NamedModels;
use crate::blueprint::{Blueprint, Placement};
use crate::config::{Config, ModelRules};

/// A row that has its model and its place. Its scale waits until the model has its parts and its rules.
pub(super) struct TableNode {
    model: usize,
    /// An x and a z.
    pub place: DVec2,
    /// In metres.
    height: Option<f32>,
}

pub(super) fn read(
    blueprint: &mut Blueprint,
    config: &mut Config,
    models: &NamedModels,
    ground: Ground,
) -> Result<Vec<TableNode>, FileError> {
    blueprint.files.extend(config.tables.iter().map(|table| table.file.clone()));
    let tables =
        config.tables.iter().map(|table| Table::read(&table.file, &table.options)).collect::<Result<_, _>>()?;
    let mut nodes = Vec::new();
    for (index, table) in place_tables(tables, ground, &mut blueprint.warnings)?.into_iter().enumerate() {
        let PlacedTable { path, rows, kinds, mut faults } = table;
        let mut models_by_kind = Vec::new();
        for name in model_names(&kinds, blueprint, config, models) {
            models_by_kind.push(name.map(|name| models.index_of(&name, blueprint, config)).transpose()?);
        }
        let fallback = config.tables[index].model.clone();
        let fallback = fallback.map(|name| models.index_of(&name, blueprint, config)).transpose()?;
        let count_before = nodes.len();
        for row in rows {
            match row.kind.and_then(|kind| models_by_kind[kind as usize]).or(fallback) {
                Some(model) => nodes.push(TableNode { model, place: row.position, height: row.height }),
                None => {
                    let kind = row.kind.map_or("", |kind| &kinds[kind as usize]);
                    faults.leave_out("for want of a model, which [aliases] or `model` can give", row.number, kind);
                }
            }
        }
        if nodes.len() == count_before {
            return Err(FileError::new(&path, faults.why_no_row_is_left()));
        }
        blueprint.warnings.extend(faults.warnings(&path));
    }
    Ok(nodes)
}

/// For each value of a column of models: its alias, in any case if need be, or itself if it is a model's name.
fn model_names(kinds: &[String], blueprint: &Blueprint, config: &Config, models: &NamedModels) -> Vec<Option<String>> {
    let folded = |name: &str| composed(name).to_lowercase();
    let folded_aliases: FxHashMap<String, &String> =
        config.aliases.iter().map(|(kind, model)| (folded(kind), model)).collect();
    let name_of = |kind: &String| {
        let alias = config.aliases.get(kind).or_else(|| folded_aliases.get(&folded(kind)).copied());
        alias.or_else(|| models.knows(kind, blueprint, config).then_some(kind)).cloned()
    };
    kinds.iter().map(name_of).collect()
}

/// The nodes stand at y = 0, with the scales that give them their heights once their models' own are applied.
pub(super) fn add_nodes(
    blueprint: &mut Blueprint,
    nodes: &[TableNode],
    rules: &[ModelRules],
    foot_heights: &[Option<f32>],
) {
    let mut tops: Vec<Option<f32>> = vec![None; blueprint.models.len()];
    for &TableNode { model, place, height } in nodes {
        let foot_height = foot_heights[model].unwrap_or(0.0);
        let top = *tops[model].get_or_insert_with(|| Bounds::of(blueprint.models[model].mesh.positions()).max.y);
        let own_height = (top - foot_height) * rules[model].scale;
        let scale = height.filter(|_| own_height > 0.0).map_or(1.0, |height| height / own_height);
        let lift = -foot_height * scale * rules[model].scale;
        let position = DVec3::new(place.x, lift.into(), place.y);
        let transform =
            Transform { position, rotation: Quat::from_rotation_y(yaw_at(place)), scale: Vec3::splat(scale) };
        blueprint.placements.push(Placement::new(model, transform));
    }
}

/// It follows from the place to the centimetre, so that sorting the rows turns nothing.
fn yaw_at(place: DVec2) -> f32 {
    let centimetres = (place * 100.0).round().as_i64vec2().to_array().map(i64::to_le_bytes);
    let share = xxh3_64(centimetres.as_flattened()) as f64 / u64::MAX as f64;
    (share * std::f64::consts::TAU) as f32
}
