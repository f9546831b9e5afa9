//! Holds the renderer to the pictures in `tests/stored/references`.
//!
//! They are drawn by Mesa 22.3's software driver. Mesa 26 draws the same, but for textures and the plumes' noise volume,
//! so pictures with those have a second version in the folder `mesa-26`. A picture must match one of its versions.
//!
//! A picture that differs, or that is not stored yet, fails its test and is written to `target/tmp/references`. If the
//! change is meant, look at the new picture and copy it over the stored one. Then do the same for what still fails on
//! Mesa 26. `./dev test references::` runs these tests on both drivers.
//!
//! `gleaner selftest` carries the demos' pictures, and draws them with the same settings.

mod plate;
pub mod sets;

use std::path::Path;

use gleaner::{Camera, Diagram, Picture, Settings, Strategy, Sun};

use crate::support::*;
use plate::{Deviation, Plate};

const EFFECT_SIZE: [u32; 2] = [96, 64];
const DEMO_SIZE: [u32; 2] = [160, 90];
/// Not 0, so that what moves has left its place.
const SECONDS: f64 = 1.5;

fn stored(name: &str) -> image::ImageResult<Plate> {
    Plate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/references/{name}.png")))
}

/// Compares pictures with the stored ones, and fails only at the end, so that one run writes all that differ.
#[derive(Default)]
struct Review {
    faults: Vec<String>,
}

impl Review {
    fn compare(&mut self, name: &str, picture: &Picture) {
        let plate = Plate::of(picture);
        let versions = [stored(name), stored(&format!("mesa-26/{name}"))];
        let deviations: Vec<Deviation> =
            versions.iter().flatten().map(|version| plate.deviation_from(version)).collect();
        println!("{name}: {deviations:?}");
        if !deviations.iter().any(Deviation::is_rounding) {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("references/{name}.png"));
            plate.write(&path);
            self.faults.push(format!("{}: {deviations:?}", path.display()));
        }
    }

    /// Draws a set with the plain settings after `change`.
    fn draw(&mut self, name: &str, set: &mut Set, change: impl FnOnce(&mut Settings)) {
        self.compare(name, &steady_picture(set, &sets::camera(), &with(&plain(), change)));
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.faults.is_empty(), "these pictures differ from the stored ones: {:#?}", self.faults);
    }
}

fn plain() -> Settings {
    let mut settings = settings(EFFECT_SIZE, 1.0);
    settings.time = SECONDS;
    settings
}

fn with_shadows(settings: &mut Settings) {
    settings.shadow_size = 256;
    settings.shadow_distance = 60.0;
}

/// The second of two pictures, because some diagrams show what the frame before has left to cull against.
fn steady_picture(set: &mut Set, camera: &Camera, settings: &Settings) -> Picture {
    let mut renderer = renderer();
    if settings.diagram.is_some() {
        renderer.settle(&set.world, camera, settings).unwrap();
    }
    renderer.capture(&set.world, camera, settings).unwrap()
}

#[test]
fn the_demos_with_every_effect() {
    let mut review = Review::default();
    for name in ["valley", "arena", "squadron", "riverhurst", "city"] {
        let mut scene = demo(&format!("demo:{name}"));
        scene.animate(SECONDS).unwrap();
        let camera = scene.camera(None, 16.0 / 9.0);
        let mut settings = Settings::full();
        settings.size = DEMO_SIZE;
        settings.time = SECONDS;
        settings.shadow_size = 256;
        review.compare(&format!("demo-{name}"), &draw(&scene.world, &camera, &settings));
    }
    review.finish();
}

#[test]
fn each_effect_alone() {
    let mut review = Review::default();
    let yard = &mut sets::yard();
    review.draw("plain", yard, |_| {});
    review.draw("shadows", yard, with_shadows);
    review.draw("ambient-occlusion", yard, |settings| settings.ambient_occlusion = true);
    review.draw("antialiasing", yard, |settings| settings.antialiasing = true);
    review.draw("bloom", yard, |settings| settings.bloom = true);
    review.draw("atmosphere", yard, |settings| settings.atmosphere = true);
    review.draw("leaf-light", yard, |settings| settings.leaf_light = true);
    review.draw("fog", yard, |settings| settings.fog = true);
    review.draw("wind", yard, |settings| settings.wind = true);
    review.draw("render-scale-half", yard, |settings| settings.render_scale = 0.5);
    review.draw("render-scale-double", yard, |settings| settings.render_scale = 2.0);
    review.finish();
}

#[test]
fn antialiasing_while_the_camera_an_instance_and_the_wind_move() {
    let mut yard = sets::yard();
    let mut camera = sets::camera();
    let mut settings = plain();
    settings.antialiasing = true;
    settings.wind = true;
    let mut renderer = renderer();
    renderer.settle(&yard.world, &camera, &settings).unwrap();
    for step in 1..=4 {
        camera.eye.x += 0.05;
        settings.time += 0.1;
        yard.world.set_transform(yard.handles[sets::CRATE], at([0.15 * f64::from(step) - 1.0, 0.5, 2.0])).unwrap();
        renderer.draw(&yard.world, &camera, &settings).unwrap();
    }
    let mut review = Review::default();
    review.compare("motion", &renderer.last_picture(&yard.world).unwrap());
    review.finish();
}

#[test]
fn each_rasteriser_and_each_strategy() {
    let mut review = Review::default();
    let yard = &mut sets::yard();
    for raster in rasters() {
        review.draw("plain", yard, |settings| settings.raster = raster);
    }
    for strategy in Strategy::ALL {
        review.draw("full-detail", yard, |settings| {
            settings.strategy = strategy.clone();
            settings.lod_error_pixels = 0.0;
        });
    }
    review.finish();
}

#[test]
fn each_diagram() {
    let mut review = Review::default();
    let yard = &mut sets::yard();
    for &diagram in Diagram::ALL {
        review.draw(&format!("diagram-{}", diagram.name()), yard, |settings| settings.diagram = Some(diagram));
    }
    review.finish();
}

#[test]
fn materials_alpha_tests_and_blending() {
    let mut review = Review::default();
    review.draw("finishes", &mut sets::finishes(), |_| {});
    review.draw("textures", &mut sets::textures(), |_| {});
    for raster in rasters() {
        let shadowed = |settings: &mut Settings| {
            with_shadows(settings);
            settings.raster = raster;
        };
        review.draw("alpha-test", &mut sets::lattice(), shadowed);
        review.draw("blending", &mut sets::panes(), shadowed);
    }
    review.finish();
}

#[test]
fn impostors_and_an_assembly() {
    let (picture, stats) = sets::grove().draw_counting(&sets::camera(), &with(&plain(), with_shadows));
    assert!(stats.impostors > 10 && stats.impostors < stats.instances, "{stats:?}");
    let mut review = Review::default();
    review.compare("impostors", &picture);
    review.finish();
}

#[test]
fn plumes_and_fires() {
    let mut review = Review::default();
    let mut plumes = sets::plumes();
    let (picture, stats) = plumes.draw_counting(&sets::camera(), &plain());
    assert_eq!([stats.plumes.near, stats.plumes.mid, stats.plumes.far], [2, 1, 1]);
    review.compare("plumes", &picture);
    review.draw("plumes-half-resolution", &mut plumes, |settings| settings.plumes.half_resolution = true);
    review.draw("fires", &mut sets::fires(), |_| {});
    review.finish();
}

#[test]
fn lamps_at_night_with_glass_and_lacquer() {
    let mut review = Review::default();
    review.draw("lamps", &mut sets::lamps(), with_shadows);
    review.finish();
}

#[test]
fn the_loss_of_any_effect_is_noticed() {
    let plain = stored("plain").unwrap();
    for effect in ["shadows", "ambient-occlusion", "antialiasing", "bloom", "atmosphere", "leaf-light", "fog", "wind"] {
        let deviation = plain.deviation_from(&stored(effect).unwrap());
        assert!(!deviation.is_rounding(), "{effect}: {deviation:?}");
    }
}

#[test]
fn a_change_too_small_to_see_is_noticed() {
    let reference = stored("shadows").unwrap();
    let is_noticed = |change: fn(&mut Set, &mut Camera, &mut Settings)| {
        let mut yard = sets::yard();
        let mut camera = sets::camera();
        let mut settings = with(&plain(), with_shadows);
        change(&mut yard, &mut camera, &mut settings);
        !Plate::of(&yard.draw(&camera, &settings)).deviation_from(&reference).is_rounding()
    };
    assert!(!is_noticed(|_, _, _| {}));
    assert!(is_noticed(|_, camera, _| camera.shift_pixels.y = 0.05));
    assert!(is_noticed(|yard, _, _| yard.world.set_sun(Sun::at(-140.0, 35.2)).unwrap()));
    assert!(is_noticed(|yard, _, _| yard
        .world
        .set_transform(yard.handles[sets::CRATE], at([-1.0, 0.5, 2.01]))
        .unwrap()));
    assert!(is_noticed(|_, _, settings| settings.shadow_distance *= 1.05));
    assert!(is_noticed(|_, _, settings| settings.lod_error_pixels = 1.5));
}
