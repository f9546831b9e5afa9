//! A picture on the GPU.

use gleaner_gpu::{Buffer, Graph};
use gleaner_shaders::common::ColorTarget;

use crate::error::Result;
use crate::request::Request;
use crate::view::area;

/// Four sRGB bytes for each pixel, row after row from the top.
#[derive(Clone)]
pub(crate) struct ColorBuffer {
    pub pixels: Buffer<u32>,
    pub size: [u32; 2],
    pub bgra: bool,
}

impl ColorBuffer {
    /// Of the size that the frame is drawn at. Its pixels start undefined.
    pub fn new(graph: &mut Graph, request: &Request) -> Result<Self> {
        let size = request.view.size;
        Ok(Self { pixels: graph.buffer("picture", area(size))?, size, bgra: request.bgra })
    }

    /// As the parameter of a pass that writes it.
    pub fn write(&self) -> ColorTarget {
        ColorTarget { pixels: self.pixels.write(), bgra: self.bgra }
    }
}
