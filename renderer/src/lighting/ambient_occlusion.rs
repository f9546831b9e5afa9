//! Finds, at half size, how much of the sky each point sees.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_shaders::lighting::AmbientOcclusion;

use crate::error::Result;
use crate::request::Request;
use crate::view::{area, shrunk};
use crate::visibility::Seen;

/// `None` if the settings have it off.
pub(crate) fn ambient_occlusion(graph: &mut Graph, request: &Request, seen: &Seen) -> Result<Option<Buffer<u32>>> {
    if !request.settings.ambient_occlusion {
        return Ok(None);
    }
    let size = shrunk(seen.view.size, 2);
    let texels = graph.buffer("openness", area(size))?;
    let pass = AmbientOcclusion { view: seen.view, visibility: seen.visibility.read(), texels: texels.write() };
    graph.compute("ambient occlusion", Over::grid(size), &pass)?;
    Ok(Some(texels))
}
