//! A bounding volume hierarchy over triangles, for ray casts on the CPU.
//!
//! It is split at medians, so it builds in n log n time whatever a file holds. The `obvhs` crate is about as fast on a
//! terrain, but its builder takes seconds for 40,000 triangles in a row or in one place, where this takes 15 ms.

use glam::Vec3;

use crate::bounds::Bounds;

const LEAF_TRIANGLES: usize = 4;
/// A ray this far outside a triangle, as a share of its size, still hits it, so that none slips between two.
const EDGE_SLACK: f32 = 1e-5;

/// Triangles, sorted so that each node of a balanced tree holds a run of them.
#[derive(Debug)]
pub struct Bvh {
    triangles: Vec<[Vec3; 3]>,
    /// Node `i` has children `2 i + 1` and `2 i + 2`, which halve its run.
    boxes: Vec<Bounds>,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug)]
pub struct TriangleHit {
    /// In the ray's directions.
    pub distance: f32,
    /// Of the triangle's front. It is not of unit length.
    pub normal: Vec3,
}

impl Bvh {
    /// Of triangles given as three corners each.
    pub fn new(corners: impl Iterator<Item = Vec3>) -> Self {
        let mut triangles = corners.collect::<Vec<Vec3>>().as_chunks().0.to_vec();
        let mut boxes = vec![Bounds::EMPTY; 2 * triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two()];
        split(&mut triangles, &mut boxes, 0);
        Self { triangles, boxes }
    }

    /// How many `direction`s from `origin` the first triangle is, if fewer than `limit`. Both faces count.
    pub fn cast(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        self.first_hit(origin, direction, limit).map(|hit| hit.distance)
    }

    /// The same, with the triangle's normal.
    pub fn first_hit(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<TriangleHit> {
        let mut nearest = limit;
        let mut first = None;
        let per_step = direction.map(|step| if step == 0.0 { 1e30 } else { step.recip() });
        let mut stack = vec![(0, &self.triangles[..])];
        while let Some((node, run)) = stack.pop() {
            let low = (self.boxes[node].min - origin) * per_step;
            let high = (self.boxes[node].max - origin) * per_step;
            if low.min(high).max_element().max(0.0) > low.max(high).min_element().min(nearest) {
                continue;
            }
            if run.len() > LEAF_TRIANGLES {
                let (left, right) = run.split_at(run.len() / 2);
                stack.extend([(2 * node + 1, left), (2 * node + 2, right)]);
            } else {
                for triangle @ &[a, b, c] in run {
                    if let Some(distance) = hit(triangle, origin, direction).filter(|&distance| distance < nearest) {
                        nearest = distance;
                        first = Some(TriangleHit { distance, normal: (b - a).cross(c - a) });
                    }
                }
            }
        }
        first
    }
}

fn split(run: &mut [[Vec3; 3]], boxes: &mut [Bounds], node: usize) {
    let bounds = Bounds::of(run.as_flattened().iter().copied());
    let slack = EDGE_SLACK * (bounds.half_size().length() + bounds.center().length());
    boxes[node] = Bounds::around(bounds.center(), bounds.half_size() + slack);
    if run.len() > LEAF_TRIANGLES {
        let axis = bounds.half_size().max_position();
        let middle = run.len() / 2;
        let place = |[a, b, c]: &[Vec3; 3]| a[axis] + b[axis] + c[axis];
        run.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
        let (left, right) = run.split_at_mut(middle);
        split(left, boxes, 2 * node + 1);
        split(right, boxes, 2 * node + 2);
    }
}

/// Möller and Trumbore's test.
fn hit(&[a, b, c]: &[Vec3; 3], origin: Vec3, direction: Vec3) -> Option<f32> {
    let across = direction.cross(c - a);
    let lever = (origin - a).cross(b - a);
    let solved = Vec3::new((origin - a).dot(across), direction.dot(lever), (c - a).dot(lever)) / (b - a).dot(across);
    let inside = solved.x.min(solved.y).min(1.0 - solved.x - solved.y) >= -EDGE_SLACK;
    (inside && solved.z >= 0.0 && solved.is_finite()).then_some(solved.z)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Material, Mesh, Vertex, procedural};

    #[test]
    fn rays_find_what_a_search_of_every_triangle_finds_even_along_edges() {
        let mut mesh = Mesh::default();
        let point = |x: u32, z: u32| Vec3::new(x as f32, ((x * 7 + z * 13) % 5) as f32, z as f32);
        procedural::add_grid(&mut mesh, &Material::colored(Vec3::ONE), [21, 13], |x, z| {
            Vertex::new(point(x, z), Vec3::Y)
        });
        let bvh = Bvh::new(mesh.positions());
        let mut random = fastrand::Rng::with_seed(1);
        for (x, z) in (0..22 * 14).map(|i| (i % 22, i / 22)) {
            assert_eq!(bvh.cast(point(x, z).with_y(9.0), Vec3::NEG_Y, 99.0), Some(9.0 - point(x, z).y));
            let origin = point(x, z) + 1.5;
            let direction = Vec3::from([(); 3].map(|()| random.f32() - 0.5));
            let all = bvh.triangles.iter().filter_map(|triangle| hit(triangle, origin, direction));
            assert_eq!(bvh.cast(origin, direction, f32::MAX), all.min_by(f32::total_cmp));
        }
        assert_eq!(Bvh::new([].into_iter()).cast(Vec3::ZERO, Vec3::Y, 1.0), None);
    }
}
