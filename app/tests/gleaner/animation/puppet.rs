//! Writes an animated glTF file that has a little of everything.

use std::path::{Path, PathBuf};

use glam::{Mat4, Quat, Vec2, Vec3, vec3};
use gleaner::{Material, Mesh};
use gleaner_assets::procedural::{add_lathe, ring};
use serde_json::{Value, json};

use crate::support::cube;

/// The indices of its clips, in the file and in any model that all of them move.
pub const SWING: usize = 0;
pub const JERK: usize = 1;
pub const CURL: usize = 2;

/// Along the arm, which is straight as it is bound, and so would simplify to a few triangles if it never bent.
const RINGS: usize = 48;
const ARM_LENGTH: f32 = 3.0;

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    /// Returns the index of their accessor. `component` is glTF's code for their numbers.
    fn add<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, values: &[T]) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(values)}));
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        let view = self.views.len() - 1;
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "type": kind, "count": values.len()}));
        view
    }

    fn floats<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let kind = match size_of::<T>() / 4 {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        self.add(kind, 5126, values)
    }

    fn primitive(&mut self, mesh: &Mesh) -> Value {
        let primitive = &mesh.primitives()[0];
        let normals: Vec<Vec3> = primitive.vertices.iter().map(|vertex| vertex.normal).collect();
        let uvs: Vec<Vec2> = positions(mesh).iter().map(|point| point.truncate() + 0.5).collect();
        json!({
            "attributes": {
                "POSITION": self.floats(&positions(mesh)),
                "NORMAL": self.floats(&normals),
                "TEXCOORD_0": self.floats(&uvs),
            },
            "indices": self.add("SCALAR", 5125, primitive.triangles.as_flattened()),
            "material": 0,
        })
    }

    /// A sampler, with the `target` of its channel.
    fn keys<T: bytemuck::Pod>(&mut self, node: usize, path: &str, way: &str, times: &[f32], values: &[T]) -> Value {
        let target = json!({"node": node, "path": path});
        json!({"input": self.floats(times), "output": self.floats(values), "interpolation": way, "target": target})
    }
}

fn positions(mesh: &Mesh) -> Vec<Vec3> {
    mesh.primitives()[0].vertices.iter().map(|vertex| vertex.position).collect()
}

fn clip(name: &str, samplers: &[Value]) -> Value {
    let channel = |(index, sampler): (usize, &Value)| json!({"sampler": index, "target": sampler["target"]});
    json!({"name": name, "channels": Vec::from_iter(samplers.iter().enumerate().map(channel)), "samplers": samplers})
}

/// Upright, with a joint at its foot and two more along it, and with five morph targets.
fn arm(data: &mut Data) -> Value {
    let mut profile = vec![ring(0.0, 0.0)];
    profile.extend((0..=RINGS).map(|step| ring(ARM_LENGTH * step as f32 / RINGS as f32, 0.15)));
    profile.push(ring(ARM_LENGTH, 0.0));
    let mut mesh = Mesh::default();
    add_lathe(&mut mesh, &Material::colored(Vec3::ONE), Vec3::ZERO, Vec3::Y, &profile, 6);
    let points = positions(&mesh);
    let weights = |point: &Vec3| {
        let [second, third] = [1.0, 2.0].map(|joint| (2.0 * (point.y - joint) + 0.5).clamp(0.0, 1.0));
        [1.0 - second, second - third, third, 0.0]
    };
    let bulge = |target: usize| {
        let offset =
            |point: &Vec3| point.with_y(0.0) * (1.0 - 3.0 * (point.y - 0.5 - 0.5 * target as f32).abs()).max(0.0);
        Vec::from_iter(points.iter().map(offset))
    };
    let mut primitive = data.primitive(&mesh);
    primitive["attributes"]["JOINTS_0"] = data.add("VEC4", 5123, &vec![[0u16, 1, 2, 0]; points.len()]).into();
    primitive["attributes"]["WEIGHTS_0"] = data.floats(&Vec::from_iter(points.iter().map(weights))).into();
    primitive["targets"] = (0..5).map(|target| json!({"POSITION": data.floats(&bulge(target))})).collect();
    json!({"name": "arm", "primitives": [primitive], "weights": [0, 0.5, 0, 0, 0]})
}

/// `swing` lays the arm along +X at 1 s and ends at 2 s, `jerk` goes in steps, and `curl` has splines.
fn clips(data: &mut Data) -> Value {
    let turn = Quat::from_rotation_z;
    let no_turn = Quat::from_array([0.0; 4]);
    let weights = [[0.0f32; 5], [1.0, 0.0, -0.5, 0.0, 2.0]];
    let swing = [
        data.keys(1, "rotation", "LINEAR", &[0.0, 1.0, 2.0], &[turn(0.0), -turn(-1.57), turn(0.0)]),
        data.keys(2, "rotation", "LINEAR", &[0.25, 1.0, 1.5], &[turn(0.0), turn(0.1), turn(1.9)]),
        data.keys(5, "weights", "LINEAR", &[0.0, 2.0], weights.as_flattened()),
    ];
    let jerk = [
        data.keys(1, "translation", "STEP", &[0.0, 0.5, 1.0], &[Vec3::ZERO, Vec3::X, Vec3::NEG_X]),
        data.keys(3, "scale", "STEP", &[0.0, 0.75, 1.5], &[Vec3::ONE, vec3(2.0, 0.5, 1.0), Vec3::ONE]),
        data.keys(2, "rotation", "STEP", &[0.0, 1.0], &[turn(-1.0), Quat::from_rotation_x(1.0)]),
        data.keys(5, "weights", "STEP", &[0.0, 0.5], weights.as_flattened()),
    ];
    let spin = Quat::from_array([1.0, 0.5, -1.0, 0.0]);
    let spline_weights = [[0.0; 5], weights[0], [2.0; 5], [-1.0; 5], weights[1], [0.0; 5]];
    let path = [Vec3::ZERO, Vec3::ZERO, Vec3::X * -3.0, Vec3::Y * 2.0, Vec3::Z, Vec3::ZERO];
    let curl = [
        data.keys(2, "rotation", "CUBICSPLINE", &[0.0, 1.5], &[no_turn, turn(0.0), spin, -spin, turn(1.4), no_turn]),
        data.keys(1, "translation", "CUBICSPLINE", &[0.2, 1.3], &path),
        data.keys(5, "weights", "CUBICSPLINE", &[0.0, 1.5], spline_weights.as_flattened()),
    ];
    json!([clip("swing", &swing), clip("jerk", &jerk), clip("curl", &curl)])
}

/// A skinned arm whose pose at rest is not the one it is bound in, a cube on its tip, and a plinth that stands still.
/// They are nodes in the order tip, arm, plinth. `change` may edit the file.
pub fn write(folder: &Path, change: impl FnOnce(&mut Value)) -> PathBuf {
    let mut data = Data::default();
    let binds = [0.0, 1.0, 2.0].map(|height| Mat4::from_translation(Vec3::NEG_Y * height));
    let mut file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 5, 6]}],
        "nodes": [
            {"children": [1], "matrix": Mat4::from_rotation_y(0.2).to_cols_array()},
            {"children": [2]},
            {"children": [3], "translation": [0, 1, 0], "rotation": Quat::from_rotation_z(0.3).to_array()},
            {"children": [4], "translation": [0, 1, 0]},
            {"name": "tip", "mesh": 1, "translation": [0, 1.1, 0], "scale": [0.5, 0.3, 0.4]},
            {"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
            {"name": "plinth", "mesh": 1, "translation": [0, -0.7, 0]},
        ],
        "skins": [{"joints": [1, 2, 3], "inverseBindMatrices": data.floats(&binds)}],
        "meshes": [arm(&mut data), {"primitives": [data.primitive(&cube(Vec3::ZERO))]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "animations": clips(&mut data),
    });
    file["buffers"] = json!([{"uri": "puppet.bin", "byteLength": data.bytes.len()}]);
    file["bufferViews"] = data.views.into();
    file["accessors"] = data.accessors.into();
    change(&mut file);
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("puppet.bin"), data.bytes).unwrap();
    std::fs::write(folder.join("puppet.gltf"), file.to_string()).unwrap();
    folder.join("puppet.gltf")
}
