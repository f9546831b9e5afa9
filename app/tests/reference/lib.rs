//! A plain ray caster in double precision. It shares nothing with the renderer but the meshes.

use glam::{DMat3, DVec2, DVec3};
use gleaner::{Camera, Mesh, Picture, Transform};
use rayon::prelude::*;

/// A mesh in its place.
pub struct Placed<'a> {
    /// Its parts are not drawn.
    pub mesh: &'a Mesh,
    /// From the mesh to the world.
    pub transform: Transform,
}

/// What a pixel's ray meets first.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Along the view axis.
    depth: f64,
    /// 1 + the index of the instance.
    id: u32,
}

const SKY: Hit = Hit { depth: f64::INFINITY, id: 0 };

/// Each pixel's hit, row by row.
pub fn cast(instances: &[Placed], camera: &Camera, size: [u32; 2]) -> Vec<Hit> {
    let view = View::new(camera, size);
    let sky = || vec![SKY; (size[0] * size[1]) as usize];
    let add_instance = |mut hits: Vec<Hit>, (index, instance)| {
        view.cast_at_instance(instance, index as u32 + 1, &mut hits);
        hits
    };
    let nearer = |first: Vec<Hit>, second: Vec<Hit>| {
        let pairs = first.into_iter().zip(second);
        pairs.map(|(first, second)| if second.depth < first.depth { second } else { first }).collect()
    };
    instances.par_iter().enumerate().with_min_len(64).fold(sky, add_instance).reduce(sky, nearer)
}

/// View space has x to the right, y down and z ahead.
struct View {
    eye: DVec3,
    view_from_world: DMat3,
    size: DVec2,
    focal_pixels: f64,
    near: f64,
}

impl View {
    fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let forward = (camera.target - camera.eye).normalize();
        let right = forward.cross(DVec3::Y).normalize();
        let size = DVec2::from(size.map(f64::from));
        Self {
            eye: camera.eye,
            view_from_world: DMat3::from_cols(right, forward.cross(right), forward).transpose(),
            size,
            focal_pixels: size.y / 2.0 / (f64::from(camera.fov_degrees).to_radians() / 2.0).tan(),
            near: camera.near.into(),
        }
    }

    fn cast_at_instance(&self, instance: &Placed, id: u32, hits: &mut [Hit]) {
        let matrix = instance.transform.matrix();
        let to_view = |position: DVec3| self.view_from_world * (matrix.transform_point3(position) - self.eye);
        for primitive in instance.mesh.primitives() {
            let points: Vec<DVec3> =
                primitive.vertices.iter().map(|vertex| to_view(vertex.position.as_dvec3())).collect();
            for triangle in &primitive.triangles {
                let [a, b, c] = triangle.map(|index| points[index as usize]);
                let faces_eye = (b - a).cross(c - a).dot(a) * matrix.matrix3.determinant() < 0.0;
                let reaches_view = a.z.max(b.z).max(c.z) >= self.near;
                if reaches_view && (faces_eye || primitive.material.double_sided) {
                    self.cast_at_triangle([a, b, c], id, hits);
                }
            }
        }
    }

    fn cast_at_triangle(&self, [a, b, c]: [DVec3; 3], id: u32, hits: &mut [Hit]) {
        let normal = (b - a).cross(c - a);
        let [low, high] = self.pixel_bounds([a, b, c]);
        for y in low.y as u32..high.y as u32 {
            for x in low.x as u32..high.x as u32 {
                let ray = ((DVec2::new(x.into(), y.into()) + 0.5 - self.size / 2.0) / self.focal_pixels).extend(1.0);
                let sides = DVec3::new(a.cross(b).dot(ray), b.cross(c).dot(ray), c.cross(a).dot(ray));
                let is_inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
                let depth = normal.dot(a) / normal.dot(ray);
                let hit = &mut hits[(y * self.size.x as u32 + x) as usize];
                if is_inside && depth >= self.near && depth < hit.depth {
                    *hit = Hit { depth, id };
                }
            }
        }
    }

    /// The corners of a rectangle that holds a triangle: the whole picture, if it crosses the near plane.
    fn pixel_bounds(&self, corners: [DVec3; 3]) -> [DVec2; 2] {
        if corners.iter().any(|corner| corner.z < self.near) {
            return [DVec2::ZERO, self.size];
        }
        let [a, b, c] = corners.map(|corner| corner.truncate() / corner.z * self.focal_pixels + self.size / 2.0);
        [a.min(b).min(c).round().max(DVec2::ZERO), a.max(b).max(c).round().min(self.size)]
    }
}

/// Shares of a picture's pixels.
pub struct Agreement {
    /// Those with the reference's id.
    pub ids: f64,
    /// Those with its depth, to a thousandth.
    pub depths: f64,
}

/// How far a picture agrees with what [`cast`] found.
pub fn agreement(picture: &Picture, reference: &[Hit]) -> Agreement {
    let is_close = |depth: f64, hit: &Hit| depth == hit.depth || (depth / hit.depth - 1.0).abs() < 1e-3;
    let ids = picture.ids.iter().zip(reference).filter(|&(&id, hit)| id == hit.id).count();
    let depths = picture.depths.iter().zip(reference).filter(|&(&depth, hit)| is_close(depth.into(), hit)).count();
    let share = |pixels: usize| pixels as f64 / reference.len() as f64;
    Agreement { ids: share(ids), depths: share(depths) }
}
