//! Feeds bytes to each parser that is Gleaner's own. The fuzzer and the seeded tests both use this. A target may refuse
//! its input, but must not panic, hang or use memory without bound.

use std::path::{Path, PathBuf};

use gleaner_assets::{Cache, Model, procedural};
use gleaner_scenes::{Catalog, LoadOptions, Scene};
use serde_json::{Value, json};

pub const NAMES: [&str; 5] = ["map", "config", "accessors", "gworld", "cache"];

/// A folder to work in, and the tests' stored files.
pub struct Bench {
    folder: tempfile::TempDir,
    stored: PathBuf,
}

impl Bench {
    pub fn new(stored: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(stored.join("garden/green.glsl"), folder.path().join("green.glsl")).unwrap();
        Self { folder, stored: stored.into() }
    }

    /// An input that the target accepts.
    pub fn seed(&self, target: &str) -> Vec<u8> {
        let read = |name: &str| std::fs::read(self.stored.join(name)).unwrap();
        match target {
            "map" => read("garden/map.json"),
            "config" => read("garden/gleaner.toml"),
            "gworld" => read("garden-1.gworld"),
            "accessors" => {
                let accessors = [
                    [0, 0, 5, 2, 4, 0, 0, 0],
                    [1, 0, 1, 0, 6, 0, 0, 0],
                    [0, 4, 2, 1, 4, 1, 1, 1],
                    [0, 0, 5, 2, 2, 0, 0, 0],
                ];
                let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.].map(f32::to_le_bytes);
                [
                    accessors.as_flattened(),
                    &[0, 48, 0, 0, 48, 6, 0, 0, 4, 1],
                    corners.as_flattened(),
                    &[0, 1, 2, 2, 1, 3],
                ]
                .concat()
            }
            _ => std::fs::read(self.cache_entry()).unwrap(),
        }
    }

    pub fn run(&self, target: &str, bytes: &[u8]) -> Result<(), String> {
        let mut options = LoadOptions::default();
        options.cache = None;
        options.compress_textures = false;
        let garden = self.stored.join("garden");
        match target {
            "map" => {
                options.models = Some(garden.join("models"));
                options.config = Some(garden.join("gleaner.toml"));
                open(&self.write("map.json", bytes), &options, false)
            }
            "config" => {
                options.config = Some(self.write("rules.toml", bytes));
                open(&garden.join("map.json"), &options, false)
            }
            "gworld" => open(&self.write("world.gworld", bytes), &options, true),
            "accessors" => {
                let (head, data) = bytes.split_first_chunk().ok_or("too short")?;
                self.write("data.bin", data);
                open(&self.write("scene.gltf", gltf_of(head, data.len()).to_string().as_bytes()), &options, true)
            }
            _ => {
                let entry = self.cache_entry();
                let good = std::fs::read(&entry).unwrap();
                std::fs::write(&entry, bytes).unwrap();
                assert_eq!(bytes_of(self.cook().words()), good[16..]);
                if bytes == good { Ok(()) } else { Err("cooked again".into()) }
            }
        }
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn cook(&self) -> Model {
        Model::cook_cached(&procedural::placeholder(), Some(&Cache::new(self.folder.path().join("cache"))))
    }

    fn cache_entry(&self) -> PathBuf {
        self.cook();
        std::fs::read_dir(self.folder.path().join("cache")).unwrap().next().unwrap().unwrap().path()
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

/// If the input can shape the meshes, they are cooked and the instances streamed too.
fn open(path: &Path, options: &LoadOptions, cooks: bool) -> Result<(), String> {
    let load = || {
        let catalog = Catalog::open(path, options, &mut |_| {})?;
        catalog.check()?;
        let mut scene = Scene::of(catalog, options)?;
        let camera = scene.camera(None, 1.0);
        if cooks { scene.settle(camera.eye, &Default::default(), |_| {}) } else { Ok(()) }
    };
    load().map_err(|error| error.to_string()).inspect_err(|error| assert!(!error.contains("panicked"), "{error}"))
}

/// Eight bytes describe each of four accessors, four each of two views, and two the primitive. So nearly every input
/// gets past the JSON parser, which is not ours.
fn gltf_of(head: &[u8; 42], length: usize) -> Value {
    let number =
        |byte: u8| if byte < 240 { u64::from(byte) } else { (1 << (4 * (byte - 240) + 3)) + u64::from(byte & 1) };
    let accessor = |&[view, offset, kind, shape, count, normalized, sparse, index_kind]: &[u8; 8]| {
        let mut accessor = json!({
            "componentType": ([5120, 5121, 5122, 5123, 5125, 5126][usize::from(kind) % 6]),
            "type": (["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][usize::from(shape) % 5]),
            "count": number(count),
            "normalized": normalized % 2 == 1,
        });
        if view < 200 {
            accessor["bufferView"] = json!(view % 3);
            accessor["byteOffset"] = json!(number(offset));
        }
        if sparse > 0 {
            let indices = json!({"bufferView": 1, "componentType": ([5125, 5121, 5123][usize::from(index_kind) % 3])});
            accessor["sparse"] = json!({"count": number(sparse), "indices": indices, "values": {"bufferView": 0}});
        }
        accessor
    };
    let view = |&[offset, length, stride, packing]: &[u8; 4]| {
        let mut view = json!({"buffer": 0, "byteOffset": number(offset), "byteLength": number(length)});
        if packing > 0 {
            view["extensions"]["KHR_meshopt_compression"] = json!({
                "buffer": 0, "byteOffset": number(offset), "byteLength": number(length), "byteStride": stride, "count": packing / 15 * 3,
                "mode": (["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(packing) % 3]),
                "filter": (["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(packing) % 5]),
            });
        } else if stride > 0 {
            view["byteStride"] = json!(stride);
        }
        view
    };
    let [mode, uses] = [head[40], head[41]];
    let mut primitive = json!({"attributes": {"POSITION": 0}, "mode": mode % 8});
    primitive["attributes"][["TEXCOORD_0", "NORMAL", "COLOR_0", "TANGENT"][usize::from(uses >> 1) % 4]] = json!(2);
    if uses & 1 == 1 {
        primitive["indices"] = json!(1);
    }
    let copies = ["TRANSLATION", "ROTATION", "SCALE"][usize::from(uses >> 3) % 3];
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {copies: 3}}}}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": head[..32].as_chunks().0.iter().map(accessor).collect::<Vec<_>>(),
        "bufferViews": head[32..40].as_chunks().0.iter().map(view).collect::<Vec<_>>(),
        "buffers": [{"uri": "data.bin", "byteLength": length}],
    })
}
