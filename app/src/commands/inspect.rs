//! `gleaner inspect`

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::{Context, Result};
use gleaner_world::Blueprint;
use serde::Serialize;
use serde_json::json;

use crate::cli::InspectArgs;
use crate::output::{self, grouped};
use crate::terminal::{self, printable};

#[derive(Serialize)]
struct ModelRow<'a> {
    name: &'a str,
    instances: u64,
    /// Of one instance.
    triangles: u64,
    source_primitives: usize,
    merged_primitives: usize,
}

pub fn inspect(args: &InspectArgs) -> Result<()> {
    let (path, tile) = (&args.scene.path, args.scene.tile);
    let blueprint = Blueprint::read(path, &args.scene.load_options(), &mut terminal::progress_bar())?;
    let instances = blueprint.instance_count(tile).with_context(|| path.display().to_string())?;
    let rows = blueprint.models.iter().map(|(name, mesh)| ModelRow {
        name,
        instances: 0,
        triangles: mesh.triangle_count(),
        source_primitives: mesh.source_primitives(),
        merged_primitives: mesh.primitives().len(),
    });
    let mut models: Vec<ModelRow> = rows.collect();
    blueprint.placements.iter().for_each(|placement| models[placement.model].instances += u64::from(tile).pow(2));
    models.sort_by_key(|model| Reverse(model.instances * model.triangles));
    let triangles: u64 = models.iter().map(|model| model.instances * model.triangles).sum();
    let [min, max] = Blueprint::tiled_bounds(blueprint.bounds(), tile);

    let mut text = format!("{} instances, {} triangles\n", grouped(instances), grouped(triangles));
    writeln!(text, "from {min:.2} to {max:.2}\n")?;
    writeln!(text, "{:>11}{:>12}{:>7}{:>14}  model", "instances", "triangles", "share", "primitives")?;
    for model in &models {
        let share = 100.0 * (model.instances * model.triangles) as f64 / triangles.max(1) as f64;
        let [instances, each] = [model.instances, model.triangles].map(grouped);
        let primitives = format!("{} → {}", model.source_primitives, model.merged_primitives);
        writeln!(text, "{instances:>11}{each:>12}{share:6.1}%{primitives:>14}  {}", printable(model.name))?;
    }
    for problem in &blueprint.warnings {
        writeln!(text, "problem: {}", printable(problem))?;
    }
    output::print(&text)?;
    let report = json!({
        "schema": 1,
        "instances": instances,
        "triangles": triangles,
        "bounds": {"min": min.to_array(), "max": max.to_array()},
        "problems": blueprint.warnings,
        "models": models,
    });
    args.json.iter().try_for_each(|path| output::write_json(path, &report))
}
