//! Depths that the CPU finds by casting rays at a demo's own triangles. It shares no code with the GPU's passes.

use anyhow::Result;
use glam::{DVec3, Vec2, Vec3};
use gleaner_assets::{Bounds, Bvh, Mesh};

use super::demo::LoadedDemo;

/// Rays along each side of the picture, at most.
const RAYS_A_SIDE: u32 = 40;

/// What one pixel should show.
pub struct Sample {
    /// An index into a picture's arrays.
    pub pixel: usize,
    /// Along the view axis; infinite for sky.
    pub depth: f32,
    /// In the world. One of it goes one metre along the view axis.
    direction: DVec3,
}

/// A model's triangles, with a sphere around them.
struct Shape {
    triangles: Bvh,
    center: Vec3,
    radius: f32,
}

/// For a grid of pixels of the demo's plain picture, at full detail.
pub fn cast(demo: &LoadedDemo) -> Result<Vec<Sample>> {
    let shape = |mesh: &Mesh| {
        let bounds = Bounds::of(mesh.positions());
        Shape { triangles: Bvh::new(mesh.positions()), center: bounds.center(), radius: bounds.half_size().length() }
    };
    let shapes: Vec<Shape> = demo.blueprint.models.iter().map(|model| shape(&model.mesh)).collect();
    let mut samples = empty_samples(demo);
    let unit_directions: Vec<DVec3> = samples.iter().map(|sample| sample.direction.normalize()).collect();
    let world = &demo.scene.world;
    for handle in world.handles() {
        let instance = world.get(handle)?;
        // An id is one more than the instance's place in its scene.
        let shape = &shapes[demo.blueprint.placements[instance.id as usize - 1].model];
        let world_from_model = instance.transform.matrix();
        let model_from_world = world_from_model.inverse();
        let origin = model_from_world.transform_point3(demo.camera.eye).as_vec3();
        let to_center = world_from_model.transform_point3(shape.center.as_dvec3()) - demo.camera.eye;
        let radius = f64::from(shape.radius * instance.transform.scale.abs().max_element());
        // A ray that reaches the sphere comes this far along the way to its centre, unless the eye is inside it.
        let tangent_squared = to_center.length_squared() - radius * radius;
        let least_along = if tangent_squared > 0.0 { tangent_squared.sqrt() } else { f64::NEG_INFINITY };
        for (sample, unit_direction) in samples.iter_mut().zip(&unit_directions) {
            if unit_direction.dot(to_center) < least_along {
                continue;
            }
            let direction = model_from_world.transform_vector3(sample.direction).as_vec3();
            sample.depth = shape.triangles.cast(origin, direction, sample.depth).unwrap_or(sample.depth);
        }
    }
    Ok(samples)
}

fn empty_samples(demo: &LoadedDemo) -> Vec<Sample> {
    let [width, height] = demo.plain.size;
    let world_from_view = demo.camera.view_from_world().transpose();
    let middle = Vec2::new(width as f32, height as f32) / 2.0;
    let spread = |side: u32| (0..side).step_by(side.div_ceil(RAYS_A_SIDE) as usize);
    let mut samples = Vec::new();
    for y in spread(height) {
        for x in spread(width) {
            let slope = (Vec2::new(x as f32, y as f32) + 0.5 - middle) / demo.camera.focal(height);
            let direction = (world_from_view * slope.extend(1.0)).as_dvec3();
            samples.push(Sample { pixel: (y * width + x) as usize, depth: f32::INFINITY, direction });
        }
    }
    samples
}
