//! What distance limits and LOD give up on purpose: the reference against full detail with no limit.

use std::collections::BTreeMap;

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
/// With fewer, a model's share is mostly noise.
const LEAST_PIXELS: u64 = 500;

/// One frame of the reference.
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

#[derive(Serialize)]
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
        let mut whole = true;
        let mut pixels = BTreeMap::<String, [u64; 2]>::new();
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
            let (truth, stats) = renderer.capture_aside(&mut stage.scene.world, camera, &full)?;
            whole &= !stats.overflow && stage.scene.memory_horizon().is_none();
            flip += mean_flip(&truth, picture) / samples.len() as f64;
            let models = super::models_by_id(&stage.scene.world)?;
            for (side, ids) in [&picture.ids, &truth.ids].into_iter().enumerate() {
                for run in ids.chunk_by(u32::eq).filter(|run| run[0] != 0) {
                    pixels.entry(models.get(&run[0]).copied().unwrap_or_default().into()).or_default()[side] +=
                        run.len() as u64;
                }
            }
        }
        let [covered, truly] = [0, 1].map(|side| pixels.values().map(|counts| counts[side]).sum::<u64>());
        let models = pixels.into_iter().map(|(name, [pixels, full_detail_pixels])| ModelCoverage {
            name,
            pixels,
            full_detail_pixels,
        });
        let coverage = if truly == 0 { 1.0 } else { covered as f64 / truly as f64 };
        Ok(Self { frames: samples.len(), coverage, flip, against_full_detail: whole, models: models.collect() })
    }
}

fn mean_flip(truth: &Picture, picture: &Picture) -> f64 {
    if truth.colors == picture.colors {
        return 0.0;
    }
    let [truth, picture] =
        [truth, picture].map(|one| FlipImageRgb8::with_data(one.size[0], one.size[1], &output::rgb(one)));
    let errors = nv_flip::flip(truth, picture, PIXELS_PER_DEGREE).to_vec();
    errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64
}

impl std::fmt::Display for Loss {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "distance and LOD: {:.1}% of full detail's coverage is kept, mean FLIP {:.4}",
            100.0 * self.coverage,
            self.flip
        )?;
        let share = |model: &ModelCoverage| 100.0 * model.pixels as f64 / model.full_detail_pixels as f64;
        let large = self.models.iter().filter(|model| model.full_detail_pixels >= LEAST_PIXELS);
        if let Some(least) = large.min_by(|a, b| share(a).total_cmp(&share(b))) {
            write!(out, "; \"{}\" keeps least, {:.1}%", printable(&least.name), share(least))?;
        }
        writeln!(
            out,
            "{}",
            if self.against_full_detail { "" } else { "; full detail did not fit, so more may be lost" }
        )
    }
}
