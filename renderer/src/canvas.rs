//! Flat triangles that are drawn over the picture. The viewer's panels are.

use std::sync::Arc;

use gleaner_layout::{CanvasVertex, Look};

use crate::Result;
use crate::gpu::{Commands, Pipelines};
use crate::overlays::Overlays;
use crate::scene::Growing;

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

#[derive(Default)]
pub(crate) struct GpuCanvas {
    pub overlays: Option<Overlays>,
    pub vertex_count: u32,
    image: Growing,
    uploaded: Arc<Vec<[u8; 4]>>,
}

impl GpuCanvas {
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        canvas: &Canvas,
        look: &mut Look,
    ) -> Result<()> {
        let height = (canvas.image.len() as u32).checked_div(canvas.width).unwrap_or(0);
        self.vertex_count = canvas.vertices.len() as u32 / 3 * 3 * height.min(1);
        Overlays::fit(
            &mut self.overlays,
            commands,
            pipelines,
            Some(look.output_size).filter(|_| self.vertex_count > 0),
        )?;
        if self.vertex_count > 0 {
            if !Arc::ptr_eq(&std::mem::replace(&mut self.uploaded, canvas.image.clone()), &canvas.image) {
                self.image.write(commands, &canvas.image)?;
            }
            look.canvas_vertices = commands.stage(bytemuck::cast_slice(&canvas.vertices))?.into();
            (look.canvas_image, look.canvas_size) = (self.image.address(), [canvas.width, height]);
        }
        Ok(())
    }
}
