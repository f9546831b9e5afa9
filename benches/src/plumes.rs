//! What plumes cost, against an empty sky.

use anyhow::Result;
use glam::DVec3;
use gleaner::measure::Run;
use gleaner::{Camera, Mount, Plume, Renderer, Settings, Transform, World};

use crate::meters::{self, pass_ms};
use crate::table::{heading, ms, row};

const NOZZLES_IN_A_ROW: u32 = 100;
const METRES_APART: f64 = 20.0;
const FULL_REHEAT: f32 = 1.1;
const FRAMES_ON_SOFTWARE: u32 = 5;
/// Small pictures of far plumes are quick on any driver.
const FRAMES_OF_STILL_NOZZLES: usize = 200;
/// From here, side on, one plume fills the frame.
const FILLING_METRES: f64 = 6.0;

pub fn tables(renderer: &mut Renderer) -> Result<()> {
    still_nozzles(renderer)?;
    println!();
    one_afterburner(renderer)
}

/// They blow along +Z, and the first is at the origin.
fn nozzles(count: u32) -> Result<World> {
    let mut world = World::new();
    for index in 0..count {
        let place = DVec3::new(f64::from(index % NOZZLES_IN_A_ROW), f64::from(index / NOZZLES_IN_A_ROW), 0.0);
        world.add_nozzle(Mount::at(Transform::at(place * METRES_APART)), Plume::default(), FULL_REHEAT)?;
    }
    Ok(world)
}

fn still_nozzles(renderer: &mut Renderer) -> Result<()> {
    let from_afar = Camera::look_at(DVec3::new(1000.0, 1000.0, 4000.0), DVec3::new(1000.0, 1000.0, 0.0));
    let mut settings = Settings::default();
    settings.size = [320, 180];
    heading(["Still nozzles, at 320 × 180", "Main thread", "Bytes uploaded"]);
    for count in [10, 10_000] {
        let run = Run::still(renderer, &mut nozzles(count)?, &from_afar, &settings, FRAMES_OF_STILL_NOZZLES)?;
        row(&count.to_string(), [ms(run.cpu().median), run.last().instance_upload_bytes.to_string()]);
    }
    Ok(())
}

fn one_afterburner(renderer: &mut Renderer) -> Result<()> {
    let mut world = nozzles(1)?;
    let jet = world.snapshot(0.0).jets().values()[0];
    let middle = DVec3::Z * f64::from(jet.span) * 0.55;
    let side_on = |distance: f64| Camera::look_at(middle + DVec3::X * distance, middle);
    // From the side the hull's outline is its length times the sum of its end radii, and it lies across the frame.
    let outline_area = f64::from(jet.span * (jet.hull[0] + jet.hull[1]));
    let astern = Camera::look_at(DVec3::new(2.0, 1.0, 14.0), DVec3::new(0.0, 0.0, 4.0));

    let default = Settings::default();
    let mut half_resolution = Settings::default();
    half_resolution.plumes.half_resolution = true;
    let frames = meters::frames(renderer, FRAMES_ON_SOFTWARE) as usize;
    let mut cost = |camera: Camera, settings: &Settings| -> Result<Cost> {
        Ok(Cost::of(&Run::still(renderer, &mut world, &camera, settings, frames)?))
    };

    heading(["One afterburner", "Plume pass", "With compositing"]);
    let close = cost(astern, &default)?;
    row("Close astern", close.cells());
    row("Close astern, at half resolution", cost(astern, &half_resolution)?.cells_against(&close));
    let third = cost(side_on(distance_to_frame(3.0 * outline_area)), &default)?;
    row("Side on, its hull covering a third of the frame", third.cells());
    row("Side on, filling the frame", cost(side_on(FILLING_METRES), &default)?.cells_against(&third));
    Ok(())
}

/// From where a 16:9 picture at 60° holds this many square metres.
fn distance_to_frame(area: f64) -> f64 {
    let height = (area / (16.0 / 9.0)).sqrt();
    height / (2.0 * 30f64.to_radians().tan())
}

struct Cost {
    plumes_ms: f64,
    with_compositing_ms: f64,
}

impl Cost {
    fn of(run: &Run) -> Self {
        let plumes_ms = pass_ms(run, "plumes");
        Self { plumes_ms, with_compositing_ms: plumes_ms + pass_ms(run, "composite") }
    }

    fn cells(&self) -> [String; 2] {
        [ms(self.plumes_ms), ms(self.with_compositing_ms)]
    }

    fn cells_against(&self, baseline: &Self) -> [String; 2] {
        let cell = |own_ms: f64, baseline_ms: f64| format!("{} ({:.2}×)", ms(own_ms), own_ms / baseline_ms);
        [cell(self.plumes_ms, baseline.plumes_ms), cell(self.with_compositing_ms, baseline.with_compositing_ms)]
    }
}
