//! Bakes a model's impostor: what rays from each of many directions hit in the full mesh.
//!
//! A texel is one ray at a random place in its square, and is never filtered. So a pixel that reads one texel is
//! covered with the same probability, and by the same mix of surfaces and normals, as a pixel that sampled the mesh.
//! That holds at any distance, which is why impostors have no mipmaps.

use glam::Vec2;
use gleaner_layout::{ImpostorView, Surface};
use rayon::prelude::*;

use super::encoding::from_octahedron;
use super::palette::{self, Palette};
use super::rays::{Hit, Hits, Target, baked_word};
use super::soup::{CookedMaterial, Soup, Sphere};

/// How finely a kind of model is baked, and from what size down its impostor is used.
pub(super) struct Quality {
    /// Views along a side of the octahedral map. Odd, so that there are views from the horizon exactly.
    pub grid: u32,
    /// Texels across the bounding sphere.
    texels: f32,
    /// Pixels across the bounding sphere, at one pixel of allowed error.
    pixels: f32,
}

impl Quality {
    /// Of the impostor of a model that fills `sphere`.
    pub fn error(&self, sphere: Sphere) -> f32 {
        2.0 * sphere.radius / self.pixels
    }
}

/// Foliage has no straight edges for a view up to 8° off to betray, and cannot be simplified far.
const FOLIAGE: Quality = Quality { grid: 17, texels: 48.0, pixels: 48.0 };
/// At this size such a view moves a solid's edges by 0.6 of a pixel, and by 1.7 at worst.
const SOLID: Quality = Quality { grid: 17, texels: 28.0, pixels: 24.0 };
/// A few hundred triangles are not worth that much memory: these views are up to 16° off.
const SIMPLE_SOLID: Quality = Quality { grid: 9, texels: 14.0, pixels: 7.0 };
/// A flip-book has dozens of leaves, so each has fewer views than a solid. They are up to 11° off.
pub(super) const LEAF: Quality = Quality { grid: 13, texels: 24.0, pixels: 20.0 };

pub(super) struct Impostor {
    pub grid: u32,
    pub error: f32,
    /// `texels` count from the start of `Impostor::texels`.
    pub views: Vec<ImpostorView>,
    pub texels: Vec<u32>,
    pub palette: Vec<Surface>,
}

pub(super) fn quality(soup: &Soup, radius: f32, is_foliage: bool) -> Option<Quality> {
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

pub(super) fn bake(quality: Quality, soup: &Soup, materials: &[CookedMaterial], sphere: Sphere) -> Impostor {
    let target = Target { soup, materials, sphere, rays_across: quality.texels };
    let baked: Vec<Baked> =
        (0..quality.grid * quality.grid).into_par_iter().map(|view| bake_view(&target, quality.grid, view)).collect();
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
    Impostor { grid: quality.grid, error: quality.error(sphere), views, texels, palette }
}

struct Baked {
    view: ImpostorView,
    /// Still without palette entries.
    texels: Vec<u32>,
    /// One for each texel that is not empty.
    surfaces: Vec<Surface>,
}

fn bake_view(target: &Target, grid: u32, index: u32) -> Baked {
    let in_grid = Vec2::new((index % grid) as f32, (index / grid) as f32);
    let forward = from_octahedron(in_grid / (grid - 1) as f32 * 2.0 - 1.0);
    let Hits { corner, square_size, width, height, nearest } = target.cast(forward, index);
    let texel = |hit: &Hit| {
        let depth = (128.0 + 127.0 * hit.depth / target.sphere.radius).round().clamp(1.0, 255.0) as u8;
        baked_word(depth, target.normal(hit))
    };
    Baked {
        view: ImpostorView {
            corner: corner.into(),
            texel_size: square_size.into(),
            width,
            height,
            ..Default::default()
        },
        texels: nearest.iter().map(|hit| hit.as_ref().map_or(0, texel)).collect(),
        surfaces: nearest.iter().flatten().map(|hit| target.point(hit).surface()).collect(),
    }
}
