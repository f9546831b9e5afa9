//! Cut, mutated and oversized input ends in a message or a picture.

#[path = "../../../fuzz/targets/mod.rs"]
pub mod targets;

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use gleaner::{LoadOptions, Scene};
use serde_json::{Value, json};

use crate::command_line::{RENDER, ids_across, map_folder};
use crate::support::*;

const WORDS: [&str; 9] = ["-1", "0", "1e308", "1e-44", "4294967296", "nan", "\"\"", "[]", "null"];

fn mutated(seed: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    let at = random.usize(..seed.len());
    match random.u32(..8) {
        0 => bytes.truncate(at),
        1 => _ = bytes.splice(at..at, seed[random.usize(..seed.len())..].iter().copied().take(40)),
        2..5 => {
            for _ in 0..random.u32(1..4) {
                bytes[random.usize(..seed.len())] = random.u8(..);
            }
        }
        _ => {
            let start = at + seed[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let length = seed[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count();
            bytes.splice(start..start + length, WORDS[random.usize(..WORDS.len())].bytes());
        }
    }
    bytes
}

#[test]
fn each_parser_takes_its_seed_and_survives_mutations_of_it() {
    let bench = targets::Bench::new(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored"));
    for target in targets::NAMES {
        let seeds = bench.seeds(target);
        for seed in &seeds {
            assert_eq!(bench.run(target, seed), Ok(()), "{target}");
        }
        let mut random = Rng::with_seed(5);
        let trials = seeds.iter().cycle().take(300);
        let refused = trials.filter(|seed| bench.run(target, &mutated(seed, &mut random)).is_err()).count();
        assert!(refused > 60, "{target} refused only {refused}");
    }
}

#[test]
#[ignore = "needs Khronos's glTF samples, from GLEANER_TEST_DATA"]
fn mutated_compressed_files_are_refused_by_name_or_drawn() {
    let samples = real_data("gltf");
    let mut options = LoadOptions::default();
    let mut random = Rng::with_seed(6);
    options.cache = None;
    options.compress_textures = false;
    for sample in [
        "Box/glTF-Draco/Box.gltf",
        "BoxTextured/glTF-Meshopt/BoxTextured_meshopt.glb",
        "BoxTextured/glTF-WebP/BoxTexturedWebp.gltf",
        "SimpleInstancing/SimpleInstancing.glb",
        "SimpleSparseAccessor/SimpleSparseAccessor.gltf",
    ] {
        let sample = samples.join(sample);
        let folder = tempfile::tempdir().unwrap();
        let mut files = Vec::new();
        for entry in sample.parent().unwrap().read_dir().unwrap().flatten() {
            files.push((folder.path().join(entry.file_name()), std::fs::read(entry.path()).unwrap()));
        }
        let name = sample.file_name().unwrap();
        for _ in 0..40 {
            for (path, bytes) in &files {
                std::fs::write(path, bytes).unwrap();
            }
            let (path, bytes) = &files[random.usize(..files.len())];
            std::fs::write(path, mutated(bytes, &mut random)).unwrap();
            match Scene::load(folder.path().join(name), &options, |_| {}).map_err(|error| error.to_string()) {
                Err(error) => assert!(error.contains(name.to_str().unwrap()) && !error.contains("panic"), "{error}"),
                Ok(scene) => {
                    let camera = scene.camera(None, 1.0);
                    draw(&scene.world, &camera, &settings([16, 16], 1.0));
                }
            }
        }
    }
}

/// The program with 4 GiB of address space, where there is a way to say so.
fn capped(folder: &Path, arguments: &str) -> Command {
    if !cfg!(target_os = "linux") {
        return program(folder, arguments);
    }
    let mut command = Command::new("prlimit");
    command.args(["--as=4294967296", env!("CARGO_BIN_EXE_gleaner")]).args(arguments.split(' '));
    command.current_dir(folder).env("RAYON_NUM_THREADS", "2");
    command
}

fn png_that_claims(side: u32) -> Vec<u8> {
    let mut png = Vec::new();
    image::RgbImage::new(1, 1).write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    png[16..24].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
    let crc = png[12..29]
        .iter()
        .fold(!0u32, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1))));
    png[29..33].copy_from_slice(&(!crc).to_be_bytes());
    png
}

#[test]
fn oversized_and_impossible_files_are_refused_within_4_gib() {
    let folder = map_folder("sign");
    let folder = folder.path().join("models/sign");
    std::fs::write(folder.join("huge.png"), png_that_claims(60_000)).unwrap();
    std::fs::write(folder.join("large.png"), png_that_claims(16_384)).unwrap();
    std::fs::write(folder.join("nan.bin"), bytemuck::bytes_of(&[f32::NAN; 9])).unwrap();
    std::fs::File::create(folder.join("huge.bin")).unwrap().set_len(5 << 30).unwrap();

    let copies = json!([{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}}]);
    let corners = json!({"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"});
    let indices = json!({"bufferView": 0, "componentType": 5121, "count": 6, "type": "SCALAR"});
    let painted = |image: &str, count: usize| {
        let each = |entry: &dyn Fn(usize) -> Value| (0..count).map(entry).collect::<Value>();
        json!({
            "images": each(&|_| json!({"uri": image})), "textures": each(&|i| json!({"source": i})),
            "materials": each(&|i| json!({"emissiveTexture": {"index": i}})),
            "meshes": [{"primitives": each(&|i| json!({"attributes": {"POSITION": 0}, "material": i}))}],
        })
    };
    let cases: [(Value, &str); 8] = [
        (painted("huge.png", 1), "16384"),
        (painted("large.png", 5), "more than there is"),
        (json!({"buffers": [{"uri": "huge.bin", "byteLength": 36}]}), "the limit is 2147483648"),
        (json!({"nodes": [{"children": [1]}, {"children": [0]}]}), "its own ancestor"),
        (json!({"accessors": [{"componentType": 5126, "count": 4_000_000_000u32, "type": "VEC3"}]}), "the limit is"),
        (
            json!({
                "accessors": [corners, indices],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            }),
            "index",
        ),
        (
            json!({"nodes": copies, "accessors": [corners, corners], "buffers": [{"uri": "nan.bin", "byteLength": 36}]}),
            "finite",
        ),
        (
            json!({"nodes": copies, "accessors": [corners, {"componentType": 5126, "count": 1 << 30, "type": "VEC3"}]}),
            "claims 1073741824 elements",
        ),
    ];
    for (changes, cause) in cases {
        let mut file = read_json(&folder.join("model.gltf"));
        for (key, value) in changes.as_object().unwrap() {
            file[key] = value.clone();
        }
        std::fs::write(folder.join("bad.gltf"), file.to_string()).unwrap();
        fails_with(&mut capped(&folder, "inspect bad.gltf"), &["bad.gltf", cause]);
    }
    std::fs::write(folder.join("deep.json"), "[{\"children\":".repeat(100_000)).unwrap();
    fails_with(&mut capped(&folder, "inspect deep.json"), &["deep.json", "nest more than"]);
}

#[test]
fn files_as_people_save_them_load_like_clean_ones() {
    let folder = map_folder("sign");
    let root = folder.path();
    let home = folder.path().join("Mes cartes (été)");
    std::fs::create_dir(&home).unwrap();
    std::fs::rename(root.join("models"), home.join("models")).unwrap();
    std::fs::rename(home.join("models/sign/model.gltf"), home.join("models/sign/MODEL.GLTF")).unwrap();
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let map = format!("{:#}", read_json(&root.join("map.json")));
    std::fs::write(home.join("Île 1.JSON"), on_windows(&map)).unwrap();
    std::fs::write(home.join("gleaner.toml"), on_windows("[models.sign]\nfamilies = ['é']\n")).unwrap();
    let render = |more: &str| {
        let mut command = program(root, &format!("{} {more}", RENDER.replace("map.json", "")));
        command.arg(home.join("Île 1.JSON"));
        command
    };
    assert_eq!((stderr(&succeed(&mut render(""))), ids_across(&folder)), (String::new(), vec![0, 1, 0, 3, 0, 2, 0]));
    succeed(&mut render("--hide é"));
    assert_eq!(ids_across(&folder), [0]);
    // PowerShell writes UTF-16, and macOS spells an accent as a mark after its letter.
    std::fs::rename(home.join("models/sign"), home.join("models/cafe\u{301}")).unwrap();
    let wide: Vec<u8> = on_windows(&map.replace("sign", "café")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(home.join("Île 1.JSON"), wide).unwrap();
    std::fs::remove_file(home.join("gleaner.toml")).unwrap();
    assert_eq!((stderr(&succeed(&mut render(""))), ids_across(&folder)), (String::new(), vec![0, 1, 0, 3, 0, 2, 0]));
    for config in [
        "nodes.ignore = ['cafe\u{301}']",
        "models.'cafe\u{301}'.families = ['f']",
        "aliases.'cafe\u{301}' = 'thé'\nmodels.'the\u{301}'.families = ['f']",
    ] {
        std::fs::write(home.join("gleaner.toml"), config).unwrap();
        succeed(&mut render(if config.contains("families") { "--hide f" } else { "" }));
        assert_eq!(ids_across(&folder), [0], "{config}");
    }
    std::fs::write(home.join("gleaner.toml"), on_windows("[models.sign]\nfamilys = []\n")).unwrap();
    fails_with(&mut render(""), &["gleaner.toml", "line 2", "familys", "families"]);
}
