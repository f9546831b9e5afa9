//! Applies a config to a blueprint.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use gleaner_assets::{Bounds, Bvh, FileError, Hook, Material, Mesh};
use gleaner_world::World;
use gleaner_world::la_fabrik::{LEAF_CUTOFF, SNAP_HEIGHT_METRES, UNIFORM_SCALE_TOLERANCE};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::blueprint::{AuthoredModel, Blueprint, Placement};
use crate::config::{Config, ModelRules, Snap, read_hook};

/// Duplicates are named one by one up to this many.
const LISTED_DUPLICATES: usize = 20;

/// `source` is the config's file, or the scene's if there is none.
pub(super) fn apply(blueprint: &mut Blueprint, mut config: Config, source: &Path) -> Result<(), FileError> {
    let Blueprint { models, placements, .. } = blueprint;
    let labels = placements.iter().filter_map(|placement| placement.label.name.as_deref());
    config.respell(models.iter().map(|model| model.name.as_str()).chain(labels));
    placements.retain(|Placement { model, label, .. }| {
        !config.nodes.ignore.iter().any(|name| *name == models[*model].name || label.name.as_deref() == Some(name))
    });
    find_duplicates(blueprint, config.nodes.drop_duplicates);
    let Blueprint { models, placements, warnings, lints, environment, .. } = blueprint;
    let names: FxHashSet<&String> = models.iter().map(|model| &model.name).collect();
    for name in config.models.keys().filter(|name| !names.contains(name)) {
        lints.push(format!("{}: \"{name}\" has rules but is never placed", source.display()));
    }
    let terrain_name = config.terrain.as_ref().map(|terrain| &terrain.model);
    let rules_of = |model: &AuthoredModel| {
        let mut rules = config.models.get(&model.name).cloned().unwrap_or_default();
        if model.is_placeholder {
            rules = ModelRules { families: rules.families, snap: Snap::None, ..ModelRules::default() };
        }
        if terrain_name.is_none_or(|name| *name == model.name) {
            rules.snap = Snap::None;
        }
        rules
    };
    let rules: Vec<ModelRules> = models.iter().map(rules_of).collect();
    let folder = source.parent().unwrap_or(source);
    models.par_iter_mut().zip(&rules).try_for_each(|(model, rules)| repaint(model, rules, folder, source))?;
    super::assemble::assemble(models, &config).map_err(|cause| FileError::new(source, cause))?;
    let bases: Vec<f32> = models.par_iter_mut().zip(&rules).map(|(model, rules)| refit(model, rules)).collect();

    for Placement { model, transform, .. } in placements.iter_mut() {
        let scale = transform.scale;
        let uneven = config.nodes.uniform_scale && (scale - scale.x).abs().max_element() >= UNIFORM_SCALE_TOLERANCE;
        transform.scale = if uneven { Vec3::splat(scale.x) } else { scale } * rules[*model].scale;
    }
    if let Some(name) = terrain_name {
        let is_terrain = |model: &AuthoredModel| model.name == *name && !model.is_placeholder;
        match placements.iter().find(|placement| is_terrain(&models[placement.model])).cloned() {
            Some(terrain) => snap(placements, &terrain, &models[terrain.model].mesh, &rules, &bases),
            None => warnings.push(format!("{}: nothing is snapped: there is no terrain \"{name}\"", source.display())),
        }
    }
    if let Some(placement) = placements.iter().find(|placement| !placement.transform.is_valid()) {
        let name = &models[placement.model].name;
        return Err(FileError::new(source, format!("\"{name}\" gets a position or scale beyond a billion")));
    }
    environment.wind = config.wind.or(environment.wind);
    environment.fog = config.fog.or(environment.fog);
    environment.player = config.player.or(environment.player);
    environment.sun = config.sun.or(environment.sun);
    environment.effects.plumes.extend(config.plumes);
    environment.effects.fires.extend(config.fires);
    environment.effects.read_hooks(folder)?;
    environment.tiles = vec![DVec3::ZERO];
    // What a world would refuse is refused now, before it can be packed.
    let mut trial = World::new();
    let mut results = models.iter().map(|model| model.attachments.install(&mut trial, None, DVec3::ZERO));
    results
        .try_for_each(|result| result)
        .and_then(|()| environment.install(&mut trial))
        .map_err(|error| FileError::new(source, error))?;
    if placements.is_empty() {
        warnings.push(format!("{}: no node is drawn", source.display()));
    }
    Ok(())
}

/// A duplicate has an earlier node's model, and its position to the millimetre.
fn find_duplicates(Blueprint { models, placements, lints, .. }: &mut Blueprint, drop: bool) {
    let mut seen = FxHashSet::default();
    let mut count = 0;
    placements.retain(|Placement { model, transform, .. }| {
        let first = seen.insert((*model, (transform.position * 1000.0).round().as_i64vec3()));
        count += usize::from(!first);
        if !first && count <= LISTED_DUPLICATES {
            let name = &models[*model].name;
            let fate = if drop { "dropped" } else { "drawn" };
            lints.push(format!("a duplicate of \"{name}\" at {:.4} is {fate}", transform.position));
        }
        first || !drop
    });
    if count > LISTED_DUPLICATES {
        lints.push(format!("{} more duplicates", count - LISTED_DUPLICATES));
    }
}

/// Gives a model the rules that need no other model. Hooks' files are in `folder`.
fn repaint(model: &mut AuthoredModel, rules: &ModelRules, folder: &Path, config: &Path) -> Result<(), FileError> {
    model.families.extend(rules.families.iter().cloned());
    model.sway = if rules.sway > 0.0 { rules.sway } else { model.sway };
    model.always_in_range |= !rules.stream;
    model.attachments.plumes.extend(rules.plumes.iter().cloned());
    model.attachments.fires.extend(&rules.fires);
    model.attachments.motion = rules.motion.or(model.attachments.motion);
    model.attachments.read_hooks(folder)?;
    let find = |name: &String| match name.to_ascii_lowercase().ends_with(".glsl") {
        true => read_hook(folder, name),
        false => Hook::built_in(name)
            .ok_or(FileError::new(config, format!("\"{name}\" is neither a built-in hook nor a .glsl file"))),
    };
    let hook = rules.hook.as_ref().map(find).transpose()?;
    let change = |material: &mut Material| {
        if rules.vegetation {
            material.make_leafy(LEAF_CUTOFF);
        }
        material.hook = hook.clone().or(material.hook.take());
        material.emissive = rules.emissive.map_or(material.emissive, |color| color.0);
    };
    if rules.vegetation || hook.is_some() || rules.emissive.is_some() {
        [&mut model.mesh]
            .into_iter()
            .chain(&mut model.low_detail)
            .for_each(|mesh| Arc::make_mut(mesh).restyle(&change));
    }
    Ok(())
}

/// Fits a model's light version to it. Returns the height in it that is put on the terrain.
fn refit(model: &mut AuthoredModel, rules: &ModelRules) -> f32 {
    let base = |mesh: &Mesh| match rules.snap {
        Snap::Base => Some(Bounds::of(mesh.positions()).min.y).filter(|y| y.is_finite()).unwrap_or(0.0),
        _ => 0.0,
    };
    let own_base = base(&model.mesh);
    // Both versions share each instance's transform, so the light one is scaled and lifted here to suit it.
    if let Some(light) = &mut model.low_detail {
        let lift = Vec3::Y * (own_base - base(light) * rules.light_scale);
        let mut fitted = Mesh::default();
        if fitted.append(light, Affine3A::from_translation(lift) * Affine3A::from_scale(Vec3::splat(rules.light_scale)))
        {
            *light = Arc::new(fitted);
        }
    }
    own_base
}

fn snap(placements: &mut [Placement], terrain: &Placement, mesh: &Mesh, rules: &[ModelRules], bases: &[f32]) {
    // Turned and scaled, but relative to its own origin, so that a terrain far away is as exact.
    let axes = terrain.transform.matrix().matrix3.as_mat3();
    let origin = terrain.transform.position;
    let bvh = Bvh::new(mesh.positions().map(|position| axes * position));
    placements.par_iter_mut().filter(|placement| rules[placement.model].snap != Snap::None).for_each(|placement| {
        let transform = &mut placement.transform;
        let from: DVec3 = transform.position.with_y(SNAP_HEIGHT_METRES) - origin;
        if let Some(drop) = bvh.cast(from.as_vec3(), Vec3::NEG_Y, 2.0 * SNAP_HEIGHT_METRES as f32) {
            transform.position.y =
                SNAP_HEIGHT_METRES - f64::from(drop) - f64::from(bases[placement.model] * transform.scale.y);
        }
    });
}

#[cfg(test)]
mod tests {
    use gleaner_assets::procedural;

    use super::*;
    use gleaner_world::Transform;

    fn block(center: Vec3, size: Vec3) -> Mesh {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(Vec3::ONE), center, size);
        mesh
    }

    /// A terrain whose top is at 3, a unit cube on it and one beside it.
    fn applied(rules: &str) -> Blueprint {
        let light = Some(Arc::new(block(Vec3::Y * 7.0, Vec3::ONE)));
        let mut blueprint = Blueprint {
            models: vec![
                AuthoredModel::new("ground", block(Vec3::ZERO, Vec3::new(20.0, 2.0, 20.0))),
                AuthoredModel { low_detail: light, ..AuthoredModel::new("cube", block(Vec3::ZERO, Vec3::ONE)) },
            ],
            placements: [(0, [100.0, 2.0, 0.0]), (1, [105.0, 40.0, 5.0]), (1, [0.0, 40.0, 0.0])]
                .map(|(model, at)| Placement::new(model, Transform::at(at.into())))
                .into(),
            ..Blueprint::default()
        };
        let config = Config::parse(&format!("terrain.model = 'ground'\n[models.cube]\nscale = 4\n{rules}")).unwrap();
        apply(&mut blueprint, config, Path::new("gleaner.toml")).unwrap();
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
    fn a_light_version_has_its_own_scale_and_stands_on_the_same_ground() {
        let cube = applied("light_scale = 0.5\nvegetation = true").models.remove(1);
        let light = cube.low_detail.unwrap();
        assert_eq!(Bounds::of(light.positions()), Bounds::around(Vec3::Y * -0.25, Vec3::splat(0.25)));
        for material in [&cube.mesh, &light].map(|mesh| &mesh.primitives()[0].material) {
            assert_eq!((material.double_sided, material.alpha_cutoff), (true, Some(0.35)));
        }
    }
}
