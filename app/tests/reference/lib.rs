//! A plain ray caster in double precision. It shares nothing with the renderer but the meshes.

use glam::{DMat3, DVec2, DVec3};
use gleaner::{Camera, Mesh, Picture, Transform};
use rayon::prelude::*;

/// For each pixel, the distance along the view axis and 1 + the index of the instance that its ray meets first.
pub fn cast(instances: &[(&Mesh, Transform)], camera: &Camera, size: [u32; 2]) -> Vec<(f64, u32)> {
    let forward = (camera.target - camera.eye).normalize();
    let right = forward.cross(DVec3::Y).normalize();
    let turn = DMat3::from_cols(right, forward.cross(right), forward).transpose();
    let screen = DVec2::from(size.map(f64::from));
    let focal = screen.y / 2.0 / (f64::from(camera.fov_degrees).to_radians() / 2.0).tan();
    let near = f64::from(camera.near);
    let sky = || vec![(f64::INFINITY, 0); (size[0] * size[1]) as usize];
    let draw = |mut hits: Vec<(f64, u32)>, (index, (mesh, transform)): (usize, &(&Mesh, Transform))| {
        let matrix = transform.matrix();
        for primitive in mesh.primitives() {
            let to_view = |position: DVec3| turn * (matrix.transform_point3(position) - camera.eye);
            let points: Vec<DVec3> = primitive.vertices.iter().map(|v| to_view(v.position.as_dvec3())).collect();
            for triangle in &primitive.triangles {
                let [a, b, c] = triangle.map(|i| points[i as usize]);
                let normal = (b - a).cross(c - a);
                let front = normal.dot(a) * matrix.matrix3.determinant() < 0.0;
                if a.z.max(b.z).max(c.z) < near || !(front || primitive.material.double_sided) {
                    continue;
                }
                let [p, q, r] = [a, b, c].map(|point| point.truncate() / point.z * focal + screen / 2.0);
                let (low, high) = match a.z.min(b.z).min(c.z) < near {
                    true => (DVec2::ZERO, screen),
                    false => (p.min(q).min(r).round().max(DVec2::ZERO), p.max(q).max(r).round().min(screen)),
                };
                for y in low.y as u32..high.y as u32 {
                    for x in low.x as u32..high.x as u32 {
                        let ray = ((DVec2::new(x.into(), y.into()) + 0.5 - screen / 2.0) / focal).extend(1.0);
                        let sides = DVec3::from([(a, b), (b, c), (c, a)].map(|(from, to)| from.cross(to).dot(ray)));
                        let z = normal.dot(a) / normal.dot(ray);
                        let hit = &mut hits[(y * size[0] + x) as usize];
                        if (sides.min_element() >= 0.0 || sides.max_element() <= 0.0) && z >= near && z < hit.0 {
                            *hit = (z, index as u32 + 1);
                        }
                    }
                }
            }
        }
        hits
    };
    let nearer = |a: Vec<(f64, u32)>, b: Vec<(f64, u32)>| {
        a.into_iter().zip(b).map(|(a, b)| if b.0 < a.0 { b } else { a }).collect()
    };
    instances.par_iter().enumerate().with_min_len(64).fold(sky, draw).reduce(sky, nearer)
}

/// The share of pixels with the reference's id, and the share with its depth to a thousandth.
pub fn agreement(picture: &Picture, reference: &[(f64, u32)]) -> [f64; 2] {
    let ids = picture.ids.iter().zip(reference).filter(|(id, hit)| **id == hit.1).count();
    let close = |depth: f64, z: f64| depth == z || (depth / z - 1.0).abs() < 1e-3;
    let depths = picture.depths.iter().zip(reference).filter(|(depth, hit)| close((**depth).into(), hit.0)).count();
    [ids, depths].map(|count| count as f64 / reference.len() as f64)
}
