//! Whether a difference in frame time is more than noise.
//!
//! Runs that took turns in one process shared the machine's drift. Their frames are not independent samples, since
//! neighbours are alike. So each is cut into five stretches, which are set against the same stretches of the baseline.
//! That takes out what the path itself changes.
//!
//! Runs of different processes did not share it. Repeats measure that drift. Without them, the best sign of it is how
//! unsteady each run was by itself.

use gleaner::measure::Timing;

use super::runs::Run;

const STRETCHES: usize = 5;
/// Student's t at 95%, from one degree of freedom on. More than these are taken as the last.
const STUDENTS_T: [f64; 9] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];
/// Two runs of one program differ by this much, however steady each is.
const LEAST_NOISE: f64 = 0.02;

/// A run's time against its baseline's.
pub struct Change {
    pub ratio: f64,
    /// Half the 95% interval of the ratio's logarithm, unless there were too few frames to tell.
    pub noise: Option<f64>,
}

impl Change {
    pub fn of(run: &Run, base: &Run) -> Self {
        let noise = if run.report == base.report {
            along_path(run, base)
        } else if run.repeats_ms.len() > 1 {
            between_repeats(run, base)
        } else {
            along_path(run, base).map(|noise| noise.max(unsteadiness(run) + unsteadiness(base)))
        };
        let ratio = run.frame_ms.median.max(1e-9) / base.frame_ms.median.max(1e-9);
        Self { ratio, noise: noise.filter(|noise| noise.is_finite()).map(|noise| noise.max(LEAST_NOISE)) }
    }

    pub fn is_within_noise(&self) -> bool {
        self.noise.is_some_and(|noise| self.ratio.ln().abs() <= noise)
    }
}

/// That of the samples' mean.
fn variance_of_mean(samples: &[f64]) -> f64 {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    samples.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count
}

fn students_t(degrees_of_freedom: usize) -> f64 {
    STUDENTS_T[degrees_of_freedom.clamp(1, STUDENTS_T.len()) - 1]
}

fn along_path(run: &Run, base: &Run) -> Option<f64> {
    let median = |run: &Run, stretch: usize| {
        let frames = run.samples.len();
        let samples = &run.samples[stretch * frames / STRETCHES..(stretch + 1) * frames / STRETCHES];
        Timing::of(samples.iter().map(|sample| sample.frame_ms)).median
    };
    let logarithms: [f64; STRETCHES] =
        std::array::from_fn(|stretch| (median(run, stretch) / median(base, stretch)).ln());
    let variance = variance_of_mean(&logarithms);
    variance.is_finite().then(|| students_t(STRETCHES - 1) * variance.sqrt())
}

fn between_repeats(run: &Run, base: &Run) -> Option<f64> {
    let variance = |run: &Run| variance_of_mean(&run.repeats_ms.iter().map(|ms| ms.ln()).collect::<Vec<_>>());
    let degrees_of_freedom = (run.repeats_ms.len() + base.repeats_ms.len()).checked_sub(2)?;
    Some(students_t(degrees_of_freedom) * (variance(run) + variance(base)).sqrt())
}

/// How much a frame differs from the one before, at the 90th percentile, as a logarithm.
fn unsteadiness(run: &Run) -> f64 {
    let steps = run.samples.array_windows().map(|[last, next]| (next.frame_ms / last.frame_ms).ln().abs());
    Timing::of(steps.filter(|step| step.is_finite())).p90
}

pub fn verdict(run: &Run, base: &Run) -> String {
    let change = Change::of(run, base);
    let ratio = change.ratio;
    let words = if ratio < 1.0 { format!("{:.2}× as fast", 1.0 / ratio) } else { format!("{ratio:.2}× as slow") };
    match change.noise {
        None => format!("{words} (too few frames to judge the noise)"),
        Some(noise) if change.is_within_noise() => {
            format!("within noise ({:+.1}%, ±{:.1}%)", 100.0 * (ratio - 1.0), 100.0 * noise)
        }
        Some(noise) => format!("{words} (±{:.1}%)", 100.0 * noise),
    }
}
