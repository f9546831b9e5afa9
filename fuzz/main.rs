//! Runs the target that `GLEANER_FUZZ` names under libFuzzer. `./dev fuzz` builds and starts it.
#![no_main]

#[allow(dead_code, reason = "the seeded tests use more of it")]
mod targets;

use std::path::PathBuf;
use std::sync::LazyLock;

use targets::Bench;

static TARGET: LazyLock<String> = LazyLock::new(|| {
    let target = std::env::var("GLEANER_FUZZ").ok().filter(|name| targets::NAMES.contains(&name.as_str()));
    target.unwrap_or_else(|| panic!("GLEANER_FUZZ must be one of {:?}", targets::NAMES))
});

static BENCH: LazyLock<Bench> =
    LazyLock::new(|| Bench::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../app/tests/stored").as_ref()));

/// The corpus folder is the last argument.
fn seed_corpus() {
    let Some(corpus) = std::env::args().next_back().map(PathBuf::from).filter(|path| path.is_dir()) else { return };
    for (index, seed) in BENCH.seeds(&TARGET).iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(
    init: seed_corpus(),
    |bytes: &[u8]| {
        let _ = BENCH.run(&TARGET, bytes);
    }
);
