//! Tests that read the repository's files. They build none of Gleaner: `cargo test -p gleaner-checks`.

mod cycles;
mod features;
mod imports;
mod links;
mod modules;
mod unsafe_code;
mod workspace;
