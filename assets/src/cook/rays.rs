//! Casts a grid of parallel rays at a mesh, for baking. Each ray lies at a random place in its square.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use gleaner_layout as layout;

use super::encoding::to_octahedron;
use super::soup::{CookedMaterial, Soup, Sphere};
use super::surface::Point;
use crate::bounds::Bounds;

/// A mesh, and how finely it is sampled.
pub(super) struct Target<'a> {
    pub soup: &'a Soup,
    pub materials: &'a [CookedMaterial],
    pub sphere: Sphere,
    /// Rays across the sphere.
    pub rays_across: f32,
}

/// What the rays from one direction hit.
pub(super) struct Hits {
    /// Of the first square, from the sphere's centre, along the view's right and up axes.
    pub corner: Vec2,
    pub square_size: Vec2,
    pub width: u32,
    pub height: u32,
    /// Row after row.
    pub nearest: Vec<Option<Hit>>,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// From the sphere's centre, towards the viewer.
    pub depth: f32,
    triangle: u32,
    weights: Vec3,
    back: bool,
}

/// A word as shaders read a baked point: a byte of the caller's, room for a palette entry, and an octahedral normal.
pub(super) fn baked_word(first_byte: u8, normal: Vec3) -> u32 {
    let normal = to_octahedron(normal) * 127.0;
    u32::from_le_bytes([first_byte, 0, normal.x.round() as i8 as u8, normal.y.round() as i8 as u8])
}

impl Target<'_> {
    /// `forward` points to the viewer. The shaders that draw impostors find the same axes.
    pub fn cast(&self, forward: Vec3, seed: u32) -> Hits {
        let Sphere { center, radius } = self.sphere;
        let right = if forward.y.abs() > 0.999 { Vec3::X } else { Vec3::Y.cross(forward).normalize() };
        let view_from_model = Mat3::from_cols(right, forward.cross(right), forward).transpose();
        let mut points: Vec<Vec3> = self.soup.corners.iter().map(|c| view_from_model * (c.position - center)).collect();
        let bounds = Bounds::of(points.iter().copied());
        let extent = (bounds.max - bounds.min).xy().max(Vec2::splat(radius * 1e-3));
        let size = (extent / (2.0 * radius) * self.rays_across).ceil().max(Vec2::splat(4.0));
        let corner = bounds.min.xy();
        let square_size = extent / size;
        for point in &mut points {
            *point = ((point.xy() - corner) / square_size).extend(point.z);
        }
        let width = size.x as u32;
        let height = size.y as u32;
        let nearest = self.rasterise(&points, width as usize, height as usize, seed);
        Hits { corner, square_size, width, height, nearest }
    }

    pub fn point(&self, hit: &Hit) -> Point<'_> {
        let corners = self.soup.triangles[hit.triangle as usize].map(|i| &self.soup.corners[i as usize]);
        Point { corners, weights: hit.weights, material: &self.materials[corners[0].material as usize] }
    }

    /// Of the face that was hit.
    pub fn normal(&self, hit: &Hit) -> Vec3 {
        self.point(hit).normal() * if hit.back { -1.0 } else { 1.0 }
    }

    /// The nearest hit of each ray. `points` are in squares.
    fn rasterise(&self, points: &[Vec3], width: usize, height: usize, seed: u32) -> Vec<Option<Hit>> {
        let mut random = fastrand::Rng::with_seed(seed.into());
        let ray = |i: usize| Vec2::new((i % width) as f32 + random.f32(), (i / width) as f32 + random.f32());
        let rays: Vec<Vec2> = (0..width * height).map(ray).collect();
        let mut hits: Vec<Option<Hit>> = vec![None; rays.len()];
        for (index, triangle) in self.soup.triangles.iter().enumerate() {
            let [a, b, c] = triangle.map(|i| points[i as usize]);
            let area = (b - a).xy().perp_dot((c - a).xy());
            let two_sided = || self.materials[self.soup.material(triangle) as usize].flags & layout::DOUBLE_SIDED != 0;
            if area == 0.0 || (area < 0.0 && !two_sided()) {
                continue;
            }
            let low = a.min(b).min(c);
            let high = a.max(b).max(c);
            let per_area = area.recip();
            for y in low.y as usize..(high.y as usize + 1).min(height) {
                for i in y * width + low.x as usize..y * width + (high.x as usize + 1).min(width) {
                    let [p, q, r] = [a, b, c].map(|corner| corner.xy() - rays[i]);
                    let weights = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) * per_area;
                    if weights.min_element() >= 0.0 {
                        let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
                        let hit = Hit { depth, triangle: index as u32, weights, back: area < 0.0 };
                        if hits[i].is_none_or(|old| depth > old.depth) && !self.point(&hit).is_hole() {
                            hits[i] = Some(hit);
                        }
                    }
                }
            }
        }
        hits
    }
}
