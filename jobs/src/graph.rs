//! Scheduling: which job may start, and which starts next.
//!
//! Rayon has no priorities, so its tasks are only *turns*: each takes whichever jobs are first by then. While any job
//! is ready, one turn waits in rayon's queue. So every idle thread finds work, and a burst of jobs costs few turns.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

use crate::nesting;
use crate::queue::{Queue, Rank};
use crate::work::{Context, Outcome, Work, lock};

/// A turn starts no job after this long, since its thread may have taken it while it waited for something else.
const TURN: Duration = Duration::from_micros(50);

/// How far a graph has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobCounts {
    /// With a value or without.
    pub ended: usize,
    /// Ended or not.
    pub spawned: usize,
}

/// One job with its work and its value, in a single allocation.
pub(crate) struct Node<W: ?Sized = dyn Work> {
    pub context: Context,
    rank: Rank,
    /// Dependencies that have not ended, plus one while the job is being added.
    blockers: AtomicUsize,
    /// It changes only while `state` is locked.
    has_ended: AtomicBool,
    state: Mutex<State>,
    end: Condvar,
    pub work: W,
}

struct State {
    /// Until the job has ended, this is the first failure among its dependencies.
    outcome: Outcome,
    dependents: Vec<Dependent>,
    /// To notify `end` is a system call, even if nobody waits.
    is_awaited: bool,
}

/// A job that comes after another, which may be in another graph.
struct Dependent {
    graph: Arc<Graph>,
    node: Arc<Node>,
}

impl<W: ?Sized> Node<W> {
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Acquire)
    }

    /// Blocks until it has ended or `timeout` has passed.
    pub fn wait_at_most(&self, timeout: Duration) {
        let mut state = lock(&self.state);
        state.is_awaited = true;
        drop(self.end.wait_timeout_while(state, timeout, |_| !self.has_ended()));
    }

    /// Blocks until it has ended.
    pub fn wait(&self) -> Outcome {
        let mut state = lock(&self.state);
        state.is_awaited = true;
        let state = self.end.wait_while(state, |_| !self.has_ended()).unwrap_or_else(PoisonError::into_inner);
        state.outcome.clone()
    }
}

#[derive(Default)]
struct Ready {
    jobs: Queue<Arc<Node>>,
    /// Whether rayon has a turn that has not started.
    has_turn: bool,
}

/// The threads that spawn jobs and those that run them write to different cache lines wherever they can.
#[derive(Default)]
pub(crate) struct Graph {
    pool: Option<rayon::ThreadPool>,
    ready: CachePadded<Mutex<Ready>>,
    spawned: CachePadded<AtomicUsize>,
    ended: CachePadded<AtomicUsize>,
}

impl Graph {
    pub fn on(pool: rayon::ThreadPool) -> Self {
        Self { pool: Some(pool), ..Self::default() }
    }

    pub fn progress(&self) -> JobCounts {
        JobCounts { ended: self.ended.load(Ordering::Relaxed), spawned: self.spawned.load(Ordering::Relaxed) }
    }

    pub fn add<W: Work + 'static>(
        self: &Arc<Self>,
        context: Context,
        priority: i64,
        after: &[Arc<Node>],
        work: W,
    ) -> Arc<Node<W>> {
        let typed = Arc::new(Node {
            context,
            rank: Rank { priority: Reverse(priority), serial: self.spawned.fetch_add(1, Ordering::Relaxed) },
            blockers: AtomicUsize::new(after.len() + 1),
            has_ended: AtomicBool::new(false),
            state: Mutex::new(State { outcome: Ok(()), dependents: Vec::new(), is_awaited: false }),
            end: Condvar::new(),
            work,
        });
        let node: Arc<Node> = typed.clone();
        for dependency in after {
            let mut state = lock(&dependency.state);
            if dependency.has_ended() {
                self.unblock(node.clone(), &state.outcome);
            } else {
                state.dependents.push(Dependent { graph: self.clone(), node: node.clone() });
            }
        }
        self.unblock(node, &Ok(()));
        typed
    }

    fn unblock(self: &Arc<Self>, node: Arc<Node>, outcome: &Outcome) {
        if outcome.is_err() {
            let mut state = lock(&node.state);
            state.outcome = state.outcome.clone().and(outcome.clone());
        }
        if node.blockers.fetch_sub(1, Ordering::AcqRel) == 1 {
            let mut ready = lock(&self.ready);
            ready.jobs.push(node.rank, node);
            self.keep_a_turn_waiting(ready);
        }
    }

    fn keep_a_turn_waiting(self: &Arc<Self>, mut ready: MutexGuard<Ready>) {
        if ready.has_turn || ready.jobs.is_empty() {
            return;
        }
        ready.has_turn = true;
        drop(ready);
        let graph = self.clone();
        match &self.pool {
            Some(pool) => pool.spawn(move || graph.take_turn()),
            None => rayon::spawn(move || graph.take_turn()),
        }
    }

    fn take_turn(self: Arc<Self>) {
        let mut ready = lock(&self.ready);
        ready.has_turn = false;
        if nesting::has_room() {
            nesting::one_deeper(|| self.run_first_jobs(ready));
        } else {
            drop(ready);
            nesting::when_there_is_room(move || self.keep_a_turn_waiting(lock(&self.ready)));
        }
    }

    fn run_first_jobs<'a>(self: &'a Arc<Self>, mut ready: MutexGuard<'a, Ready>) {
        let started = Instant::now();
        while let Some(node) = ready.jobs.pop() {
            self.keep_a_turn_waiting(ready);
            self.run(node);
            let is_over = started.elapsed() > TURN;
            ready = lock(&self.ready);
            if is_over {
                return self.keep_a_turn_waiting(ready);
            }
        }
    }

    fn run(&self, node: Arc<Node>) {
        let start = lock(&node.state).outcome.clone();
        let outcome = node.work.run(&node.context, start);
        self.ended.fetch_add(1, Ordering::Relaxed);
        let mut state = lock(&node.state);
        state.outcome = outcome.clone();
        node.has_ended.store(true, Ordering::Release);
        let dependents = std::mem::take(&mut state.dependents);
        let is_awaited = state.is_awaited;
        drop(state);
        if is_awaited {
            node.end.notify_all();
        }
        for Dependent { graph, node } in dependents {
            graph.unblock(node, &outcome);
        }
    }
}
