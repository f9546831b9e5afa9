//! The culling lab: what strategies other than the GPU's own need, and the passes that show what culling did.

mod batches;
mod costs;
mod diagram;
mod identify;
mod shapes;
mod user_state;
mod versions;

use gleaner_gpu::{Buffer, GROUP_SIZE, Graph, GrowingBuffer, OpenList};

use crate::error::Result;
use crate::plan::{CullShader, Draws, Plan};
use crate::request::Request;
use crate::residency::{Geometry, UPLOAD};
use crate::visibility::{Candidates, Choice, DirectDraws, Lists};
pub(crate) use batches::BatchTotals;
use batches::Batches;
pub(crate) use costs::{CostCounters, CountedPicture, count_models};
pub(crate) use diagram::draw_diagram;
pub(crate) use identify::{Identify, identify, normals};
use user_state::{OwnWords, UserState};

/// What lasts from frame to frame. It serves one world.
pub(crate) struct Lab {
    selected_slots: GrowingBuffer<u32>,
    batches: Batches,
    user: UserState,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            selected_slots: GrowingBuffer::new("selected slots"),
            batches: Batches::default(),
            user: UserState::default(),
        }
    }
}

impl Lab {
    /// What the CPU's own draws came to, in the last frame that had any.
    pub fn batch_totals(&self) -> BatchTotals {
        self.batches.totals
    }

    /// A buffer that the last frame's culling shader has declared.
    pub fn own_words(&self, name: &str) -> Result<OwnWords> {
        self.user.own_words(name)
    }
}

/// Uploads what a strategy's `plan` needs besides the world, and makes room for it in the camera's `lists`. The
/// default strategy needs nothing.
pub(crate) fn upload_plan<'a>(
    graph: &mut Graph,
    request: &Request,
    plan: &Plan,
    geometry: &Geometry,
    lists: &Lists,
    costs: Option<&CostCounters>,
    state: &'a mut Lab,
) -> Result<Choice<'a>> {
    let user = plan.shader.as_ref().map(|shader| state.user.prepare(graph, request, shader)).transpose()?;
    let chooses_detail = plan.shader.as_ref().is_some_and(CullShader::chooses_detail);
    let has_every_slot = |stops: &Buffer<u32>| stops.len() >= request.world.slots().ids.len();
    let lod_stops = state.user.lod_stops().filter(|_| chooses_detail || request.settings.borrows_detail);
    // A strategy may hand in a selection that it made for another world.
    let slot_count = request.world.slots().ids.len() as u32;
    let selected: Option<Vec<u32>> = plan
        .selection
        .as_ref()
        .map(|selection| selection.slots.iter().copied().filter(|&slot| slot < slot_count).collect());
    let candidates = match (plan.draws, selected) {
        (Draws::Indirect, None) => Candidates::Tree,
        (Draws::Indirect, Some(slots)) => Candidates::Slots(upload_slots(graph, &mut state.selected_slots, &slots)?),
        (draws, selected) => {
            let slots = selected.unwrap_or_else(|| (0..slot_count).collect());
            let batched = state.batches.prepare(graph, request, slots, geometry, lists, costs)?;
            Candidates::Direct(DirectDraws { one_by_one: draws == Draws::PerObject, ..batched })
        }
    };
    Ok(Choice { candidates, tests: plan.tests, user, lod_stops: lod_stops.filter(has_every_slot) })
}

fn upload_slots(graph: &mut Graph, buffer: &mut GrowingBuffer<u32>, slots: &[u32]) -> Result<OpenList<u32>> {
    buffer.replace(graph, UPLOAD, slots)?;
    let entries = buffer.reserve(graph, UPLOAD, slots.len())?;
    Ok(OpenList::filled(graph, &entries, slots.len() as u32, GROUP_SIZE)?)
}
