//! The cargo features of the `gleaner` package leave out what they say.

use crate::workspace;

const OF_THE_PROGRAM: [&str; 2] = ["clap", "nv-flip"];
const OF_THE_VIEWER: [&str; 3] = ["egui", "winit", "gilrs"];

/// Those of the packages above that are built for `gleaner` with these options.
fn optional_packages(options: &str) -> Vec<&'static str> {
    let tree = workspace::cargo(&format!("tree --locked --package gleaner --edges no-dev --prefix none {options}"));
    let is_built = |name: &&str| tree.lines().any(|line| line.split(' ').next() == Some(name));
    OF_THE_PROGRAM.into_iter().chain(OF_THE_VIEWER).filter(is_built).collect()
}

#[test]
fn a_program_that_only_renders_builds_no_command_line_window_or_gamepad_code() {
    assert_eq!(optional_packages("--no-default-features"), [""; 0]);
    assert_eq!(optional_packages("--no-default-features --features cli"), OF_THE_PROGRAM);
    assert_eq!(optional_packages("--features default"), [&OF_THE_PROGRAM[..], &OF_THE_VIEWER].concat());
}
