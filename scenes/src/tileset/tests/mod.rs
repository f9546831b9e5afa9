mod real_files;
mod written;

use std::path::Path;

use glam::DVec3;

use super::Opened;
use crate::hierarchy::{Hierarchy, TileContent, TileFacts};
use crate::{Blueprint, LoadError, LoadOptions};

fn read(path: &Path) -> Result<Blueprint, LoadError> {
    Blueprint::read(path, &LoadOptions::default(), &mut |_| {})
}

fn opened(blueprint: &Blueprint) -> &Opened {
    blueprint.tileset.as_ref().unwrap()
}

/// A tile that a walk has met.
struct Met {
    facts: TileFacts,
    level: u64,
    is_leaf: bool,
}

/// Every tile, depth first.
fn walk(hierarchy: &dyn Hierarchy) -> Vec<Met> {
    let mut met = Vec::new();
    let mut stack = vec![(hierarchy.root(), 0)];
    while let Some((facts, level)) = stack.pop() {
        let children = hierarchy.children(&facts).unwrap();
        met.push(Met { facts, level, is_leaf: children.is_empty() });
        stack.extend(children.into_iter().rev().map(|child| (child, level + 1)));
    }
    met
}

/// Of each triangle of each copy, in the world.
fn corners(content: &TileContent) -> Vec<DVec3> {
    let mut corners = Vec::new();
    for mesh in &content.meshes {
        for matrix in mesh.copies.iter().map(|copy| copy.transform.matrix()) {
            corners.extend(mesh.mesh.positions().map(|position| matrix.transform_point3(position.as_dvec3())));
        }
    }
    corners
}

fn bounds_of(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    points
        .into_iter()
        .fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: &[DVec3], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(*expected, tolerance));
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
