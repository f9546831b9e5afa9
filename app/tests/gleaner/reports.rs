//! What `bench` writes, and what `compare` makes of it.

use std::path::Path;

use serde_json::{Value, json};

use crate::command_line::map_folder;
use crate::support::*;

fn stdout(folder: &Path, arguments: &str) -> String {
    String::from_utf8(succeed(&mut program(folder, arguments)).stdout).unwrap()
}

#[test]
fn lists_run_in_one_process_with_every_frame_in_the_report_the_table_and_the_trace() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let lists = "bench map.json --strategy instanced,gpu-occlusion --tile 1,2 --path orbit --frames 16 --size 32x32";
    stdout(folder, &format!("{lists} --plain --json r.json --csv r.csv --trace t.json --validate"));
    let report = read_json(&folder.join("r.json"));
    let facts = |run: &Value| {
        json!([run["settings"]["strategy"], run["instances"]["total"], run["samples"].as_array().unwrap().len()])
    };
    assert_eq!(
        report["runs"].as_array().unwrap().iter().map(facts).collect::<Value>(),
        json!([["instanced", 3, 16], ["gpu-occlusion", 3, 16], ["instanced", 12, 16], ["gpu-occlusion", 12, 16]])
    );
    assert!(text("r.csv").starts_with("scene,strategy,tile,frame,frame_ms,") && text("r.csv").lines().count() == 65);
    let trace = read_json(&folder.join("t.json"));
    let spans = |name: &str| {
        let named = |event: &&Value| event["ph"] == "X" && event["name"].as_str().unwrap().contains(name);
        trace["traceEvents"].as_array().unwrap().iter().filter(named).count()
    };
    assert!(spans("shade") == 64 && spans("cook") > 0, "{}", spans("shade"));

    stdout(folder, "compare r.json --html r.html --plots plots");
    for plot in ["frames", "passes", "funnel", "scaling"] {
        assert!(text("r.html").contains(&text(&format!("plots/{plot}.svg"))), "{plot}");
    }
    assert!(!text("r.html").contains("src=") && !text("r.html").contains("href="));
}

#[test]
fn names_that_look_like_markup_or_formulas_stay_text() {
    let folder = map_folder("<script>alert(1)");
    let folder = folder.path();
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    std::fs::rename(folder.join("map.json"), folder.join("=1+1<script>.json")).unwrap();
    std::fs::write(folder.join("@<script>.glsl"), "bool keep(Instance i, View v) { return i.id != 3; }").unwrap();
    let scene = "=1+1<script>.json --strategy @<script>.glsl --size 32x32 --frames 2 --plain";
    stdout(folder, &format!("bench {scene} --hide <script>alert(1) --json r.json --csv r.csv"));
    assert!(text("r.csv").lines().skip(1).all(|row| row.starts_with("'=1+1<script>.json,'@<script>.glsl,")));
    stdout(folder, "compare r.json r.json --html r.html --plots plots");
    for page in ["r.html", "plots/passes.svg", "plots/frames.svg"].map(text) {
        assert!(page.contains("&lt;script&gt;") && !page.contains("<script"), "{page}");
    }
    program(folder, &format!("verify {scene} --camera 0,0,3,0,0,0 --json v.json")).output().unwrap();
    assert_eq!(read_json(&folder.join("v.json"))["wrongly_culled"][0]["model"], "<script>alert(1)");
}

#[test]
fn compare_tells_noise_from_change_warns_of_differences_and_gates() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, device: &str, ms: [f64; 5]| {
        let samples: Vec<Value> = (0..20).map(|frame| json!({"frame_ms": ms[frame / 4]})).collect();
        let report = json!({
            "schema": 1, "device": device, "settings": {"strategy": "none", "size": [device.len(), 1]},
            "frame_ms": {"median": ms[2]}, "samples": samples,
        });
        std::fs::write(folder.path().join(name), format!("\u{feff}{report}")).unwrap();
    };
    write("base.json", "A", [10.0; 5]);
    write("noisy.json", "A", [8.0, 9.0, 11.0, 12.0, 13.0]);
    write("slow.json", "Other", [11.0; 5]);
    assert!(stdout(folder.path(), "compare base.json noisy.json").contains("within noise (+10.0%"));
    let output = succeed(&mut program(folder.path(), "compare base.json slow.json --fail-above 10.5"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1.10× as slow"));
    assert!(["the device differs", "the setting size differs"].iter().all(|part| stderr(&output).contains(part)));
    let doubted = succeed(&mut program(folder.path(), "compare base.json noisy.json --fail-above 5"));
    assert!(stderr(&doubted).contains("10.0% slower") && stderr(&doubted).contains("within the noise"));
    write("steady.json", "A", [11.0; 5]);
    fails_with(&mut program(folder.path(), "compare base.json steady.json --fail-above 5"), &["steady.json", "10.0%"]);
    assert_eq!(program(folder.path(), "compare base.json slow.json --strict").output().unwrap().status.code(), Some(1));
    for (name, ms) in [("fast", 8.0), ("drifted", 12.8), ("twice", 20.0), ("more", 21.0)] {
        write(&format!("{name}.json"), "A", [ms; 5]);
    }
    let repeats = |later: &str| {
        program(folder.path(), &format!("compare --gate times --repeats 3 base.json fast.json steady.json {later}"))
    };
    succeed(&mut repeats("drifted.json drifted.json base.json"));
    fails_with(&mut repeats("twice.json more.json twice.json"), &["100.0% slower"]);
    fails_with(&mut repeats("twice.json"), &["groups of 3"]);
    let run = |strategy: &str, ms: f64| json!({"settings": {"strategy": strategy}, "frame_ms": {"median": ms}});
    let list = json!({"schema": 1, "runs": [run("chunked", 1.0), run("none", 9.0)]});
    std::fs::write(folder.path().join("list.json"), list.to_string()).unwrap();
    succeed(&mut program(folder.path(), "compare list.json list.json --fail-above 5"));
    fails_with(&mut program(folder.path(), "compare list.json --fail-above 5"), &["none is 800.0% slower"]);
    for (text, cause) in [("{\"schema\": 2}", "newer"), ("{\"schema\": 1}", "no frame times"), ("{", "line 1")] {
        std::fs::write(folder.path().join("bad.json"), text).unwrap();
        fails_with(&mut program(folder.path(), "compare base.json bad.json"), &["bad.json", cause]);
    }
}

#[test]
fn a_sweep_and_another_scene_take_turns_and_are_plotted() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let bench = |more: &str| {
        format!("bench map.json --size 32x32 --plain --frames 2 --camera 0,0,9,0,0,0 --json r.json {more}")
    };
    let of_runs = |pointer: &str| {
        let report = read_json(&folder.join("r.json"));
        report["runs"].as_array().unwrap().iter().map(|run| run.pointer(pointer).unwrap().clone()).collect::<Value>()
    };
    stdout(folder, &bench("--fov 10 --sweep fov=5,60 --csv r.csv --html r.html"));
    assert_eq!((of_runs("/settings/fov"), of_runs("/instances/drawn")), (json!([5.0, 60.0]), json!([1, 3])));
    assert!(text("r.html").contains("Frame time over the sweep") && !text("r.html").contains("Warning"));
    assert!(text("r.csv").lines().next().unwrap().ends_with(",fov") && text("r.csv").trim().ends_with(",60.0"));

    std::fs::write(folder.join("few.glsl"), "bool keep(Instance i, View v) { return i.id <= MOST; }").unwrap();
    stdout(folder, &bench("--strategy few.glsl --sweep MOST=1,2"));
    assert_eq!(of_runs("/instances/drawn"), json!([1, 2]));
    for wrong in ["--sweep lod-eror=1,2", "--sweep fov=1,500", "--sweep fov=wide"] {
        assert_eq!(program(folder, &bench(wrong)).output().unwrap().status.code(), Some(2), "{wrong}");
    }
    stdout(folder, &bench("--against demo:squadron"));
    assert_eq!(of_runs("/scene"), json!(["demo:squadron", "map.json"]));
}

#[test]
fn a_sequence_has_the_frames_that_single_pictures_would() {
    let folder = map_folder("sign");
    let folder = folder.path();
    let bytes = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let key = |time: f32, x: f32| json!({"time": time, "eye": [x, 0, 4], "target": [x, 0, 0], "fov": 60});
    std::fs::write(folder.join("pan.json"), json!({"schema": 1, "keys": [key(0.0, -1.0), key(1.0, 1.0)]}).to_string())
        .unwrap();
    let render = |more: &str| program(folder, &format!("render map.json --size 32x32 --plain {more}"));
    succeed(&mut render("--path pan.json --frames 3 -o f-%03d.png --depth d%d.npy"));
    succeed(&mut render("--camera 1,0,4,1,0,0 -o last.png --depth last.npy"));
    assert!(bytes("f-002.png") == bytes("last.png") && bytes("d2.npy") == bytes("last.npy"));
    assert!(bytes("f-000.png") != bytes("f-001.png") && !folder.join("f-003.png").exists());
    fails_with(&mut render("--path orbit -o one.png"), &["one.png", "%04d"]);
    std::fs::copy(folder.join("pan.json"), folder.join("p1.json")).unwrap();
    fails_with(&mut render("--path p1.json --frames 2 -o g%d.png --ids p%d.json"), &["p1.json", "would write over"]);
    assert!(!folder.join("g0.png").exists());
}
