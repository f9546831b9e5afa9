//! The binary files of 3D Tiles, each as the only one of its kind in a tileset: a tile's content, or a subtree.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Bench;

/// A header of its magic, its version, its length and these words, and then the body.
fn container(magic: &[u8], version: usize, words: &[usize], body: &[&[u8]]) -> Vec<u8> {
    let body = body.concat();
    let header = [&[version, 12 + 4 * words.len() + body.len()], words].concat();
    [magic, &Vec::from_iter(header.iter().flat_map(|&word| (word as u32).to_le_bytes())), &body].concat()
}

/// One triangle.
fn glb() -> Vec<u8> {
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36}],
    });
    let text = document.to_string();
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes);
    container(b"glTF", 2, &[text.len()], &[b"JSON", text.as_bytes(), &[36, 0, 0, 0], b"BIN\0", corners.as_flattened()])
}

/// Two instances, whose columns all read the same bytes.
fn i3dm(mut features: Value, columns: &[&str]) -> Vec<u8> {
    features["INSTANCES_LENGTH"] = json!(2);
    for &name in columns {
        features[name] = json!({"byteOffset": 0});
    }
    let text = features.to_string();
    let body = [1f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes);
    container(b"i3dm", 1, &[text.len(), 24, 0, 0, 0], &[text.as_bytes(), body.as_flattened(), b"triangle.glb"])
}

pub fn content_seeds() -> Vec<Vec<u8>> {
    let features = br#"{"RTC_CENTER":[1,2,3]}"#;
    let b3dm = container(b"b3dm", 1, &[features.len(), 0, 0, 0], &[features, &glb()]);
    let upright = i3dm(json!({"EAST_NORTH_UP": true}), &["POSITION", "SCALE", "SCALE_NON_UNIFORM"]);
    let volume = json!({"QUANTIZED_VOLUME_OFFSET": [0, 0, 0], "QUANTIZED_VOLUME_SCALE": [9, 9, 9]});
    let quantized = i3dm(volume, &["POSITION_QUANTIZED", "NORMAL_UP_OCT32P", "NORMAL_RIGHT_OCT32P"]);
    let composite = container(b"cmpt", 1, &[2], &[&upright, &container(b"cmpt", 1, &[1], &[&quantized])]);
    vec![b3dm, upright, quantized, composite]
}

/// Of two levels.
pub fn subtree_seed() -> Vec<u8> {
    let document = json!({
        "buffers": [{"byteLength": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 1}, {"buffer": 0, "byteOffset": 1, "byteLength": 2}],
        "tileAvailability": {"bitstream": 0},
        "contentAvailability": [{"constant": 1}],
        "childSubtreeAvailability": {"bitstream": 1},
    });
    let text = document.to_string();
    let lengths = [text.len() as u64, 3].map(u64::to_le_bytes);
    [b"subt\x01\0\0\0", lengths.as_flattened(), text.as_bytes(), &[0b11, 1, 0]].concat()
}

/// Returns the tileset's file.
pub fn write_with_content(bench: &Bench, bytes: &[u8]) -> PathBuf {
    bench.write("content.bin", bytes);
    write_tileset(bench, json!({"content": {"uri": "content.bin"}}))
}

/// Likewise. Each of its subtrees is the same file.
pub fn write_with_subtree(bench: &Bench, bytes: &[u8]) -> PathBuf {
    bench.write("each.subtree", bytes);
    let tiling = json!({
        "subdivisionScheme": "QUADTREE",
        "subtreeLevels": 2,
        "availableLevels": 4,
        "subtrees": {"uri": "each.subtree"},
    });
    write_tileset(bench, json!({"content": {"uri": "triangle.glb"}, "implicitTiling": tiling}))
}

fn write_tileset(bench: &Bench, mut root: Value) -> PathBuf {
    bench.write("triangle.glb", &glb());
    root["boundingVolume"] = json!({"box": [0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9]});
    root["geometricError"] = json!(1);
    bench.write("tileset.json", json!({"asset": {"version": "1.1"}, "root": root}).to_string().as_bytes())
}
