//! The viewer, on a display of its own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::command_line::map_folder;
use crate::support::*;

struct Display {
    server: Child,
    name: String,
}

impl Display {
    fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]);
        let mut server = xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, name: format!(":{number}") }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn the_viewer_draws_its_frames_and_closes_without_a_validation_message() {
    let (display, folder) = (Display::start(), map_folder("sign"));
    let mut view = program(folder.path(), "view map.json --frames 8 --size 200x150 --validate");
    let output = succeed(view.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY"));
    assert!(stderr(&output).contains("Drag to look"));
}
