//! Whether a difference in frame time is more than noise.
//!
//! Neighbouring frames are alike, so frames are not independent samples. A run is cut into five stretches, and each is
//! set against the same stretch of the baseline, which takes out what the path itself changes.

use gleaner::measure::Timing;

use super::runs::Run;

const STRETCHES: usize = 5;
/// Student's t for four degrees of freedom, at 95%.
const STUDENTS_T: f64 = 2.776;
/// Two runs of one program differ by this much, however steady each is.
const LEAST_NOISE: f64 = 0.02;

/// Half the 95% interval of the logarithm of the ratio.
fn noise(run: &Run, base: &Run) -> Option<f64> {
    let median = |run: &Run, stretch: usize| {
        let frames = run.samples.len();
        let samples = &run.samples[stretch * frames / STRETCHES..(stretch + 1) * frames / STRETCHES];
        Timing::of(samples.iter().map(|sample| sample.frame_ms)).median
    };
    let logarithms: [f64; STRETCHES] =
        std::array::from_fn(|stretch| (median(run, stretch) / median(base, stretch)).ln());
    let mean = logarithms.iter().sum::<f64>() / STRETCHES as f64;
    let variance = logarithms.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (STRETCHES - 1) as f64;
    variance.is_finite().then(|| (STUDENTS_T * (variance / STRETCHES as f64).sqrt()).max(LEAST_NOISE))
}

pub fn verdict(run: &Run, base: &Run) -> String {
    let ratio = run.frame_ms.median.max(1e-9) / base.frame_ms.median.max(1e-9);
    let change = if ratio < 1.0 { format!("{:.2}× as fast", 1.0 / ratio) } else { format!("{ratio:.2}× as slow") };
    match noise(run, base) {
        None => format!("{change} (too few frames to judge the noise)"),
        Some(noise) if ratio.ln().abs() <= noise => {
            format!("within noise ({:+.1}%, ±{:.1}%)", 100.0 * (ratio - 1.0), 100.0 * noise)
        }
        Some(noise) => format!("{change} (±{:.1}%)", 100.0 * noise),
    }
}
