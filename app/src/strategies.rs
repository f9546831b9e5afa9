//! The strategies that the program knows by name: those that are built in, and those handed to [`run`](crate::run).

use std::path::Path;
use std::sync::OnceLock;

use gleaner::Strategy;

static OFFERED: OnceLock<Vec<Strategy>> = OnceLock::new();

pub fn offer(strategies: Vec<Strategy>) {
    OFFERED.get_or_init(|| strategies);
}

fn all() -> impl Iterator<Item = &'static Strategy> {
    OFFERED.get().into_iter().flatten().chain(Strategy::ALL)
}

pub fn names() -> Vec<&'static str> {
    all().map(Strategy::name).collect()
}

pub fn named(name: &str) -> Option<&'static Strategy> {
    all().find(|strategy| strategy.name() == name)
}

/// Whether a value of `--strategy` is a shader's file, and not a name.
pub fn is_file(value: &str) -> bool {
    Path::new(value).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"))
}
