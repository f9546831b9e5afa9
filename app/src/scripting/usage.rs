//! The faults of a caller's own, as opposed to those of a file or a device.

use anyhow::Result;

use crate::cli::parse_words;

/// An option or an argument that is unknown, or has a value that it cannot take.
#[derive(Debug)]
pub struct WrongUsage(pub String);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}

pub(super) fn parse<T: clap::Args>(words: &[String]) -> Result<T> {
    let explained = |error: clap::Error| {
        let text = error.to_string();
        let is_about_the_fault = |line: &&str| !line.starts_with("Usage") && !line.starts_with("For more");
        let lines: Vec<&str> =
            text.lines().map(str::trim).filter(|line| !line.is_empty()).take_while(is_about_the_fault).collect();
        WrongUsage(lines.join("; ").trim_start_matches("error: ").into())
    };
    Ok(parse_words(words).map_err(explained)?)
}
