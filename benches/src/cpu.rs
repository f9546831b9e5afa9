//! The job graph's overhead, and the cost of tracking changed ranges.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gleaner::measure::Timing;
use gleaner_jobs::{Job, Jobs};
use gleaner_world::Column;

use crate::table::{heading, row};

const RUNS: usize = 9;
/// Of the array that is written to.
const VALUES: u32 = 1_000_000;

/// Tasks that are all alike, and depend on nothing.
struct Workload {
    name: &'static str,
    tasks: usize,
    /// In each task.
    multiplications: u32,
}

pub fn tables() {
    heading(["Each task", "Bare rayon", "Job graph"]);
    tasks_row(Workload { name: "Empty", tasks: 100_000, multiplications: 0 });
    tasks_row(Workload { name: "20,000 multiplications", tasks: 10_000, multiplications: 20_000 });

    println!();
    heading(["Each write, to a million values", "A plain array", "Tracked, and the ranges merged"]);
    let mut random = fastrand::Rng::with_seed(1);
    let in_order: Vec<u32> = (0..VALUES).collect();
    let scattered: Vec<u32> = (0..VALUES / 100).map(|_| random.u32(..VALUES)).collect();
    writes_row("All, in order", &in_order);
    writes_row("1%, at random", &scattered);
}

fn tasks_row(Workload { name, tasks, multiplications }: Workload) {
    static SUM: AtomicU64 = AtomicU64::new(0);
    let task = move || {
        let product = (0..multiplications).fold(1u64, |value, _| black_box(value).wrapping_mul(3));
        SUM.fetch_add(product, Ordering::Relaxed)
    };
    let bare_ns = nanoseconds_each(tasks, || {
        rayon::in_place_scope(|scope| {
            for _ in 0..tasks {
                scope.spawn(move |_| _ = task());
            }
        })
    });
    let our_ns = nanoseconds_each(tasks, || {
        let jobs = Jobs::new();
        let all: Vec<Job<u64>> = (0..tasks).map(|_| jobs.job("task").spawn(move |_| Ok(task()))).collect();
        for job in all.into_iter().rev() {
            _ = job.wait();
        }
    });
    compared_row(name, bare_ns, our_ns);
}

fn writes_row(name: &str, places: &[u32]) {
    let mut plain = vec![0u32; VALUES as usize];
    let bare_ns = nanoseconds_each(places.len(), || {
        for &place in places {
            black_box(&mut plain)[place as usize] = place;
        }
    });
    let mut column = Column::default();
    column.grow_to(VALUES as usize, 0u32);
    let mut value = 0;
    let our_ns = nanoseconds_each(places.len(), || {
        let revision = column.revision();
        value += 1;
        for &place in places {
            column.set(place, value);
        }
        black_box(column.changed_since(revision));
    });
    compared_row(name, bare_ns, our_ns);
}

/// For each of the `items` that `work` does, as the median of several runs.
fn nanoseconds_each(items: usize, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64() * 1e9 / items as f64
    };
    Timing::of((0..RUNS).map(once)).median
}

fn compared_row(name: &str, bare_ns: f64, our_ns: f64) {
    row(name, [format!("{bare_ns:.1} ns"), format!("{our_ns:.1} ns ({:.1}×)", our_ns / bare_ns)]);
}
