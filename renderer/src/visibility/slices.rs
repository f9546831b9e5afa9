//! Cuts a long list of clusters into slices that are each drawn in a submission of their own.
//!
//! A system resets a GPU that takes more than about two seconds over one. Only frames with little culling or no LOD have
//! lists that long.

use bytemuck::Pod;
use gleaner_gpu::{Buffer, DISPATCH_WIDTH, Graph, ListCounter, OpenList, Over};
use gleaner_shaders::common::SliceList;

use crate::error::Result;
use crate::settings::Settings;

/// What one slice is made of.
#[derive(Clone, Copy)]
pub(crate) enum Rows {
    OfWorkgroups,
    OfOneInstance,
}

pub(crate) struct Slice {
    /// Its first entry.
    pub first: u32,
    /// The list's own, cut to the slice.
    pub command: Buffer<ListCounter>,
}

/// The most clusters in a slice.
fn slice_length(settings: &Settings) -> u32 {
    settings.clusters_per_submission.clamp(1, 1 << 22).next_multiple_of(DISPATCH_WIDTH)
}

/// How many slices the list has room for.
pub(crate) fn count<T: Pod>(list: &OpenList<T>, settings: &Settings) -> u32 {
    list.capacity().div_ceil(slice_length(settings)).max(1)
}

/// The slice at `index`, if the list has one. It may take a pass called `name`.
pub(crate) fn slice<T: Pod>(
    graph: &mut Graph,
    name: &'static str,
    list: &OpenList<T>,
    rows: Rows,
    index: u32,
    settings: &Settings,
) -> Result<Option<Slice>> {
    let slices = count(list, settings);
    if index >= slices {
        return Ok(None);
    } else if slices == 1 {
        return Ok(Some(Slice { first: 0, command: list.command().clone() }));
    }
    let length = slice_length(settings);
    let most_rows = match rows {
        Rows::OfWorkgroups => length / DISPATCH_WIDTH,
        Rows::OfOneInstance => length,
    };
    let command = graph.counters("slice", ListCounter::default())?.buffer;
    let pass = SliceList {
        whole: list.command().as_words().read(),
        slice: command.as_words().write(),
        first_row: index * most_rows,
        most_rows,
    };
    graph.compute(name, Over::workgroups([1, 1]), &pass)?;
    Ok(Some(Slice { first: index * length, command }))
}
