//! Sorts the plumes on the GPU, furthest first. The result is their *order*, which the pass and its shaders are named for.
//!
//! The order lasts from frame to frame. One pass checks it, and only if it has gone wrong gives the merge sort's
//! passes any workgroups. Two more then list the plumes that are drawn, in that order.

use gleaner_gpu::{Buffer, Graph, Over, Ticket};
use gleaner_layout::{
    DispatchCommand, DrawCommand, HULL_SIDES, MARK_BLOCK_PLACES, PlumeRank, PlumeVerdict, SORT_PASSES, SORT_WAYS,
};
use gleaner_shaders::plumes::{CheckOrder, ListDrawn, MarkDrawn, MergeOrder};
use gleaner_world::WorldId;

use crate::error::Result;
use crate::request::Request;

const PASS: &str = "order plumes";
/// Each side of a hull is four triangles.
const HULL_VERTICES: u32 = 12 * HULL_SIDES;

/// The order of one world's nozzles.
pub(crate) struct PlumeOrder {
    /// One for each slot of a nozzle.
    pub ranks: Buffer<PlumeRank>,
    /// What the order was last checked against, by slot.
    pub verdicts: Buffer<PlumeVerdict>,
    world: WorldId,
}

/// The plumes that are drawn.
pub(super) struct Sorted {
    /// Their nozzles, furthest first.
    pub drawn: Buffer<u32>,
    /// It has an instance for each.
    pub command: Buffer<DrawCommand>,
    /// The sort's dispatch, which is empty if the old order was good enough.
    pub sort: Ticket<DispatchCommand>,
}

pub(super) fn furthest_first(
    graph: &mut Graph,
    request: &Request,
    verdicts: &Buffer<PlumeVerdict>,
    kept: &mut Option<PlumeOrder>,
) -> Result<Sorted> {
    let world = request.world.id();
    let nozzle_count = verdicts.len() as u32;
    let known = kept.take().filter(|order| order.world == world && order.ranks.len() == verdicts.len());
    let forced = known.is_none() || request.settings.plumes.always_sort;
    let ranks = match known {
        Some(order) => order.ranks,
        None => Buffer::new(graph.device(), "plumes' order", verdicts.len())?,
    };
    let order = kept.insert(PlumeOrder { ranks, verdicts: verdicts.clone(), world });

    let sort = graph.counters("sort's dispatch", DispatchCommand::default())?;
    let check = CheckOrder {
        verdicts: verdicts.read(),
        order: order.ranks.read(),
        sort: sort.buffer.write(),
        nozzle_count,
        forced,
    };
    graph.compute(PASS, Over::items(nozzle_count), &check)?;
    merge_sort(graph, order, &sort.buffer)?;

    let command = graph.counters("drawn plumes", DrawCommand { vertex_count: HULL_VERTICES, ..Default::default() })?;
    let drawn = list_drawn(graph, order, &command.buffer)?;
    Ok(Sorted { drawn, command: command.buffer, sort: sort.ticket })
}

/// The passes go back and forth between two buffers, and the last writes the order.
fn merge_sort(graph: &mut Graph, order: &PlumeOrder, dispatch: &Buffer<DispatchCommand>) -> Result<()> {
    const { assert!(SORT_PASSES % 2 == 1) };
    let scratch = graph.buffer("half-sorted plumes", order.ranks.len())?;
    let mut from = &scratch;
    let mut to = &order.ranks;
    for step in 0..SORT_PASSES {
        let pass = MergeOrder {
            verdicts: order.verdicts.read(),
            runs: from.read(),
            merged: to.write(),
            nozzle_count: order.ranks.len() as u32,
            run_length: SORT_WAYS.pow(step),
        };
        graph.compute(PASS, Over::indirect(dispatch), &pass)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

/// Closes the gaps that culled plumes leave in the order, and counts the others into `command`.
fn list_drawn(graph: &mut Graph, order: &PlumeOrder, command: &Buffer<DrawCommand>) -> Result<Buffer<u32>> {
    let nozzle_count = order.ranks.len() as u32;
    let marks = graph.buffer("marks", nozzle_count.div_ceil(MARK_BLOCK_PLACES) as usize)?;
    graph.clear(PASS, &marks);
    let mark = MarkDrawn {
        verdicts: order.verdicts.read(),
        order: order.ranks.read(),
        marks: marks.atomic(),
        command: command.atomic(),
        nozzle_count,
    };
    graph.compute(PASS, Over::items(nozzle_count), &mark)?;

    let drawn = graph.buffer("drawn plumes", order.ranks.len())?;
    let list = ListDrawn {
        verdicts: order.verdicts.read(),
        order: order.ranks.read(),
        marks: marks.read(),
        drawn: drawn.write(),
        nozzle_count,
    };
    graph.compute(PASS, Over::items(nozzle_count), &list)?;
    Ok(drawn)
}
