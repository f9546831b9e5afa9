//! Lists that one pass appends to and a later one works through, without the CPU knowing how long they are.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::barriers::Access;
use super::capacity::{Capacity, ListSize};
use super::commands::{ListTicket, WatchedList};
use super::compute::{DISPATCH_WIDTH, Over, rows_of};
use super::counters::Counters;
use super::parameters::{Encode, Encoder};
use super::recording::Graph;
use crate::buffer::Buffer;
use crate::error::Result;

/// How a later pass works through a list, which decides the list's indirect command.
#[derive(Clone, Copy, Debug)]
pub enum Consumer {
    /// It looks entries up by their indices, and needs no command.
    Lookup,
    /// A compute pass with a workgroup for each so many entries, which must be a power of two.
    Workgroups {
        /// How many.
        entries_each: u32,
    },
    /// An indexed draw with a triangle for each entry, whose three words are its indices.
    Triangles,
    /// A draw with an instance for each entry.
    Instances {
        /// Of each instance.
        vertices: u32,
    },
}

/// A list's count, after the indirect command that it keeps up to date.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct ListCounter {
    /// A dispatch's three sizes, or a draw's four or five arguments.
    pub command: [u32; 5],
    /// Entries that were appended, whether they fitted or not.
    pub count: u32,
}

/// What a shader is told of a list, besides where its entries are.
///
/// Shaders keep the first two words of the command up to date, by one rule for every [`Consumer`]. They turn the count
/// into *units*, and lay those out in rows. The first word is the width of a row, and the second the number of rows,
/// unless either was larger to begin with.
///
/// | Consumer | A unit is | A row has | So the words are |
/// |---|---|---|---|
/// | `Workgroups` | a workgroup | 1,024 units | the dispatch's width and height |
/// | `Triangles` | an index | all units | 3 × count indices, 1 instance |
/// | `Instances` | an instance | 1 unit | the vertices as given, count instances |
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct ListHead {
    /// The address of its [`ListCounter`].
    pub counter: u64,
    /// The address of the counter of the list that it continues, or of one that has counted nothing.
    pub earlier: u64,
    /// Where its part of the buffer starts.
    pub first_index: u32,
    /// How many entries that part holds.
    pub capacity: u32,
    /// The units are the count times this,
    pub units_per_entry: u32,
    /// divided by two to the power of this, rounded up.
    pub unit_shift: u32,
    /// A row has two to the power of this many units.
    pub row_shift: u32,
    /// Padding.
    pub unused: u32,
}

impl Consumer {
    fn empty_counter(self) -> ListCounter {
        let command = match self {
            Self::Lookup => [0; 5],
            Self::Workgroups { .. } => [0, 0, 1, 0, 0],
            Self::Triangles => [0, 1, 0, 0, 0],
            Self::Instances { vertices } => [vertices, 0, 0, 0, 0],
        };
        ListCounter { command, count: 0 }
    }

    /// With only the rule for the command filled in.
    fn head(self) -> ListHead {
        const ONE_ROW: u32 = u32::BITS - 1;
        let blank = ListHead::default();
        match self {
            Self::Lookup => blank,
            Self::Workgroups { entries_each } => {
                assert!(entries_each.is_power_of_two(), "a workgroup takes a power of two of a list's entries");
                ListHead {
                    units_per_entry: 1,
                    unit_shift: entries_each.ilog2(),
                    row_shift: DISPATCH_WIDTH.ilog2(),
                    ..blank
                }
            }
            Self::Triangles => ListHead { units_per_entry: 3, row_shift: ONE_ROW, ..blank },
            Self::Instances { .. } => ListHead { units_per_entry: 1, ..blank },
        }
    }
}

/// A list from frame to frame. It owns its buffer, and grows when a frame that has ended nearly filled it.
///
/// A list of several `PARTS` is that many lists in one buffer, so that one index can name an entry of any of them.
pub struct List<T, const PARTS: usize = 1> {
    name: &'static str,
    capacities: [Arc<Capacity>; PARTS],
    entries: Option<Buffer<T>>,
}

impl<T: Pod, const PARTS: usize> List<T, PARTS> {
    /// It takes no memory until it is opened.
    pub fn with_parts(name: &'static str, sizes: [ListSize; PARTS]) -> Self {
        Self { name, capacities: sizes.map(|size| Arc::new(Capacity::new(size))), entries: None }
    }

    /// Makes room in the first part for entries that the CPU has counted, or fails if they are beyond its limit.
    pub fn require(&self, entries: u64) -> Result<()> {
        self.capacities[0].require(entries)
    }

    /// Empties each part for this frame.
    pub fn open_parts(&mut self, graph: &mut Graph, consumers: [Consumer; PARTS]) -> Result<[OpenList<T>; PARTS]> {
        let available = self.capacities.each_ref().map(|capacity| capacity.entries());
        let length = available.iter().sum::<u32>() as usize;
        let entries = match self.entries.take().filter(|entries| entries.len() >= length) {
            Some(entries) => entries,
            None => Buffer::new(graph.device(), self.name, length)?,
        };
        self.entries = Some(entries.clone());
        let mut parts = Vec::with_capacity(PARTS);
        for (part, consumer) in consumers.into_iter().enumerate() {
            let counter = graph.counters(self.name, consumer.empty_counter())?;
            let ticket = ListTicket(graph.commands.lists.len());
            graph.commands.lists.push(WatchedList {
                capacity: self.capacities[part].clone(),
                available: available[part],
                counts: vec![counter.ticket.field(std::mem::offset_of!(ListCounter, count))],
            });
            parts.push(OpenList {
                entries: entries.clone(),
                counter,
                earlier: None,
                consumer,
                first_index: available[..part].iter().sum(),
                capacity: available[part],
                ticket: Some(ticket),
            });
        }
        Ok(std::array::from_fn(|_| parts.remove(0)))
    }
}

impl<T: Pod> List<T> {
    /// It takes no memory until it is opened.
    pub fn new(name: &'static str, size: ListSize) -> Self {
        Self::with_parts(name, [size])
    }

    /// Empties it for this frame.
    pub fn open(&mut self, graph: &mut Graph, consumer: Consumer) -> Result<OpenList<T>> {
        let [list] = self.open_parts(graph, [consumer])?;
        Ok(list)
    }
}

/// A handle to a list within one frame.
#[derive(Clone)]
pub struct OpenList<T> {
    entries: Buffer<T>,
    counter: Counters<ListCounter>,
    /// The counter of the list that this continues.
    earlier: Option<Buffer<ListCounter>>,
    consumer: Consumer,
    first_index: u32,
    capacity: u32,
    /// `None` if the CPU filled it.
    ticket: Option<ListTicket>,
}

impl<T: Pod> OpenList<T> {
    /// The first `count` values of `entries`, as a list for a compute pass with `entries_each` in a workgroup.
    pub fn filled(graph: &mut Graph, entries: &Buffer<T>, count: u32, entries_each: u32) -> Result<Self> {
        assert!(count as usize <= entries.len(), "a list is longer than its buffer");
        let [width, height] = rows_of(count.div_ceil(entries_each));
        Ok(Self {
            entries: entries.clone(),
            counter: graph.counters(entries.region.name, ListCounter { command: [width, height, 1, 0, 0], count })?,
            earlier: None,
            consumer: Consumer::Workgroups { entries_each },
            first_index: 0,
            capacity: count,
            ticket: None,
        })
    }

    /// An empty list whose entries follow this one's in the same buffer, so that the indices of both stay good.
    /// Nothing more may be appended to this one, and the new one cannot be continued again.
    pub fn continued(&self, graph: &mut Graph) -> Result<Self> {
        assert!(self.earlier.is_none(), "a list is continued twice");
        Ok(Self { earlier: Some(self.counter.buffer.clone()), ..self.restarted(graph)? })
    }

    /// An empty list that writes over this one's entries, once those have been worked through.
    pub fn restarted(&self, graph: &mut Graph) -> Result<Self> {
        let counter = graph.counters(self.entries.region.name, self.consumer.empty_counter())?;
        if let Some(ListTicket(index)) = self.ticket {
            graph.commands.lists[index].counts.push(counter.ticket.field(std::mem::offset_of!(ListCounter, count)));
        }
        Ok(Self { counter, earlier: None, ..self.clone() })
    }

    /// As the parameter of a pass that appends to it.
    pub fn append(&self) -> Append<T> {
        Append(Some(self.clone()))
    }

    /// As the parameter of a pass that works through it.
    pub fn entries(&self) -> Entries<T> {
        Entries(Some(self.clone()))
    }

    /// The whole buffer, with every part, for passes that look entries up by their indices.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.entries
    }

    /// The indirect command of its consumer.
    pub fn command(&self) -> &Buffer<ListCounter> {
        &self.counter.buffer
    }

    /// The workgroups of the compute pass that consumes it.
    pub fn workgroups(&self) -> Over {
        Over::indirect(self.command())
    }

    /// How many entries it has room for in this frame.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// For when the frame has ended. It counts the list that continues this one too.
    pub fn ticket(&self) -> Option<ListTicket> {
        self.ticket
    }
}

/// Writes the address of a list's entries, and then its head.
fn encode_list<T>(list: Option<&OpenList<T>>, access: Access, encoder: &mut Encoder, offset: usize) {
    let entries = encoder.declare(list.map(|list| &list.entries.region), access);
    let counter = list.map(|list| &list.counter.buffer.region);
    let earlier = list.and_then(|list| list.earlier.as_ref()).map(|counter| &counter.region);
    let head = ListHead {
        counter: encoder.declare(counter, access),
        earlier: encoder.declare(earlier, Access::Read),
        first_index: list.map_or(0, |list| list.first_index),
        capacity: list.map_or(0, |list| list.capacity),
        ..list.map_or(Consumer::Lookup, |list| list.consumer).head()
    };
    encoder.value(offset, &entries);
    encoder.value(offset + size_of_val(&entries), &head);
}

/// A list as the parameter of a pass that appends to it. Such passes may overlap each other. The default names none.
#[derive(Clone)]
pub struct Append<T>(Option<OpenList<T>>);

/// A list as the parameter of a pass that works through it. The default names none.
#[derive(Clone)]
pub struct Entries<T>(Option<OpenList<T>>);

impl<T> Default for Append<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Encode for Append<T> {
    fn encode(&self, encoder: &mut Encoder, offset: usize) {
        encode_list(self.0.as_ref(), Access::Atomic, encoder, offset);
    }
}

impl<T> Encode for Entries<T> {
    fn encode(&self, encoder: &mut Encoder, offset: usize) {
        encode_list(self.0.as_ref(), Access::Read, encoder, offset);
    }
}
