//! Times every variant from every camera, counts the plants' pixels and writes the report.
//!
//! A variant is a [`Pacing`] and, for standard meshes, occlusion culling off or on: it saves hidden instances but costs
//! a depth prepass. Meshlets always cull that way. Figures are logged as they come, so a late failure loses none.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use image::RgbImage;
use serde_json::{Value, json};

use crate::args::{Args, Mode, Viewpoint};
use crate::engine::Engine;
use crate::map::Map;
use crate::pacing::Pacing;
use crate::target::Target;
use crate::{Result, scene};

/// The version in `Cargo.lock`.
const RENDERER: &str = "Bevy 0.19.1";

#[derive(Default)]
struct Findings {
    variants: BTreeMap<String, f64>,
    /// The first variant's picture.
    picture: Option<RgbImage>,
}

struct Bench<'a> {
    args: &'a Args,
    target: Target,
    engine: Engine,
}

pub fn run(args: &Args) -> Result<()> {
    let map = Map::load(&args.map)?;
    if let Some(name) = args.plants.iter().find(|&name| map.models.iter().all(|model| model.name != *name)) {
        return Err(format!("--plants: the map has no model named {name:?}").into());
    }
    // Before the run, so that a mistyped path does not waste it.
    for folder in args.json.parent().into_iter().chain(args.pictures.as_deref()) {
        fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }

    let mut bench = Bench::new(args, &map)?;
    let findings = bench.time_variants()?;
    let cameras = bench.report_cameras(findings)?;
    let report = json!({
        "renderer": RENDERER,
        "mode": args.mode.name(),
        "device": bench.engine.device_name(),
        "instances": map.instances(),
        "triangles": map.triangles(),
        "cameras": cameras,
    });
    Ok(fs::write(&args.json, format!("{report:#}\n")).map_err(|error| format!("{}: {error}", args.json.display()))?)
}

impl<'a> Bench<'a> {
    fn new(args: &'a Args, map: &Map) -> Result<Self> {
        let mut engine = Engine::start(args.mode, map, Duration::from_secs(args.timeout.into()));
        let world = engine.app.world_mut();
        let target = Target::new(world, args.size)?;
        scene::spawn_map(world, map, args.mode, &args.plants)?;
        scene::spawn_light(world);
        Ok(Self { args, target, engine })
    }

    fn time_variants(&mut self) -> Result<Vec<Findings>> {
        let occlusion_choices: &[bool] = if self.args.mode == Mode::Standard { &[false, true] } else { &[false] };
        let mut all: Vec<_> = self.args.cameras.iter().map(|_| Findings::default()).collect();
        for pacing in Pacing::ALL {
            self.engine.set_pacing(pacing);
            for (index, (&viewpoint, findings)) in self.args.cameras.iter().zip(&mut all).enumerate() {
                for &occlusion in occlusion_choices {
                    let name = format!("{}{}", pacing.name(), if occlusion { "+occlusion" } else { "" });
                    self.look(viewpoint, occlusion)?;
                    let ms = self.engine.median_frame_ms(self.args.frames)?;
                    // Shows up a variant that is fast because it drew less.
                    let picture = self.picture()?;
                    let changed = differing_pixels(findings.picture.get_or_insert_with(|| picture.clone()), &picture);
                    eprintln!("camera {index}, {name}: {ms} ms; {changed} pixels differ from the first variant");
                    findings.variants.insert(name, ms);
                }
            }
        }
        Ok(all)
    }

    /// Removes the plants for good, so it comes after all timing.
    fn report_cameras(&mut self, all: Vec<Findings>) -> Result<Vec<Value>> {
        scene::remove_plants(self.engine.app.world_mut());
        let mut cameras = Vec::new();
        for (index, (&viewpoint, findings)) in self.args.cameras.iter().zip(all).enumerate() {
            let picture = findings.picture.ok_or("no variant was drawn")?;
            self.look(viewpoint, false)?;
            let bare = self.picture()?;
            self.save(&picture, &index.to_string())?;
            self.save(&bare, &format!("{index}-no-plants"))?;
            cameras.push(json!({
                "camera": viewpoint.0,
                "frame_ms": findings.variants.values().copied().reduce(f64::min),
                "variants": findings.variants,
                "plant_pixels": differing_pixels(&picture, &bare),
            }));
        }
        Ok(cameras)
    }

    fn look(&mut self, viewpoint: Viewpoint, occlusion: bool) -> Result<()> {
        let world = self.engine.app.world_mut();
        scene::replace_camera(world, self.target.for_camera(), viewpoint, self.args.fov, occlusion);
        self.engine.settle()
    }

    fn picture(&self) -> Result<RgbImage> {
        self.target.read(self.engine.app.world())
    }

    fn save(&self, picture: &RgbImage, label: &str) -> Result<()> {
        let Some(folder) = &self.args.pictures else { return Ok(()) };
        let path = folder.join(format!("bevy-{}-{label}.png", self.args.mode.name()));
        Ok(picture.save(&path).map_err(|error| format!("{}: {error}", path.display()))?)
    }
}

fn differing_pixels(a: &RgbImage, b: &RgbImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count()
}
