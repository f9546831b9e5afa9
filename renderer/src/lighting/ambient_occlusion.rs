//! Finds, at half size, how much of the sky each point sees.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_shaders::lighting::AmbientOcclusion;

use crate::error::Result;
use crate::view::{area, shrunk};
use crate::visibility::Seen;

pub(super) fn find(graph: &mut Graph, seen: &Seen) -> Result<Buffer<u32>> {
    let size = shrunk(seen.view.size, 2);
    let texels = graph.buffer("openness", area(size))?;
    let pass = AmbientOcclusion { view: seen.view, visibility: seen.visibility.read(), texels: texels.write() };
    graph.compute("ambient occlusion", Over::grid(size), &pass)?;
    Ok(texels)
}
