//! No command destroys an input or an older output, or finds a bad path only after its work.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use gleaner::LoadOptions;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command_line::map_folder;
use crate::support::*;

/// Each option that names an output, after a command line that takes it.
const OUTPUT_OPTIONS: [&str; 10] = [
    "render map.json -o",
    "render map.json -o out.png --depth",
    "render map.json -o out.png --ids",
    "render map.json -o out.png --json",
    "bench map.json --json",
    "bench map.json --csv",
    "bench map.json --trace",
    "verify map.json --json",
    "verify map.json --difference",
    "inspect map.json --json",
];

/// The files that `map.json` leads to, in the folder of `every_kind_of_input`.
const SCENE_FILES: [&str; 8] = [
    "models/sign/model.gltf",
    "models/sign/corners.bin",
    "models/sign/paint.png",
    "models/broken/corners.bin",
    "gleaner.toml",
    "paint.glsl",
    "gas.glsl",
    "exhaust.glsl",
];

fn every_kind_of_input() -> TempDir {
    let folder = map_folder("broken");
    let file = |name: &str| folder.path().join(name);
    let write = |name: &str, text: &str| fs::write(file(name), text).unwrap();
    let mut model = read_json(&file("models/sign/model.gltf"));
    model["images"] = json!([{"uri": "paint.png"}]);
    write("models/sign/model.gltf", &model.to_string());
    image::RgbImage::new(1, 1).save(file("models/sign/paint.png")).unwrap();
    fs::create_dir(file("models/broken")).unwrap();
    write("models/broken/model.gltf", &model.to_string());
    write("models/broken/corners.bin", "too short");
    write(
        "gleaner.toml",
        "plumes = [{ hook = 'gas.glsl' }]\nmodels.sign = { hook = 'paint.glsl', plumes = [{ hook = 'exhaust.glsl' }] }",
    );
    write("other.toml", "");
    write("paint.glsl", "void paint(Point point, inout Surface surface) {}");
    write("gas.glsl", "void alter(PlumePoint point, inout Gas gas) {}");
    write("exhaust.glsl", "void alter(PlumePoint point, inout Gas gas) {}");
    write("cull.glsl", "bool keep(Instance instance, View view) { return true; }");
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    for name in ["bench-1.json", "camera-1.path.json", "garden-1.gworld"] {
        fs::copy(stored.join(name), file(name)).unwrap();
    }
    folder
}

/// Every file in a folder and below it, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let entry = entry.unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(contents(&entry.path()));
        } else {
            files.insert(entry.path(), fs::read(entry.path()).unwrap_or_default());
        }
    }
    files
}

/// The command must fail with a message that has these parts, and leave the folder as it was.
#[track_caller]
fn is_refused(folder: &Path, command: &mut Command, parts: &[&str]) {
    let before = contents(folder);
    fails_with(command, parts);
    assert!(contents(folder) == before, "{command:?} changed the folder");
}

/// If it began to work, it would fail for want of a driver.
fn without_vulkan(folder: &Path, arguments: &str) -> Command {
    let mut command = program(folder, arguments);
    command.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json");
    command
}

#[test]
fn no_output_may_be_an_input_that_the_command_line_names() {
    let folder = every_kind_of_input();
    let folder = folder.path();
    let refused = |arguments: &str, input: &str| {
        is_refused(folder, &mut without_vulkan(folder, arguments), &["would write over the input", input]);
    };
    for command in OUTPUT_OPTIONS {
        refused(&format!("{command} map.json"), "map.json");
        refused(&format!("{command} other.toml --config other.toml"), "other.toml");
    }
    for command in ["render -o", "bench --csv", "verify --difference"] {
        refused(&format!("{command} cull.glsl --cull-shader cull.glsl"), "cull.glsl");
        refused(&format!("{command} cull.glsl --strategy cull.glsl"), "cull.glsl");
    }
    for command in ["bench", "verify"] {
        refused(&format!("{command} --strategy none,cull.glsl --json cull.glsl"), "cull.glsl");
        refused(&format!("{command} --path camera-1.path.json --json camera-1.path.json"), "camera-1.path.json");
    }
    refused("pack garden-1.gworld --tile 2 -o garden-1.gworld", "garden-1.gworld");
    refused("compare bench-1.json --html bench-1.json", "bench-1.json");
    fs::copy(folder.join("bench-1.json"), folder.join("costs.svg")).unwrap();
    refused("compare costs.svg --plots .", "costs.svg");
}

#[test]
fn no_output_may_be_a_file_that_the_scene_leads_to() {
    let folder = every_kind_of_input();
    let folder = folder.path();
    let refused = |arguments: &str, input: &str| {
        is_refused(folder, &mut program(folder, arguments), &["would write over the input", input]);
    };
    for (number, input) in SCENE_FILES.into_iter().enumerate() {
        refused(&format!("inspect map.json --json {input}"), input);
        symlink(input, folder.join(format!("{number}.gworld"))).unwrap();
        refused(&format!("pack map.json -o {number}.gworld"), input);
    }
    for command in OUTPUT_OPTIONS {
        refused(&format!("{command} models/sign/paint.png"), "paint.png");
    }
    refused("render models/sign/model.gltf -o models/sign/corners.bin", "corners.bin");
}

#[test]
fn the_library_does_not_pack_over_its_input() {
    let folder = every_kind_of_input();
    let before = contents(folder.path());
    let packed = folder.path().join("garden-1.gworld");
    let error = gleaner::pack(&packed, &LoadOptions::default(), &packed, |_| {}).unwrap_err();
    assert!(error.to_string().contains("would write over the input"), "{error}");
    assert!(contents(folder.path()) == before);
}

#[test]
fn an_input_is_known_by_any_of_its_names() {
    let folder = map_folder("sign");
    let folder = folder.path();
    symlink("map.json", folder.join("soft.json")).unwrap();
    symlink(".", folder.join("here")).unwrap();
    fs::hard_link(folder.join("map.json"), folder.join("hard.json")).unwrap();
    let absolute = folder.join("map.json");
    for name in
        ["./map.json", "models/../map.json", "here/map.json", "soft.json", "hard.json", absolute.to_str().unwrap()]
    {
        is_refused(folder, program(folder, "inspect map.json --json").arg(name), &[name, "would write over"]);
        is_refused(folder, program(folder, "inspect --json map.json").arg(name), &[name, "would write over"]);
    }
}

#[test]
fn two_outputs_may_not_be_one_file() {
    let folder = every_kind_of_input();
    let folder = folder.path();
    symlink("new", folder.join("link-to-new")).unwrap();
    fs::write(folder.join("old"), "old").unwrap();
    fs::hard_link(folder.join("old"), folder.join("also-old")).unwrap();
    for arguments in [
        "render -o new --json new",
        "render -o out.png --depth new --ids models/../new",
        "render -o new --ids link-to-new",
        "bench --json old --csv also-old",
        "bench --csv new --trace ./new",
        "verify --json new --difference new",
        "verify --json gleaner-difference.png",
        "compare bench-1.json --html costs.svg --plots .",
    ] {
        is_refused(folder, &mut without_vulkan(folder, arguments), &["would write the same file"]);
    }
}

#[test]
fn a_path_that_cannot_be_written_is_found_before_the_work() {
    let folder = every_kind_of_input();
    let folder = folder.path();
    symlink("circle.gworld", folder.join("circle.gworld")).unwrap();
    fs::create_dir(folder.join("folder.gworld")).unwrap();
    for command in OUTPUT_OPTIONS.into_iter().chain(["pack map.json -o", "compare bench-1.json --html"]) {
        for path in ["no/such/file.gworld", "map.json/file.gworld", "folder.gworld", "new.gworld/", "circle.gworld"] {
            is_refused(
                folder,
                &mut without_vulkan(folder, &format!("{command} {path}")),
                &[path, "cannot write there"],
            );
        }
    }
    is_refused(folder, &mut program(folder, "compare bench-1.json --html new.html --plots map.json"), &["map.json"]);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_whole_and_no_other() {
    let folder = every_kind_of_input();
    let folder = folder.path();
    fs::write(folder.join("old.gworld"), "the old output").unwrap();
    for arguments in ["inspect garden-1.gworld --json", "compare bench-1.json --html", "pack garden-1.gworld -o"] {
        // The limit on a file's size stands in for a full disk. No command here draws, because Mesa 26 keeps the
        // device's memory in a file, and crashes under the limit.
        let mut limited = Command::new("sh");
        limited.args(["-c", &format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments} old.gworld")]);
        limited.arg(env!("CARGO_BIN_EXE_gleaner")).current_dir(folder);
        limited.env("GLEANER_CACHE", model_cache());
        let before = contents(folder);
        let output = limited.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}: {}", stderr(&output));
        assert!(stderr(&output).contains("error: old.gworld: File too large"), "{}", stderr(&output));
        assert!(contents(folder) == before, "{arguments}");
    }
}

#[test]
fn the_commands_that_draw_replace_an_old_file_and_never_write_into_it() {
    let folder = map_folder("sign");
    let file = |name: &str| folder.path().join(name);
    for (command, options) in [
        ("render", &["output", "depth", "ids", "json"][..]),
        ("bench --frames 1", &["json", "csv", "trace"]),
        ("verify --frames 1", &["json"]),
    ] {
        let mut command = program(folder.path(), &format!("{command} map.json --size 8x8 --plain"));
        let mut old_files = Vec::new();
        for option in options {
            fs::write(file(option), "old").unwrap();
            old_files.push(fs::File::open(file(option)).unwrap());
            command.arg(format!("--{option}={option}"));
        }
        succeed(&mut command);
        for (option, old_file) in options.iter().zip(old_files) {
            assert_eq!(std::io::read_to_string(old_file).unwrap(), "old", "{command:?}: --{option}");
            assert_ne!(fs::read(file(option)).unwrap(), b"old", "{command:?}: --{option}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_pack_that_is_interrupted_or_killed_leaves_the_old_file_whole_and_no_other() {
    use std::os::unix::process::ExitStatusExt;

    let folder = map_folder("sign");
    let folder = folder.path();
    succeed(&mut program(folder, "pack map.json -o world.gworld"));
    let before = contents(folder);
    for signal in ["INT", "KILL"] {
        // A shell has the jobs that it runs in the background ignore Ctrl-C, and they pass that on.
        let mut pack = Command::new("env");
        pack.args(["--default-signal=INT", env!("CARGO_BIN_EXE_gleaner")]).current_dir(folder);
        let mut packing = pack.args("pack map.json --tile 16000 -o world.gworld".split(' ')).spawn().unwrap();
        let process = packing.id();
        let has_begun = || {
            let open_files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
            let mut in_folder =
                open_files.filter(|file| file.path().read_link().is_ok_and(|to| to.starts_with(folder)));
            in_folder.any(|file| file.path().metadata().is_ok_and(|metadata| metadata.len() > 1 << 20))
        };
        while !has_begun() {
            assert_eq!(packing.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        succeed(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]));
        assert!(packing.wait().unwrap().signal().is_some());
        assert!(contents(folder) == before, "{signal}");
    }
}

#[test]
fn an_old_output_is_replaced_behind_its_link_and_keeps_its_permissions() {
    let folder = map_folder("sign");
    let file = |name: &str| folder.path().join(name);
    symlink("real", file("link.gworld")).unwrap();
    for (command, first_byte) in [("inspect map.json --json", b'{'), ("pack map.json -o", b'G')] {
        fs::write(file("real"), "old").unwrap();
        fs::set_permissions(file("real"), fs::Permissions::from_mode(0o640)).unwrap();
        succeed(program(folder.path(), command).arg("link.gworld"));
        assert!(file("link.gworld").is_symlink());
        assert_eq!(fs::read(file("real")).unwrap()[0], first_byte);
        assert_eq!(file("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn standard_output_devices_and_pipes_are_written_to_and_not_replaced() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let render = "render map.json --size 16x8 --plain --validate -o /dev/stdout --depth /dev/null --ids /dev/null";
    let piped = succeed(&mut program(folder, render)).stdout;
    assert_eq!(image::load_from_memory(&piped).unwrap().width(), 16);

    // A file that was replaced would be lost to whoever holds it open.
    let redirected = fs::File::create(folder.join("redirected.png")).unwrap();
    succeed(program(folder, render).stdout(redirected.try_clone().unwrap()));
    assert_eq!(redirected.metadata().unwrap().len(), piped.len() as u64);

    let pipe = folder.join("pipe");
    succeed(Command::new("mkfifo").arg(&pipe));
    let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
    succeed(&mut program(folder, "inspect map.json --json pipe"));
    assert!(!folder.join("pipe").is_file());
    assert_eq!(serde_json::from_slice::<Value>(&reader.join().unwrap()).unwrap()["instances"], 3);
}
