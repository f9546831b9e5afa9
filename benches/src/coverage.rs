//! The pixels of a map's plants, against full detail.

use anyhow::{Context, Result};
use gleaner::{LoadOptions, Picture, Renderer, Settings};
use gleaner_benches::{full_detail, whole_capture};
use gleaner_scenes::Blueprint;

use crate::map::Map;
use crate::table::{heading, percent, row};

/// In a tiled map, what is nearer than this is not counted.
const FAR_METRES: f32 = 400.0;

pub fn table(renderer: &mut Renderer, map: &Map, tiles: &[u32]) -> Result<()> {
    let blueprint = Blueprint::read(&map.path, &LoadOptions::default(), &mut |_| {})?;
    let mut plant_models = Vec::new();
    for name in &map.views.plants {
        let model = blueprint.models.iter().position(|model| model.name == *name);
        plant_models.push(model.with_context(|| format!("{}: no model is named {name}", map.path.display()))?);
    }
    heading(["Camera"].into_iter().chain(map.views.plants.iter().map(String::as_str)));
    for &tile in tiles {
        let is_tiled = tile > 1;
        let beyond_metres = if is_tiled { FAR_METRES } else { 0.0 };
        let far_camera = (!is_tiled).then_some(&map.views.far_camera);
        let world = map.load(tile)?;
        for view in map.views.cameras.iter().chain(far_camera) {
            let mut count = |settings: &Settings| -> Result<Vec<u32>> {
                let picture = whole_capture(renderer, &world, &view.camera(), settings)?;
                Ok(pixels_by_model(&picture, &blueprint, beyond_metres))
            };
            let drawn = count(&Settings::default())?;
            let full = count(&full_detail(&Settings::default()))?;
            let cell = |&model: &usize| {
                let share = f64::from(drawn[model]) / f64::from(full[model]);
                format!("{} of {}", percent(share, 0), full[model])
            };
            let name = if is_tiled { format!("{}, `--tile {tile}`", view.name) } else { view.name.clone() };
            row(&name, plant_models.iter().map(cell));
        }
    }
    Ok(())
}

fn pixels_by_model(picture: &Picture, blueprint: &Blueprint, beyond_metres: f32) -> Vec<u32> {
    let mut pixels = vec![0; blueprint.models.len()];
    for (&id, &depth) in picture.ids.iter().zip(&picture.depths) {
        if id != 0 && depth > beyond_metres {
            // Ids count from 1, through one tile after another.
            let placement = (id as usize - 1) % blueprint.placements.len();
            pixels[blueprint.placements[placement].model] += 1;
        }
    }
    pixels
}
