//! The viewer, and the example with its own window, each on a display of its own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::json;

use crate::command_line::map_folder;
use crate::support::*;

/// Killed when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Display {
    _server: Process,
    name: String,
}

impl Display {
    fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Process(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, name: format!(":{number}") }
    }

    fn viewer(&self, folder: &Path, arguments: &str) -> Command {
        let mut view = program(folder, &format!("view map.json --size 320x240 --validate {arguments}"));
        view.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        view
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.name).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Waits for a window of `process` with this in its title, gives it the keyboard, and returns its id.
    fn focus(&self, process: &mut Process, title: &str, log: &Receiver<String>) -> String {
        loop {
            let window = self.xdotool(&format!("search --onlyvisible --name {title}"));
            if !window.is_empty() {
                self.xdotool(&format!("windowfocus --sync {window}"));
                return window;
            }
            assert!(process.0.try_wait().unwrap().is_none(), "{:?}", log.iter().collect::<Vec<_>>());
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.unwrap())));
    lines
}

/// Someone at a viewer of `map.json`, with its panels closed.
struct Player {
    viewer: Process,
    display: Display,
    window: String,
    lines: Receiver<String>,
}

impl Player {
    fn start(folder: &Path, arguments: &str) -> Self {
        let display = Display::start();
        let mut command = display.viewer(folder, arguments);
        let mut viewer = Process(command.stderr(Stdio::piped()).spawn().unwrap());
        let lines = lines_of(viewer.0.stderr.take().unwrap());
        let window = display.focus(&mut viewer, "map.json", &lines);
        display.xdotool("mousemove 160 120 key Tab");
        let player = Self { viewer, display, window, lines };
        player.waits_for_frames();
        player
    }

    /// Returns the next line of the log that has `part`.
    #[track_caller]
    fn hears(&self, part: &str) -> String {
        let mut passed = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(Duration::from_secs(120)) {
            if line.contains(part) {
                return line;
            }
            passed.push(line);
        }
        panic!("no {part:?} in {passed:#?}");
    }

    #[track_caller]
    fn does(&self, input: &str, answer: &str) -> String {
        self.display.xdotool(input);
        self.hears(answer)
    }

    /// A panel that has gone still takes clicks for a frame or two. Each answer takes a frame.
    fn waits_for_frames(&self) {
        for _ in 0..4 {
            self.does("key f", "Culling is");
        }
    }

    fn quits(mut self) {
        self.display.xdotool("key Escape");
        assert!(self.viewer.0.wait().unwrap().success(), "{:?}", self.lines.iter().collect::<Vec<_>>());
    }
}

#[test]
fn a_player_picks_hides_moves_switches_preset_resizes_and_quits() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let file = |name: &str| folder.join(name);
    std::fs::write(file("gleaner.toml"), "models.sign.families = ['boards']").unwrap();
    let player = Player::start(folder, "--camera 0,0,3,0,0,-1");
    player.does("key 1", "Preset: low");
    assert!(player.does("click 1", "Picked").contains("id 3, model \"sign\""));
    player.does("key x", "Hid boards");
    player.does("click 1", "Picked sky");
    player.does("key shift+x", "Showing everything");

    player.does("key r", "Recording");
    player.does("keydown s key 2", "Preset: medium");
    player.does("key 3", "Preset: high");
    player.does("keyup s mousedown 1 mousemove 200 120 mouseup 1 key 4", "Preset: ultra");
    player.does("key r", "Saved gleaner-1.path.json");
    let path = read_json(&file("gleaner-1.path.json"));
    let last = path["keys"].as_array().unwrap().last().unwrap();
    assert!(last["eye"][2].as_f64() > Some(3.0) && last["target"][0].as_f64() > Some(0.1), "{last}");

    player.does(&format!("windowsize --sync {} 411 303 key c", player.window), "Camera: Orbit");
    player.does("key c", "Camera: Walk");
    player.does("key g", "Strategy: ");
    player.does("key f", "frozen");
    player.does("key v", "View: lod");
    player.does("key p", "Saved gleaner-1.png");
    assert_eq!(image::image_dimensions(file("gleaner-1.png")).unwrap(), (411, 303));
    player.quits();

    // The preset is kept, and neither the view nor what was hidden or frozen.
    assert_eq!(read_json(&file("settings.json")), json!({"preset": "ultra"}));
    succeed(&mut program(folder, "bench map.json --path gleaner-1.path.json --frames 3 --size 64x32 --validate"));
}

#[test]
fn a_saved_map_or_shader_reloads_and_a_broken_one_leaves_the_old_in_place() {
    let folder = map_folder("sign");
    let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let map = std::fs::read_to_string(folder.path().join("map.json")).unwrap();
    let keep = |test: &str| format!("bool keep(Instance instance, View view) {{\n return {test};\n}}");
    save("cull.glsl", &keep("true"));
    let player = Player::start(folder.path(), "--camera 0,0,3,0,0,-1 --cull-shader cull.glsl");
    save("map.json", &map[..40]);
    player.hears("map.json: not a valid map");
    save("cull.glsl", &keep("maybe"));
    player.hears("cull.glsl:2");
    player.waits_for_frames();
    player.does("mousemove 160 130 click 1", "Picked id 3");
    save("map.json", &map.replace("[0.0,0,0]", "[0.0,9,0]"));
    player.hears("Reloaded map.json");
    save("cull.glsl", &keep("instance.id > 1"));
    player.hears("Strategy: gpu-occlusion+cull.glsl");
    player.waits_for_frames();
    player.does("click 1", "Picked sky");
    player.quits();
}

#[test]
fn a_broken_hook_leaves_the_old_scene_in_place() {
    let folder = map_folder("sign");
    let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let paint = |body: &str| format!("void paint(Point point, inout Surface surface) {{\n{body}\n}}");
    save("gleaner.toml", "models.sign.hook = 'paint.glsl'");
    save("paint.glsl", &paint(""));
    let player = Player::start(folder.path(), "--camera 0,0,3,0,0,-1 --plain");
    save("paint.glsl", &paint("oops;"));
    player.hears("paint.glsl:2");
    player.waits_for_frames();
    player.does("mousemove 160 130 click 1", "Picked id 3");
    save("paint.glsl", &paint("surface.metallic = 0.0;"));
    player.hears("Reloaded map.json");
    player.quits();
}

#[test]
fn the_viewer_closes_after_its_frames_and_keeps_saved_settings_that_it_cannot_read() {
    let display = Display::start();
    let folder = map_folder("sign");
    std::fs::write(folder.path().join("settings.json"), r#"{"render_scale": 9}"#).unwrap();
    let log = stderr(&succeed(&mut display.viewer(folder.path(), "--frames 8")));
    assert!(log.contains("Drag to look") && log.contains("settings.json") && log.contains("render_scale"), "{log}");
    assert_eq!(read_json(&folder.path().join("settings.json")), json!({"render_scale": 9}));
    let is_software = renderer().device().kind == "software";
    assert_eq!(log.contains("This is a software driver, so the render scale is"), is_software, "{log}");
}

#[test]
fn a_frame_time_is_checked_and_a_saved_one_loads_beside_older_settings() {
    let display = Display::start();
    let folder = map_folder("sign");
    let log_with = |settings: &str, arguments: &str| {
        std::fs::write(folder.path().join("settings.json"), settings).unwrap();
        stderr(&succeed(&mut display.viewer(folder.path(), arguments)))
    };
    // Enough frames for one change of scale, which the validation layers watch.
    let log = log_with(r#"{"render_scale": 0.5, "off": ["shadows"]}"#, "--frame-time 1 --frames 30");
    assert!(!log.contains("settings.json"), "{log}");
    let log = log_with(r#"{"frame_time_ms": 16}"#, "--frame-time 0 --frames 1 --plain");
    assert!(!log.contains("settings.json"), "{log}");
    let log = log_with(r#"{"frame_time_ms": -1}"#, "--frames 1 --plain");
    assert!(log.contains("frame_time_ms is out of range"), "{log}");

    for refused in ["0.5", "1001", "nan", "fast"] {
        let output = display.viewer(folder.path(), &format!("--frame-time {refused}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr(&output).contains("expected milliseconds from 1 to 1000"), "{}", stderr(&output));
    }
}

#[test]
fn the_example_with_its_own_game_loop_streams_moves_picks_and_quits() {
    let example = Path::new(env!("CARGO_BIN_EXE_gleaner")).with_file_name("examples").join("game_loop");
    assert!(example.exists(), "`./dev test` builds the example, and so does `cargo test` with no arguments");
    let folder = map_folder("sign");
    std::fs::write(folder.path().join("gleaner.toml"), "player = { eye = [0, 2, 6], target = [0, 0, 0] }").unwrap();
    let display = Display::start();
    let mut command = Command::new(example);
    command.arg("map.json").current_dir(folder.path()).stdout(Stdio::piped());
    command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
    command.env("GLEANER_CACHE", model_cache()).env("VALIDATE", "1");
    let mut game = Process(command.spawn().unwrap());
    let lines = lines_of(game.0.stdout.take().unwrap());
    let window = display.focus(&mut game, "Game", &lines);
    let player = Player { viewer: game, display, window, lines };
    let clicks_until = |place: &str, is_seen: fn(&str) -> bool| {
        let mut answers = (0..600).map(|_| player.does(&format!("mousemove {place} click 1"), ""));
        assert!(answers.any(|answer| is_seen(&answer)), "at {place}");
    };
    clicks_until("394 178", |answer| answer.starts_with("sign at [1.5, "));
    clicks_until("320 180", |answer| answer.starts_with("player at [0.0, "));
    player.display.xdotool("keydown Left");
    clicks_until("320 180", |answer| answer.starts_with("player at [-") && !answer.starts_with("player at [-0."));
    player.quits();
}

#[test]
fn the_example_game_hears_clicks_and_keys_inside_the_viewer() {
    let example = Path::new(env!("CARGO_BIN_EXE_gleaner")).with_file_name("examples").join("treasure_hunt");
    let folder = map_folder("sign");
    let display = Display::start();
    let mut command = Command::new(example);
    // The player lands at the scene's edge, and looks away from it.
    command.args("map.json --size 320x240 --plain --validate --camera 0,2,0,0,1,6".split(' '));
    command.current_dir(folder.path()).stdout(Stdio::piped());
    command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
    command.env("GLEANER_CACHE", model_cache()).env("GLEANER_SETTINGS", folder.path().join("settings.json"));
    let mut game = Process(command.spawn().unwrap());
    let lines = lines_of(game.0.stdout.take().unwrap());
    let window = display.focus(&mut game, "map.json", &lines);
    let player = Player { viewer: game, display, window, lines };
    player.hears("6 gems are hidden");
    player.does("mousemove 300 20 click 1", "No gem");
    let mut answers = (4..44).map(|row| player.does(&format!("mousemove 160 {} click 1", row * 5), ""));
    assert!(answers.any(|answer| answer == "Found one; 5 are left"));
    // The viewer's own key for a screenshot is the game's now.
    player.does("key p Return", "6 gems are hidden");
    player.quits();
    assert!(!folder.path().join("gleaner-1.png").exists());
}

#[test]
fn the_viewer_draws_frame_after_frame_on_wayland() {
    let folder = map_folder("sign");
    let runtime = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--idle-time=0", "--socket=wayland-test", "--no-config"]);
    weston.args(["--use-pixman", "--width=640", "--height=480"]).env("XDG_RUNTIME_DIR", runtime.path());
    let mut server = Process(weston.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("weston is installed"));
    while !runtime.path().join("wayland-test").exists() {
        assert!(server.0.try_wait().unwrap().is_none(), "weston has stopped");
        std::thread::sleep(Duration::from_millis(50));
    }

    let mut view = program(folder.path(), "view map.json --size 320x240 --validate --frames 10");
    view.env("XDG_RUNTIME_DIR", runtime.path()).env("WAYLAND_DISPLAY", "wayland-test").env_remove("DISPLAY");
    let mut viewer = Process(view.env("WAYLAND_DEBUG", "client").stderr(Stdio::piped()).spawn().unwrap());
    let lines = lines_of(viewer.0.stderr.take().unwrap());
    // It ends when the viewer does, or falls silent.
    let log = Vec::from_iter(std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(120)).ok()));
    let pictures = log.iter().filter(|line| line.contains(".attach(wl_buffer")).count();
    assert!(pictures >= 10, "{log:#?}");
    assert!(viewer.0.wait().unwrap().success(), "{log:#?}");
}
