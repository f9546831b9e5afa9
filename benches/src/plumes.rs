//! What plumes cost, against an empty sky.

use anyhow::Result;
use glam::DVec3;
use gleaner::measure::Run;
use gleaner::{Camera, Mount, Plume, Renderer, Settings, Transform, World};

use crate::{heading, ms, pass_ms, row};

/// In rows of 100, 20 m apart, blowing along +Z. The first is at the origin.
fn nozzles(count: u32) -> Result<World> {
    let mut world = World::new();
    for place in (0..count).map(|i| DVec3::new(f64::from(i % 100), f64::from(i / 100), 0.0) * 20.0) {
        world.add_nozzle(Mount::at(Transform::at(place)), Plume::default(), 1.1)?;
    }
    Ok(world)
}

pub fn tables(renderer: &mut Renderer) -> Result<()> {
    let frames = if renderer.device().kind == "software" { 5 } else { 200 };
    let mut settings = Settings::default();
    let far = Camera::look_at(DVec3::new(1000.0, 1000.0, 4000.0), DVec3::new(1000.0, 1000.0, 0.0));
    settings.size = [320, 180];
    heading(["Still nozzles, at 320 × 180", "Main thread", "Bytes uploaded"]);
    for count in [10, 10_000] {
        let run = Run::still(renderer, &mut nozzles(count)?, &far, &settings, 200)?;
        row(&count.to_string(), [ms(run.cpu().median), run.last().instance_upload_bytes.to_string()]);
    }

    let mut world = nozzles(1)?;
    let mut time = |camera: &Camera, change: fn(&mut Settings)| {
        let mut settings = Settings::default();
        change(&mut settings);
        Run::still(renderer, &mut world, camera, &settings, frames)
    };
    println!();
    heading(["One afterburner", "Plume pass", "With compositing"]);
    let mut compare = |names: [&str; 2], cameras: [Camera; 2], change: fn(&mut Settings)| -> Result<()> {
        let runs = [time(&cameras[0], |_| {})?, time(&cameras[1], change)?];
        let [first, second] =
            runs.map(|run| [pass_ms(&run, "plumes"), pass_ms(&run, "plumes") + pass_ms(&run, "composite")]);
        row(names[0], first.map(ms));
        row(names[1], [0, 1].map(|i| format!("{} ({:.2}×)", ms(second[i]), second[i] / first[i])));
        Ok(())
    };
    let astern = Camera::look_at(DVec3::new(2.0, 1.0, 14.0), DVec3::new(0.0, 0.0, 4.0));
    compare(["Close astern", "Close astern, at half resolution"], [astern; 2], |settings| {
        settings.plumes.half_resolution = true
    })?;
    // From the side the hull's outline is its length times the sum of its end radii, and it lies across the frame.
    let jet = nozzles(1)?.snapshot(0.0).jets().values()[0];
    let area = f64::from(jet.span * (jet.hull[0] + jet.hull[1]));
    let middle = DVec3::Z * f64::from(jet.span) * 0.55;
    let third = (area * 3.0 / (16.0 / 9.0)).sqrt() / (2.0 * 30f64.to_radians().tan());
    let cameras = [third, 6.0].map(|distance| Camera::look_at(middle + DVec3::X * distance, middle));
    compare(["Side on, its hull covering a third of the frame", "Side on, filling the frame"], cameras, |_| {})
}
