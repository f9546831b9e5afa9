//! How loading grows with the number of nodes in a file.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gleaner::{LoadOptions, Scene};
use serde_json::{Value, json};

use crate::meters::host_bytes;
use crate::table::{heading, mebibytes, row};

/// Each file is loaded by a process of its own, so that none inherits another's heap.
pub fn table() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let map = folder.path().join("map.json");
    let model = folder.path().join("models/sign/model.gltf");
    fs::create_dir_all(folder.path().join("models/sign"))?;
    heading(["File", "Size", "Loaded", "Peak memory"]);
    let measure = |kind: &str, nodes: u32, file: &Path| {
        let output = Command::new(std::env::current_exe()?).arg("open").arg(file).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let size = format!("{:.1} MB", fs::metadata(file)?.len() as f64 / 1e6);
        row(&format!("{kind} of {nodes} nodes"), [size, String::from_utf8(output.stdout)?]);
        Ok(())
    };
    // The last of these stays, as the model of the maps.
    for nodes in [1_000_000, 100_000, 1] {
        fs::write(&model, gltf(nodes).to_string())?;
        measure("glTF", nodes, &model)?;
    }
    for nodes in [1_000_000, 100_000] {
        write_map(&map, nodes)?;
        measure("Map", nodes, &map)?;
    }
    Ok(())
}

/// In rows of a thousand, 2 m apart.
fn place(node: u32) -> [u32; 3] {
    [node % 1000 * 2, 0, node / 1000 * 2]
}

fn write_map(path: &Path, nodes: u32) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for node in 0..nodes {
        let before = if node == 0 { '[' } else { ',' };
        let position = place(node);
        let rest = r#""rotation":[0,1.5,0],"scale":[1,1,1]"#;
        write!(file, r#"{before}{{"name":"sign","type":"Object3D","id":"n{node}","position":{position:?},{rest}}}"#)?;
    }
    write!(file, "]")?;
    Ok(file.flush()?)
}

/// Each node places one triangle.
fn gltf(nodes: u32) -> Value {
    let node = |node: u32| json!({"mesh": 0, "name": format!("n{node}"), "translation": place(node)});
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": (0..nodes).collect::<Vec<_>>()}],
        "nodes": (0..nodes).map(node).collect::<Vec<_>>(),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}],
        "buffers": [{"uri": "data:,%00%00%00%01%00%00%00%01%00", "byteLength": 9}],
    })
}

/// Prints the last two cells of a row.
pub fn open(path: PathBuf) -> Result<()> {
    let started = Instant::now();
    let mut peak_bytes = 0;
    let loading = std::thread::spawn(|| Scene::load(path, &LoadOptions::default(), |_| {}).map(|_| Instant::now()));
    while !loading.is_finished() {
        peak_bytes = peak_bytes.max(host_bytes());
        std::thread::sleep(Duration::from_millis(1));
    }
    let ended = loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    print!("{:.2} s | {}", (ended - started).as_secs_f64(), mebibytes(peak_bytes));
    Ok(())
}
