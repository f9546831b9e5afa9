//! The far field: draws the proxies that stand for instances beyond their models' ranges, and finds their shadows.
//!
//! A proxy is drawn as *darts*, each of which is one pixel of the visibility buffer.

mod canopy;
mod copy;

use gleaner_gpu::{Graph, List, ListSize, Over};
use gleaner_layout::{BLOCK_LANES, Volley};
use gleaner_shaders::far_field::{CullProxies, Proxies, ThrowDarts};

use crate::error::Result;
use crate::visibility::sizes::ONE_INVOCATION_EACH;
use crate::visibility::{ListScale, Seen};
pub(crate) use canopy::CanopyMap;
pub(crate) use copy::FarFieldCopy;

const PASS: &str = "far field";
const VOLLEYS: ListSize = ListSize { contents: "volleys of darts", initial: 1 << 19, limit: 64_000_000 };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Darts {
    volleys: List<Volley>,
}

impl Darts {
    pub fn new(scale: ListScale) -> Self {
        Self { volleys: List::new("volleys of darts", scale.apply(VOLLEYS)) }
    }
}

/// Adds the proxies to what is `seen`. What has been drawn may hide them, but they take no part in hiding others.
pub(crate) fn draw(graph: &mut Graph, proxies: &Proxies, seen: &Seen, state: &mut Darts) -> Result<()> {
    let volleys = state.volleys.open(graph, ONE_INVOCATION_EACH)?;
    let cull = CullProxies {
        view: seen.view,
        far: proxies.clone(),
        culling: seen.sequel.culling.clone(),
        detail: seen.sequel.detail,
        volleys: volleys.append(),
    };
    graph.compute(PASS, Over::items(proxies.block_count * BLOCK_LANES), &cull)?;
    let throw = ThrowDarts {
        view: seen.view,
        far: proxies.clone(),
        detail: seen.sequel.detail,
        target: seen.sequel.target.clone(),
        volleys: volleys.entries(),
        tallies: seen.tally.is_some(),
    };
    Ok(graph.compute(PASS, volleys.workgroups(), &throw)?)
}
