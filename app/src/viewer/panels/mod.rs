//! All that is laid over the picture.

mod contents;
mod controls;
mod figures;

use egui::{Align2, CollapsingHeader, Color32, Context, Grid, ProgressBar, Ui, Window};
use gleaner::Progress;

use super::input::HELP;
use super::loading::Loading;
use super::state::Viewer;

const NOTICE_SECONDS: u64 = 8;
const PANELS_WIDTH: f32 = 290.0;

pub fn show(context: &Context, viewer: &mut Viewer) {
    let fixed = |title: &str, place: Align2, offset: [f32; 2]| {
        Window::new(title).anchor(place, offset).resizable(false).collapsible(false)
    };
    if let Some(shown) = &viewer.shown {
        viewer.hud.show(context, &shown.stage.camera);
    }
    if viewer.shows_panels && viewer.shown.is_some() {
        fixed("Panels", Align2::LEFT_TOP, [8.0, 8.0]).title_bar(false).default_width(PANELS_WIDTH).show(
            context,
            |ui| {
                let height = context.content_rect().height() - 40.0;
                egui::ScrollArea::vertical()
                    .min_scrolled_height(height)
                    .max_height(height)
                    .show(ui, |ui| panels(ui, viewer));
            },
        );
    }
    if viewer.shows_help {
        fixed("Keys", Align2::RIGHT_TOP, [-8.0, 8.0])
            .show(context, |ui| table(ui, "keys", HELP.iter().map(|&(key, effect)| (key, effect.into()))));
    }
    if let Some(loading) = &viewer.loading {
        fixed("Loading", Align2::CENTER_CENTER, [0.0; 2]).show(context, |ui| progress(ui, loading));
    } else if let Some(error) = viewer.error.clone() {
        fixed("Error", Align2::CENTER_TOP, [0.0, 8.0]).show(context, |ui| {
            ui.colored_label(Color32::LIGHT_RED, error);
            if ui.button("Dismiss").clicked() {
                viewer.error = None;
            }
        });
    }
    if let Some(notice) = viewer.notice.as_ref().filter(|notice| notice.since.elapsed().as_secs() < NOTICE_SECONDS) {
        fixed("Notice", Align2::CENTER_BOTTOM, [0.0, -8.0])
            .title_bar(false)
            .interactable(false)
            .show(context, |ui| ui.label(&notice.text));
    }
}

fn progress(ui: &mut Ui, loading: &Loading) {
    let bar = match loading.progress {
        None => ProgressBar::new(0.0).text("opening"),
        Some(Progress { stage, done, total, .. }) => {
            ProgressBar::new(done as f32 / total.max(1) as f32).text(format!("{stage} {done} of {total}"))
        }
    };
    ui.label(&loading.name);
    ui.add(bar.desired_width(280.0));
}

fn panels(ui: &mut Ui, viewer: &mut Viewer) {
    let Viewer { shown: Some(shown), renderer, stats, costs, frame_ms, input, recording, .. } = viewer else { return };
    ui.set_width(PANELS_WIDTH);
    figures::frame_times(ui, frame_ms, stats);
    figures::render_scale(ui, &shown.stage);
    figures::dearest_models(ui, costs);
    let mut section = |title: &str, fill: &mut dyn FnMut(&mut Ui)| _ = CollapsingHeader::new(title).show(ui, fill);
    section("Passes", &mut |ui| figures::passes(ui, stats));
    section("Culling", &mut |ui| {
        figures::funnel(ui, &shown.stage.scene, stats);
        controls::culling(ui, &mut shown.stage, renderer.device());
    });
    section("Streaming and memory", &mut |ui| figures::memory(ui, &shown.stage.scene, renderer, stats));
    section("Lights", &mut |ui| figures::lights(ui, stats));
    section("Plumes", &mut |ui| figures::plumes(ui, stats));
    section("Families and models", &mut |ui| contents::toggles(ui, &mut shown.stage.scene));
    section("Quality", &mut |ui| controls::quality(ui, &mut shown.stage.quality));
    section("Camera and sun", &mut |ui| controls::camera(ui, shown));
    section("Look", &mut |ui| controls::look(ui, &mut shown.stage));
    controls::buttons(ui, &mut input.actions, recording.is_some());
}

fn table<'a>(ui: &mut Ui, name: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    Grid::new(name).striped(true).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.strong(value);
            ui.end_row();
        }
    });
}
