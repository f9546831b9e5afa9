//! In place of shading, shows how each pixel came to be drawn.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout as layout;
use gleaner_shaders as shaders;

use super::costs::CostCounters;
use crate::color_buffer::ColorBuffer;
use crate::error::Result;
use crate::request::Request;
use crate::residency::GpuScene;
use crate::settings::Diagram;
use crate::visibility::Seen;

pub(crate) fn draw_diagram(
    graph: &mut Graph,
    request: &Request,
    scene: &GpuScene,
    seen: &Seen,
    costs: Option<&CostCounters>,
    diagram: Diagram,
) -> Result<ColorBuffer> {
    let picture = ColorBuffer::new(graph, request)?;
    let pass = shaders::lab::Diagram {
        view: seen.view,
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        tally: seen.tally.as_ref().map(Buffer::read).unwrap_or_default(),
        pyramid: seen.pyramid[1].clone(),
        slot_models: scene.buffers.models.clone(),
        owners: costs.map(|costs| costs.owners.read()).unwrap_or_default(),
        model_counts: costs.map(|costs| costs.counts.read()).unwrap_or_default(),
        picture: picture.write(),
        kind: match diagram {
            Diagram::Lod => layout::DIAGRAM_LOD,
            Diagram::Clusters => layout::DIAGRAM_CLUSTERS,
            Diagram::Chunks => layout::DIAGRAM_CHUNKS,
            Diagram::Overdraw => layout::DIAGRAM_OVERDRAW,
            Diagram::Rasteriser => layout::DIAGRAM_RASTERISER,
            Diagram::Pyramid => layout::DIAGRAM_PYRAMID,
            Diagram::Cost => layout::DIAGRAM_COST,
        },
    };
    graph.compute("diagram", Over::grid(picture.size), &pass)?;
    Ok(picture)
}
