use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use crossbeam::channel::{Sender, bounded};

use crate::nesting::DEEPEST;
use crate::{Context, Job, JobCounts, JobError, Jobs};

/// A graph whose only thread is busy until the sender is dropped.
fn held() -> (Jobs, Sender<()>) {
    let jobs = Jobs::on(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let (release, released) = bounded::<()>(0);
    let (start, started) = bounded(0);
    jobs.job("hold").spawn(move |_| {
        start.send(())?;
        Ok(released.recv().is_err())
    });
    started.recv().unwrap();
    (jobs, release)
}

fn logged(builder: crate::JobBuilder, log: &Arc<Mutex<String>>, letter: char) -> Job<()> {
    let log = log.clone();
    builder.spawn(move |_| {
        log.lock().unwrap().push(letter);
        Ok(())
    })
}

#[test]
fn priority_orders_ready_jobs_but_never_beats_a_dependency() {
    let (jobs, release) = held();
    let log = Arc::default();
    let a = logged(jobs.job("a").priority(-1), &log, 'a');
    let b = logged(jobs.job("b"), &log, 'b');
    logged(jobs.job("c").priority(5), &log, 'c');
    logged(jobs.job("d"), &log, 'd');
    let e = logged(jobs.job("e").priority(9).after(&a).after(&b), &log, 'e');
    drop(release);
    e.wait().unwrap();
    assert_eq!(*log.lock().unwrap(), "cbdae");
}

#[test]
fn a_failure_reaches_the_end_of_a_long_chain() {
    let (jobs, release) = held();
    let mut job: Job<u32> = jobs.job("first").spawn(|_| Err("no such file".into()));
    for _ in 0..50_000 {
        job = jobs.job("next").then(job, |_, _| unreachable!());
    }
    drop(release);
    assert_eq!(job.wait().unwrap_err().to_string(), "no such file");
}

#[test]
fn a_panic_is_a_failure_and_the_graph_goes_on() {
    let jobs = Jobs::new();
    let bad: Job<()> = jobs.job("cook").spawn(|_| panic!("burnt {}", 3));
    let next = jobs.job("serve").after(&bad).spawn(|_| Ok(()));
    assert_eq!(next.wait().unwrap_err().to_string(), "cook panicked: burnt 3");
    let late = jobs.job("late").after(&bad).spawn(|_| Ok(()));
    assert!(matches!(late.wait(), Err(JobError::Panicked(..))));
    assert_eq!(jobs.job("other").spawn(|_| Ok(1)).wait().unwrap(), 1);
}

#[test]
fn a_cancelled_job_and_its_dependents_never_start() {
    let (jobs, release) = held();
    let log = Arc::default();
    let a = logged(jobs.job("a"), &log, 'a');
    let b = logged(jobs.job("b").after(&a), &log, 'b');
    let c = logged(jobs.job("c").priority(-1), &log, 'c');
    a.cancel();
    drop(release);
    assert_eq!(b.wait().unwrap_err().to_string(), "a was cancelled");
    c.wait().unwrap();
    assert_eq!(*log.lock().unwrap(), "c");
}

#[test]
fn a_running_job_sees_its_cancellation() {
    let (start, started) = bounded(0);
    let job = Jobs::new().job("spin").spawn(move |context| {
        start.send(())?;
        while !context.is_cancelled() {
            std::thread::yield_now();
        }
        Ok(())
    });
    started.recv().unwrap();
    job.cancel();
    assert!(matches!(job.wait(), Err(JobError::Cancelled(_))));
}

#[test]
fn a_job_may_wait_for_another_on_one_thread() {
    let (jobs, release) = held();
    let inner = jobs.clone();
    let outer = jobs.job("outer").spawn(move |_| Ok(inner.job("inner").spawn(|_| Ok(7)).wait()?));
    drop(release);
    assert_eq!(outer.wait().unwrap(), 7);
    assert_eq!(jobs.progress(), JobCounts { ended: 3, spawned: 3 });
}

#[test]
fn a_job_that_blocks_leaves_the_others_to_the_other_threads() {
    const THREADS: usize = 4;
    let jobs = Jobs::on(rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap());
    for _ in 0..200 {
        let meeting = Arc::new(Barrier::new(THREADS));
        let meet = |meeting: Arc<Barrier>| jobs.job("meet").spawn(move |_| Ok(meeting.wait().is_leader()));
        let all: Vec<Job<bool>> = std::iter::repeat_n(meeting, THREADS).map(meet).collect();
        assert_eq!(all.into_iter().map(|job| usize::from(job.wait().unwrap())).sum::<usize>(), 1);
    }
}

#[test]
fn jobs_that_give_way_to_rayon_nest_only_a_few_deep() {
    static DEPTH: AtomicUsize = AtomicUsize::new(0);
    let (jobs, release) = held();
    let give_way = |_: &Context| {
        let depth = DEPTH.fetch_add(1, Ordering::Relaxed) + 1;
        rayon::yield_now();
        DEPTH.fetch_sub(1, Ordering::Relaxed);
        Ok(depth)
    };
    let all: Vec<Job<usize>> = (0..1000).map(|_| jobs.job("give way").spawn(give_way)).collect();
    drop(release);
    assert_eq!(all.into_iter().map(|job| job.wait().unwrap()).max(), Some(DEEPEST));
}

#[test]
fn a_job_may_wait_for_another_however_deep_it_is() {
    fn descend(jobs: Jobs, levels: usize) -> Job<usize> {
        jobs.clone().job("descend").spawn(move |_| match levels {
            0 => Ok(0),
            _ => {
                let inner = descend(jobs, levels - 1);
                rayon::yield_now();
                Ok(inner.wait()? + 1)
            }
        })
    }
    let (jobs, release) = held();
    drop(release);
    assert_eq!(descend(jobs, 3 * DEEPEST).wait().unwrap(), 3 * DEEPEST);
}

#[test]
fn a_wait_with_a_timeout_says_whether_the_job_has_ended() {
    let (jobs, release) = held();
    let job = jobs.job("late").spawn(|_| Ok(7));
    assert!(!job.ends_within(Duration::from_millis(1)));
    drop(release);
    assert!(job.ends_within(Duration::MAX));
    assert_eq!(job.wait().unwrap(), 7);
}

#[test]
fn in_any_graph_a_job_runs_once_after_its_dependencies_unless_one_went_wrong() {
    /// A job, and what should become of it.
    struct Spawned {
        job: Job<bool>,
        after: Vec<usize>,
        runs: bool,
        succeeds: bool,
    }
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let jobs = Jobs::new();
        let (release, released) = bounded::<()>(0);
        let gate = jobs.job("gate").spawn(move |_| Ok(released.recv().is_err()));
        let log: Arc<Mutex<Vec<usize>>> = Arc::default();
        let mut all: Vec<Spawned> = Vec::new();
        for index in 0..60 {
            let after: Vec<usize> = (0..random.usize(..4).min(index)).map(|_| random.usize(..index)).collect();
            let fails = random.u32(..25) == 0;
            let cancelled = random.u32(..25) == 0;
            let log = log.clone();
            let builder =
                after.iter().fold(jobs.job("job").after(&gate), |builder, &other| builder.after(&all[other].job));
            let job = builder.priority(random.i64(-3..3)).spawn(move |_| {
                log.lock().unwrap().push(index);
                if fails { Err("failed".into()) } else { Ok(true) }
            });
            if cancelled {
                job.cancel();
            }
            let runs = !cancelled && after.iter().all(|&other| all[other].succeeds);
            all.push(Spawned { job, after, runs, succeeds: runs && !fails });
        }
        drop(release);
        for (index, Spawned { job, after, runs, succeeds }) in all.into_iter().enumerate() {
            assert_eq!(job.wait().is_ok(), succeeds, "seed {seed}");
            let log = log.lock().unwrap();
            let place = |job: usize| log.iter().position(|&other| other == job);
            assert_eq!(log.iter().filter(|&&other| other == index).count(), usize::from(runs), "seed {seed}");
            assert!(!runs || after.into_iter().all(|other| place(other) < place(index)), "seed {seed}");
        }
    }
}
