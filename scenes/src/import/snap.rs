//! Puts nodes on the terrain.

use glam::{DVec3, Vec3};
use gleaner_assets::{Bounds, Bvh, Mesh};
use gleaner_world::Transform;
use rayon::prelude::*;

use crate::blueprint::{AuthoredModel, Placement};
use crate::config::Snap;

/// In metres. A ray starts at least so far above the ground that it looks for.
const CLEARANCE: f32 = 1.0;
/// And besides by this share of the terrain's greatest height, which is more than a float's rounding of that.
const CLEARANCE_SHARE: f32 = 1e-4;

/// The height in a mesh that is put on the terrain. Nothing if the mesh is not snapped.
pub(super) fn foot_height(mesh: &Mesh, snap: Snap) -> Option<f32> {
    match snap {
        Snap::Base => {
            let bounds = Bounds::of(mesh.positions());
            Some(if bounds.is_empty() { 0.0 } else { bounds.min.y })
        }
        Snap::Origin => Some(0.0),
        Snap::None => None,
    }
}

/// `foot_heights` are by model. A node with no terrain above or below it stays where it is, and is returned.
pub(super) fn to_terrain(
    placements: &mut [Placement],
    foot_heights: &[Option<f32>],
    terrain: &Mesh,
    at: Transform,
) -> Vec<Placement> {
    // Turned and scaled, but relative to its own origin, so that a terrain far away is as exact.
    let axes = at.matrix().matrix3.as_mat3();
    let corners = || terrain.positions().map(|position| axes * position);
    let ground = Ground { bvh: Bvh::new(corners()), bounds: Bounds::of(corners()) };
    let snap = |placement: &mut Placement| {
        let foot_height = foot_heights[placement.model]?;
        let transform = &mut placement.transform;
        let Some(height) = ground.height_at((transform.position - at.position).as_vec3()) else {
            return Some(placement.clone());
        };
        transform.position.y = at.position.y + height - f64::from(foot_height * transform.scale.y);
        None
    };
    placements.par_iter_mut().filter_map(snap).collect()
}

/// Counts the nodes that missed the terrain, and names the first. Nothing if there are none.
pub(super) fn describe_missed(missed: &[Placement], models: &[AuthoredModel]) -> Option<String> {
    let first = missed.first()?;
    let name = first.label.name.as_deref().unwrap_or(&models[first.model].name);
    let DVec3 { x, z, .. } = first.transform.position;
    let place = format!("\"{name}\" at x = {x:.1}, z = {z:.1}");
    Some(match missed.len() {
        1 => format!("1 node lies beside the terrain, and keeps its height: {place}"),
        count => format!("{count} nodes lie beside the terrain, and keep their heights; the first is {place}"),
    })
}

/// A terrain's triangles, around its own origin.
struct Ground {
    bvh: Bvh,
    bounds: Bounds,
}

impl Ground {
    /// Of the highest triangle above or below `point`.
    fn height_at(&self, point: Vec3) -> Option<f64> {
        if self.bounds.is_empty() {
            return None;
        }
        let clearance = CLEARANCE + CLEARANCE_SHARE * self.bounds.min.y.abs().max(self.bounds.max.y.abs());
        let first_below = |start: f32| {
            let drop = self.bvh.cast(point.with_y(start), Vec3::NEG_Y, f32::MAX)?;
            Some(f64::from(start) - f64::from(drop))
        };
        // A long ray's length is rounded coarsely, so a short one is cast from just above what it met.
        let rough = first_below(self.bounds.max.y + clearance)?;
        first_below(rough as f32 + clearance).or(Some(rough))
    }
}

#[cfg(test)]
mod tests {
    use gleaner_assets::{Material, Vertex, procedural};

    use super::*;

    /// It rises by a metre for each one along x, from `lowest`, for 9 km.
    fn slope(lowest: f32) -> Mesh {
        let mut mesh = Mesh::default();
        procedural::add_grid(&mut mesh, &Material::colored(Vec3::ONE), [900, 1], |x, z| {
            Vertex::new(Vec3::new(x as f32 * 10.0, lowest + x as f32 * 10.0, z as f32 * 10.0), Vec3::Y)
        });
        mesh
    }

    #[test]
    fn nodes_land_to_a_tenth_of_a_millimetre_at_any_elevation() {
        for (lowest, lifted_by) in [(0.0, 0.0), (-11_000.0, 0.0), (8000.0, 0.0), (0.0, 1e6)] {
            let places = [0.375, 499.125, 503.625, 8000.875, 8848.125];
            let mut nodes = places.map(|x| Placement::new(0, Transform::at(DVec3::new(x, 0.0, 3.3))));
            let missed = to_terrain(&mut nodes, &[Some(-0.3)], &slope(lowest), Transform::at(DVec3::Y * lifted_by));
            assert!(missed.is_empty());
            for DVec3 { x, y, .. } in nodes.map(|node| node.transform.position) {
                assert!((y - (f64::from(lowest) + lifted_by + x + 0.3)).abs() < 1e-4, "{y} at {x}");
            }
        }
    }

    #[test]
    fn nodes_beside_the_terrain_keep_their_heights_and_are_counted() {
        let mut nodes = [5.0, -7.0, -9.0].map(|x| Placement::new(0, Transform::at(DVec3::new(x, 40.0, 1.0))));
        let missed = to_terrain(&mut nodes, &[Some(0.0)], &slope(0.0), Transform::at(DVec3::ZERO));
        assert_eq!(nodes.each_ref().map(|node| node.transform.position.y.round()), [5.0, 40.0, 40.0]);
        let lint = describe_missed(&missed, &[AuthoredModel::new("fir", Mesh::default())]).unwrap();
        assert!(lint.starts_with("2 nodes lie beside") && lint.ends_with("\"fir\" at x = -7.0, z = 1.0"), "{lint}");
        assert_eq!(to_terrain(&mut nodes, &[Some(0.0)], &Mesh::default(), Transform::at(DVec3::ZERO)).len(), 3);
    }
}
