//! The panels that change how a frame is drawn.

use clap::ValueEnum;
use egui::{ComboBox, Slider, SliderClamping, Ui};
use gleaner::{DeviceInfo, Diagram, PlumeSettings, Preset, Raster, ToneMap};

use crate::cli::Test;
use crate::game::CameraMode;
use crate::quality::{Effect, FRAME_TIMES_MS, Quality};
use crate::stage::Stage;
use crate::strategies;
use crate::viewer::input::Action;
use crate::viewer::state::Shown;

/// The target that ticking its box gives: 60 frames a second, with a little to spare.
const FIRST_FRAME_TIME_MS: f32 = 16.0;

fn choice<T: PartialEq, N: Into<String>>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> N,
) {
    ComboBox::from_label(label).selected_text(name(value).into()).show_ui(ui, |ui| {
        for option in all {
            let text: String = name(&option).into();
            ui.selectable_value(value, option, text);
        }
    });
}

/// It leaves alone a value that the command line set beyond its ends.
fn slider(ui: &mut Ui, label: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) -> bool {
    ui.add(Slider::new(value, range).clamping(SliderClamping::Edits).text(label)).changed()
}

pub fn quality(ui: &mut Ui, quality: &mut Quality) {
    choice(ui, "Preset", &mut quality.preset, Preset::ALL.iter().copied(), |preset| preset.name());
    slider(ui, "Render scale", &mut quality.render_scale, 0.1..=2.0);
    frame_time(ui, &mut quality.frame_time_ms);
    slider(ui, "LOD error", &mut quality.lod_error, 0.0..=8.0);
    choice(ui, "Shadow maps", &mut quality.shadow_size, [256, 512, 1024, 2048, 4096], u32::to_string);
    for &effect in Effect::value_variants() {
        let mut on = quality.has(effect);
        let name = effect.to_possible_value().unwrap_or_default();
        ui.checkbox(&mut on, name.get_name().replace('-', " "));
        if on {
            quality.off.remove(&effect);
        } else {
            quality.off.insert(effect);
        }
    }
    let plume_qualities = PlumeSettings::QUALITIES.iter().map(|&name| name.into());
    choice(ui, "Plumes", &mut quality.plume_quality, plume_qualities, String::clone);
    ui.checkbox(&mut quality.plume_half_resolution, "plumes at half resolution");
    ui.checkbox(&mut quality.vsync, "vsync");
}

fn frame_time(ui: &mut Ui, target_ms: &mut Option<f32>) {
    let mut has_target = target_ms.is_some();
    if ui.checkbox(&mut has_target, "lower the scale to hold a frame time").changed() {
        *target_ms = has_target.then_some(FIRST_FRAME_TIME_MS);
    }
    if let Some(target_ms) = target_ms {
        let slider = Slider::new(target_ms, FRAME_TIMES_MS).logarithmic(true).clamping(SliderClamping::Edits);
        ui.add(slider.suffix(" ms").text("Frame time"));
    }
}

pub fn culling(ui: &mut Ui, Stage { args, settings, .. }: &mut Stage, device: &DeviceInfo) {
    // A file that was named as the strategy is on offer while it is in use.
    let file = Some(args.cull.strategy[0].clone()).filter(|name| strategies::is_file(name));
    let names = strategies::names().into_iter().map(String::from).chain(file);
    choice(ui, "Strategy", &mut args.cull.strategy[0], names, String::clone);
    ui.horizontal_wrapped(|ui| {
        for &test in Test::value_variants() {
            let mut on = !args.cull.cull_off.contains(&test);
            if ui.checkbox(&mut on, test.to_possible_value().unwrap_or_default().get_name()).changed() {
                args.cull.cull_off.retain(|&other| other != test);
                args.cull.cull_off.extend((!on).then_some(test));
            }
        }
    });
    choice(ui, "Rasteriser", &mut args.raster, Raster::available(device), |raster| raster.name());
    let views = [None].into_iter().chain(Diagram::ALL.iter().copied().map(Some));
    choice(ui, "View", &mut args.look.show, views, |view| view.map_or("picture", Diagram::name));
    ui.checkbox(&mut settings.freeze_culling, "freeze culling");
}

pub fn camera(ui: &mut Ui, Shown { stage, pilot, .. }: &mut Shown) {
    ui.horizontal(|ui| {
        for mode in [CameraMode::Fly, CameraMode::Orbit, CameraMode::Walk] {
            ui.selectable_value(&mut pilot.mode, mode, format!("{mode:?}"));
        }
    });
    ui.label(format!("At {:.1}", stage.camera.eye));
    slider(ui, "Field of view", &mut stage.camera.fov_degrees, 10.0..=120.0);
    ui.checkbox(&mut stage.args.debug_camera, "debug camera: no fog, no limit");
    ui.checkbox(&mut stage.args.fog, "fog at any preset");
    let mut sun = stage.scene.world.sun();
    let moved = slider(ui, "Sun's azimuth", &mut sun.azimuth_degrees, -180.0..=360.0)
        | slider(ui, "Sun's height", &mut sun.elevation_degrees, -15.0..=90.0);
    if moved && stage.scene.world.set_sun(sun).is_ok() {
        stage.args.look.sun = Some(sun);
    }
}

/// What is changed here is kept in the options, so that it outlasts a reload.
pub fn look(ui: &mut Ui, Stage { scene, args, .. }: &mut Stage) {
    let mut look = scene.world.look();
    slider(ui, "Exposure", &mut look.exposure, -8.0..=8.0);
    ui.checkbox(&mut look.auto_exposure, "automatic exposure");
    slider(ui, "Haze", &mut look.haze, 0.0..=10.0);
    choice(ui, "Tone map", &mut look.tone_map, ToneMap::ALL.iter().copied(), |curve| curve.name());
    if look != scene.world.look() && scene.world.set_look(look).is_ok() {
        args.look.exposure = Some(look.exposure);
        args.look.auto_exposure = look.auto_exposure;
        args.look.haze = Some(look.haze);
        args.look.tone_map = Some(look.tone_map);
    }
}

pub fn buttons(ui: &mut Ui, actions: &mut Vec<Action>, is_recording: bool) {
    let record = if is_recording { "Stop" } else { "Record" };
    let all = [
        ("Screenshot", Action::Screenshot),
        (record, Action::Record),
        ("Fullscreen", Action::Fullscreen),
        ("Keys (F1)", Action::Help),
    ];
    ui.horizontal(|ui| {
        for (label, action) in all {
            if ui.button(label).clicked() {
                actions.push(action);
            }
        }
    });
}
