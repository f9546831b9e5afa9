//! Poses a glTF file by the formulas of its specification, in double precision. It shares no code with the importer.

use std::path::Path;

use glam::{DMat4, DQuat, DVec3, DVec4, Vec3};
use gleaner::{Material, Mesh, Vertex};
use serde_json::Value;

pub struct File {
    json: Value,
    buffers: Vec<Vec<u8>>,
}

/// What animations can change of one node.
#[derive(Clone)]
pub struct NodeState {
    translation: DVec3,
    rotation: DQuat,
    scale: DVec3,
    weights: Vec<f64>,
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array().map(|items| items.iter().map(|item| item.as_f64().unwrap()).collect())
}

fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    let cosine = from.dot(to);
    let angle = cosine.abs().min(1.0).acos().max(1e-9);
    (from * ((1.0 - share) * angle).sin() + to * cosine.signum() * (share * angle).sin()).normalize()
}

/// `share` is that of the second.
pub fn blend(first: &[NodeState], second: &[NodeState], share: f64) -> Vec<NodeState> {
    let blend = |(a, b): (&NodeState, &NodeState)| NodeState {
        translation: a.translation.lerp(b.translation, share),
        rotation: slerp(a.rotation, b.rotation, share),
        scale: a.scale.lerp(b.scale, share),
        weights: a.weights.iter().zip(&b.weights).map(|(a, b)| a + (b - a) * share).collect(),
    };
    first.iter().zip(second).map(blend).collect()
}

impl File {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let mut text = &bytes[..];
        let mut blob = &bytes[..0];
        if bytes.starts_with(b"glTF") {
            let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
            text = &bytes[20..20 + length];
            blob = &bytes[28 + length..];
        }
        let json: Value = serde_json::from_slice(text).unwrap();
        let buffer = |buffer: &Value| match buffer["uri"].as_str() {
            None => blob.to_vec(),
            Some(uri) => match data_url::DataUrl::process(uri) {
                Ok(data) => data.decode_to_vec().unwrap().0,
                Err(_) => std::fs::read(path.with_file_name(uri)).unwrap(),
            },
        };
        Self { buffers: items(&json["buffers"]).iter().map(buffer).collect(), json }
    }

    /// Each element's numbers.
    fn accessor(&self, reference: &Value) -> Vec<Vec<f64>> {
        let accessor = &self.json["accessors"][index(reference).unwrap()];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"]).unwrap()];
        let width = match accessor["type"].as_str().unwrap() {
            "SCALAR" => 1,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        let kind = index(&accessor["componentType"]).unwrap();
        let size = [1, 1, 2, 2, 0, 4, 4][kind - 5120];
        let start = index(&view["byteOffset"]).unwrap_or(0) + index(&accessor["byteOffset"]).unwrap_or(0);
        let bytes = &self.buffers[index(&view["buffer"]).unwrap()][start..];
        let stride = index(&view["byteStride"]).unwrap_or(width * size);
        let number = |at: usize| {
            let bits = bytes[at..at + size].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            let (value, one) = match kind {
                5120 => (f64::from(bits as i8), 127.0),
                5121 => (f64::from(bits), 255.0),
                5122 => (f64::from(bits as i16), 32_767.0),
                5126 => (f64::from(f32::from_bits(bits)), 1.0),
                _ => (f64::from(bits), 65_535.0),
            };
            if accessor["normalized"] == true { (value / one).max(-1.0) } else { value }
        };
        let element = |element: usize| (0..width).map(|i| number(element * stride + i * size)).collect();
        (0..index(&accessor["count"]).unwrap()).map(element).collect()
    }

    /// Each animation's name, or else its index.
    pub fn clip_names(&self) -> Vec<String> {
        let name = |(index, clip): (usize, &Value)| clip["name"].as_str().map_or(index.to_string(), String::from);
        items(&self.json["animations"]).iter().enumerate().map(name).collect()
    }

    pub fn seconds(&self, clip: usize) -> f64 {
        let samplers = items(&self.json["animations"][clip]["samplers"]).iter();
        samplers.map(|sampler| self.accessor(&sampler["input"]).last().unwrap()[0]).fold(0.0, f64::max)
    }

    pub fn at_rest(&self) -> Vec<NodeState> {
        let state = |node: &Value| {
            let mesh = index(&node["mesh"]).map_or(&Value::Null, |mesh| &self.json["meshes"][mesh]);
            let no_weights = vec![0.0; items(&mesh["primitives"][0]["targets"]).len()];
            NodeState {
                translation: numbers(&node["translation"]).map_or(DVec3::ZERO, |it| DVec3::from_slice(&it)),
                rotation: numbers(&node["rotation"]).map_or(DQuat::IDENTITY, |it| DQuat::from_slice(&it).normalize()),
                scale: numbers(&node["scale"]).map_or(DVec3::ONE, |it| DVec3::from_slice(&it)),
                weights: numbers(&node["weights"]).or(numbers(&mesh["weights"])).unwrap_or(no_weights),
            }
        };
        items(&self.json["nodes"]).iter().map(state).collect()
    }

    /// With one animation alone, which does not loop.
    pub fn at(&self, clip: usize, seconds: f64) -> Vec<NodeState> {
        let mut nodes = self.at_rest();
        let animation = &self.json["animations"][clip];
        for channel in items(&animation["channels"]) {
            let path = channel["target"]["path"].as_str().unwrap();
            let value = self.sample(&animation["samplers"][index(&channel["sampler"]).unwrap()], seconds, path);
            let node = &mut nodes[index(&channel["target"]["node"]).unwrap()];
            match path {
                "translation" => node.translation = DVec3::from_slice(&value),
                "rotation" => node.rotation = DQuat::from_slice(&value).normalize(),
                "scale" => node.scale = DVec3::from_slice(&value),
                _ => node.weights = value,
            }
        }
        nodes
    }

    fn sample(&self, sampler: &Value, seconds: f64, path: &str) -> Vec<f64> {
        let times = self.accessor(&sampler["input"]).concat();
        let output = self.accessor(&sampler["output"]).concat();
        let is_cubic = sampler["interpolation"] == "CUBICSPLINE";
        let keys: Vec<&[f64]> = output.chunks(output.len() / times.len()).collect();
        let width = keys[0].len() / if is_cubic { 3 } else { 1 };
        let value = |key: usize| &keys[key][if is_cubic { width } else { 0 }..][..width];
        let next = match times.iter().position(|&time| time > seconds) {
            None => return value(times.len() - 1).to_vec(),
            Some(0) => return value(0).to_vec(),
            Some(next) => next,
        };
        let [from, to] = [value(next - 1), value(next)];
        let interval = times[next] - times[next - 1];
        let t = (seconds - times[next - 1]) / interval;
        let hermite = |i: usize| {
            (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * from[i]
                + interval * (t.powi(3) - 2.0 * t * t + t) * keys[next - 1][2 * width + i]
                + (-2.0 * t.powi(3) + 3.0 * t * t) * to[i]
                + interval * (t.powi(3) - t * t) * keys[next][i]
        };
        if sampler["interpolation"] == "STEP" {
            from.to_vec()
        } else if is_cubic {
            (0..width).map(hermite).collect()
        } else if path == "rotation" {
            slerp(DQuat::from_slice(from).normalize(), DQuat::from_slice(to).normalize(), t).to_array().into()
        } else {
            (0..width).map(|i| from[i] + (to[i] - from[i]) * t).collect()
        }
    }

    /// One for each node that has a mesh, depth first, in the world's space.
    pub fn meshes(&self, states: &[NodeState]) -> Vec<Mesh> {
        let mut globals = vec![DMat4::IDENTITY; states.len()];
        let mut order = Vec::new();
        for root in items(&self.json["scenes"][index(&self.json["scene"]).unwrap_or(0)]["nodes"]) {
            self.walk(index(root).unwrap(), DMat4::IDENTITY, states, &mut globals, &mut order);
        }
        order.retain(|&node| !self.json["nodes"][node]["mesh"].is_null());
        order.into_iter().map(|node| self.mesh(node, &states[node].weights, &globals)).collect()
    }

    fn walk(&self, node: usize, parent: DMat4, states: &[NodeState], globals: &mut [DMat4], order: &mut Vec<usize>) {
        let NodeState { translation, rotation, scale, .. } = states[node];
        let composed = DMat4::from_scale_rotation_translation(scale, rotation, translation);
        let json = &self.json["nodes"][node];
        globals[node] = parent * numbers(&json["matrix"]).map_or(composed, |it| DMat4::from_cols_slice(&it));
        order.push(node);
        for child in items(&json["children"]) {
            self.walk(index(child).unwrap(), globals[node], states, globals, order);
        }
    }

    fn mesh(&self, node: usize, weights: &[f64], globals: &[DMat4]) -> Mesh {
        let json = &self.json["nodes"][node];
        let points = |reference: &Value| self.accessor(reference).into_iter().map(|it| DVec3::from_slice(&it));
        let mut mesh = Mesh::default();
        for primitive in items(&self.json["meshes"][index(&json["mesh"]).unwrap()]["primitives"]) {
            let attributes = &primitive["attributes"];
            let mut positions: Vec<DVec3> = points(&attributes["POSITION"]).collect();
            for (target, weight) in items(&primitive["targets"]).iter().zip(weights) {
                positions.iter_mut().zip(points(&target["POSITION"])).for_each(|(at, offset)| *at += offset * *weight);
            }
            let matrices = match index(&json["skin"]) {
                Some(skin) => self.skin_matrices(&self.json["skins"][skin], attributes, globals),
                None => vec![globals[node]; positions.len()],
            };
            let vertex = |(position, matrix): (&DVec3, &DMat4)| {
                Vertex::new((*matrix * DVec4::from((*position, 1.0))).truncate().as_vec3(), Vec3::ZERO)
            };
            let indices: Vec<u32> = match &primitive["indices"] {
                Value::Null => (0..positions.len() as u32).collect(),
                reference => self.accessor(reference).iter().map(|index| index[0] as u32).collect(),
            };
            let mut material = Material::colored(Vec3::ONE);
            let is_double_sided = |material: usize| self.json["materials"][material]["doubleSided"] == true;
            material.double_sided = index(&primitive["material"]).is_some_and(is_double_sided);
            mesh.add(&material, &Vec::from_iter(positions.iter().zip(&matrices).map(vertex)), indices.as_chunks().0);
        }
        mesh
    }

    /// One for each vertex.
    fn skin_matrices(&self, skin: &Value, attributes: &Value, globals: &[DMat4]) -> Vec<DMat4> {
        let binds = self.accessor(&skin["inverseBindMatrices"]);
        let joint =
            |joint: usize| globals[index(&skin["joints"][joint]).unwrap()] * DMat4::from_cols_slice(&binds[joint]);
        let matrix = |(joints, weights): (Vec<f64>, Vec<f64>)| -> DMat4 {
            joints.into_iter().zip(weights).map(|(index, weight)| joint(index as usize) * weight).sum()
        };
        self.accessor(&attributes["JOINTS_0"])
            .into_iter()
            .zip(self.accessor(&attributes["WEIGHTS_0"]))
            .map(matrix)
            .collect()
    }
}
