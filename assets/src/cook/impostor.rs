//! Bakes a model's impostor: what rays from each of many directions hit in the full mesh.
//!
//! A texel is one ray at a random place in its square, and is never filtered. So a pixel that reads one texel is
//! covered with the same probability, and by the same mix of surfaces and normals, as a pixel that sampled the mesh.
//! That holds at any distance, which is why impostors have no mipmaps.

use glam::{Vec2, Vec3, Vec3Swizzles};
use gleaner_layout::{self as layout, ImpostorView, Surface};
use rayon::prelude::*;

use super::encoding::{from_octahedron, to_octahedron};
use super::palette::{self, Palette};
use super::soup::{CookedMaterial, Soup, Sphere};
use super::surface::Point;
use crate::bounds::Bounds;

/// How finely a kind of model is baked, and from what size down its impostor is used.
struct Quality {
    /// Views along a side of the octahedral map. Odd, so that there are views from the horizon exactly.
    grid: u32,
    /// Texels across the bounding sphere.
    texels: f32,
    /// Pixels across the bounding sphere, at one pixel of allowed error.
    pixels: f32,
}

/// Foliage has no straight edges for a view up to 8° off to betray, and cannot be simplified far.
const FOLIAGE: Quality = Quality { grid: 17, texels: 48.0, pixels: 48.0 };
/// At this size such a view moves a solid's edges by 0.6 of a pixel, and by 1.7 at worst.
const SOLID: Quality = Quality { grid: 17, texels: 28.0, pixels: 24.0 };
/// A few hundred triangles are not worth that much memory: these views are up to 16° off.
const SIMPLE_SOLID: Quality = Quality { grid: 9, texels: 14.0, pixels: 7.0 };

pub(super) struct Impostor {
    pub grid: u32,
    pub error: f32,
    /// `texels` count from the start of `Impostor::texels`.
    pub views: Vec<ImpostorView>,
    pub texels: Vec<u32>,
    pub palette: Vec<Surface>,
}

fn quality(soup: &Soup, radius: f32, is_foliage: bool) -> Option<Quality> {
    let mut sides = soup.bounds().half_size().to_array();
    sides.sort_by(f32::total_cmp);
    // What a sheet covers at a grazing angle changes too fast for any set of views.
    let flat = sides[0] < 0.08 * sides[1];
    match soup.triangles.len() {
        _ if flat || !(1e-12..1e12).contains(&radius) => None,
        ..24 => None,
        _ if is_foliage => Some(FOLIAGE),
        24..400 => Some(SIMPLE_SOLID),
        _ => Some(SOLID),
    }
}

pub(super) fn bake(
    soup: &Soup,
    materials: &[CookedMaterial],
    Sphere { center, radius }: Sphere,
    is_foliage: bool,
) -> Option<Impostor> {
    let quality = quality(soup, radius, is_foliage)?;
    let baker = Baker { soup, materials, center, radius, quality: &quality };
    let baked: Vec<Baked> = (0..quality.grid * quality.grid).into_par_iter().map(|view| baker.view(view)).collect();
    let surfaces: Vec<Surface> = baked.iter().flat_map(|view| &view.surfaces).copied().collect();
    let Palette { surfaces: palette, entries } = palette::build(&surfaces);
    let mut views = Vec::new();
    let mut texels = Vec::new();
    for view in baked {
        views.push(ImpostorView { texels: texels.len() as u32, ..view.view });
        texels.extend(view.texels);
    }
    for (texel, entry) in texels.iter_mut().filter(|texel| **texel != 0).zip(entries) {
        *texel |= u32::from(entry) << 8;
    }
    Some(Impostor { grid: quality.grid, error: 2.0 * radius / quality.pixels, views, texels, palette })
}

struct Baker<'a> {
    soup: &'a Soup,
    materials: &'a [CookedMaterial],
    center: Vec3,
    radius: f32,
    quality: &'a Quality,
}

struct Baked {
    view: ImpostorView,
    /// Still without palette entries.
    texels: Vec<u32>,
    /// One for each texel that is not empty.
    surfaces: Vec<Surface>,
}

#[derive(Clone, Copy)]
struct Hit {
    /// Towards the viewer.
    depth: f32,
    triangle: u32,
    weights: Vec3,
    back: bool,
}

impl Baker<'_> {
    fn view(&self, index: u32) -> Baked {
        // The shaders that draw impostors find the same axes.
        let grid = self.quality.grid;
        let in_grid = Vec2::new((index % grid) as f32, (index / grid) as f32);
        let forward = from_octahedron(in_grid / (grid - 1) as f32 * 2.0 - 1.0);
        let right = if forward.y.abs() > 0.999 { Vec3::X } else { Vec3::Y.cross(forward).normalize() };
        let view_from_model = glam::Mat3::from_cols(right, forward.cross(right), forward).transpose();
        let mut points: Vec<Vec3> =
            self.soup.corners.iter().map(|c| view_from_model * (c.position - self.center)).collect();
        let bounds = Bounds::of(points.iter().copied());
        let extent = (bounds.max - bounds.min).xy().max(Vec2::splat(self.radius * 1e-3));
        let size = (extent / (2.0 * self.radius) * self.quality.texels).ceil().max(Vec2::splat(4.0));
        let corner = bounds.min.xy();
        let texel_size = extent / size;
        for point in &mut points {
            *point = ((point.xy() - corner) / texel_size).extend(point.z);
        }
        let width = size.x as u32;
        let height = size.y as u32;
        let hits = self.rasterise(&points, width as usize, height as usize, index);
        Baked {
            view: ImpostorView {
                corner: corner.into(),
                texel_size: texel_size.into(),
                width,
                height,
                ..Default::default()
            },
            texels: hits.iter().map(|hit| hit.as_ref().map_or(0, |hit| self.texel(hit))).collect(),
            surfaces: hits.iter().flatten().map(|hit| self.point(hit).surface()).collect(),
        }
    }

    fn point(&self, hit: &Hit) -> Point<'_> {
        let corners = self.soup.triangles[hit.triangle as usize].map(|i| &self.soup.corners[i as usize]);
        Point { corners, weights: hit.weights, material: &self.materials[corners[0].material as usize] }
    }

    fn texel(&self, hit: &Hit) -> u32 {
        let depth = (128.0 + 127.0 * hit.depth / self.radius).round().clamp(1.0, 255.0) as u8;
        let normal = to_octahedron(self.point(hit).normal() * if hit.back { -1.0 } else { 1.0 }) * 127.0;
        u32::from_le_bytes([depth, 0, normal.x.round() as i8 as u8, normal.y.round() as i8 as u8])
    }

    /// The nearest hit of each texel's ray. `points` are in texels.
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
