//! An occluder's triangles, and which of them meet.

use std::collections::HashMap;

use gleaner::glam::Vec3;

pub struct Face {
    pub corners: [Vec3; 3],
    /// The face beyond the edge that starts at each corner, if there is one.
    pub neighbours: [Option<usize>; 3],
}

pub fn faces(triangles: &[[Vec3; 3]]) -> Vec<Face> {
    let edges = |corners: [Vec3; 3]| {
        let points = corners.map(|corner| corner.to_array().map(f32::to_bits));
        [0, 1, 2].map(|start| [points[start], points[(start + 1) % 3]])
    };
    let mut owners = HashMap::new();
    for (index, &corners) in triangles.iter().enumerate() {
        owners.extend(edges(corners).map(|edge| (edge, index)));
    }
    let neighbours = |corners| edges(corners).map(|[from, to]| owners.get(&[to, from]).copied());
    triangles.iter().map(|&corners| Face { corners, neighbours: neighbours(corners) }).collect()
}
