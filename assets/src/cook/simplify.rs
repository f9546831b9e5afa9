//! Halves a group's triangles without losing the area of its leaves, blades and wires.
//!
//! Edge collapse keeps the shape of a solid, but eats thin things from the edge until nothing is left. So after it,
//! each thin piece is grown back to the area that it had, and takes over that of its neighbours that vanished.

use std::cell::LazyCell;

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::attributes::Attributes;
use super::bending::Shifts;
use super::decals;
use super::pieces::Pieces;
use super::prepare::Prepared;
use super::quantise::Grid;
use super::soup::{CookedMaterial, Soup};
use super::surface::Point;
use crate::bounds::Bounds;

/// A level is worth keeping if it has at most this share of the triangles before it.
const MOST_KEPT: f32 = 0.85;
/// Nothing this small is simplified further.
const FEWEST_TRIANGLES: usize = 8;
/// A piece is thin if it is no wider than this many errors.
const THIN_ERRORS: f32 = 8.0;
/// A piece may vanish if it is no longer than this many errors.
const VANISHING_ERRORS: f32 = 5.0;
/// In one level, a piece takes over at most this many times its own area.
const MOST_GROWTH: f32 = 3.0;
/// How far apart the square roots of two pieces' colours may be for one to stand in for the other.
const LIKE_COLORS: f32 = 0.15;

pub(super) struct Simplified {
    pub soup: Soup,
    /// How far it strays from the original.
    pub error: f32,
}

/// Gives nothing if little can be saved. `locked` corners stay put.
pub(super) fn simplify(soup: &Soup, mesh: &Prepared, locked: &[bool]) -> Option<Simplified> {
    if soup.triangles.len() <= FEWEST_TRIANGLES {
        return None;
    }
    let pieces = Pieces::of(soup);
    let shifts = mesh.bending.as_ref().map(|bending| bending.shifts(soup)).unwrap_or_default();
    let attributes = Attributes::of(soup, &mesh.materials, pieces.count);
    let Simplified { soup: mut simpler, error } = collapse(soup, &pieces.points, locked, &attributes, &shifts);
    let targets = share_out_area(soup, &mesh.materials, &mut simpler, &pieces, error);
    if simpler.triangles.is_empty() || simpler.triangles.len() as f32 > soup.triangles.len() as f32 * MOST_KEPT {
        return None;
    }
    let moved = grow(&mut simpler, &pieces, &targets, locked, error, &mesh.grid);
    let error = error.max(moved) * mesh.bending.as_ref().map_or(1.0, |bending| bending.stretch);
    let error = decals::seen_error(&mesh.decals, soup.bounds(), error);
    error.is_finite().then(|| Simplified { soup: simpler.welded(), error })
}

/// Keeps every corner, used or not.
fn collapse(soup: &Soup, points: &[u32], locked: &[bool], attributes: &Attributes, shifts: &Shifts) -> Simplified {
    let mut weights = attributes.weights.to_vec();
    weights.extend(std::iter::repeat_n(shifts.weight, shifts.count()));
    let mut values = Vec::with_capacity(attributes.values.len() * weights.len());
    for (corner, own) in attributes.values.iter().enumerate() {
        values.extend_from_slice(own);
        values.extend_from_slice(shifts.of(corner));
    }
    // Collapses may cross a crease, or flat-shaded meshes would never simplify, but not a seam of UVs or materials.
    let mut seams = vec![false; points.len()];
    for (corner, &point) in soup.corners.iter().zip(points) {
        let first = &soup.corners[point as usize];
        seams[point as usize] |= corner.uv != first.uv || corner.material != first.material;
    }
    let flags = points.iter().zip(locked).map(|(&point, &locked)| match (locked, seams[point as usize]) {
        (true, _) => SimplifyVertex::Lock,
        (false, true) => SimplifyVertex::Protect,
        (false, false) => SimplifyVertex::None,
    });
    let mut error = 0.0;
    let indices = meshopt::simplify_with_attributes_and_locks(
        soup.triangles.as_flattened(),
        &soup.adapter(),
        &values,
        &weights,
        size_of_val(&weights[..]),
        &flags.collect::<Vec<_>>(),
        soup.triangles.len() / 2 * 3,
        f32::MAX,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        Some(&mut error),
    );
    let triangles = indices.as_chunks().0.to_vec();
    Simplified { soup: Soup { corners: soup.corners.clone(), triangles }, error }
}

/// The area that each piece of `simpler` should have. A piece that vanished bequeaths its area to the nearest of its
/// material and colour. If it is too long for that to go unseen, as a stem or a wire is, or has no heir, it is put back.
fn share_out_area(soup: &Soup, cooked: &[CookedMaterial], simpler: &mut Soup, pieces: &Pieces, error: f32) -> Vec<f32> {
    let before = pieces.areas(soup);
    let widths = pieces.widths(soup, &before);
    let after = pieces.areas(simpler).of_piece;
    let mut bounds = vec![Bounds::EMPTY; pieces.count];
    let mut materials = vec![0; pieces.count];
    for (corner, &piece) in soup.corners.iter().zip(&pieces.of_corner) {
        bounds[piece as usize] = bounds[piece as usize].union(Bounds::of([corner.position]));
        materials[piece as usize] = corner.material;
    }
    // Finding them decodes the textures, which a solid seldom needs.
    let colors = LazyCell::new(|| colors_of_pieces(soup, cooked, pieces, &before.of_piece));
    let thin = |piece: usize| widths[piece] <= THIN_ERRORS * error;
    let mut targets: Vec<f32> =
        (0..pieces.count).map(|i| if thin(i) { before.of_piece[i] } else { after[i] }).collect();
    let survivors: Vec<usize> = (0..pieces.count).filter(|&piece| after[piece] > 0.0 && thin(piece)).collect();
    let mut put_back = vec![false; pieces.count];
    for gone in (0..pieces.count).filter(|&piece| after[piece] == 0.0) {
        let area = before.of_piece[gone];
        let distance = |piece: usize| bounds[piece].center().distance_squared(bounds[gone].center());
        let heirs = survivors.iter().copied().filter(|&piece| {
            materials[piece] == materials[gone]
                && colors[piece].distance(colors[gone]) < LIKE_COLORS
                && targets[piece] + area <= MOST_GROWTH * before.of_piece[piece]
        });
        let short = 2.0 * bounds[gone].half_size().length() <= VANISHING_ERRORS * error;
        match heirs.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            Some(heir) if short => targets[heir] += area,
            _ => put_back[gone] = area > 0.0,
        }
    }
    simpler.triangles.extend(soup.triangles.iter().filter(|triangle| put_back[pieces.of_triangle(triangle)]));
    targets
}

/// The square roots of each one's mean colour. Those space colours about as the eye does.
fn colors_of_pieces(soup: &Soup, cooked: &[CookedMaterial], pieces: &Pieces, areas: &[f32]) -> Vec<Vec3> {
    let mut colors = vec![Vec3::ZERO; pieces.count];
    for triangle in &soup.triangles {
        let corners = triangle.map(|i| &soup.corners[i as usize]);
        let material = &cooked[soup.material(triangle) as usize];
        let piece = pieces.of_triangle(triangle);
        let share = soup.area(triangle) / areas[piece];
        colors[piece] += Point { corners, weights: Vec3::splat(1.0 / 3.0), material }.base_color().truncate() * share;
    }
    colors.into_iter().map(|color| color.map(f32::sqrt)).collect()
}

/// Moves points along the gradient of area, the shortest way to gain it, until each piece has its target.
/// Returns how far the farthest moved.
fn grow(soup: &mut Soup, pieces: &Pieces, targets: &[f32], locked: &[bool], error: f32, grid: &Grid) -> f32 {
    let start: Vec<Vec3> = soup.corners.iter().map(|corner| corner.position).collect();
    for _ in 0..4 {
        let areas = pieces.areas(soup);
        let mut slopes = vec![0.0; pieces.count];
        for (point, gradient) in areas.gradients.iter().enumerate().filter(|&(point, _)| !locked[point]) {
            slopes[pieces.of_corner[point] as usize] += gradient.length_squared();
        }
        for (i, corner) in soup.corners.iter_mut().enumerate().filter(|&(i, _)| !locked[i]) {
            let piece = pieces.of_corner[i] as usize;
            let missing = targets[piece] - areas.of_piece[piece];
            if missing.abs() > 0.005 * targets[piece] && slopes[piece] > 0.0 {
                let step = areas.gradients[pieces.points[i] as usize] * (missing / slopes[piece]);
                if step.is_finite() {
                    corner.position = start[i] + (corner.position + step - start[i]).clamp_length_max(1.5 * error);
                }
            }
        }
    }
    for (corner, _) in soup.corners.iter_mut().zip(&start).filter(|(corner, start)| corner.position != **start) {
        corner.position = grid.position(corner.position);
    }
    soup.corners.iter().zip(start).map(|(corner, start)| corner.position.distance(start)).fold(0.0, f32::max)
}
