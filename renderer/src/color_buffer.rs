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
        Self::of_size(graph, request.view.size, request.bgra)
    }

    pub fn of_size(graph: &mut Graph, size: [u32; 2], bgra: bool) -> Result<Self> {
        Ok(Self { pixels: graph.buffer("picture", area(size))?, size, bgra })
    }

    /// As the parameter of a pass that writes it.
    pub fn write(&self) -> ColorTarget {
        ColorTarget { pixels: self.pixels.write(), bgra: self.bgra }
    }
}
