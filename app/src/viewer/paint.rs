//! Hands what egui has laid out to the renderer's canvas.

use std::sync::Arc;

use egui::epaint::{ImageData, Primitive};
use gleaner_layout::CanvasVertex;
use gleaner_renderer::Canvas;

/// The only texture is the font atlas.
pub fn paint(context: &egui::Context, mut output: egui::FullOutput, canvas: &mut Canvas) {
    for delta in output.textures_delta.set.values().flatten() {
        let ImageData::Color(patch) = &delta.image;
        if delta.pos.is_none() {
            canvas.image = Arc::new(vec![[0; 4]; patch.pixels.len()]);
            canvas.width = patch.size[0] as u32;
        }
        let image = Arc::make_mut(&mut canvas.image);
        let [left, top] = delta.pos.unwrap_or_default();
        for (row, colors) in
            image.chunks_mut(canvas.width as usize).skip(top).zip(patch.pixels.chunks(patch.size[0].max(1)))
        {
            row[left..].iter_mut().zip(colors).for_each(|(texel, color)| *texel = color.to_array());
        }
    }
    output.textures_delta.clear();
    let scale = output.pixels_per_point;
    let width = canvas.width as f32;
    let height = canvas.image.len() as f32 / width;
    canvas.vertices.clear();
    for clipped in context.tessellate(output.shapes, scale) {
        let (Primitive::Mesh(mesh), clip) = (clipped.primitive, clipped.clip_rect * scale) else { continue };
        canvas.vertices.extend(mesh.indices.iter().map(|&index| mesh.vertices[index as usize]).map(|vertex| {
            CanvasVertex {
                position: (vertex.pos * scale).into(),
                texel: [vertex.uv.x * width, vertex.uv.y * height],
                clip: [clip.min.x, clip.min.y, clip.max.x, clip.max.y],
                color: u32::from_le_bytes(vertex.color.to_array()),
            }
        }));
    }
}
