//! A timeline in the Trace Event format, which Perfetto opens.

use std::collections::HashMap;
use std::time::Instant;

use gleaner::FrameStats;
use serde_json::{Value, json};

pub struct Trace {
    origin: Instant,
    events: Vec<Value>,
    tracks: Vec<String>,
}

impl Trace {
    /// Jobs are recorded from now on.
    pub fn start() -> Self {
        gleaner_jobs::trace::start();
        Self { origin: Instant::now(), events: Vec::new(), tracks: vec!["main thread".into()] }
    }

    fn ms(&self, instant: Instant) -> f64 {
        instant.duration_since(self.origin).as_secs_f64() * 1e3
    }

    fn add(&mut self, track: usize, kind: &str, name: &str, start_ms: f64, ms: f64) {
        self.events.push(json!({"ph": "X", "pid": 1, "tid": track, "cat": kind, "name": name, "ts": start_ms * 1e3, "dur": ms * 1e3}));
    }

    /// Frames of one device. Its clock is set to the earliest at which none starts before it was submitted.
    pub fn add_frames(&mut self, name: &str, frames: &[FrameStats]) {
        let recorded =
            |stats: &FrameStats| stats.timeline.recorded.map_or([0.0; 2], |times| times.map(|time| self.ms(time)));
        let times: Vec<[f64; 2]> = frames.iter().map(recorded).collect();
        let offset = frames
            .iter()
            .zip(&times)
            .map(|(stats, [_, end])| end - stats.timeline.gpu_start_ms)
            .fold(f64::MIN, f64::max);
        self.tracks.push(format!("GPU: {name}"));
        for (index, (stats, [start, end])) in frames.iter().zip(times).enumerate() {
            self.add(0, "cpu", &format!("{name}: frame {index}"), start, end - start);
            let mut now = stats.timeline.gpu_start_ms + offset;
            for &(pass, ms) in &stats.timeline.stretches {
                // A little short, so that rounding never makes neighbours overlap.
                self.add(self.tracks.len() - 1, "gpu", pass, now, (ms - 2e-6).max(0.0));
                now += ms;
            }
        }
    }

    pub fn finish(mut self) -> Value {
        let mut threads = HashMap::new();
        for span in gleaner_jobs::trace::stop() {
            let name = format!("jobs {}", threads.len() + 1);
            let track = *threads.entry(span.thread).or_insert_with(|| {
                self.tracks.push(name);
                self.tracks.len() - 1
            });
            let [start, end] = span.times.map(|time| self.ms(time));
            self.add(track, "job", &span.name, start, end - start);
        }
        let name = |(track, name): (usize, &String)| json!({"ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": {"name": name}});
        self.events.extend(self.tracks.iter().enumerate().map(name));
        json!({"displayTimeUnit": "ms", "traceEvents": self.events})
    }
}
