//! Clips a triangle, and finds the planes that rasterise it.

use gleaner::glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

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
    pub fn add_clipped(corners: [Vec3; 3], size: [u32; 2], near: f32, triangles: &mut Vec<Self>) {
        let mut polygon = [DVec3::ZERO; 4];
        let mut count = 0;
        let mut add = |corner: Vec3| {
            polygon[count] = corner.with_z(1.0).as_dvec3() / f64::from(corner.z);
            count += 1;
        };
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % 3];
            if from.z >= near {
                add(from);
            }
            if (from.z >= near) != (to.z >= near) {
                // From the same end for both triangles that share the edge, so that they meet.
                let [inner, outer] = if from.z >= near { [from, to] } else { [to, from] };
                add(inner.lerp(outer, (near - inner.z) / (outer.z - inner.z)).with_z(near));
            }
        }
        triangles.extend((2..count).filter_map(|last| Self::new([polygon[0], polygon[last - 1], polygon[last]], size)));
    }

    /// Each corner is its pixel and its nearness. There is none if it faces away or covers no pixel's centre.
    fn new(corners: [DVec3; 3], size: [u32; 2]) -> Option<Self> {
        let [a, b, c] = corners;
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
        // A hundredth of a pixel wider, so that rounding opens no crack between neighbours.
        let edge = |from: DVec3, to: DVec3| plane((from - to).truncate().perp().normalize(), from, 0.01);
        Some(Self {
            first: first.as_uvec2(),
            last: last.as_uvec2(),
            edges: [edge(a, b), edge(b, c), edge(c, a)],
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
