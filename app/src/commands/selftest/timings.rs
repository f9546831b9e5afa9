//! How long a demo's frames take, and at what size triangles are best left to the hardware.

use std::fmt;

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{Renderer, Settings};
use serde::Serialize;
use serde_json::{Map, Value};

use super::demo::LoadedDemo;

const GPU_FRAMES: usize = 30;
const SOFTWARE_FRAMES: usize = 3;
/// The largest triangles that compute draws, in pixels of their bounding rectangles.
const COMPUTE_PIXELS: [u32; 5] = [4, 16, 64, 256, 1024];

/// Each time is a median, in milliseconds.
#[derive(Serialize)]
pub struct Timings {
    plain: Frame,
    every_effect: Frame,
    /// Of the plain frame.
    by_compute_pixels: Vec<Split>,
}

#[derive(Serialize)]
struct Frame {
    gpu_ms: f64,
    cpu_ms: f64,
    passes: Map<String, Value>,
}

/// One way to share the triangles between the rasterisers.
#[derive(Serialize)]
struct Split {
    compute_pixels: u32,
    gpu_ms: f64,
}

pub fn measure(renderer: &mut Renderer, demo: &mut LoadedDemo) -> Result<Timings> {
    let frames = if renderer.device().kind == "software" { SOFTWARE_FRAMES } else { GPU_FRAMES };
    let mut time = |settings: &Settings| -> Result<Frame> {
        let run = Run::still(renderer, &mut demo.scene.world, &demo.camera, settings, frames)?;
        let passes = run.passes().into_iter().map(|(name, timing)| (name.into(), timing.median.into())).collect();
        Ok(Frame { gpu_ms: run.gpu().median, cpu_ms: run.cpu().median, passes })
    };
    let mut timings =
        Timings { plain: time(&demo.plain)?, every_effect: time(&demo.full)?, by_compute_pixels: Vec::new() };
    for compute_pixels in COMPUTE_PIXELS {
        let mut settings = demo.plain.clone();
        settings.hybrid_compute_pixels = compute_pixels;
        timings.by_compute_pixels.push(Split { compute_pixels, gpu_ms: time(&settings)?.gpu_ms });
    }
    Ok(timings)
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { plain, every_effect, by_compute_pixels } = self;
        writeln!(
            formatter,
            "  A frame takes {:.2} ms, or {:.2} ms with every effect.",
            plain.gpu_ms, every_effect.gpu_ms
        )?;
        for Split { compute_pixels, gpu_ms } in by_compute_pixels {
            writeln!(
                formatter,
                "  With triangles of up to {compute_pixels:4} pixels in compute, it takes {gpu_ms:.2} ms."
            )?;
        }
        Ok(())
    }
}
