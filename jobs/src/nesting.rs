//! Keeps a thread's stack from growing with the number of jobs.
//!
//! While a job waits for rayon's work, its thread takes other tasks, and so may start a job within that job. A thread
//! that is too deep declines the turn, and offers it again when it has come back up.

use std::cell::{Cell, RefCell};

/// Turns within one another on one thread.
pub(crate) const DEEPEST: usize = 4;

type Offer = Box<dyn FnOnce()>;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static OFFERS: RefCell<Vec<Offer>> = const { RefCell::new(Vec::new()) };
}

/// Whether this thread may start a turn.
pub(crate) fn has_room() -> bool {
    DEPTH.get() < DEEPEST
}

/// Calls `offer` once this thread has room again.
pub(crate) fn when_there_is_room(offer: impl FnOnce() + 'static) {
    OFFERS.with_borrow_mut(|offers| offers.push(Box::new(offer)));
}

/// Runs a turn that there is room for.
pub(crate) fn one_deeper(turn: impl FnOnce()) {
    at_depth(DEPTH.get() + 1, turn);
    make_offers();
}

/// Waits for a job, which may be one that only this thread is left to start.
pub(crate) fn at_any_depth(wait: impl FnOnce()) {
    make_offers();
    at_depth(0, wait);
}

fn at_depth(depth: usize, work: impl FnOnce()) {
    let outer = DEPTH.replace(depth);
    work();
    DEPTH.set(outer);
}

fn make_offers() {
    for offer in OFFERS.take() {
        offer();
    }
}
