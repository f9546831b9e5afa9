//! The pixels of a map's plants, against full detail.

use anyhow::{Context, Result};
use gleaner::{LoadOptions, Picture, Renderer, Settings};
use gleaner_benches::{full_detail, whole_capture};
use gleaner_scenes::Blueprint;

use crate::map::Map;
use crate::{heading, row};

/// In a tiled map, what is nearer than this is not counted.
const FAR: f32 = 400.0;

pub fn table(renderer: &mut Renderer, map: &Map, tiles: &[u32]) -> Result<()> {
    let blueprint = Blueprint::read(&map.path, &LoadOptions::default(), &mut |_| {})?;
    let plants = &map.views.plants;
    let find = |name: &String| {
        blueprint.models.iter().position(|model| model.name == *name).context(format!("no model {name}"))
    };
    let plant_models: Vec<usize> = plants.iter().map(find).collect::<Result<_>>()?;
    heading(["Camera"].into_iter().chain(plants.iter().map(String::as_str)));
    for &tile in tiles {
        let count = |picture: Picture| {
            let mut pixels = vec![0u32; blueprint.models.len()];
            for (&id, _) in
                picture.ids.iter().zip(&picture.depths).filter(|&(&id, &z)| id != 0 && (tile == 1 || z > FAR))
            {
                pixels[blueprint.placements[(id as usize - 1) % blueprint.placements.len()].model] += 1;
            }
            pixels
        };
        let mut world = map.load(tile)?;
        for view in map.views.cameras.iter().chain((tile == 1).then_some(&map.views.far_camera)) {
            let mut pixels =
                |settings: Settings| whole_capture(renderer, &mut world, &view.camera(), &settings).map(count);
            let drawn = pixels(Settings::default())?;
            let full = pixels(full_detail(&Settings::default()))?;
            let cell = |&model: &usize| {
                format!("{:.0}% of {}", 100.0 * f64::from(drawn[model]) / f64::from(full[model]), full[model])
            };
            let name = if tile == 1 { view.name.clone() } else { format!("{}, `--tile {tile}`", view.name) };
            row(&name, plant_models.iter().map(cell));
        }
    }
    Ok(())
}
