//! Scales the picture to the size that was asked for, and draws the canvas over it.

use gleaner_gpu::{Graph, Image, Over};
use gleaner_shaders::post::Output;

use super::canvas::{self, Canvas, CanvasImage};
use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::view::area;

const PASS: &str = "output";

/// If there is neither to do, it returns `picture` as it is.
pub(crate) fn output(
    graph: &mut Graph,
    picture: ColorBuffer,
    size: [u32; 2],
    canvas: &Canvas,
    state: &mut CanvasImage,
) -> Result<ColorBuffer> {
    let canvas = canvas::draw(graph, PASS, canvas, size, state)?;
    if canvas.is_none() && picture.size == size {
        return Ok(picture);
    }
    let scaled = ColorBuffer { pixels: graph.buffer("output", area(size))?, size, bgra: picture.bgra };
    let pass = Output {
        picture: picture.pixels.read(),
        picture_size: picture.size,
        scaled: scaled.write(),
        size,
        has_canvas: canvas.is_some(),
        canvas: canvas.as_ref().map(Image::sampled).unwrap_or_default(),
    };
    graph.compute(PASS, Over::grid(size), &pass)?;
    Ok(scaled)
}
