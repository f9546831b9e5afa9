//! Ray casts against what is loaded, on the CPU.

use glam::{DVec3, IVec3, Vec2, Vec3};
use gleaner_assets::Bvh;
use gleaner_layout::{CELL_SIZE, CHUNK_SLOTS, Node};

use super::{Instance, World};
use crate::camera::Camera;
use crate::handles::InstanceHandle;
use crate::limits::MAX_COORDINATE;
use crate::models::ModelEntry;

/// A half-line through a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Of any length but 0.
    pub direction: DVec3,
    /// How many metres it goes.
    pub reach: f64,
    /// Whether it passes through plants, as a player does.
    pub ignores_foliage: bool,
}

impl Ray {
    /// One without end, which hits foliage too.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, reach: f64::INFINITY, ignores_foliage: false }
    }

    /// From a camera's eye through a point of a picture of this size, in pixels from the top left.
    pub fn through(camera: &Camera, [width, height]: [u32; 2], point: Vec2) -> Self {
        let from_middle = point - Vec2::new(width as f32, height as f32) / 2.0 - camera.shift_pixels;
        let direction = camera.view_from_world().transpose() * from_middle.extend(camera.focal(height));
        Self::new(camera.eye, direction.as_dvec3().normalize())
    }
}

/// The first surface along a [`Ray`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// What was hit.
    pub instance: Instance,
    /// In metres from the ray's origin.
    pub distance: f64,
    /// In world space.
    pub position: DVec3,
    /// That of the triangle, turned towards the ray's origin.
    pub normal: Vec3,
    slot: u32,
}

impl RayHit {
    /// The instance's handle, unless that has been moved or removed since. It searches all instances.
    pub fn handle(&self, world: &World) -> Option<InstanceHandle> {
        world.handle_of_slot(self.slot).filter(|&handle| world.get(handle) == Ok(self.instance))
    }
}

/// A node of the tree that a ray enters.
struct Entered {
    index: u32,
    distance: f64,
}

impl World {
    /// The first triangle along a ray, of the instances that are loaded and shown and that `accepts` says yes to.
    ///
    /// Models are at full detail and at rest, both faces count, and so do the clear parts of a texture. It needs no GPU.
    /// The first ray that comes near a model sorts its triangles, which are then kept for as long as it is loaded.
    pub fn cast_ray(&self, ray: Ray, mut accepts: impl FnMut(&Instance) -> bool) -> Option<RayHit> {
        let mut ray = Ray { direction: ray.direction.try_normalize()?, ..ray };
        let [chunks, nodes] = &*self.fitted_tree();
        let mut first = None;
        for node in entered(&ray, nodes.values(), 0) {
            if node.distance > ray.reach {
                break;
            }
            let first_chunk = node.index * CHUNK_SLOTS;
            let own_chunks = chunks.values()[first_chunk as usize..].iter().take(CHUNK_SLOTS as usize);
            for chunk in entered(&ray, own_chunks, first_chunk) {
                if chunk.distance > ray.reach {
                    break;
                }
                for slot in chunk.index * CHUNK_SLOTS..(chunk.index + 1) * CHUNK_SLOTS {
                    if let Some(hit) = self.hit_in_slot(&ray, slot, &mut accepts) {
                        ray.reach = hit.distance;
                        first = Some(hit);
                    }
                }
            }
        }
        first
    }

    /// The height of the highest loaded surface at an x and a z that is not foliage. A roof counts, so cast a ray down
    /// from the player to find a floor indoors.
    pub fn ground_height(&self, x: f64, z: f64) -> Option<f64> {
        let from_above = Ray::new(DVec3::new(x, 2.0 * MAX_COORDINATE, z), DVec3::NEG_Y);
        let hit = self.cast_ray(Ray { ignores_foliage: true, ..from_above }, |_| true)?;
        Some(hit.position.y)
    }

    fn hit_in_slot(&self, ray: &Ray, slot: u32, accepts: &mut impl FnMut(&Instance) -> bool) -> Option<RayHit> {
        let entry = self.drawn_model(slot)?.entry;
        if ray.ignores_foliage && entry.regular.as_ref()?.is_foliage() {
            return None;
        }
        let placed = self.slot_bounds(slot, entry);
        let center = placed.origin + placed.bounds.center().as_dvec3();
        let half_size = placed.bounds.half_size();
        // The model's own space has single precision, so the ray starts again just before its box.
        let start = (distance_into(ray, center, half_size)? - f64::from(half_size.length())).max(0.0);
        let instance = Some(self.instance_in(slot)).filter(accepts)?;
        let model_from_world = Some(instance.transform.matrix().inverse()).filter(|matrix| matrix.is_finite())?;
        let origin = model_from_world.transform_point3(ray.origin + ray.direction * start).as_vec3();
        let direction = model_from_world.transform_vector3(ray.direction).as_vec3();
        let hit = shape_of(entry)?.first_hit(origin, direction, (ray.reach - start) as f32)?;
        let distance = start + f64::from(hit.distance);
        let normal = (model_from_world.matrix3.transpose() * hit.normal.as_dvec3()).normalize_or(-ray.direction);
        let normal = (normal * -normal.dot(ray.direction).signum()).as_vec3();
        Some(RayHit { instance, distance, position: ray.origin + ray.direction * distance, normal, slot })
    }
}

fn shape_of(entry: &ModelEntry) -> Option<&Bvh> {
    // The renderer warns of pages that are damaged.
    let sort = || Some(Bvh::new(entry.regular.as_ref()?.positions().ok()?.into_iter()));
    entry.shape.get_or_init(sort).as_ref()
}

/// From the nearest. The first of `nodes` has the index `first`.
fn entered<'a>(ray: &Ray, nodes: impl IntoIterator<Item = &'a Node>, first: u32) -> Vec<Entered> {
    let enter = |(index, node): (u32, &Node)| {
        let center = IVec3::from(node.cell).as_dvec3() * f64::from(CELL_SIZE) + Vec3::from(node.center).as_dvec3();
        Some(Entered { index, distance: distance_into(ray, center, node.half_size.into())? })
    };
    let mut entered: Vec<Entered> = (first..).zip(nodes).filter_map(enter).collect();
    entered.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    entered
}

/// How far a ray goes before it is inside a box, if it gets there. An empty box has a negative size.
fn distance_into(ray: &Ray, center: DVec3, half_size: Vec3) -> Option<f64> {
    // A flat model's box has no thickness, and a ray along a seam must enter one of its two sides.
    let half_size = (half_size + 1e-5 * half_size.max_element()).as_dvec3();
    let per_metre = ray.direction.map(|step| if step == 0.0 { 1e100 } else { step.recip() });
    let middle = (center - ray.origin) * per_metre;
    let half_way = half_size * per_metre.abs();
    let entry = (middle - half_way).max_element().max(0.0);
    (entry <= (middle + half_way).min_element().min(ray.reach)).then_some(entry)
}
