//! How large a list is, and how it grows.
//!
//! Shaders count what does not fit. When the counts come back, a list that is nearly full grows, up to its limit.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::{Error, Result};

/// How many entries a list has room for.
#[derive(Clone, Copy, Debug)]
pub struct ListSize {
    /// What its entries are, in the plural, for the message when there are too many.
    pub contents: &'static str,
    /// At first.
    pub initial: u32,
    /// At most.
    pub limit: u32,
}

/// How a frame's lists fared, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Everything was stored, and five times as much would be within the limits.
    #[default]
    Roomy,
    /// Everything was stored.
    Whole,
    /// Something was not, but the list grows.
    Growing,
    /// The list with these contents can grow no more.
    Exhausted(&'static str),
}

/// Shared between a list and the frames in flight that use it.
pub(crate) struct Capacity {
    size: ListSize,
    entries: AtomicU32,
}

impl Capacity {
    pub fn new(size: ListSize) -> Self {
        Self { size, entries: AtomicU32::new(size.initial.min(size.limit)) }
    }

    pub fn entries(&self) -> u32 {
        self.entries.load(Ordering::Relaxed)
    }

    /// Makes room for entries that the CPU has counted.
    pub fn require(&self, needed: u64) -> Result<()> {
        if needed > self.size.limit.into() {
            return Err(Error::Overflow(self.size.contents));
        }
        if needed > self.entries().into() {
            self.grow_to(needed * 5 / 4);
        }
        Ok(())
    }

    /// Learns from a frame that had room for `available` entries and counted `needed`.
    pub fn review(&self, needed: u64, available: u32) -> Fit {
        let limit = u64::from(self.size.limit);
        // Growing at four fifths means that a moving camera seldom overflows at all.
        if needed * 5 > u64::from(self.entries()) * 4 {
            self.grow_to(needed * 3 / 2);
        }
        if needed > limit {
            Fit::Exhausted(self.size.contents)
        } else if needed > available.into() {
            Fit::Growing
        } else if needed * 5 > limit {
            Fit::Whole
        } else {
            Fit::Roomy
        }
    }

    fn grow_to(&self, entries: u64) {
        self.entries.store(entries.min(self.size.limit.into()) as u32, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capacity() -> Capacity {
        Capacity::new(ListSize { contents: "leaves", initial: 100, limit: 1000 })
    }

    #[test]
    fn a_list_grows_before_it_is_full_and_never_past_its_limit() {
        let capacity = capacity();
        assert_eq!(capacity.review(80, 100), Fit::Roomy);
        assert_eq!(capacity.entries(), 100);
        assert_eq!(capacity.review(90, 100), Fit::Roomy);
        assert_eq!(capacity.entries(), 135);
        assert_eq!(capacity.review(400, 135), Fit::Growing);
        assert_eq!(capacity.review(400, 600), Fit::Whole);
        assert_eq!(capacity.review(1001, 600), Fit::Exhausted("leaves"));
        assert_eq!(capacity.entries(), 1000);
    }

    #[test]
    fn room_that_the_cpu_asks_for_is_made_or_refused_at_once() {
        let capacity = capacity();
        capacity.require(400).unwrap();
        assert_eq!(capacity.entries(), 500);
        assert!(matches!(capacity.require(1001), Err(Error::Overflow("leaves"))));
    }
}
