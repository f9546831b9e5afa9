//! Plumes and fires: culls both, sorts the plumes, draws each kind with one indirect draw, and lays them over the scene.

mod cull;
mod emitters;
mod noise;
mod overlay;
mod sort;

use gleaner_gpu::{Finished, Graph, List, ListSize, ListTicket, Ticket};
use gleaner_layout::{self as layout, DispatchCommand, TierCounts};

use crate::error::Result;
use crate::lighting::{Light, Shading};
use crate::request::Request;
use crate::stats::PlumeCounts;
use crate::visibility::Seen;
pub(crate) use emitters::{Emitters, FirePoses, Nozzles};
pub(crate) use sort::PlumeOrder;

/// Room is made for every fire before any is culled, so this list never overflows.
const FIRES: ListSize = ListSize { contents: "fires", initial: 0, limit: u32::MAX };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Plumes {
    /// `None` until plumes have been drawn.
    pub order: Option<PlumeOrder>,
    /// Those of the last frame that drew any, until they are taken.
    pub tickets: PlumeTickets,
    drawn_fires: List<u32>,
}

/// Claims what a frame counted, once it has ended.
#[derive(Default)]
pub(crate) struct PlumeTickets {
    tiers: Option<Ticket<TierCounts>>,
    sort: Option<Ticket<DispatchCommand>>,
    fires: Option<ListTicket>,
}

impl Default for Plumes {
    fn default() -> Self {
        Self { order: None, tickets: PlumeTickets::default(), drawn_fires: List::new("drawn fires", FIRES) }
    }
}

/// Adds the fires and the plumes to the scene's `light`. There must be some of either.
pub(crate) fn draw(
    graph: &mut Graph,
    request: &Request,
    seen: &Seen,
    shading: &Shading,
    emitters: &Emitters,
    light: Light,
    state: &mut Plumes,
) -> Result<Light> {
    let mut fires = None;
    if let Some(poses) = emitters.fires() {
        let drawn = cull::fires(graph, request, shading.scene, &poses, &mut state.drawn_fires)?;
        state.tickets.fires = drawn.ticket();
        fires = Some(overlay::FireDraw { poses, drawn });
    }
    let mut plumes = None;
    if let Some(nozzles) = emitters.nozzles() {
        let verdicts = cull::plumes(graph, request, shading.scene, &nozzles)?;
        let sorted = sort::furthest_first(graph, request, &verdicts.of_each, &mut state.order)?;
        state.tickets.tiers = Some(verdicts.tiers);
        state.tickets.sort = Some(sorted.sort);
        plumes = Some(overlay::PlumeDraw { nozzles, verdicts: verdicts.of_each, sorted });
    }
    overlay::draw(graph, request, seen, shading, overlay::Draws { fires, plumes }, &light)?;
    Ok(light)
}

impl PlumeTickets {
    pub fn plumes(&self, frame: &Finished) -> PlumeCounts {
        let tiers = self.tiers.map(|ticket| frame.read(ticket)).unwrap_or_default();
        let in_tier = |tier: u32| tiers.plumes[tier as usize];
        PlumeCounts {
            near: in_tier(layout::TIER_NEAR),
            mid: in_tier(layout::TIER_MID),
            far: in_tier(layout::TIER_FAR),
            culled: in_tier(layout::TIER_CULLED),
            sorted: self.sort.is_some_and(|ticket| frame.read(ticket).width > 0),
        }
    }

    pub fn fires(&self, frame: &Finished) -> u32 {
        self.fires.map_or(0, |ticket| frame.count(ticket) as u32)
    }
}
