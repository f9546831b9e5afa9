//! The lists that passes hand to each other, and what is done when they fill up.
//!
//! Shaders count what does not fit. When the counts come back, a list that is nearly full grows. If it is at its limit,
//! detail is lowered until the frame fits.

use std::mem::offset_of;

use gleaner_layout::{self as layout, Counter, Counters, EffectCounters, List};

use crate::gpu::{Buffer, Commands, Memory};
use crate::{RenderError, Result};

const COUNT: usize = layout::LIST_COUNT as usize;

struct Kind {
    name: &'static str,
    entry_bytes: usize,
    initial: u32,
    limit: u32,
}

/// In the order of the layout's `LIST_` constants. The two lists of clusters together fill the 31 million that
/// a payload can name; the other limits keep each list at half a gigabyte or less.
const KINDS: [Kind; COUNT] = {
    const fn kind<T>(name: &'static str, initial: u32, limit_millions: u32) -> Kind {
        Kind { name, entry_bytes: size_of::<T>(), initial, limit: limit_millions * 1_000_000 }
    }
    [
        kind::<u32>("chunks", 1 << 16, 16),
        kind::<u32>("nodes", 1 << 12, 16),
        kind::<u32>("nodes", 1 << 10, 16),
        kind::<u32>("chunks", 1 << 16, 16),
        kind::<u32>("nodes", 1 << 12, 16),
        kind::<u32>("nodes", 1 << 10, 16),
        kind::<u32>("instances", 1 << 18, 64),
        kind::<layout::Draw>("instances", 1 << 15, 8),
        kind::<[u32; 2]>("clusters", 1 << 18, 64),
        kind::<[u32; 2]>("clusters", 1 << 18, 64),
        kind::<layout::VisibleCluster>("clusters", 1 << 18, 24),
        kind::<layout::VisibleCluster>("alpha-tested clusters", 1 << 16, 7),
        kind::<u32>("large triangles", 1 << 19, 64),
        kind::<u32>("large alpha-tested triangles", 1 << 18, 64),
        kind::<layout::Impostor>("impostors", 1 << 16, 6),
        kind::<layout::Impostor>("impostors", 1 << 15, 2),
        kind::<layout::Layer>("blended fragments", 1 << 12, 32),
    ]
};

/// Whether the list lies in the buffer of the one before it, after that one's capacity.
fn follows(list: usize) -> bool {
    [layout::LIST_CLUSTERS + 1, layout::LIST_IMPOSTORS + 1].contains(&(list as u32))
}

/// Both phases' entries, stored or not.
pub(crate) fn count(counters: &Counters, list: u32) -> u64 {
    counters.lists[2 * list as usize..][..2].iter().map(|counter| u64::from(counter.count)).sum()
}

/// Where in the counters the indirect command for one phase of a list is.
pub(crate) fn command_offset(list: u32, phase: u32) -> u64 {
    (offset_of!(Counters, lists) + (2 * list + phase) as usize * size_of::<Counter>()) as u64
}

/// Counters with nothing counted, and the fixed parts of the indirect commands.
pub(crate) fn empty_counters(hardware_clusters: bool) -> Counters {
    let command = |index: usize| match index as u32 / 2 {
        list if list / 2 == layout::LIST_TRIANGLES / 2 => [0, 1, 0, 0],
        list if list / 2 == layout::LIST_CLUSTERS / 2 && hardware_clusters => [3 * layout::CLUSTER_TRIANGLES, 0, 0, 0],
        _ => [0, 0, 1, 0],
    };
    let effects = EffectCounters {
        plumes: [12 * layout::HULL_SIDES, 0, 0, 0],
        fires: [6 * layout::FIRE_PARTICLES, 0, 0, 0],
        ..Default::default()
    };
    Counters {
        lists: std::array::from_fn(|index| Counter { command: command(index), count: 0 }),
        effects,
        ..Counters::default()
    }
}

pub(crate) type Capacities = [u32; COUNT];

/// How a frame fared, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Everything was stored.
    Whole,
    /// Something was not, but the list grows.
    Growing,
    /// The list of this name can grow no more.
    Exhausted(&'static str),
}

pub(crate) struct Lists {
    buffers: [Option<Buffer>; COUNT],
    pub capacities: Capacities,
    limit: u32,
}

impl Lists {
    /// The lists start at a `shrink`th of their usual sizes.
    pub fn new(limit: Option<u32>, shrink: u32) -> Self {
        let limit = limit.unwrap_or(u32::MAX).max(1);
        Self { buffers: Default::default(), capacities: KINDS.map(|kind| (kind.initial / shrink).min(limit)), limit }
    }

    /// Makes the buffers as large as the capacities, and describes them.
    pub fn prepare(&mut self, commands: &mut Commands) -> Result<[List; COUNT]> {
        let bytes = |list: usize| u64::from(self.capacities[list]) * KINDS[list].entry_bytes as u64;
        let mut lists = [List::default(); COUNT];
        for list in 0..COUNT {
            let size = bytes(list) + if follows(list + 1) { bytes(list + 1) } else { 0 };
            let address = match &mut self.buffers[list] {
                _ if follows(list) => lists[list - 1].address + bytes(list - 1),
                Some(buffer) if buffer.size >= size => buffer.address,
                outgrown => {
                    commands.retire(outgrown.take());
                    outgrown.insert(Buffer::new(commands.device(), size, Memory::GpuOnly)?).address
                }
            };
            lists[list] = List { address, capacity: self.capacities[list], unused: 0 };
        }
        Ok(lists)
    }

    fn limit(&self, list: usize) -> u64 {
        KINDS[list].limit.min(self.limit).into()
    }

    /// Makes room for entries that the CPU has counted.
    pub fn require(&mut self, list: u32, entries: u64) -> Result<()> {
        let list = list as usize;
        if entries > self.limit(list) {
            return Err(RenderError::Overflow(KINDS[list].name.into()));
        } else if entries > self.capacities[list].into() {
            self.capacities[list] = (entries * 5 / 4).min(self.limit(list)) as u32;
        }
        Ok(())
    }

    /// Learns from a frame that was drawn with capacities `then`.
    pub fn review(&mut self, counters: &Counters, then: &Capacities) -> Fit {
        let mut fit = Fit::Whole;
        for (list, &then) in then.iter().enumerate() {
            let (needed, limit) = (count(counters, list as u32), self.limit(list));
            // Growing early means that a moving camera seldom overflows at all.
            if needed * 5 > u64::from(self.capacities[list]) * 4 {
                self.capacities[list] = (needed * 3 / 2).min(limit) as u32;
            }
            if needed > limit {
                fit = Fit::Exhausted(KINDS[list].name);
            } else if needed > then.into() && matches!(fit, Fit::Whole) {
                fit = Fit::Growing;
            }
        }
        fit
    }

    /// Whether a frame with twice the detail, and so up to four times the entries, would still fit.
    pub fn has_room_for_more_detail(&self, counters: &Counters) -> bool {
        (0..COUNT).all(|list| count(counters, list as u32) * 5 <= self.limit(list))
    }
}
