//! The panel that hides families and models, the costliest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use egui::{ScrollArea, Ui};
use gleaner::{ModelId, Scene};

use crate::terminal::{grouped, printable};

struct ModelCost {
    model: ModelId,
    /// Of all its instances.
    triangles: u64,
}

pub fn toggles(ui: &mut Ui, scene: &mut Scene) {
    let mut by_family = BTreeMap::<String, u64>::new();
    let mut models = Vec::new();
    // A scene adds its models in the order of its manifest.
    for ((model, _), facts) in scene.world.models().zip(&scene.catalog().manifest.models) {
        let triangles = facts.all_triangles();
        for family in &facts.families {
            *by_family.entry(family.clone()).or_default() += triangles;
        }
        models.push(ModelCost { model, triangles });
    }
    let world = &mut scene.world;
    let mut families = Vec::from_iter(by_family);
    families.sort_by_key(|&(_, triangles)| Reverse(triangles));
    models.sort_by_key(|cost| Reverse(cost.triangles));
    let toggled = |ui: &mut Ui, name: &str, triangles: u64, mut shown: bool| {
        ui.checkbox(&mut shown, format!("{}: {} triangles", printable(name), grouped(triangles))).changed()
    };
    for (family, triangles) in families {
        let shown = world.model_table().is_family_shown(&family);
        if toggled(ui, &family, triangles, shown) {
            world.set_family_hidden(&family, shown);
        }
    }
    ui.separator();
    ScrollArea::vertical().max_height(240.0).show_rows(ui, ui.spacing().interact_size.y, models.len(), |ui, rows| {
        for &ModelCost { model, triangles } in &models[rows] {
            let shown = !world.model_table().is_hidden(model);
            if toggled(ui, world.model_name(model).unwrap_or_default(), triangles, shown) {
                world.set_model_hidden(model, shown).expect("the world listed this model");
            }
        }
    });
}
