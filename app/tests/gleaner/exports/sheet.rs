//! A glTF file of one square, for tests to change.

use glam::Vec3;
use gleaner::{Camera, LoadOptions, Picture, Scene, Sun};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

pub const SIZE: [u32; 2] = [80, 60];
/// Those that the square covers from [`front`].
pub const SQUARE_PIXELS: usize = 34 * 34;
const CORNERS: [[f32; 2]; 6] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

pub struct Sheet {
    pub json: Value,
    bytes: Vec<u8>,
    pub folder: TempDir,
}

pub fn front() -> Camera {
    look([0.0, 0.0, 3.0], [0.0; 3])
}

impl Sheet {
    /// It has a side of 2 and faces +Z, with normals, texture coordinates and a white, matt material.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
            "accessors": [], "bufferViews": [], "images": [], "textures": [],
        });
        let mut sheet = Self { json, bytes: Vec::new(), folder: tempfile::tempdir().unwrap() };
        sheet.set("POSITION", &CORNERS.map(|[x, y]| [x, y, 0.0]));
        sheet.set("NORMAL", &[[0.0, 0.0, 1.0]; 6]);
        sheet.set("TEXCOORD_0", &CORNERS.map(|[x, y]| [0.5 + 0.5 * x, 0.5 - 0.5 * y]));
        sheet
    }

    /// Returns its index.
    pub fn accessor<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(values.as_flattened());
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        let view = self.push("bufferViews", view);
        self.bytes.extend(bytes);
        self.json["buffers"] = json!([{"uri": "sheet.bin", "byteLength": self.bytes.len()}]);
        let kind = format!("VEC{N}");
        self.push("accessors", json!({"bufferView": view, "componentType": 5126, "count": values.len(), "type": kind}))
    }

    pub fn set<const N: usize>(&mut self, attribute: &str, values: &[[f32; N]]) {
        let accessor = self.accessor(values);
        self.primitive()["attributes"][attribute] = json!(accessor);
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    /// Adds an image, in the format that its name says, and returns a reference to a texture of it.
    pub fn texture(&mut self, name: &str, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Value {
        let image = image::RgbaImage::from_fn(side, side, |x, y| image::Rgba(texel(x, y)));
        image.save(self.folder.path().join(name)).unwrap();
        let source = self.push("images", json!({"uri": name}));
        json!({"index": self.push("textures", json!({"source": source}))})
    }

    /// `encode` makes the file's bytes of its JSON.
    pub fn load_as(&self, encode: impl FnOnce(String) -> Vec<u8>) -> Scene {
        let path = self.folder.path().join("sheet.gltf");
        std::fs::write(path.with_extension("bin"), &self.bytes).unwrap();
        std::fs::write(&path, encode(self.json.to_string())).unwrap();
        let mut options = LoadOptions::default();
        options.cache = None;
        let mut scene = Scene::load(path, &options, |_| {}).unwrap();
        scene.world.set_sun(Sun::at(30.0, 20.0)).unwrap();
        scene
    }

    pub fn load(&self) -> Scene {
        self.load_as(String::into_bytes)
    }

    pub fn draw(&self) -> Picture {
        picture_of(&self.load(), &front())
    }

    pub fn middle(&self) -> Vec3 {
        middle_of(&self.draw())
    }
}

pub fn picture_of(scene: &Scene, camera: &Camera) -> Picture {
    draw(&scene.world, camera, &settings(SIZE, 1.0))
}

/// From 0 to 255.
pub fn middle_of(picture: &Picture) -> Vec3 {
    Vec3::from_slice(&picture.colors[(SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize].map(f32::from))
}

#[track_caller]
pub fn assert_near(color: Vec3, expected: Vec3, allowed: f32) {
    assert!(color.abs_diff_eq(expected, allowed), "{color} against {expected}");
}
