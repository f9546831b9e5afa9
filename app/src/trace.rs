//! A timeline in the Trace Event format, which Perfetto opens.

use std::collections::HashMap;
use std::time::Instant;

use gleaner::FrameStats;
use serde_json::{Value, json};

const MAIN_THREAD_TRACK: usize = 0;
/// A pass is shown this much shorter, so that rounding never makes neighbours overlap.
const GAP_MS: f64 = 2e-6;

pub struct Trace {
    origin: Instant,
    events: Vec<Value>,
    track_names: Vec<String>,
}

/// In milliseconds since the trace began.
#[derive(Clone, Copy, Default)]
struct Span {
    start_ms: f64,
    end_ms: f64,
}

impl Trace {
    /// Jobs are recorded from now on.
    pub fn start() -> Self {
        gleaner_jobs::trace::start();
        Self { origin: Instant::now(), events: Vec::new(), track_names: vec!["main thread".into()] }
    }

    fn span(&self, times: [Instant; 2]) -> Span {
        let [start_ms, end_ms] = times.map(|time| time.duration_since(self.origin).as_secs_f64() * 1e3);
        Span { start_ms, end_ms }
    }

    /// When the main thread recorded this frame.
    fn recording(&self, frame: &FrameStats) -> Span {
        frame.timeline.recorded.map(|times| self.span(times)).unwrap_or_default()
    }

    fn add_track(&mut self, name: String) -> usize {
        self.track_names.push(name);
        self.track_names.len() - 1
    }

    fn add_event(&mut self, track: usize, category: &str, name: &str, span: Span) {
        self.events.push(json!({
            "ph": "X",
            "pid": 1,
            "tid": track,
            "cat": category,
            "name": name,
            "ts": span.start_ms * 1e3,
            "dur": (span.end_ms - span.start_ms).max(0.0) * 1e3,
        }));
    }

    /// Frames of one device. Its clock is set to the earliest at which none starts before it was submitted.
    pub fn add_frames(&mut self, name: &str, frames: &[FrameStats]) {
        let least_offset = |frame: &FrameStats| self.recording(frame).end_ms - frame.timeline.gpu_start_ms;
        let clock_offset_ms = frames.iter().map(least_offset).fold(f64::MIN, f64::max);
        let gpu_track = self.add_track(format!("GPU: {name}"));
        for (index, frame) in frames.iter().enumerate() {
            self.add_event(MAIN_THREAD_TRACK, "cpu", &format!("{name}: frame {index}"), self.recording(frame));
            let mut start_ms = frame.timeline.gpu_start_ms + clock_offset_ms;
            for &(pass, ms) in &frame.timeline.stretches {
                self.add_event(gpu_track, "gpu", pass, Span { start_ms, end_ms: start_ms + ms - GAP_MS });
                start_ms += ms;
            }
        }
    }

    pub fn finish(mut self) -> Value {
        let mut thread_tracks = HashMap::new();
        for job in gleaner_jobs::trace::stop() {
            let name = format!("jobs {}", thread_tracks.len() + 1);
            let track = *thread_tracks.entry(job.thread).or_insert_with(|| self.add_track(name));
            self.add_event(track, "job", &job.name, self.span(job.times));
        }
        for (track, name) in self.track_names.iter().enumerate() {
            self.events.push(json!({"ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": {"name": name}}));
        }
        json!({"displayTimeUnit": "ms", "traceEvents": self.events})
    }
}
