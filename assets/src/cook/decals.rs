//! Finds small surfaces that lie just above larger ones, as a poster does on a curved wall.
//!
//! If simplification moves either by as much as the gap, the wall may come out in front. That changes every pixel of
//! the poster, however small the movement was.

use glam::Vec3;

use super::pieces::Pieces;
use super::soup::Soup;
use crate::bounds::Bounds;
use crate::bvh::Bvh;

/// A mesh with more is foliage or a scan, and is not searched.
const MOST_PIECES: usize = 256;
const MOST_TRIANGLES: usize = 200_000;
/// A decal has at most this share of the mesh's area.
const MOST_AREA_SHARE: f32 = 0.25;
/// Its gap is at most this share of its width.
const MOST_GAP_SHARE: f32 = 0.03;
/// Triangles of a piece that are tried, of which nearly all must have a surface just behind them.
const PROBES: usize = 16;
/// A decal may go wrong once it is no wider than this many errors.
const UNSEEN_ERRORS: f32 = 4.0;

pub(super) struct Decal {
    /// They hold the surface behind it too.
    bounds: Bounds,
    gap: f32,
    width: f32,
}

pub(super) fn find(soup: &Soup) -> Vec<Decal> {
    if soup.triangles.len() > MOST_TRIANGLES {
        return Vec::new();
    }
    let pieces = Pieces::of(soup);
    if !(2..=MOST_PIECES).contains(&pieces.count) {
        return Vec::new();
    }
    let areas = pieces.areas(soup).of_piece;
    let most_area = MOST_AREA_SHARE * areas.iter().sum::<f32>();
    let mut by_piece = vec![Vec::new(); pieces.count];
    for triangle in &soup.triangles {
        by_piece[pieces.of_triangle(triangle)].push(soup.positions(triangle));
    }
    let shape = Bvh::new(by_piece.iter().flatten().flatten().copied());
    let small = by_piece.iter().zip(areas).filter(|&(_, area)| area > 0.0 && area <= most_area);
    small.filter_map(|(triangles, area)| as_decal(triangles, area.sqrt(), &shape)).collect()
}

fn as_decal(triangles: &[[Vec3; 3]], width: f32, shape: &Bvh) -> Option<Decal> {
    let reach = MOST_GAP_SHARE * width;
    let gap_behind = |&[a, b, c]: &[Vec3; 3]| {
        let back = (c - a).cross(b - a).try_normalize()?;
        // Far enough in to miss the triangle itself.
        let start = 0.01 * reach;
        let hit = shape.first_hit((a + b + c) / 3.0 + back * start, back, reach)?;
        // The far side of a thin solid faces the other way.
        (hit.normal.normalize_or_zero().dot(back) < -0.9).then_some(start + hit.distance)
    };
    let probes = triangles.iter().step_by(triangles.len().div_ceil(PROBES));
    let gaps: Vec<f32> = probes.clone().filter_map(gap_behind).collect();
    let own = Bounds::of(triangles.as_flattened().iter().copied());
    let decal = Decal {
        bounds: Bounds::around(own.center(), own.half_size() + reach),
        gap: gaps.iter().copied().reduce(f32::min)?,
        width,
    };
    (gaps.len() * 5 >= probes.count() * 4).then_some(decal)
}

/// What an `error` of the surfaces within `bounds` amounts to in the picture.
pub(super) fn seen_error(decals: &[Decal], bounds: Bounds, error: f32) -> f32 {
    let touches = |decal: &Decal| decal.bounds.min.cmple(bounds.max).all() && bounds.min.cmple(decal.bounds.max).all();
    // The errors of the levels before may have used up half of the gap.
    let at_risk = decals.iter().filter(|decal| 4.0 * error > decal.gap && touches(decal));
    at_risk.map(|decal| decal.width / UNSEEN_ERRORS).fold(error, f32::max)
}
