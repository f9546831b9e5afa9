//! Frame time, main-thread time and memory as a map is tiled.

use anyhow::Result;
use gleaner::measure::Run;
use gleaner::{Renderer, RendererOptions, Settings};

use crate::map::Map;
use crate::table::{frame_times_against, heading, ms, row};

/// The map at one tile count.
#[derive(Clone)]
struct Measured {
    /// One from each camera.
    runs: Vec<Run>,
    instances: u64,
    gpu_bytes: u64,
}

/// Ratios, and the memory that each instance adds, are against the first of `tiles`.
pub fn table(map: &Map, tiles: &[u32]) -> Result<()> {
    heading(map.columns("`--tile`").chain(["Instances", "Main thread", "GPU bytes an instance"]));
    let mut first = None;
    for &tile in tiles {
        let measured = Measured::at(map, tile)?;
        let baseline = first.get_or_insert_with(|| measured.clone());
        row(&tile.to_string(), measured.cells(baseline));
    }
    Ok(())
}

impl Measured {
    /// With a renderer of its own, which holds no memory from another size.
    fn at(map: &Map, tile: u32) -> Result<Self> {
        let mut world = map.load(tile)?;
        let mut renderer = Renderer::new(&RendererOptions::default())?;
        let runs = map.time(&mut renderer, &mut world, &Settings::default())?;
        Ok(Self { runs, instances: world.instance_count(), gpu_bytes: renderer.gpu_bytes() })
    }

    fn cells(&self, baseline: &Self) -> Vec<String> {
        let added_bytes = self.gpu_bytes.saturating_sub(baseline.gpu_bytes);
        let added_instances = self.instances.saturating_sub(baseline.instances);
        let main_thread_ms = self.runs.iter().map(|run| run.cpu().median).fold(0.0, f64::max);
        let mut cells = frame_times_against(&self.runs, &baseline.runs);
        cells.push(self.instances.to_string());
        cells.push(ms(main_thread_ms));
        cells.push(added_bytes.checked_div(added_instances).map_or(String::new(), |bytes| bytes.to_string()));
        cells
    }
}
