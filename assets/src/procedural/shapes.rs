//! Simple solids and sheets.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::material::Material;
use crate::mesh::{Mesh, Primitive, Vertex};

/// A circle around an axis: one point of the profile of a surface of revolution.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    /// The distance along the axis.
    pub along: f32,
    /// The distance from the axis.
    pub radius: f32,
}

/// A short way to write a [`Ring`].
pub const fn ring(along: f32, radius: f32) -> Ring {
    Ring { along, radius }
}

/// An upright cylinder, which may taper.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Cylinder {
    pub top_radius: f32,
    pub bottom_radius: f32,
    pub height: f32,
    pub sides: u32,
}

/// Adds a flat convex polygon, counter-clockwise from the front.
pub fn add_polygon(mesh: &mut Mesh, material: &Material, corners: &[Vec3]) {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
    let vertices: Vec<Vertex> = corners.iter().map(|&corner| Vertex::new(corner, normal)).collect();
    mesh.add(material, &vertices, &(2..corners.len() as u32).map(|i| [0, i - 1, i]).collect::<Vec<_>>());
}

/// Adds an axis-aligned box of 12 triangles.
pub fn add_box(mesh: &mut Mesh, material: &Material, center: Vec3, size: Vec3) {
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        let corner = |a: f32, b: f32| center + (out * side + u * a * side + v * b) * size / 2.0;
        add_polygon(mesh, material, &[corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)]);
    }
}

/// Adds a sheet of `columns` × `rows` quads. It faces up if columns run along +X and rows along +Z.
pub fn add_grid(mesh: &mut Mesh, material: &Material, [columns, rows]: [u32; 2], vertex: impl Fn(u32, u32) -> Vertex) {
    let places = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let vertices: Vec<Vertex> = places(columns + 1, rows + 1).map(|(column, row)| vertex(column, row)).collect();
    let quad = |(column, row): (u32, u32)| {
        let near = row * (columns + 1) + column;
        let far = (row + 1) * (columns + 1) + column;
        [[near, far, near + 1], [near + 1, far, far + 1]]
    };
    mesh.add(material, &vertices, &places(columns, rows).flat_map(quad).collect::<Vec<_>>());
}

/// Adds an open, tapering tube of 2 × `sides` triangles.
pub fn add_tube(mesh: &mut Mesh, material: &Material, ends: [Vec3; 2], radii: [f32; 2], sides: u32) {
    let (u, v) = (ends[1] - ends[0]).normalize_or(Vec3::Y).any_orthonormal_pair();
    let handedness = -u.cross(v).dot(ends[1] - ends[0]).signum();
    add_grid(mesh, material, [sides, 1], |side, end| {
        let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
        let normal = u * cos + v * sin * handedness;
        Vertex::new(ends[end as usize] + normal * radii[end as usize], normal)
    });
}

/// Adds a closed surface around the origin whose distance in each direction is `radius(direction)`.
pub fn add_sphere(mesh: &mut Mesh, material: &Material, rings: u32, radius: impl Fn(Vec3) -> f32) {
    add_grid(mesh, material, [2 * rings, rings], |column, ring| {
        let (sin, cos) = (PI * (column % (2 * rings)) as f32 / rings as f32).sin_cos();
        let (across, down) = (PI * ring as f32 / rings as f32).sin_cos();
        let across = if ring == rings { 0.0 } else { across };
        let direction = Vec3::new(cos * across, -down, sin * across);
        Vertex::new(direction * radius(direction), direction)
    });
}

/// Adds a smooth surface of revolution around the unit `axis`.
pub fn add_lathe(mesh: &mut Mesh, material: &Material, origin: Vec3, axis: Vec3, profile: &[Ring], sides: u32) {
    let u = axis.any_orthonormal_vector();
    let last = profile.len() - 1;
    add_grid(mesh, material, [sides, last as u32], |side, ring| {
        let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
        let out = u * cos + u.cross(axis) * sin;
        let ring = ring as usize;
        let before = profile[ring.saturating_sub(1)];
        let Ring { along, radius } = profile[ring];
        let after = profile[last.min(ring + 1)];
        let normal = out * (after.along - before.along) - axis * (after.radius - before.radius);
        Vertex::new(origin + axis * along + out * radius, normal.normalize_or(out))
    });
}

/// Adds a closed, upright, tapering cylinder of 4 × `sides` triangles around the origin.
pub fn add_cylinder(mesh: &mut Mesh, material: &Material, cylinder: Cylinder) {
    let Cylinder { top_radius, bottom_radius, height, sides } = cylinder;
    let half = height / 2.0;
    let outline = [ring(-half, 0.0), ring(-half, bottom_radius), ring(half, top_radius), ring(half, 0.0)];
    // The caps and the side are apart, so that the rims are sharp.
    for profile in outline.windows(2) {
        let mut band = Mesh::default();
        add_lathe(&mut band, material, Vec3::ZERO, Vec3::Y, profile, sides);
        let Primitive { vertices, triangles, .. } = &band.primitives()[0];
        // A cap's quads have one side at its centre, and so one triangle of no area.
        let has_area = |triangle: &&[u32; 3]| {
            triangle.iter().filter(|&&i| vertices[i as usize].position.with_y(0.0) == Vec3::ZERO).count() < 2
        };
        mesh.add(material, vertices, &triangles.iter().filter(has_area).copied().collect::<Vec<_>>());
    }
}
