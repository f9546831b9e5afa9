//! Flat triangles that are drawn over the picture. The viewer's panels are.

use std::sync::Arc;

use gleaner_gpu::{Graph, GrowingBuffer, Image, Target, WorkFormat};
use gleaner_layout::CanvasVertex;
use gleaner_shaders as shaders;

use crate::error::Result;

/// Not part of the stable API.
#[derive(Clone, Default)]
pub struct Canvas {
    /// Three for each triangle.
    pub vertices: Vec<CanvasVertex>,
    /// Premultiplied sRGB. It is uploaded again when it is another `Arc`.
    pub image: Arc<Vec<[u8; 4]>>,
    /// Of the image.
    pub width: u32,
}

/// A canvas's image on the GPU.
pub(crate) struct CanvasImage {
    texels: GrowingBuffer<[u8; 4]>,
    uploaded: Arc<Vec<[u8; 4]>>,
}

impl Default for CanvasImage {
    fn default() -> Self {
        Self { texels: GrowingBuffer::new("canvas's image"), uploaded: Arc::default() }
    }
}

/// Draws the canvas into an image of `size`, in a pass called `name`. `None` if it is empty.
pub(super) fn draw(
    graph: &mut Graph,
    name: &'static str,
    canvas: &Canvas,
    size: [u32; 2],
    state: &mut CanvasImage,
) -> Result<Option<Image>> {
    let height = (canvas.image.len() as u32).checked_div(canvas.width).unwrap_or(0);
    let vertex_count = canvas.vertices.len() as u32 / 3 * 3;
    if height == 0 || vertex_count == 0 {
        return Ok(None);
    }
    if !Arc::ptr_eq(&state.uploaded, &canvas.image) {
        state.texels.replace(graph, name, &canvas.image)?;
        state.uploaded = canvas.image.clone();
    }
    let pass = shaders::post::Canvas {
        vertices: graph.stage("canvas's vertices", &canvas.vertices)?.read(),
        image: state.texels.read().cast(),
        image_size: [canvas.width, height],
        output_size: size,
    };
    let drawn = graph.image("canvas", WorkFormat::Color, size)?;
    graph.render(name, Target::Blended(&drawn), |rendering| rendering.draw(vertex_count, &pass))?;
    Ok(Some(drawn))
}
