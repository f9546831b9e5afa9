//! Runs the target that `GLEANER_FUZZ` names under libFuzzer. `./dev fuzz` builds and starts it.
#![no_main]

mod targets;

use std::sync::LazyLock;

use targets::Bench;

static BENCH: LazyLock<(String, Bench)> = LazyLock::new(|| {
    let target = std::env::var("GLEANER_FUZZ").ok().filter(|name| targets::NAMES.contains(&name.as_str()));
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../app/tests/stored");
    (target.unwrap_or_else(|| panic!("GLEANER_FUZZ must be one of {:?}", targets::NAMES)), Bench::new(stored.as_ref()))
});

libfuzzer_sys::fuzz_target!(
    init: {
        // The corpus folder is the last argument.
        let corpus = std::env::args().next_back().map(std::path::PathBuf::from).filter(|path| path.is_dir());
        corpus.iter().for_each(|corpus| std::fs::write(corpus.join("seed"), BENCH.1.seed(&BENCH.0)).unwrap());
    },
    |bytes: &[u8]| {
        let _ = BENCH.1.run(&BENCH.0, bytes);
    }
);
