//! Tells foliage from solids by its geometry, and finds how far its textures may be filtered.

use glam::{Vec2, Vec3};
use gleaner_layout as layout;

use super::encoding::to_octahedron;
use super::pieces::Pieces;
use super::soup::{CookedMaterial, Soup};
use super::surface::Point;

/// Along a side of the grid that face normals are counted in. A bin is about 6° wide.
const BINS: usize = 31;
/// A building's planks and beams face only a few ways, and leaves face every way.
const MAIN_DIRECTIONS: usize = 6;
/// Over the model's radius, the width below which a piece counts as foliage whichever way it faces.
const FINE_WIDTH: f32 = 0.02;
/// The same for a piece that faces none of the main directions.
const THIN_WIDTH: f32 = 0.15;
/// A model is foliage if it has this many triangles, and more than this share of its area counts.
const LEAST_TRIANGLES: usize = 200;
const LEAST_SHARE: f64 = 0.35;
/// Points at which a material's mean colour is measured.
const COLOR_SAMPLES: usize = 2048;

/// Whether much of the area is alpha-tested, or in very thin pieces, or in thin ones that do not line up.
pub(super) fn is_foliage(soup: &Soup, materials: &[CookedMaterial], radius: f32) -> bool {
    let pieces = Pieces::of(soup);
    let widths = pieces.widths(soup, &pieces.areas(soup));
    let mut fine = 0.0;
    let mut thin = vec![0.0; BINS * BINS];
    let mut total = 0.0;
    for triangle in &soup.triangles {
        let (normal, area) = soup.twice_area(triangle).normalize_and_length();
        let masked = materials[soup.material(triangle) as usize].is_cutout();
        let width = widths[pieces.of_triangle(triangle)] / radius;
        total += f64::from(area);
        if masked || width < FINE_WIDTH {
            fine += f64::from(area);
        } else if width < THIN_WIDTH {
            let either_side = normal * normal.dot(Vec3::new(0.31, 0.83, 0.47)).signum();
            let bin = ((to_octahedron(either_side) * 0.5 + 0.5) * (BINS - 1) as f32).round().as_usizevec2();
            thin[bin.y * BINS + bin.x] += f64::from(area);
        }
    }
    thin.sort_by(|a, b| b.total_cmp(a));
    let scattered: f64 = thin[MAIN_DIRECTIONS..].iter().sum();
    soup.triangles.len() >= LEAST_TRIANGLES && fine + scattered > LEAST_SHARE * total
}

/// The widest filter, in texture coordinates, that leaves the mean colour of material `index` as it is.
///
/// A wider one would mix in what lies around a leaf in its image, or even out highlights that the tone map treats
/// differently from their mean. And it would gain nothing: far foliage shows another leaf in each pixel anyway.
pub(super) fn widest_filter(soup: &Soup, material: &CookedMaterial, index: u32) -> f32 {
    let Some((slot, image)) = material.texture(layout::BASE_COLOR_TEXTURE) else { return 1.0 };
    let triangles = || soup.triangles.iter().filter(|triangle| soup.material(triangle) == index);
    let area = |triangle: &[u32; 3]| f64::from(soup.twice_area(triangle).length());
    let step = triangles().map(area).sum::<f64>() / COLOR_SAMPLES as f64;
    let mut uvs: Vec<Vec2> = Vec::new();
    // The fraction of a sample that is carried from one triangle to the next.
    let mut owed: f64 = 0.5;
    let mut random = fastrand::Rng::with_seed(0);
    for triangle in triangles() {
        owed += area(triangle) / step;
        for _ in 0..owed as usize {
            let far = random.f32().sqrt();
            let along = random.f32();
            let weights = Vec3::new(1.0 - far, far * along, far * (1.0 - along));
            let point = Point { corners: triangle.map(|i| &soup.corners[i as usize]), weights, material };
            uvs.extend((!point.is_hole()).then(|| slot.transform.transform_point2(point.uv(slot.uv_set))));
        }
        owed = owed.fract();
    }
    let texture = &slot.texture;
    let mean = |level: usize| {
        // Bright colours level off, as under any tone map.
        let shown = |&uv: &Vec2| (image.sample(level, uv, texture.wrap, false).truncate() * 2.0).map(f32::tanh);
        uvs.iter().map(shown).sum::<Vec3>() / uvs.len().max(1) as f32
    };
    let truth = mean(0);
    let levels = image.levels().len();
    let strays = |&level: &usize| (mean(level) - truth).abs().cmpgt(truth * 0.025 + 0.0005).any();
    (1..levels).find(strays).map_or(1.0, |level| 0.5f32.powi((levels - level) as i32))
}
