//! Results on standard output, and warnings and progress on standard error.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use gleaner::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("gleaner")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let label = match record.level() {
                Level::Error => "error: ",
                Level::Warn => "warning: ",
                _ => "",
            };
            // With standard error closed there is nowhere left to complain.
            let _ = writeln!(std::io::stderr(), "{label}{}", printable(&record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub fn start_logging() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("standard output"),
    }
}

/// 1234567 as "1,234,567".
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Names come from users' files, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// A bar that is shown on a terminal until it is dropped.
pub fn bar(stage: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:8} {bar:40} {pos}/{len}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style).with_message(stage).with_finish(ProgressFinish::AndClear)
}

/// A bar that follows the loading of a scene.
pub fn progress_bar() -> impl FnMut(Progress) {
    let bar = bar("", 0);
    move |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.stage);
    }
}

/// A table with its figures flush right, between a first and a last column of text.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cell = |column: usize| match column {
            0 => format!("{:width$}", row[0], width = widths[0]),
            _ if column == N - 1 => row[column].clone(),
            _ => format!("{:>width$}", row[column], width = widths[column]),
        };
        format!("{}\n", (0..N).map(cell).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
