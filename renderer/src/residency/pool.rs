//! A buffer of words that is handed out in ranges.
//!
//! A freed range may be overwritten at once, because each frame's uploads wait for the frame before. It must not have
//! been written in the same frame.

use std::ops::Range;

use gleaner_gpu::{Graph, GrowingBuffer, In, Span};
use range_alloc::RangeAllocator;

use super::UPLOAD;
use crate::error::{RenderError, Result};

/// Offset 0 stands for "nowhere".
const FIRST_WORD: usize = 4;
/// 4 GiB.
const MOST_WORDS: u64 = 1 << 30;
/// The gaps between ranges are taken to be this many sixteenths of a pool, and one more whenever a sweep frees little.
const LEAST_GAP_SIXTEENTHS: u64 = 1;
const MOST_GAP_SIXTEENTHS: u64 = 8;

struct Write {
    first: usize,
    words: Vec<u32>,
}

pub(super) struct Pool {
    buffer: GrowingBuffer<u32>,
    space: RangeAllocator<usize>,
    writes: Vec<Write>,
    gap_sixteenths: u64,
    /// If a range has found no room since the last sweep, the bytes that have been freed since then.
    freed_while_crowded: Option<u64>,
}

/// The most bytes that a pool can have on the graph's device.
pub(super) fn most_bytes(graph: &Graph) -> u64 {
    (4 * MOST_WORDS).min(graph.device().capabilities().largest_buffer_bytes) / 16 * 15
}

impl Pool {
    pub fn new(name: &'static str) -> Self {
        Self {
            buffer: GrowingBuffer::new(name),
            space: RangeAllocator::new(FIRST_WORD..FIRST_WORD),
            writes: Vec::new(),
            gap_sixteenths: LEAST_GAP_SIXTEENTHS,
            freed_while_crowded: None,
        }
    }

    pub fn bytes(&self) -> u64 {
        4 * self.space.initial_range().len() as u64
    }

    /// How much of it can be counted on.
    pub fn usable_bytes(&self) -> u64 {
        self.bytes() - self.bytes() / 16 * self.gap_sixteenths
    }

    /// Whether its gaps were too small for a range. It should then be swept of all that is not in use.
    pub fn is_crowded(&self) -> bool {
        self.freed_while_crowded.is_some()
    }

    /// If the sweep freed little, what is in use is too much.
    pub fn end_sweep(&mut self) {
        if self.freed_while_crowded.take().is_some_and(|freed| freed < self.bytes() / 16) {
            self.gap_sixteenths = (self.gap_sixteenths + 1).min(MOST_GAP_SIXTEENTHS);
        }
    }

    pub fn grow_to(&mut self, bytes: u64) {
        if bytes > self.bytes() {
            self.space.grow_to(FIRST_WORD + (bytes.div_ceil(4) as usize).next_multiple_of(4));
        }
    }

    /// Finds a range for `words`, which the next [`upload`](Self::upload) writes. If there is no room, it grows if it
    /// `may_grow`, and else gives nothing.
    pub fn insert(&mut self, words: Vec<u32>, may_grow: bool) -> Option<Range<usize>> {
        let length = words.len().next_multiple_of(4);
        let mut range = self.space.allocate_range(length);
        if range.is_err() && may_grow {
            self.grow_to(self.bytes() + 4 * length as u64);
            range = self.space.allocate_range(length);
        }
        let Ok(range) = range else {
            self.freed_while_crowded.get_or_insert(0);
            return None;
        };
        self.writes.push(Write { first: range.start, words });
        Some(range)
    }

    pub fn free(&mut self, range: Range<usize>) {
        if let Some(freed) = &mut self.freed_while_crowded {
            *freed += 4 * range.len() as u64;
        }
        self.space.free_range(range);
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<()> {
        if self.bytes() > 4 * MOST_WORDS {
            return Err(RenderError::Unsupported("the models that must be held at once exceed 4 GiB".into()));
        }
        let buffer = self.buffer.reserve(graph, UPLOAD, self.space.initial_range().end)?;
        let writes = std::mem::take(&mut self.writes);
        let spans: Vec<Span<u32>> =
            writes.iter().map(|write| Span { first: write.first, values: &write.words }).collect();
        if !spans.is_empty() {
            graph.upload(UPLOAD, &buffer, &spans)?;
        }
        Ok(())
    }

    pub fn read(&self) -> In<u32> {
        self.buffer.read()
    }
}
