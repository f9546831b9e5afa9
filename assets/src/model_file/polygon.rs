//! Cuts a face of any number of corners into triangles.

use std::collections::BTreeSet;

use earcut::Earcut;
use glam::{DVec2, DVec3};

use crate::mesh::Vertex;

/// Adds the triangles of a face whose `corners` index `vertices`. They are wound as it is.
pub(super) fn triangulate(corners: &[u32], vertices: &[Vertex], triangles: &mut Vec<[u32; 3]>) {
    let outline = if corners.len() > 3 { flattened(corners, vertices) } else { None };
    let Some(outline) = outline.filter(|outline| !is_convex(outline)) else {
        triangles.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
        return;
    };
    let mut cut = Vec::<u32>::new();
    Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut cut);
    let wound = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| corner as usize);
        if turn(outline[a], outline[b], outline[c]) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    let mut cut: Vec<[usize; 3]> = cut.as_chunks().0.iter().map(wound).collect();
    if cut.len() < corners.len() - 2 {
        close_gaps(&mut cut, corners.len());
    }
    triangles.extend(cut.iter().map(|triangle| triangle.map(|corner| corners[corner])));
}

/// `earcut` passes over corners that are in line with their neighbours, which leaves a crack unless the face is flat.
/// This fills each loop of edges that lies between the triangles and the outline.
fn close_gaps(triangles: &mut Vec<[usize; 3]>, corners: usize) {
    let mut open: BTreeSet<[usize; 2]> = (0..corners).map(|corner| [corner, (corner + 1) % corners]).collect();
    for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        if !open.remove(&[from, to]) {
            open.insert([to, from]);
        }
    }
    while let Some([first, mut at]) = open.pop_first() {
        while let Some(&[_, next]) = open.range([at, 0]..[at + 1, 0]).next() {
            open.remove(&[at, next]);
            if next == first {
                break;
            }
            triangles.push([first, at, next]);
            at = next;
        }
    }
}

/// The face in its own plane, counter-clockwise. Nothing if it has no area.
fn flattened(corners: &[u32], vertices: &[Vertex]) -> Option<Vec<DVec2>> {
    let position = |corner: u32| vertices[corner as usize].position.as_dvec3();
    let spoke = |corner: u32| position(corner) - position(corners[0]);
    let area: DVec3 = corners.windows(2).map(|edge| spoke(edge[0]).cross(spoke(edge[1]))).sum();
    let normal = area.try_normalize()?;
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    Some(corners.iter().map(|&corner| DVec2::new(spoke(corner).dot(right), spoke(corner).dot(up))).collect())
}

/// Positive to the left.
fn turn(from: DVec2, at: DVec2, to: DVec2) -> f64 {
    (at - from).perp_dot(to - at)
}

/// Whether it turns left at each corner, and so does each triangle of the fan around the first.
fn is_convex(outline: &[DVec2]) -> bool {
    let at = |corner: usize| outline[corner % outline.len()];
    (0..outline.len()).all(|corner| turn(at(corner), at(corner + 1), at(corner + 2)) > 0.0)
        && (2..outline.len()).all(|last| turn(at(0), at(last - 1), at(last)) > 0.0)
}
