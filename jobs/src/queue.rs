//! The jobs that are ready, in the order in which they start.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

/// Sorts the job to start next first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub priority: Reverse<i64>,
    /// How many jobs were spawned before it.
    pub serial: usize,
}

struct Ranked<T> {
    rank: Rank,
    item: T,
}

/// A priority queue. Most jobs become ready in the order of their ranks, and those cost it constant time.
pub(crate) struct Queue<T> {
    in_order: VecDeque<Ranked<T>>,
    out_of_order: BTreeMap<Rank, T>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), out_of_order: BTreeMap::new() }
    }
}

impl<T> Queue<T> {
    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty() && self.out_of_order.is_empty()
    }

    /// No two items may have the same rank.
    pub fn push(&mut self, rank: Rank, item: T) {
        if self.in_order.back().is_none_or(|last| last.rank < rank) {
            self.in_order.push_back(Ranked { rank, item });
        } else {
            self.out_of_order.insert(rank, item);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        if let Some(entry) = self.out_of_order.first_entry()
            && self.in_order.front().is_none_or(|first| *entry.key() < first.rank)
        {
            return Some(entry.remove());
        }
        self.in_order.pop_front().map(|first| first.item)
    }
}
