//! What culling, distance limits and LOD give up: the strategy's picture against full detail with no limit.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use gleaner::measure::FULL_DETAIL;
use gleaner::{Camera, CullTests, Picture, Renderer, Strategy};
use nv_flip::FlipImageRgb8;
use serde::Serialize;

use crate::output;
use crate::stage::Stage;
use crate::terminal::printable;

/// Of a 27-inch 4K screen at 70 cm, which is the figure that FLIP's authors use.
const PIXELS_PER_DEGREE: f32 = 67.0;
/// With fewer pixels, a model's share is mostly noise.
const LEAST_PIXELS: u64 = 500;

/// One frame, as the strategy drew it.
pub struct Sample {
    pub camera: Camera,
    pub time: f64,
    pub picture: Picture,
}

#[derive(Serialize)]
pub struct Loss {
    frames: usize,
    /// The pixels that are not sky, as a share of those at full detail.
    coverage: f64,
    /// The mean FLIP error (Andersson et al. 2020), from 0 to 1.
    flip: f64,
    /// False if full detail did not fit the lists or the memory budget, so that the loss is understated.
    against_full_detail: bool,
    models: Vec<ModelCoverage>,
}

#[derive(Default, Serialize)]
struct ModelCoverage {
    name: String,
    pixels: u64,
    full_detail_pixels: u64,
}

impl Loss {
    /// It leaves `stage` with no distance limit.
    pub fn measure(stage: &mut Stage, renderer: &mut Renderer, samples: &[Sample]) -> Result<Self> {
        let fog = stage.settings.fog;
        let mut flip = 0.0;
        let mut against_full_detail = true;
        let mut models = BTreeMap::<String, ModelCoverage>::new();
        stage.args.debug_camera = true;
        for Sample { camera, time, picture } in samples {
            stage.camera = *camera;
            stage.settings.time = *time;
            stage.settle(|_| {})?;
            let mut full = stage.settings.clone();
            full.strategy = Strategy::GpuOcclusion;
            full.cull_tests = CullTests::ALL;
            full.fog = fog;
            full.lod_error_pixels = full.lod_error_pixels.min(FULL_DETAIL);
            full.regular_distance = f32::INFINITY;
            let (truth, stats) = renderer.capture_aside(&stage.scene.world, camera, &full)?;
            against_full_detail &=
                !stats.overflow && !stats.residency.is_short() && stage.scene.memory_horizon().is_none();
            flip += mean_flip(&truth, picture) / samples.len() as f64;
            let names = stage.model_names_by_id()?;
            for (name, pixels) in pixels_by_model(picture, &names) {
                ModelCoverage::named(&mut models, name).pixels += pixels;
            }
            for (name, pixels) in pixels_by_model(&truth, &names) {
                ModelCoverage::named(&mut models, name).full_detail_pixels += pixels;
            }
        }
        let models: Vec<ModelCoverage> = models.into_values().collect();
        let pixels: u64 = models.iter().map(|model| model.pixels).sum();
        let full_detail_pixels: u64 = models.iter().map(|model| model.full_detail_pixels).sum();
        let coverage = if full_detail_pixels == 0 { 1.0 } else { pixels as f64 / full_detail_pixels as f64 };
        Ok(Self { frames: samples.len(), coverage, flip, against_full_detail, models })
    }
}

impl ModelCoverage {
    /// Its entry in `models`, which is made if there is none.
    fn named<'a>(models: &'a mut BTreeMap<String, Self>, name: &str) -> &'a mut Self {
        models.entry(name.into()).or_insert_with(|| Self { name: name.into(), ..Self::default() })
    }

    fn percent(&self) -> f64 {
        100.0 * self.pixels as f64 / self.full_detail_pixels as f64
    }
}

fn pixels_by_model<'a>(picture: &Picture, names_by_id: &HashMap<u32, &'a str>) -> BTreeMap<&'a str, u64> {
    let mut pixels = BTreeMap::new();
    for run in picture.ids.chunk_by(u32::eq).filter(|run| run[0] != 0) {
        let name = names_by_id.get(&run[0]).copied().unwrap_or_default();
        *pixels.entry(name).or_default() += run.len() as u64;
    }
    pixels
}

fn mean_flip(truth: &Picture, picture: &Picture) -> f64 {
    if truth.colors == picture.colors {
        return 0.0;
    }
    let image = |picture: &Picture| FlipImageRgb8::with_data(picture.size[0], picture.size[1], &output::rgb(picture));
    let errors = nv_flip::flip(image(truth), image(picture), PIXELS_PER_DEGREE).to_vec();
    errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64
}

impl std::fmt::Display for Loss {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let percent = 100.0 * self.coverage;
        write!(out, "the picture: {percent:.1}% of full detail's coverage is kept, mean FLIP {:.4}", self.flip)?;
        let large = self.models.iter().filter(|model| model.full_detail_pixels >= LEAST_PIXELS);
        if let Some(least) = large.min_by(|first, second| first.percent().total_cmp(&second.percent())) {
            write!(out, "; \"{}\" keeps least, {:.1}%", printable(&least.name), least.percent())?;
        }
        if !self.against_full_detail {
            write!(out, "; full detail did not fit, so more may be lost")?;
        }
        writeln!(out)
    }
}
