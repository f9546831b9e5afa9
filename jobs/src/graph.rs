//! Scheduling: which job may start, and which starts next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::JobError;

/// How far a graph has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobCounts {
    /// With a value or without.
    pub ended: usize,
    /// Ended or not.
    pub spawned: usize,
}

type Outcome = Result<(), JobError>;
/// Called exactly once: with `Ok` to do the work, or with the reason why it must not be done.
type Body = Box<dyn FnOnce(&Node, Outcome) -> Outcome + Send>;

/// Sorts the job to start next first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    priority: Reverse<i64>,
    /// How many jobs were spawned before it.
    serial: usize,
}

pub(crate) struct Node {
    pub name: String,
    rank: Rank,
    cancelled: AtomicBool,
    /// Dependencies that have not ended, plus one while the job is being added.
    blockers: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    body: Option<Body>,
    /// The first failure among the dependencies.
    start: Outcome,
    outcome: Option<Outcome>,
    dependents: Vec<(Arc<Graph>, Arc<Node>)>,
}

impl Node {
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pool: Option<rayon::ThreadPool>,
    ready: Mutex<BTreeMap<Rank, Arc<Node>>>,
    spawned: AtomicUsize,
    ended: AtomicUsize,
}

/// No job runs under a lock, so a poisoned one still guards consistent data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Graph {
    pub fn on(pool: rayon::ThreadPool) -> Self {
        Self { pool: Some(pool), ..Self::default() }
    }

    pub fn progress(&self) -> JobCounts {
        JobCounts { ended: self.ended.load(Ordering::Relaxed), spawned: self.spawned.load(Ordering::Relaxed) }
    }

    pub fn add(self: &Arc<Self>, name: String, priority: i64, after: &[Arc<Node>], body: Body) -> Arc<Node> {
        let node = Arc::new(Node {
            name,
            rank: Rank { priority: Reverse(priority), serial: self.spawned.fetch_add(1, Ordering::Relaxed) },
            cancelled: AtomicBool::new(false),
            blockers: AtomicUsize::new(after.len() + 1),
            state: Mutex::new(State { body: Some(body), start: Ok(()), outcome: None, dependents: Vec::new() }),
        });
        for dependency in after {
            let mut state = lock(&dependency.state);
            match &state.outcome {
                Some(outcome) => self.unblock(&node, outcome),
                None => state.dependents.push((self.clone(), node.clone())),
            }
        }
        self.unblock(&node, &Ok(()));
        node
    }

    fn unblock(self: &Arc<Self>, node: &Arc<Node>, outcome: &Outcome) {
        if outcome.is_err() {
            let mut state = lock(&node.state);
            state.start = state.start.clone().and(outcome.clone());
        }
        if node.blockers.fetch_sub(1, Ordering::AcqRel) == 1 {
            lock(&self.ready).insert(node.rank, node.clone());
            // Rayon has no priorities, so its task is only a turn: it takes whichever job is first by then.
            let graph = self.clone();
            match &self.pool {
                Some(pool) => pool.spawn(move || graph.run_next()),
                None => rayon::spawn(move || graph.run_next()),
            }
        }
    }

    fn run_next(&self) {
        let Some((_, node)) = lock(&self.ready).pop_first() else { return };
        let mut state = lock(&node.state);
        let body = state.body.take();
        let mut start = state.start.clone();
        drop(state);
        if node.is_cancelled() {
            start = Err(JobError::Cancelled(node.name.clone()));
        }
        let Some(body) = body else { return };
        let outcome = body(&node, start);
        self.ended.fetch_add(1, Ordering::Relaxed);
        let dependents = {
            let mut state = lock(&node.state);
            state.outcome = Some(outcome.clone());
            std::mem::take(&mut state.dependents)
        };
        for (graph, dependent) in dependents {
            graph.unblock(&dependent, &outcome);
        }
    }
}
