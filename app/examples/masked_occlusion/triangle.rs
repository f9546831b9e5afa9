//! Clips a triangle, and finds the planes that rasterise it.

use gleaner::glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

/// In pixels. It is more than the GPU's rounding moves an edge by.
const SLACK: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub struct Corner {
    pub point: DVec3,
    /// Whether another triangle carries on beyond the edge to the next corner.
    pub starts_inner_edge: bool,
}

/// Each plane gives its value at a pixel's centre as the dot product with x, y and 1, counted from `first`.
pub struct Triangle {
    /// The first and the last pixel that it may cover.
    pub first: UVec2,
    pub last: UVec2,
    /// None is negative inside.
    pub edges: [Vec3; 3],
    /// One over the distance.
    pub nearness: Vec3,
    /// That of the farthest corner.
    pub least_nearness: f32,
}

impl Triangle {
    /// Adds what lies beyond the near plane. Each corner is x × z, y × z and z.
    pub fn add_clipped(corners: [Corner; 3], size: [u32; 2], near: f64, triangles: &mut Vec<Self>) {
        let mut polygon = [Corner::default(); 4];
        let mut count = 0;
        let mut add = |point: DVec3, starts_inner_edge: bool| {
            polygon[count] = Corner { point: point.with_z(1.0) / point.z, starts_inner_edge };
            count += 1;
        };
        for (index, &Corner { point: from, starts_inner_edge }) in corners.iter().enumerate() {
            let to = corners[(index + 1) % 3].point;
            if from.z >= near {
                add(from, starts_inner_edge);
            }
            if (from.z >= near) != (to.z >= near) {
                add(from.lerp(to, (near - from.z) / (to.z - from.z)), starts_inner_edge && to.z >= near);
            }
        }
        let [a, b, c, d] = polygon;
        let inner = |corner: Corner| Corner { starts_inner_edge: true, ..corner };
        match count {
            3 => triangles.extend(Self::new([a, b, c], size)),
            4 => triangles
                .extend([[a, b, inner(c)], [inner(a), c, d]].into_iter().filter_map(|half| Self::new(half, size))),
            _ => {}
        }
    }

    /// Each corner is its pixel and its nearness. There is none if it faces away or covers no pixel's centre.
    fn new(corners: [Corner; 3], size: [u32; 2]) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.point);
        // Since y runs down, a triangle that faces the eye has a negative area.
        let normal = (b - a).cross(c - a);
        let first = (a.min(b).min(c).truncate() - 0.5).ceil().max(DVec2::ZERO);
        let last = (a.max(b).max(c).truncate() - 0.5).floor().min(UVec2::from(size).as_dvec2() - 1.0);
        if !(normal.z < 0.0 && first.cmple(last).all()) {
            return None;
        }
        let origin = first + 0.5;
        let plane = |slope: DVec2, point: DVec3, value: f64| {
            slope.extend(value + slope.dot(origin - point.truncate())).as_vec3()
        };
        // So rounding opens no crack within a surface, and closes none between two.
        let edge = |start: usize| {
            let Corner { point: from, starts_inner_edge } = corners[start];
            let inwards = (from - corners[(start + 1) % 3].point).truncate().perp().normalize();
            plane(inwards, from, if starts_inner_edge { SLACK } else { -SLACK })
        };
        Some(Self {
            first: first.as_uvec2(),
            last: last.as_uvec2(),
            edges: [0, 1, 2].map(edge),
            nearness: plane(-normal.truncate() / normal.z, a, a.z),
            least_nearness: a.z.min(b.z).min(c.z) as f32,
        })
    }

    /// The least and the greatest value of a plane, in a block of pixels whose first is `offset` from the triangle's.
    pub fn range(plane: Vec3, offset: Vec2, block: Vec2) -> [f32; 2] {
        let at_first = plane.dot(offset.extend(1.0));
        let across = plane.truncate() * (block - 1.0);
        [at_first + across.min(Vec2::ZERO).element_sum(), at_first + across.max(Vec2::ZERO).element_sum()]
    }
}
