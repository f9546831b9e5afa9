//! The `gleaner` program.

fn main() -> std::process::ExitCode {
    gleaner::run(Vec::new())
}
