//! The job graph's overhead, and the cost of tracking changed ranges.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::Result;
use gleaner::measure::Timing;
use gleaner_jobs::{Job, Jobs};
use gleaner_world::Column;

use crate::{heading, row};

/// The median of nine runs, in nanoseconds for each of `items`.
fn nanoseconds(items: usize, mut work: impl FnMut()) -> f64 {
    let mut once = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64() * 1e9 / items as f64
    };
    Timing::of((0..9).map(&mut once)).median
}

fn compared(name: &str, bare: f64, ours: f64) {
    row(name, [format!("{bare:.1} ns"), format!("{ours:.1} ns ({:.1}×)", ours / bare)]);
}

pub fn tables() -> Result<()> {
    heading(["Each task", "Bare rayon", "Job graph"]);
    for (name, steps, tasks) in [("Empty", 0, 100_000), ("20,000 multiplications", 20_000, 10_000)] {
        static SUM: AtomicU64 = AtomicU64::new(0);
        let task = move || {
            SUM.fetch_add((0..steps).fold(1u64, |value, _| black_box(value).wrapping_mul(3)), Ordering::Relaxed)
        };
        let bare = nanoseconds(tasks, || {
            rayon::in_place_scope(|scope| (0..tasks).for_each(|_| scope.spawn(move |_| _ = task())))
        });
        let ours = nanoseconds(tasks, || {
            let jobs = Jobs::new();
            let all: Vec<Job<u64>> = (0..tasks).map(|_| jobs.job("task").spawn(move |_| Ok(task()))).collect();
            all.into_iter().rev().for_each(|job| _ = job.wait());
        });
        compared(name, bare, ours);
    }

    const LENGTH: u32 = 1_000_000;
    println!();
    heading(["Each write, to a million values", "A plain array", "Tracked, and the ranges merged"]);
    let mut random = fastrand::Rng::with_seed(1);
    let scattered: Vec<u32> = (0..LENGTH / 100).map(|_| random.u32(..LENGTH)).collect();
    for (name, places) in [("All, in order", (0..LENGTH).collect()), ("1%, at random", scattered)] {
        let mut plain = vec![0u32; LENGTH as usize];
        let mut column = Column::default();
        let mut value = 0;
        column.grow_to(LENGTH as usize, 0u32);
        let bare = nanoseconds(places.len(), || {
            places.iter().for_each(|&place| black_box(&mut plain)[place as usize] = place)
        });
        let ours = nanoseconds(places.len(), || {
            let revision = column.revision();
            value += 1;
            places.iter().for_each(|&place| column.set(place, value));
            black_box(column.changed_since(revision));
        });
        compared(name, bare, ours);
    }
    Ok(())
}
