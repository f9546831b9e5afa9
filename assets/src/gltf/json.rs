//! From a file's bytes to the gltf crate's model of it. That crate's own parser refuses much that the format allows.

use glam::DVec3;
use gltf::json::{Index, Mesh, Node, Root, Scene, scene::UnitQuaternion};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

use super::{Result, specular_glossiness};
use crate::error::Cause;

/// Objects that are worth handing to another thread.
const BATCH: usize = 1024;

pub(super) struct Parsed {
    /// Without its animations.
    pub root: Root,
    /// They are checked when they are read, so that a faulty one spoils nothing else.
    pub animations: Vec<Value>,
    /// Each node's, in double precision, which the model lacks.
    pub translations: Vec<DVec3>,
    /// A binary file's buffer.
    pub blob: Option<Vec<u8>>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Parsed> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer; `git lfs pull` fetches the file itself".into());
    }
    let Chunks { text, blob } =
        if bytes.starts_with(b"glTF") { chunks(bytes)? } else { Chunks { text: bytes, blob: None } };
    let (text, _, _) = encoding_rs::UTF_8.decode(text);
    // Some exporters pad the chunk with these, and not with spaces.
    let text = text.trim_end_matches(['\0', ' ']);
    let members = Members(serde_json::from_str(text).map_err(|error| format!("not valid glTF: {error}"))?);
    let asset: Value = members.one("asset")?.ok_or("not valid glTF: it has no `asset`")?;
    let unread = |key: &str, read: &str| asset[key].as_str().filter(|version| !version.starts_with(read));
    if let Some(version) = unread("version", "2").or(unread("minVersion", "2.0")) {
        return Err(Cause::unsupported(format!("it is glTF {version}, and only 2.0 is read")));
    }
    let scene = |mut scene: Value| {
        let nodes = scene.get_mut("nodes").map_or(Ok(Vec::new()), |nodes| serde_json::from_value(nodes.take()))?;
        Ok(Scene { nodes, extensions: None, extras: Default::default(), name: None })
    };
    let scenes = members.each("scenes", scene)?;
    let (nodes, translations) = members.nodes()?;
    let root = Root {
        accessors: members.list("accessors")?,
        buffers: members.list("buffers")?,
        buffer_views: members.each("bufferViews", without_zeros)?,
        cameras: members.list("cameras")?,
        extensions: members.one("extensions")?,
        extensions_required: members.list("extensionsRequired")?,
        extensions_used: members.list("extensionsUsed")?,
        images: members.list("images")?,
        materials: members
            .each("materials", |material| serde_json::from_value(specular_glossiness::as_metallic(material)))?,
        meshes: members.list("meshes")?,
        nodes,
        samplers: members.each("samplers", without_zeros)?,
        scene: members.one("scene")?.flatten(),
        scenes,
        skins: members.list("skins")?,
        textures: members.list("textures")?,
        ..Root::default()
    };
    Ok(Parsed { root, animations: members.list("animations")?, translations, blob: blob.map(Vec::from) })
}

/// For a view or a sampler. Some exporters write 0 for a stride, a target or a filter that they mean to leave out.
fn without_zeros<T: DeserializeOwned>(mut object: Value) -> serde_json::Result<T> {
    const NEVER_ZERO: [&str; 6] = ["byteStride", "target", "magFilter", "minFilter", "wrapS", "wrapT"];
    if let Some(members) = object.as_object_mut() {
        members.retain(|key, value| !(NEVER_ZERO.contains(&key.as_str()) && *value == 0));
    }
    serde_json::from_value(object)
}

/// A file's JSON and its buffer.
struct Chunks<'a> {
    text: &'a [u8],
    blob: Option<&'a [u8]>,
}

/// Of a binary file. Chunks of other kinds are to be ignored.
fn chunks(bytes: &[u8]) -> Result<Chunks<'_>> {
    const CUT: &str = "not valid glTF: it is cut short";
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let version = word(4).ok_or(CUT)?;
    let length = word(8).filter(|&length| length <= bytes.len()).ok_or(CUT)?;
    if version != 2 {
        return Err(Cause::unsupported(format!("it is glTF {version}.0, and only 2.0 is read")));
    }
    let mut at = 12;
    let mut text = None;
    let mut blob = None;
    while at + 8 <= length.max(20) && (text.is_none() || blob.is_none()) {
        let chunk = word(at).and_then(|size| bytes.get(at + 8..)?.get(..size)).ok_or(CUT)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => blob = blob.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    Ok(Chunks { text: text.ok_or("not valid glTF: it has no JSON chunk")?, blob })
}

/// Those of the top level. One object at a time becomes a [`Value`], since that takes many times the text's memory.
struct Members<'a>(FxHashMap<String, &'a RawValue>);

impl<'a> Members<'a> {
    fn one<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = self.0.get(name).map(|text| tidy(text).and_then(serde_json::from_value));
        read.transpose().map_err(|error| format!("not valid glTF: {name}: {error}").into())
    }

    fn items(&self, name: &str) -> Result<Vec<&'a RawValue>> {
        let items = self.0.get(name).map_or(Ok(Vec::new()), |text| serde_json::from_str(text.get()));
        items.map_err(|_| format!("not valid glTF: {name} is not an array").into())
    }

    fn list<T: DeserializeOwned + Send>(&self, name: &str) -> Result<Vec<T>> {
        self.each(name, serde_json::from_value)
    }

    fn each<T: Send>(&self, name: &str, read: impl Fn(Value) -> serde_json::Result<T> + Sync) -> Result<Vec<T>> {
        let read = |(index, text): (usize, &RawValue)| {
            tidy(text).and_then(&read).map_err(|error| format!("not valid glTF: {name}[{index}]: {error}").into())
        };
        let mut results = Vec::new();
        self.items(name)?.into_par_iter().enumerate().with_min_len(BATCH).map(read).collect_into_vec(&mut results);
        results.into_iter().collect()
    }

    /// And their translations. Each is read into its place: [`Self::each`] would hold millions of them twice.
    fn nodes(&self) -> Result<(Vec<Node>, Vec<DVec3>)> {
        let texts = self.items("nodes")?;
        let mut nodes: Vec<Node> = texts.par_iter().with_min_len(BATCH).map(|_| Node::default()).collect();
        let mut translations = vec![DVec3::ZERO; texts.len()];
        let places = (texts, &mut nodes, &mut translations).into_par_iter().enumerate().with_min_len(BATCH);
        let fault = places.find_map_first(|(index, (text, node, translation))| match read_node(text) {
            Ok((read_node, read_translation)) => {
                *node = read_node;
                *translation = read_translation;
                None
            }
            Err(error) => Some(format!("not valid glTF: nodes[{index}]: {error}").into()),
        });
        fault.map_or(Ok((nodes, translations)), Err)
    }
}

/// What most nodes are. It needs no tidying, and so is read faster.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlainNode {
    name: Option<String>,
    mesh: Option<Index<Mesh>>,
    children: Option<Vec<Index<Node>>>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    matrix: Option<[f64; 16]>,
}

fn read_node(text: &RawValue) -> serde_json::Result<(Node, DVec3)> {
    fn floats<const N: usize>(numbers: [f64; N]) -> [f32; N] {
        numbers.map(|number| clamp_to_float(number) as f32)
    }
    if let Ok(PlainNode { name, mesh, children, translation, rotation, scale, matrix }) =
        serde_json::from_str(text.get())
    {
        let exact = matrix.map(|[.., x, y, z, _]| [x, y, z]).or(translation);
        let translation = translation.map(floats);
        let scale = scale.map(floats);
        let matrix = matrix.map(floats);
        let rotation = rotation.map(floats).map(UnitQuaternion);
        let node = Node { name, mesh, children, translation, rotation, scale, matrix, ..Node::default() };
        return Ok((node, exact.unwrap_or_default().map(clamp_to_float).into()));
    }
    let node = tidy(text)?;
    let coordinate = |axis: usize| match &node["matrix"] {
        Value::Null => node["translation"][axis].as_f64(),
        matrix => matrix[12 + axis].as_f64(),
    };
    let translation = DVec3::from([0, 1, 2].map(|axis| coordinate(axis).unwrap_or(0.0)));
    Ok((serde_json::from_value(node)?, translation))
}

fn clamp_to_float(number: f64) -> f64 {
    number.clamp(f32::MIN.into(), f32::MAX.into())
}

/// Without `extras`, which may be anything, and members that are null; with `4.0` as an integer; and with no number that a float cannot hold.
fn tidy(text: &RawValue) -> serde_json::Result<Value> {
    fn visit(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(visit),
            Value::Object(members) => {
                members.retain(|key, value| key != "extras" && !value.is_null());
                members.values_mut().for_each(visit);
            }
            Value::Number(number) if number.is_f64() => {
                let float = clamp_to_float(number.as_f64().unwrap_or(0.0));
                *value = if float == f64::from(float as u32) { json!(float as u32) } else { json!(float) };
            }
            _ => {}
        }
    }
    let mut value = serde_json::from_str(text.get())?;
    visit(&mut value);
    Ok(value)
}
