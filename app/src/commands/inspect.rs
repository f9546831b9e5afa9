//! `gleaner inspect`: what a scene costs, and what is wrong with it.

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::Result;
use gleaner_scenes::{Catalog, Manifest, ModelFacts};
use indicatif::BinaryBytes;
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
    light_triangles: Option<u64>,
    source_primitives: usize,
    merged_primitives: usize,
    texture_bytes: u64,
    families: &'a [String],
}

impl<'a> ModelRow<'a> {
    fn new(model: &'a ModelFacts, manifest: &Manifest) -> Self {
        let images: std::collections::BTreeSet<&u32> = model.versions().flat_map(|version| &version.images).collect();
        Self {
            name: &model.name,
            instances: model.instances,
            triangles: model.regular.triangles,
            light_triangles: model.low_detail.as_ref().map(|light| light.triangles),
            source_primitives: model.regular.source_primitives,
            merged_primitives: model.regular.merged_primitives,
            texture_bytes: images
                .into_iter()
                .map(|&image| manifest.image_bytes[image as usize])
                .fold(0, u64::saturating_add),
            families: &model.families,
        }
    }

    fn load(&self) -> u64 {
        self.instances.saturating_mul(self.triangles)
    }
}

pub fn inspect(args: &InspectArgs) -> Result<()> {
    let catalog = Catalog::open(&args.scene.path, &args.scene.load_options(), &mut terminal::progress_bar())?;
    let manifest = &catalog.manifest;
    let problems = [catalog.check()?, manifest.warnings.clone(), manifest.lints.clone()].concat();
    let mut models: Vec<ModelRow> = manifest.models.iter().map(|model| ModelRow::new(model, manifest)).collect();
    models.sort_by_key(|model| Reverse(model.load()));
    let instances = manifest.instances();
    let triangles = manifest.triangles();
    let [min, max] = manifest.bounds;
    let texture_bytes = manifest.image_bytes.iter().copied().fold(0, u64::saturating_add);

    let mut text = format!("{} instances, {} triangles, ", grouped(instances), grouped(triangles));
    writeln!(text, "{} of textures\nfrom {min:.2} to {max:.2}\n", BinaryBytes(texture_bytes))?;
    writeln!(
        text,
        "{:>11}{:>12}{:>7}{:>10}{:>14}{:>12}  model",
        "instances", "triangles", "share", "light", "primitives", "textures"
    )?;
    for model in &models {
        let share = 100.0 * model.load() as f64 / triangles.max(1) as f64;
        let [instances, each] = [model.instances, model.triangles].map(grouped);
        let light = model.light_triangles.map(grouped);
        let primitives = format!("{} → {}", model.source_primitives, model.merged_primitives);
        let textures = Some(model.texture_bytes).filter(|&bytes| bytes > 0).map(|bytes| BinaryBytes(bytes).to_string());
        let [light, textures] = [light, textures].map(Option::unwrap_or_default);
        let families =
            if model.families.is_empty() { String::new() } else { format!(" ({})", model.families.join(", ")) };
        let name = printable(&format!("{}{families}", model.name));
        writeln!(text, "{instances:>11}{each:>12}{share:6.1}%{light:>10}{primitives:>14}{textures:>12}  {name}")?;
    }
    for problem in &problems {
        writeln!(text, "problem: {}", printable(problem))?;
    }
    output::print(&text)?;
    let report = json!({
        "schema": 1,
        "instances": instances,
        "triangles": triangles,
        "texture_bytes": texture_bytes,
        "bounds": {"min": min.to_array(), "max": max.to_array()},
        "problems": problems,
        "models": models,
    });
    args.json.iter().try_for_each(|path| output::write_json(path, &report))
}
