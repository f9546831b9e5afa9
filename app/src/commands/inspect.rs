//! `gleaner inspect`: what a scene costs, and what is wrong with it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use gleaner_scenes::{Catalog, Manifest, ModelFacts};
use indicatif::BinaryBytes;
use serde::Serialize;
use serde_json::json;

use crate::cli::InspectArgs;
use crate::output::{self, Outputs};
use crate::terminal::{self, grouped, printable};

pub fn inspect(args: &InspectArgs) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add("--json", &args.json)?;
    outputs.protect(args.scene.named_files())?;
    let catalog = Catalog::open(&args.scene.path, &args.scene.load_options(), &mut terminal::progress_bar())?;
    outputs.protect(&catalog.files)?;

    let manifest = &catalog.manifest;
    let problems = [catalog.check()?, manifest.warnings.clone(), manifest.lints.clone()].concat();
    let mut models: Vec<ModelRow> = manifest.models.iter().map(|model| ModelRow::new(model, manifest)).collect();
    models.sort_by_key(|model| Reverse(model.all_triangles));
    let instances = manifest.instances();
    let triangles = manifest.triangles();
    let [min, max] = manifest.bounds;
    let texture_bytes = manifest.image_bytes.iter().copied().fold(0, u64::saturating_add);

    let mut text = format!("{} instances, {} triangles, ", grouped(instances), grouped(triangles));
    writeln!(text, "{} of textures\nfrom {min:.2} to {max:.2}\n", BinaryBytes(texture_bytes))?;
    text += &table_line(["instances", "triangles", "share", "low detail", "primitives", "textures", "model"]);
    for model in &models {
        text += &model.line(triangles);
    }
    for problem in &problems {
        writeln!(text, "problem: {}", printable(problem))?;
    }
    terminal::print(&text)?;

    let report = json!({
        "schema": 1,
        "instances": instances,
        "triangles": triangles,
        "texture_bytes": texture_bytes,
        "bounds": {"min": min.to_array(), "max": max.to_array()},
        "problems": problems,
        "models": models,
    });
    if let Some(path) = &args.json {
        output::write_json(path, &report)?;
    }
    args.scene.allow_warnings(problems.len())
}

fn table_line([instances, triangles, share, low_detail, primitives, textures, model]: [&str; 7]) -> String {
    format!("{instances:>11}{triangles:>12}{share:>7}{low_detail:>12}{primitives:>14}{textures:>12}  {model}\n")
}

#[derive(Serialize)]
struct ModelRow<'a> {
    name: &'a str,
    instances: u64,
    /// Of one instance.
    triangles: u64,
    #[serde(skip)]
    all_triangles: u64,
    #[serde(rename = "light_triangles")]
    low_detail_triangles: Option<u64>,
    source_primitives: usize,
    merged_primitives: usize,
    texture_bytes: u64,
    families: &'a [String],
}

impl<'a> ModelRow<'a> {
    fn new(model: &'a ModelFacts, manifest: &Manifest) -> Self {
        let images: BTreeSet<&u32> = model.versions().flat_map(|version| &version.images).collect();
        let image_bytes = images.into_iter().map(|&image| manifest.image_bytes[image as usize]);
        Self {
            name: &model.name,
            instances: model.instances,
            triangles: model.regular.triangles,
            all_triangles: model.all_triangles(),
            low_detail_triangles: model.low_detail.as_ref().map(|version| version.triangles),
            source_primitives: model.regular.source_primitives,
            merged_primitives: model.regular.merged_primitives,
            texture_bytes: image_bytes.fold(0, u64::saturating_add),
            families: &model.families,
        }
    }

    fn line(&self, scene_triangles: u64) -> String {
        let percent = 100.0 * self.all_triangles as f64 / scene_triangles.max(1) as f64;
        let textures = match self.texture_bytes {
            0 => String::new(),
            bytes => BinaryBytes(bytes).to_string(),
        };
        let name = match self.families {
            [] => self.name.into(),
            families => format!("{} ({})", self.name, families.join(", ")),
        };
        table_line([
            &grouped(self.instances),
            &grouped(self.triangles),
            &format!("{percent:.1}%"),
            &self.low_detail_triangles.map(grouped).unwrap_or_default(),
            &format!("{} → {}", self.source_primitives, self.merged_primitives),
            &textures,
            &printable(&name),
        ])
    }
}
