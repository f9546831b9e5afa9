//! Prints Markdown tables, and formats their cells.

use gleaner::measure::Run;

/// Starts a table.
pub fn heading(cells: impl IntoIterator<Item = impl ToString>) {
    let cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
    println!("| {} |", cells.join(" | "));
    println!("|---{}|", "|--:".repeat(cells.len() - 1));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<String> = cells.into_iter().collect();
    println!("| {name} | {} |", cells.join(" | "));
}

/// Three figures or more.
pub fn ms(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$} ms")
}

pub fn percent(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
}

/// Each run's median frame.
pub fn frame_times(runs: &[Run]) -> Vec<String> {
    runs.iter().map(|run| ms(run.frame().median)).collect()
}

/// Each run's median frame, and that as a multiple of its baseline's.
pub fn frame_times_against(runs: &[Run], baselines: &[Run]) -> Vec<String> {
    let mut cells = Vec::new();
    for (run, baseline) in runs.iter().zip(baselines) {
        let frame_ms = run.frame().median;
        cells.push(format!("{} ({:.1}×)", ms(frame_ms), frame_ms / baseline.frame().median));
    }
    cells
}
