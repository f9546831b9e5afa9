//! A glTF file that is spelt in a few bytes, so that nearly every input gets past the JSON parser, which is not ours.
//!
//! Eight bytes describe each of four accessors, four each of two views, and two the primitive. The rest is the buffer.

use serde_json::{Value, json};

/// The bytes before the buffer's.
pub type Head = [u8; 42];

/// Two triangles, in two copies.
pub fn seed() -> Vec<u8> {
    let accessors: [[u8; 8]; 4] =
        [[0, 0, 5, 2, 4, 0, 0, 0], [1, 0, 1, 0, 6, 0, 0, 0], [0, 4, 2, 1, 4, 1, 1, 1], [0, 0, 5, 2, 2, 0, 0, 0]];
    let views: [[u8; 4]; 2] = [[0, 48, 0, 0], [48, 6, 0, 0]];
    let primitive = [4, 1];
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].map(f32::to_le_bytes);
    let indices = [0, 1, 2, 2, 1, 3];
    [accessors.as_flattened(), views.as_flattened(), &primitive, corners.as_flattened(), &indices].concat()
}

/// The last sixteen bytes stand for large numbers.
fn number(byte: u8) -> u64 {
    if byte < 240 { u64::from(byte) } else { (1 << (4 * (byte - 240) + 3)) + u64::from(byte & 1) }
}

fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}

fn accessor(&[view, offset, kind, shape, count, normalized, sparse, index_kind]: &[u8; 8]) -> Value {
    let mut accessor = json!({
        "componentType": pick(&[5120, 5121, 5122, 5123, 5125, 5126], kind),
        "type": pick(&["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"], shape),
        "count": number(count),
        "normalized": normalized % 2 == 1,
    });
    if view < 200 {
        accessor["bufferView"] = json!(view % 3);
        accessor["byteOffset"] = json!(number(offset));
    }
    if sparse > 0 {
        let indices = json!({"bufferView": 1, "componentType": pick(&[5125, 5121, 5123], index_kind)});
        accessor["sparse"] = json!({"count": number(sparse), "indices": indices, "values": {"bufferView": 0}});
    }
    accessor
}

fn view(&[offset, length, stride, packing]: &[u8; 4]) -> Value {
    let mut view = json!({"buffer": 0, "byteOffset": number(offset), "byteLength": number(length)});
    if packing > 0 {
        view["extensions"]["KHR_meshopt_compression"] = json!({
            "buffer": 0,
            "byteOffset": number(offset),
            "byteLength": number(length),
            "byteStride": stride,
            "count": packing / 15 * 3,
            "mode": pick(&["ATTRIBUTES", "TRIANGLES", "INDICES"], packing),
            "filter": pick(&["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"], packing),
        });
    } else if stride > 0 {
        view["byteStride"] = json!(stride);
    }
    view
}

/// Its buffer is the file `data.bin`, of `buffer_length` bytes.
pub fn gltf_of(head: &Head, buffer_length: usize) -> Value {
    let [.., mode, uses] = *head;
    let mut primitive = json!({"attributes": {"POSITION": 0}, "mode": mode % 8});
    primitive["attributes"][pick(&["TEXCOORD_0", "NORMAL", "COLOR_0", "TANGENT"], uses >> 1)] = json!(2);
    if uses & 1 == 1 {
        primitive["indices"] = json!(1);
    }
    let copies = pick(&["TRANSLATION", "ROTATION", "SCALE"], uses >> 3);
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {copies: 3}}}}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": head[..32].as_chunks().0.iter().map(accessor).collect::<Vec<_>>(),
        "bufferViews": head[32..40].as_chunks().0.iter().map(view).collect::<Vec<_>>(),
        "buffers": [{"uri": "data.bin", "byteLength": buffer_length}],
    })
}
