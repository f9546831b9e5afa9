//! Blurs the picture's light at several widths, and mixes them.

use gleaner_gpu::{Graph, Image, Over, WorkFormat};
use gleaner_layout::BLOOM_LEVELS;
use gleaner_shaders::post::{BloomBlur, BloomCombine, BloomGather};

use crate::error::Result;
use crate::view::shrunk;

const PASS: &str = "bloom";
/// Of the scattered light, from the narrowest blur to the widest.
const SHARES: [f32; BLOOM_LEVELS as usize] = [0.15, 0.298, 0.193, 0.126, 0.233];

/// Returns the blurred light, at a quarter of the picture's size.
pub(super) fn spread(graph: &mut Graph, radiance: &Image) -> Result<Image> {
    let size = shrunk(radiance.size(), 4);
    let first = graph.image(PASS, WorkFormat::Color, size)?;
    graph.compute(PASS, Over::grid(size), &BloomGather { size, light: radiance.read(), level: first.write() })?;
    let combine = BloomCombine {
        size,
        shares: SHARES,
        second_level: blurred(graph, &first, 2)?.sampled(),
        third_level: blurred(graph, &first, 4)?.sampled(),
        fourth_level: blurred(graph, &first, 8)?.sampled(),
        fifth_level: blurred(graph, &first, 16)?.sampled(),
        first_level: first.write(),
    };
    graph.compute(PASS, Over::grid(size), &combine)?;
    Ok(first)
}

/// A level each of whose texels covers `span` × `span` of those of the `first`.
fn blurred(graph: &mut Graph, first: &Image, span: u32) -> Result<Image> {
    let size = shrunk(first.size(), span);
    let level = graph.image(PASS, WorkFormat::Color, size)?;
    let pass = BloomBlur { size, span, first_level: first.sampled(), level: level.write() };
    graph.compute(PASS, Over::grid(size), &pass)?;
    Ok(level)
}
