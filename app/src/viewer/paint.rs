//! Hands what egui has laid out to the renderer's canvas.

use std::sync::Arc;

use egui::epaint::{ImageData, ImageDelta, Primitive};
use gleaner_layout::CanvasVertex;
use gleaner_renderer::Canvas;

/// The only texture is the font atlas.
pub fn paint(context: &egui::Context, mut output: egui::FullOutput, canvas: &mut Canvas) {
    for delta in output.textures_delta.set.values().flatten() {
        update_atlas(canvas, delta);
    }
    output.textures_delta.clear();
    let scale = output.pixels_per_point;
    let atlas_width = canvas.width as f32;
    let atlas_height = canvas.image.len() as f32 / atlas_width;
    canvas.vertices.clear();
    for clipped in context.tessellate(output.shapes, scale) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        let clip = clipped.clip_rect * scale;
        for &index in &mesh.indices {
            let vertex = mesh.vertices[index as usize];
            canvas.vertices.push(CanvasVertex {
                position: (vertex.pos * scale).into(),
                texel: [vertex.uv.x * atlas_width, vertex.uv.y * atlas_height],
                clip: [clip.min.x, clip.min.y, clip.max.x, clip.max.y],
                color: u32::from_le_bytes(vertex.color.to_array()),
            });
        }
    }
}

/// A delta with no position replaces the whole atlas.
fn update_atlas(canvas: &mut Canvas, delta: &ImageDelta) {
    let ImageData::Color(patch) = &delta.image;
    if delta.pos.is_none() {
        canvas.image = Arc::new(vec![[0; 4]; patch.pixels.len()]);
        canvas.width = patch.width() as u32;
    }
    let [left, top] = delta.pos.unwrap_or_default();
    let atlas_rows = Arc::make_mut(&mut canvas.image).chunks_mut(canvas.width as usize).skip(top);
    let patch_rows = patch.pixels.chunks(patch.width().max(1));
    for (atlas_row, patch_row) in atlas_rows.zip(patch_rows) {
        for (texel, color) in atlas_row[left..].iter_mut().zip(patch_row) {
            *texel = color.to_array();
        }
    }
}
