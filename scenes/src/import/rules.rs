//! Applies a config to a blueprint.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
use gleaner_assets::{Cause, FileError, Hook, Material, limits};
use gleaner_world::la_fabrik::{LEAF_CUTOFF, UNIFORM_SCALE_TOLERANCE};
use gleaner_world::{World, WorldError};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::from_tables::{self, TableNode};
use super::spellings::Spellings;
use super::{assemble, clips, duplicates, snap};
use crate::blueprint::{AuthoredModel, Blueprint, Placement};
use crate::config::{Config, Environment, EnvironmentFile, ModelRules, Nodes, Snap, read_hook};

/// `source` is the config's file, or the scene's if there is none.
pub(super) fn apply(
    blueprint: &mut Blueprint,
    mut config: Config,
    table_nodes: &[TableNode],
    source: &Path,
) -> Result<(), FileError> {
    let in_source = |cause: Cause| FileError::new(source, cause);
    unify_spellings(blueprint, &mut config);
    let labels = blueprint.placements.iter().filter_map(|placement| placement.label.name.as_deref());
    config.respell(blueprint.models.iter().map(|model| model.name.as_str()).chain(labels));
    lint_unused_rules(blueprint, &config, source);

    let models = &mut blueprint.models;
    let rules: Vec<ModelRules> = models.iter().map(|model| rules_of(model, &config)).collect();
    models.par_iter_mut().zip(&rules).try_for_each(|(model, rules)| apply_own_rules(model, rules, source))?;
    assemble::assemble(models, &config).map_err(in_source)?;
    clips::apply(blueprint, &rules, &config, source)?;
    let models = &mut blueprint.models;
    let foot_heights: Vec<Option<f32>> =
        models.par_iter().zip(&rules).map(|(model, rules)| snap::foot_height(&model.mesh, rules.snap())).collect();
    for ((model, rules), &foot_height) in models.iter_mut().zip(&rules).zip(&foot_heights) {
        fit_low_detail(model, rules, foot_height).map_err(in_source)?;
    }

    from_tables::add_nodes(blueprint, table_nodes, &rules, &foot_heights);
    drop_ignored(blueprint, &config.nodes, source);
    duplicates::find(blueprint, config.nodes.drop_duplicates);
    rescale(&mut blueprint.placements, &rules, config.nodes.uniform_scale);
    if let Some(terrain) = config.terrain_model() {
        snap_to(blueprint, terrain, &foot_heights, source);
    }
    snap_to_heightmap(blueprint, &foot_heights, source);
    fit_scatter_rules(blueprint, &rules, &foot_heights).map_err(in_source)?;
    if let Some(placement) = blueprint.placements.iter().find(|placement| !placement.transform.is_valid()) {
        let name = &blueprint.models[placement.model].name;
        return Err(in_source(Cause::too_large(format!("\"{name}\" gets a position or scale beyond a billion"))));
    }
    apply_environment(&mut blueprint.environment, config, source)?;
    try_in_a_world(blueprint).map_err(|error| in_source(Cause::malformed(error)))?;
    if blueprint.placements.is_empty() && blueprint.landscape.is_none() && blueprint.tileset.is_none() {
        blueprint.warnings.push(format!("{}: no node is drawn", source.display()));
    }
    Ok(())
}

fn unify_spellings(Blueprint { models, placements, .. }: &mut Blueprint, config: &mut Config) {
    let mut spellings = Spellings::default();
    for model in models {
        spellings.respell(&mut model.name);
    }
    for name in placements.iter_mut().filter_map(|placement| placement.label.name.as_mut()) {
        if let Some(first) = spellings.other_than(name) {
            *name = first.into();
        }
    }
    for family in config.models.values_mut().flat_map(|rules| &mut rules.families) {
        spellings.respell(family);
    }
}

fn drop_ignored(Blueprint { models, placements, lints, .. }: &mut Blueprint, nodes: &Nodes, source: &Path) {
    let mut idle: Vec<&String> = nodes.ignore.iter().filter(|name| !nodes.found_ignored.contains(name)).collect();
    placements.retain(|Placement { model, label, .. }| {
        let matches = |name: &String| *name == models[*model].name || label.name.as_deref() == Some(name);
        idle.retain(|name| !matches(name));
        !nodes.ignore.iter().any(matches)
    });
    lints.extend(
        idle.iter().map(|name| {
            format!("{}: \"{name}\" is ignored, but nothing that is drawn has that name", source.display())
        }),
    );
}

fn lint_unused_rules(Blueprint { models, lints, .. }: &mut Blueprint, config: &Config, source: &Path) {
    let names: FxHashSet<&String> = models.iter().map(|model| &model.name).collect();
    for name in config.models.keys().filter(|name| !names.contains(name)) {
        lints.push(format!("{}: \"{name}\" has rules but is never placed", source.display()));
    }
}

/// A placeholder keeps only its families. Nothing is snapped without ground, and nor is the terrain itself.
fn rules_of(model: &AuthoredModel, config: &Config) -> ModelRules {
    let mut rules = config.models.get(&model.name).cloned().unwrap_or_default();
    if model.is_placeholder {
        rules = ModelRules { families: rules.families, snap: Some(Snap::None), ..ModelRules::default() };
    }
    let has_ground = config.terrain.is_some() || config.is_a_scene();
    if !has_ground || config.terrain_model() == Some(&model.name) {
        rules.snap = Some(Snap::None);
    }
    rules
}

/// Hooks' files are relative to this.
fn folder_of(source: &Path) -> &Path {
    source.parent().unwrap_or(source)
}

/// Gives a model the rules that need no other model.
fn apply_own_rules(model: &mut AuthoredModel, rules: &ModelRules, source: &Path) -> Result<(), FileError> {
    model.families.extend(rules.families.iter().cloned());
    if rules.sway > 0.0 {
        model.sway = rules.sway;
    }
    model.always_in_range |= !rules.stream;
    model.view_distance = rules.view_distance.or(model.view_distance);
    model.attachments.plumes.extend(rules.plumes.iter().cloned());
    model.attachments.fires.extend(&rules.fires);
    model.attachments.lights.extend(&rules.lights);
    model.attachments.motion = rules.motion.or(model.attachments.motion);
    model.attachments.read_hooks(folder_of(source))?;
    let hook = rules.hook.as_ref().map(|name| find_hook(name, source)).transpose()?;
    let change = |material: &mut Material| {
        if rules.vegetation {
            material.make_leafy(LEAF_CUTOFF);
        }
        material.hook = hook.clone().or(material.hook.take());
        material.emissive = rules.emissive.map_or(material.emissive, |color| color.0);
    };
    if rules.changes_materials() {
        for mesh in [&mut model.mesh].into_iter().chain(&mut model.low_detail) {
            Arc::make_mut(mesh).restyle(&change);
        }
    }
    Ok(())
}

fn find_hook(name: &str, source: &Path) -> Result<Hook, FileError> {
    if name.to_ascii_lowercase().ends_with(".glsl") {
        return read_hook(folder_of(source), name);
    }
    let unknown = || FileError::new(source, format!("\"{name}\" is neither a built-in hook nor a .glsl file"));
    Hook::built_in(name).ok_or_else(unknown)
}

/// Both versions share each instance's transform, so the low-detail one is scaled and lifted here to suit it.
fn fit_low_detail(model: &mut AuthoredModel, rules: &ModelRules, foot_height: Option<f32>) -> Result<(), Cause> {
    let Some(low_detail) = &mut model.low_detail else { return Ok(()) };
    let own_foot_height = snap::foot_height(low_detail, rules.snap()).unwrap_or(0.0) * rules.low_detail_scale;
    let lift = Vec3::Y * (foot_height.unwrap_or(0.0) - own_foot_height);
    let Some(fitted) = low_detail.fitted(rules.low_detail_scale, lift) else {
        return Err(Cause::too_large(format!("the low-detail version of \"{}\" reaches beyond a billion", model.name)));
    };
    *low_detail = Arc::new(fitted);
    Ok(())
}

fn rescale(placements: &mut [Placement], rules: &[ModelRules], make_uniform: bool) {
    for Placement { model, transform, .. } in placements {
        let scale = transform.scale;
        if make_uniform && (scale - scale.x).abs().max_element() >= UNIFORM_SCALE_TOLERANCE {
            transform.scale = Vec3::splat(scale.x);
        }
        transform.scale *= rules[*model].scale;
    }
}

/// Snaps to the first instance of the model of this name.
fn snap_to(blueprint: &mut Blueprint, name: &str, foot_heights: &[Option<f32>], source: &Path) {
    let Blueprint { models, placements, warnings, lints, .. } = blueprint;
    let is_terrain = |model: &AuthoredModel| model.name == name && !model.is_placeholder;
    match placements.iter().find(|placement| is_terrain(&models[placement.model])) {
        Some(&Placement { model, transform, .. }) => {
            let missed = snap::to_terrain(placements, foot_heights, &models[model].mesh, transform);
            lints.extend(snap::describe_missed(&missed, models).map(|lint| format!("{}: {lint}", source.display())));
        }
        None => warnings.push(format!("{}: nothing is snapped: there is no terrain \"{name}\"", source.display())),
    }
}

/// A node with no ground above or below it stays where it is.
fn snap_to_heightmap(blueprint: &mut Blueprint, foot_heights: &[Option<f32>], source: &Path) {
    let Some(landscape) = blueprint.landscape.as_ref().filter(|landscape| landscape.terrain.is_some()) else { return };
    let mut misses = 0;
    for Placement { model, transform, .. } in &mut blueprint.placements {
        let Some(foot_height) = foot_heights[*model] else { continue };
        match landscape.heightfield.standing_height(transform.position.xz()) {
            Some(ground) => transform.position.y = f64::from(ground) - f64::from(foot_height * transform.scale.y),
            None => misses += 1,
        }
    }
    if misses > 0 {
        let message = "nodes that keep their own height, since the terrain has no ground there";
        blueprint.warnings.push(format!("{}: {message}: {misses}", source.display()));
    }
}

/// Gives each scatter rule the scale and the foot of its model.
fn fit_scatter_rules(
    blueprint: &mut Blueprint,
    rules: &[ModelRules],
    foot_heights: &[Option<f32>],
) -> Result<(), Cause> {
    for scatter in blueprint.landscape.iter_mut().flat_map(|landscape| &mut landscape.rules) {
        scatter.scale = scatter.scale.map(|scale| scale * rules[scatter.model].scale);
        scatter.foot_height = foot_heights[scatter.model].unwrap_or(0.0);
        let AuthoredModel { name, attachments, .. } = &blueprint.models[scatter.model];
        if scatter.scale[1] > limits::REACH {
            return Err(Cause::too_large(format!("\"{name}\" is scattered with a scale beyond a billion")));
        }
        if !attachments.is_empty() {
            blueprint.warnings.push(format!("\"{name}\" has no lights, fires, plumes or motion where it is scattered"));
        }
    }
    Ok(())
}

fn apply_environment(environment: &mut Environment, config: Config, source: &Path) -> Result<(), FileError> {
    environment.budget = config.budget;
    environment.wind = config.wind.or(environment.wind);
    environment.fog = config.fog.or(environment.fog);
    environment.player = config.player.or(environment.player);
    environment.sun = config.sun.or(environment.sun);
    environment.moon = config.moon.or(environment.moon);
    if let Some(look) = config.look {
        environment.image = look.environment.as_deref().map(EnvironmentFile::read).transpose()?;
        environment.look = Some(look.or(environment.look.take().unwrap_or_default()));
    }
    environment.effects.lights.extend(config.lights);
    environment.effects.plumes.extend(config.plumes);
    environment.effects.fires.extend(config.fires);
    environment.tiles = vec![DVec3::ZERO];
    environment.effects.read_hooks(folder_of(source))
}

/// What a world would refuse is refused now, before it can be packed.
fn try_in_a_world(blueprint: &Blueprint) -> Result<(), WorldError> {
    let mut world = World::new();
    for model in &blueprint.models {
        model.attachments.install(&mut world, None, DVec3::ZERO)?;
    }
    blueprint.environment.install(&mut world)
}

#[cfg(test)]
mod tests {
    use gleaner_assets::{Bounds, Mesh, procedural};
    use gleaner_world::Transform;

    use super::*;

    fn block(center: Vec3, size: Vec3) -> Mesh {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(Vec3::ONE), center, size);
        mesh
    }

    /// A terrain whose top is at 3, a unit cube on it and one beside it.
    fn applied(rules: &str) -> Blueprint {
        let low_detail = Some(Arc::new(block(Vec3::Y * 7.0, Vec3::ONE)));
        let mut blueprint = Blueprint {
            models: vec![
                AuthoredModel::new("ground", block(Vec3::ZERO, Vec3::new(20.0, 2.0, 20.0))),
                AuthoredModel { low_detail, ..AuthoredModel::new("cube", block(Vec3::ZERO, Vec3::ONE)) },
            ],
            placements: [(0, [100.0, 2.0, 0.0]), (1, [105.0, 40.0, 5.0]), (1, [0.0, 40.0, 0.0])]
                .map(|(model, at)| Placement::new(model, Transform::at(at.into())))
                .into(),
            ..Blueprint::default()
        };
        let config = Config::parse(&format!("terrain.model = 'ground'\n[models.cube]\nscale = 4\n{rules}")).unwrap();
        apply(&mut blueprint, config, &[], Path::new("gleaner.toml")).unwrap();
        blueprint
    }

    #[test]
    fn snapping_puts_the_base_or_the_origin_on_the_terrain_and_a_miss_changes_nothing() {
        for (rules, y) in [("", 5.0), ("snap = 'origin'", 3.0), ("snap = 'none'", 40.0)] {
            let heights: Vec<f64> = applied(rules).placements.iter().map(|at| at.transform.position.y).collect();
            assert!(DVec3::from_slice(&heights).abs_diff_eq(DVec3::new(2.0, y, 40.0), 1e-4), "{heights:?}");
        }
    }

    #[test]
    fn a_low_detail_version_has_its_own_scale_and_stands_on_the_same_ground() {
        for key in ["low_detail_scale", "light_scale"] {
            let cube = applied(&format!("{key} = 0.5\nvegetation = true")).models.remove(1);
            let low_detail = cube.low_detail.unwrap();
            assert_eq!(Bounds::of(low_detail.positions()), Bounds::around(Vec3::Y * -0.25, Vec3::splat(0.25)));
            for material in [&cube.mesh, &low_detail].map(|mesh| &mesh.primitives()[0].material) {
                assert!(material.double_sided);
                assert_eq!(material.alpha_cutoff, Some(0.35));
            }
        }
    }
}
