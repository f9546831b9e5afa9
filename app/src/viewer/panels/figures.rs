//! The panels that show what a frame cost.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, ProgressBar, Sense, Shape, Ui, pos2, vec2};
use gleaner::{FrameStats, LightCounts, PlumeCounts, Renderer, Scene};
use indicatif::HumanBytes;

use super::table;
use crate::costs::{Cost, FrameCosts};
use crate::stage::Stage;
use crate::terminal::grouped;
use crate::viewer::state::PLOTTED_FRAMES;

pub fn frame_times(ui: &mut Ui, frame_ms: &VecDeque<f32>, stats: &FrameStats) {
    let recent = frame_ms.iter().rev().take(10);
    let mean = recent.clone().sum::<f32>() / recent.len().max(1) as f32;
    let mean_ms = mean.max(0.01);
    let FrameStats { gpu_ms, cpu_ms, lod_error_pixels, .. } = stats;
    ui.strong(format!("{:.0} FPS   GPU {gpu_ms:.1} ms   main thread {cpu_ms:.2} ms", 1e3 / mean_ms));
    plot(ui, frame_ms, 2.0 * mean_ms);
    if stats.overflow {
        ui.colored_label(Color32::YELLOW, format!("A list is full: the LOD error is {lod_error_pixels} pixels"));
    }
}

/// What a frame-time target has made of the render scale.
pub fn render_scale(ui: &mut Ui, Stage { settings, quality, .. }: &Stage) {
    if let Some(target_ms) = quality.frame_time_ms {
        let present = settings.render_scale;
        ui.label(format!("Render scale {present:.2} of {:.2}, for {target_ms:.1} ms", quality.render_scale));
    }
}

fn plot(ui: &mut Ui, frame_ms: &VecDeque<f32>, top_ms: f32) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 40.0), Sense::hover());
    let area = response.rect;
    let point = |(frame, ms): (usize, &f32)| {
        let x = area.left() + area.width() * frame as f32 / PLOTTED_FRAMES as f32;
        let y = area.bottom() - area.height() * (ms / top_ms).min(1.0);
        pos2(x, y)
    };
    painter.rect_filled(area, 2.0, Color32::BLACK);
    painter.add(Shape::line(frame_ms.iter().enumerate().map(point).collect(), (1.0, Color32::LIGHT_GREEN)));
    let label = format!("{top_ms:.1} ms");
    painter.text(area.left_top(), Align2::LEFT_TOP, label, FontId::proportional(10.0), Color32::GRAY);
}

/// Nothing unless the models were counted.
pub fn dearest_models(ui: &mut Ui, costs: &FrameCosts) {
    const LISTED: usize = 10;
    if costs.0.is_empty() {
        return;
    }
    ui.label("From blue for 100 triangles to red for 10 million");
    let line = |cost: Cost| format!("{} in {} instances", grouped(cost.triangles), grouped(cost.instances));
    table(ui, "costs", costs.0.iter().take(LISTED).map(|model| (model.name.as_str(), line(model.cost))));
}

pub fn passes(ui: &mut Ui, stats: &FrameStats) {
    let cost = |ms: f64| format!("{ms:.2} ms, {:.0}%", 100.0 * ms / stats.gpu_ms);
    table(ui, "passes", stats.passes.iter().map(|&(name, ms)| (name, cost(ms))));
}

pub fn funnel(ui: &mut Ui, scene: &Scene, stats: &FrameStats) {
    let funnel = stats.funnel.unwrap_or_default();
    let rows = [
        ("Instances loaded", scene.world.instance_count()),
        ("  in kept chunks", funnel.in_kept_chunks),
        ("  in range", funnel.in_range),
        ("  in the frustum", funnel.in_frustum),
        ("  large enough", funnel.large_enough),
        ("  not occluded", stats.instances),
        ("  of those, impostors", stats.impostors),
        ("Triangles loaded", scene.world.triangle_count()),
        ("  of kept instances, after LOD", funnel.selected_triangles),
        ("  in the frustum, large enough", funnel.framed_triangles),
        ("  not occluded", stats.triangles),
        ("Draw calls", stats.draw_calls.into()),
    ];
    table(ui, "funnel", rows.map(|(name, count)| (name, grouped(count))));
}

pub fn memory(ui: &mut Ui, scene: &Scene, renderer: &Renderer, stats: &FrameStats) {
    let host = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64);
    let rows = [
        ("Device", renderer.device().name.chars().take(28).collect()),
        ("Loaded", format!("{} of {}", grouped(scene.world.instance_count()), grouped(scene.instance_count()))),
        ("Uploaded in a frame", HumanBytes(stats.instance_upload_bytes).to_string()),
        ("GPU memory", HumanBytes(renderer.gpu_bytes()).to_string()),
        ("Host memory", HumanBytes(host).to_string()),
        ("The budget holds", scene.memory_horizon().map_or("all in range".into(), |metres| format!("{metres:.0} m"))),
    ];
    table(ui, "memory", rows);
    residency(ui, scene, stats);
}

/// What the GPU holds of the models that are loaded, against the budget.
fn residency(ui: &mut Ui, scene: &Scene, stats: &FrameStats) {
    let held = stats.residency;
    let used = held.instance_bytes + held.geometry_bytes + held.texture_bytes;
    let of = |part: u64, whole: u64| format!("{} of {}", HumanBytes(part), HumanBytes(whole));
    let share = used as f32 / held.budget_bytes.max(1) as f32;
    ui.add(ProgressBar::new(share).text(format!("Budget: {}", of(used, held.budget_bytes))));
    let rows = [
        ("Held", if held.is_paged { "what is in view" } else { "every page" }.into()),
        ("Geometry resident", of(held.geometry_bytes, held.whole_geometry_bytes)),
        ("Textures resident", of(held.texture_bytes, held.whole_texture_bytes)),
        ("Requests unmet", grouped(stats.missing + scene.missing_parcels())),
    ];
    table(ui, "residency", rows);
    if held.is_short() {
        let error_pixels = held.shortfall.error_pixels;
        let dropped_mips = held.shortfall.dropped_mips;
        let text = format!("The budget is full: {error_pixels:.1} pixels of error, {dropped_mips} mips dropped");
        ui.colored_label(Color32::YELLOW, text);
    }
}

pub fn lights(ui: &mut Ui, stats: &FrameStats) {
    let LightCounts { total, drawn, shadowed, .. } = stats.lights;
    let rows = [("Loaded", total), ("In view", drawn), ("With shadows", shadowed)];
    table(ui, "lights", rows.map(|(name, count)| (name, grouped(count.into()))));
}

pub fn plumes(ui: &mut Ui, stats: &FrameStats) {
    let PlumeCounts { near, mid, far, culled, .. } = stats.plumes;
    let rows = [("Near", near), ("Mid", mid), ("Far", far), ("Culled", culled), ("Fires drawn", stats.fires)];
    table(ui, "plumes", rows.map(|(name, count)| (name, grouped(count.into()))));
}
