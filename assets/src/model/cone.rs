//! The cone that holds a cluster's normals, by which the GPU leaves out a cluster that faces away.

use glam::Vec3;
use gleaner_layout::NO_CONE;

/// A cone whose half angle has a smaller cosine than this would hardly ever face away.
const LEAST_COSINE: f32 = 0.1;
/// A signed byte's greatest value.
const ONE: f32 = 127.0;

/// As [`Cluster::cone`](gleaner_layout::Cluster::cone) has it.
pub(super) fn of_triangles(triangles: impl Iterator<Item = [Vec3; 3]>) -> u32 {
    let normal = |triangle: [Vec3; 3]| {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        (b - a).cross(c - a).try_normalize().map(|normal| normal.as_vec3())
    };
    let normals: Vec<Vec3> = triangles.filter_map(normal).collect();
    let Some(mean) = normals.iter().sum::<Vec3>().try_normalize() else { return NO_CONE };
    let stored_axis = (mean * ONE).round();
    let axis = stored_axis.normalize();
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f32::min);
    if cosine < LEAST_COSINE {
        return NO_CONE;
    }
    // A step wider than it need be, for the GPU's rounding.
    let sine = (((1.0 - cosine * cosine).sqrt() * ONE).ceil() + 1.0).min(ONE);
    u32::from_le_bytes(stored_axis.extend(sine).to_array().map(|value| (value as i8).cast_unsigned()))
}

#[cfg(test)]
mod tests {
    use glam::Vec4;

    use super::*;
    use crate::bounds::Bounds;

    /// The rule of `visibility/cone.glsl`.
    fn faces_away(triangles: &[[Vec3; 3]], eye: Vec3) -> bool {
        let word = of_triangles(triangles.iter().copied());
        let bounds = Bounds::of(triangles.as_flattened().iter().copied());
        let cone = Vec4::from(word.to_le_bytes().map(|byte| f32::from(byte.cast_signed()) / ONE));
        let ray = bounds.center() - eye;
        let radius = bounds.half_size().length();
        word != NO_CONE && ray.dot(cone.truncate().normalize()) - radius > cone.w * (ray.length() + radius)
    }

    #[test]
    fn a_cluster_that_is_said_to_face_away_has_no_triangle_that_faces_the_eye() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = |size: f32| Vec3::from_array(std::array::from_fn(|_| random.f32() * 2.0 - 1.0)) * size;
        let mut left_out = 0;
        for round in 0..300 {
            let roughness = round as f32 / 600.0;
            let triangles = [(); 8].map(|()| {
                let origin = point(2.0);
                [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| origin + corner + point(roughness))
            });
            for eye in (0..50).map(|_| point(40.0)).filter(|&eye| faces_away(&triangles, eye)) {
                left_out += 1;
                for &[a, b, c] in &triangles {
                    assert!((b - a).cross(c - a).dot(eye - a) < 0.0);
                }
            }
        }
        assert!(left_out > 1000, "{left_out}");
    }
}
