//! Reads a map as authored: no snapping, no scale rules and no removal of duplicates.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bevy::prelude::{Quat, Transform, Vec3};
use serde_json::Value;

use crate::Result;
use crate::model::{self, Part};

pub struct Model {
    pub name: String,
    pub parts: Vec<Part>,
    pub placements: Vec<Transform>,
}

pub struct Map {
    pub models: Vec<Model>,
}

impl Map {
    /// A missing model is an error, since leaving it out would time a different scene.
    pub fn load(path: &Path) -> Result<Self> {
        let mut models = Vec::new();
        for (name, placements) in read_placements(path).map_err(|error| format!("{}: {error}", path.display()))? {
            let file = path.with_file_name("models").join(&name).join("model.glb");
            let parts = model::load(&file).map_err(|error| format!("{}: {error}", file.display()))?;
            models.push(Model { name, parts, placements });
        }
        Ok(Self { models })
    }

    pub fn instances(&self) -> usize {
        self.models.iter().map(|model| model.placements.len()).sum()
    }

    pub fn triangles(&self) -> usize {
        self.sum_over_placed_parts(Part::triangles)
    }

    pub fn sum_over_placed_parts(&self, count: impl Fn(&Part) -> usize) -> usize {
        self.models.iter().map(|model| model.placements.len() * model.parts.iter().map(&count).sum::<usize>()).sum()
    }
}

fn read_placements(path: &Path) -> Result<BTreeMap<String, Vec<Transform>>> {
    let root: Value = serde_json::from_slice(&fs::read(path)?)?;
    let mut pending: Vec<&Value> = root.as_array().map_or(vec![&root], |nodes| nodes.iter().collect());
    let mut placements = BTreeMap::<_, Vec<_>>::new();
    while let Some(node) = pending.pop() {
        pending.extend(node["children"].as_array().into_iter().flatten());
        if node["role"] != "group" && node["type"] != "Mesh" {
            let name = node["name"].as_str().ok_or("a node has no name")?;
            let transform = transform(node)
                .ok_or_else(|| format!("{name}: position, rotation and scale need three finite numbers each"))?;
            placements.entry(name.to_owned()).or_default().push(transform);
        }
    }
    Ok(placements)
}

/// Nodes are in world space already, so parents play no part.
fn transform(node: &Value) -> Option<Transform> {
    let vector = |key: &str| {
        let numbers: [f32; 3] = serde_json::from_value(node[key].clone()).ok()?;
        Some(Vec3::from(numbers)).filter(|vector| vector.is_finite())
    };
    let angles = vector("rotation")?;
    let rotation = Quat::from_rotation_x(angles.x) * Quat::from_rotation_y(angles.y) * Quat::from_rotation_z(angles.z);
    Some(Transform { translation: vector("position")?, rotation, scale: vector("scale")? })
}
