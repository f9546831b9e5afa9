//! `gleaner hotspots`: a map of what a frame costs, over a grid of viewpoints.

use std::f64::consts::TAU;

use anyhow::Result;
use glam::{DVec2, DVec3, Vec3Swizzles};
use gleaner::Renderer;
use gleaner::measure::Run;
use serde::Serialize;
use serde_json::json;

use super::shortfalls::warn_of_shortfalls;
use crate::cli::HotspotsArgs;
use crate::costs::FrameCosts;
use crate::output::{self, Outputs};
use crate::plot::page::Page;
use crate::plot::{HeatCell, HeatMap, figure};
use crate::report;
use crate::stage::Stage;
use crate::terminal::{self, grouped};

/// The slowest viewpoints that are listed, and the dearest models that the report has for each viewpoint.
const LISTED: usize = 5;
/// From the eye to its target, in metres.
const GAZE: f64 = 100.0;
const COLUMNS: [&str; 5] = ["dearest model", "frame ms", "instances", "triangles", "view"];

/// The slowest view from one place.
#[derive(Clone, Serialize)]
struct Viewpoint {
    camera: Vec<f64>,
    /// For any command that draws.
    options: String,
    frame_ms: f64,
    instances: u64,
    triangles: u64,
    models: FrameCosts,
}

/// Squares that cover an area of the ground, with a viewpoint in the middle of each.
struct Grid {
    corner: DVec2,
    spacing: DVec2,
    columns: usize,
    rows: usize,
}

impl Grid {
    fn new([min, max]: [DVec2; 2], along_longer_side: u32) -> Self {
        let size = max - min;
        let counts = (size / size.max_element().max(1e-9) * f64::from(along_longer_side)).round().max(DVec2::ONE);
        Self { corner: min, spacing: size / counts, columns: counts.x as usize, rows: counts.y as usize }
    }

    /// Row after row, from the north-west.
    fn places(&self) -> Vec<DVec2> {
        let square = |index: usize| DVec2::new((index % self.columns) as f64, (index / self.columns) as f64);
        (0..self.columns * self.rows).map(|index| self.corner + (square(index) + 0.5) * self.spacing).collect()
    }
}

pub fn hotspots(args: &HotspotsArgs) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add("--json", &args.json)?;
    outputs.add("--html", &args.html)?;
    outputs.protect(args.draw.named_files())?;
    let (mut stage, mut renderer) = Stage::offscreen(&args.draw, &outputs)?;
    let [min, max] = stage.scene.bounds();
    let grid = Grid::new(args.area.unwrap_or([min.xz(), max.xz()]), args.grid);
    let places = grid.places();
    let mut collider = stage.scene.collider();
    let mut viewpoints = Vec::new();
    for place in terminal::bar("places", places.len()).wrap_iter(places.into_iter()) {
        // The ground is the first surface from below, so that no viewpoint stands on a roof or a tree.
        let below = DVec3::new(place.x, min.y - 1.0, place.y);
        let ground = collider.cast(below, DVec3::Y, max.y - below.y)?.map_or(min.y, |rise| below.y + rise);
        let eye = below.with_y(ground + f64::from(args.eye_height));
        viewpoints.extend(slowest_view(args, &mut stage, &mut renderer, eye)?);
    }
    let mut slowest = viewpoints.clone();
    slowest.sort_by(|first, second| second.frame_ms.total_cmp(&first.frame_ms));
    let median_ms = slowest[slowest.len() / 2].frame_ms;
    slowest.truncate(LISTED);

    let device = renderer.device();
    let summary =
        format!("{} viewpoints on {}; the median one takes {} ms.", viewpoints.len(), device.name, figure(median_ms));
    let table = terminal::columns([COLUMNS.map(String::from)].into_iter().chain(slowest.iter().map(row)));
    terminal::print(&format!("{summary} The slowest:\n{table}"))?;
    if let Some(path) = &args.html {
        let mut page = Page::new("Gleaner hot spots");
        page.paragraph(&format!("{}: {summary}", args.draw.scene.path.display()));
        stage.warnings.iter().for_each(|warning| page.warning(warning));
        page.plot(&map(&grid, &viewpoints));
        page.table(COLUMNS, slowest.iter().map(row));
        output::write(path, page.finish().as_bytes())?;
    }
    let Some(path) = &args.json else { return Ok(()) };
    let figures = json!({
        "grid": {"columns": grid.columns, "rows": grid.rows, "corner": grid.corner, "spacing": grid.spacing},
        "hot_spots": slowest,
        "viewpoints": viewpoints,
    });
    output::write_json(path, &report::joined(report::heading(&stage, &renderer), figures))
}

fn slowest_view(
    args: &HotspotsArgs,
    stage: &mut Stage,
    renderer: &mut Renderer,
    eye: DVec3,
) -> Result<Option<Viewpoint>> {
    let mut views = Vec::new();
    stage.settings.count_models = true;
    for direction in 0..args.directions {
        let heading = DVec2::from_angle(TAU * f64::from(direction) / f64::from(args.directions)) * GAZE;
        stage.camera.eye = eye;
        stage.camera.target = eye + DVec3::new(heading.x, 0.0, heading.y);
        stage.settle(|_| {})?;
        let run = Run::still(renderer, &mut stage.scene.world, &stage.camera, &stage.settings, args.frames as usize)?;
        warn_of_shortfalls(stage, &run.stats)?;
        let mut models = FrameCosts::of_last_frame(renderer, &stage.scene.world)?;
        let total = models.total();
        models.0.truncate(LISTED);
        views.push(Viewpoint {
            camera: report::eye_and_target(&stage.camera),
            options: report::camera_options(&stage.camera),
            frame_ms: run.frame().median,
            instances: total.instances,
            triangles: total.triangles,
            models,
        });
    }
    Ok(views.into_iter().max_by(|first, second| first.frame_ms.total_cmp(&second.frame_ms)))
}

fn row(viewpoint: &Viewpoint) -> [String; COLUMNS.len()] {
    let Viewpoint { options, frame_ms, instances, triangles, models, .. } = viewpoint;
    let dearest = models.0.first().map(|model| model.name.clone()).unwrap_or_default();
    [dearest, figure(*frame_ms), grouped(*instances), grouped(*triangles), options.clone()]
}

fn map(grid: &Grid, viewpoints: &[Viewpoint]) -> String {
    let cell = |viewpoint: &Viewpoint| {
        let [dearest, frame_ms, _, triangles, options] = row(viewpoint);
        let tooltip = format!("{frame_ms} ms, {triangles} triangles, mostly {dearest}\n{options}");
        HeatCell { value: viewpoint.frame_ms, tooltip }
    };
    let caption = format!("North (−Z) is up, and a square is {} m wide.", figure(grid.spacing.x));
    let cells = viewpoints.iter().map(cell).collect();
    HeatMap { title: "The slowest frame from each place, in ms", caption: &caption, columns: grid.columns, cells }.svg()
}
