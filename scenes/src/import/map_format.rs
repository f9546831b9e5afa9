//! La-Fabrik's map format, nested or flat.

use std::path::Path;

use glam::{DQuat, DVec3, EulerRot};
use gleaner_assets::{FileError, limits};
use gleaner_world::Transform;
use serde::Deserialize;

use crate::config::Select;

#[derive(Deserialize)]
#[serde(expecting = "a map node")]
struct Node {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    position: Triple,
    rotation: Triple,
    scale: Triple,
    id: Option<String>,
    role: Option<Role>,
    #[serde(default)]
    children: Vec<Node>,
}

/// Not read as an array of three, for which a fourth item is reported as "trailing characters".
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Triple([f64; 3]);

impl TryFrom<Vec<f64>> for Triple {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        numbers.try_into().map(Self).map_err(|numbers: Vec<f64>| format!("expected 3 numbers, not {}", numbers.len()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Group,
}

#[derive(Debug)]
pub(crate) struct DrawnNode {
    pub name: String,
    pub id: Option<String>,
    pub transform: Transform,
}

/// The nodes that `select` draws, depth first.
pub(crate) fn read(path: &Path, select: Select) -> Result<Vec<DrawnNode>, FileError> {
    let text = limits::read_text(path, limits::FILE_BYTES).map_err(|error| FileError::new(path, error))?;
    parse(&text, select).map_err(|cause| FileError::new(path, format!("not a valid map: {cause}")))
}

fn parse(text: &str, select: Select) -> Result<Vec<DrawnNode>, String> {
    let roots = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::from_str(text).map(|root| vec![root]),
    };
    // serde_json allows 127 levels, and a node and its list of children take two.
    let roots: Vec<Node> =
        roots.map_err(|error| error.to_string().replace("recursion limit exceeded", "nodes nest more than 63 deep"))?;
    let mut stack = vec![roots.into_iter()];
    let mut ancestors = Vec::<String>::new();
    let mut drawn = Vec::new();
    while let Some(siblings) = stack.last_mut() {
        let Some(node) = siblings.next() else {
            stack.pop();
            ancestors.pop();
            continue;
        };
        // Every transform is in world space: a parent's is never applied to its children.
        let [x, y, z] = node.rotation.0;
        let transform = Transform {
            position: node.position.0.into(),
            rotation: DQuat::from_euler(EulerRot::XYZ, x, y, z).as_quat(),
            scale: DVec3::from(node.scale.0).as_vec3(),
        };
        if !transform.is_valid() {
            ancestors.push(node.name);
            return Err(format!("node \"{}\" has a position or scale beyond a billion", ancestors.join("/")));
        }
        if !node.children.is_empty() {
            ancestors.push(node.name.clone());
            stack.push(node.children.into_iter());
        }
        if node.role.is_none() && (node.kind == "Mesh") == (select == Select::Meshes) {
            drawn.push(DrawnNode { name: node.name, id: node.id, transform });
        }
    }
    Ok(drawn)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use serde_json::{Value, json};

    use super::*;

    fn parse(text: &str) -> Result<Vec<DrawnNode>, String> {
        super::parse(text, Select::Objects)
    }

    fn node(name: &str, extra: Value) -> Value {
        let mut node =
            json!({"name": name, "type": "Object3D", "position": [1, 2, 3], "rotation": [0, 0, 0], "scale": [1, 1, 1]});
        node.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        node
    }

    #[test]
    fn both_layouts_yield_drawn_nodes_depth_first_in_world_space() {
        let mesh = node("placeholder", json!({"type": "Mesh", "children": [node("b", json!({}))]}));
        let nodes = json!([node("a", json!({"children": [mesh], "other": 1})), node("c", json!({"id": "x"}))]);
        let nested = node("root", json!({"role": "group", "children": nodes}));
        for text in [nodes.to_string(), format!("\r\n{nested:#}")] {
            let drawn = parse(&text).unwrap();
            assert_eq!(drawn.iter().map(|node| node.name.as_str()).collect::<Vec<_>>(), ["a", "b", "c"]);
            assert!(drawn.iter().all(|node| node.transform.position == DVec3::new(1.0, 2.0, 3.0)));
        }
    }

    #[test]
    #[allow(clippy::approx_constant, reason = "as the map rounds it")]
    fn a_yaw_stored_with_two_half_turns_is_read_whole() {
        let drawn = parse(&node("a", json!({"rotation": [-3.1416, 2.4107, -3.1416]})).to_string()).unwrap();
        assert!((drawn[0].transform.rotation * Vec3::X).abs_diff_eq(Vec3::new(0.7446, 0.0, -0.6675), 0.001));
    }

    #[test]
    fn one_invalid_node_rejects_the_map() {
        for (extra, cause) in [
            (json!({"position": [1, 2]}), "expected 3 numbers, not 2 at line"),
            (json!({"rotation": [0, 0, 0, "XYZ"]}), "string \"XYZ\", expected f64 at line"),
            (json!({"role": "leaf"}), "unknown variant `leaf`"),
            (json!({"scale": [1e39, 1, 1]}), "node \"bad\""),
            (json!({"children": [node("inner", json!({"scale": [1e39, 1, 1]}))]}), "node \"bad/inner\""),
            (
                (0..63).fold(json!({}), |extra, _| json!({"children": [node("deep", extra)]})),
                "nest more than 63 deep at line",
            ),
            (json!({"id": 4}), "expected a string"),
        ] {
            let error = parse(&json!([node("good", json!({})), node("bad", extra)]).to_string()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
