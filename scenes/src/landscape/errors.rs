//! How far each tile of a terrain strays from the full ground.
//!
//! A tile of level n has 32 × 32 squares, whose corners are every 2ⁿth sample, and the last column and row.

use glam::UVec2;
use gleaner_geo::Heightfield;
use rayon::prelude::*;

/// Along a side of a tile.
pub(super) const TILE_SQUARES: u32 = 32;

/// What is known of one tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Relief {
    /// The least is greater than the greatest if it has no ground.
    pub heights: [f32; 2],
    /// In metres.
    pub error: f32,
}

#[derive(Debug)]
struct Level {
    tiles: UVec2,
    reliefs: Vec<Relief>,
}

/// From the finest level to one that has a single tile.
#[derive(Debug)]
pub(super) struct Reliefs(Vec<Level>);

impl Relief {
    const EMPTY: Self = Self { heights: [f32::INFINITY, f32::NEG_INFINITY], error: 0.0 };

    fn union(self, other: Self) -> Self {
        let heights = [self.heights[0].min(other.heights[0]), self.heights[1].max(other.heights[1])];
        Self { heights, error: self.error.max(other.error) }
    }
}

impl Level {
    fn of(tiles: UVec2, relief: impl Fn(UVec2) -> Relief + Sync) -> Self {
        let places = (0..tiles.element_product()).into_par_iter().map(|i| UVec2::new(i % tiles.x, i / tiles.x));
        Self { tiles, reliefs: places.map(&relief).collect() }
    }

    fn get(&self, tile: UVec2) -> Relief {
        if tile.cmplt(self.tiles).all() {
            self.reliefs[(tile.y * self.tiles.x + tile.x) as usize]
        } else {
            Relief::EMPTY
        }
    }
}

impl Reliefs {
    pub fn of(field: &Heightfield) -> Self {
        let tiles = (field.size() - 1).map(|squares| squares.div_ceil(TILE_SQUARES));
        let mut levels = vec![Level::of(tiles, |tile| finest_relief(field, tile))];
        while let Some(finer) = levels.last().filter(|level| level.tiles != UVec2::ONE) {
            let relief = |tile: UVec2| {
                let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| finer.get(tile * 2 + step));
                let below = quarters.into_iter().fold(Relief::EMPTY, Relief::union);
                Relief { error: below.error.hypot(deviation(field, levels.len() as u32, tile)), ..below }
            };
            levels.push(Level::of((finer.tiles + 1) / 2, relief));
        }
        Self(levels)
    }

    pub fn top_level(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    /// A tile beyond the terrain has no ground.
    pub fn get(&self, level: u32, tile: UVec2) -> Relief {
        self.0[level as usize].get(tile)
    }
}

/// Every `stride`th sample of a square that starts at `first` and spans so many, with its last column and row.
fn samples(field: &Heightfield, first: UVec2, span: u32, stride: u32) -> impl Iterator<Item = UVec2> {
    let last = (first + span).min(field.size() - 1);
    let steps = (last - first).map(|samples| samples.div_ceil(stride));
    (0..=steps.y).flat_map(move |z| (0..=steps.x).map(move |x| (first + UVec2::new(x, z) * stride).min(last)))
}

fn finest_relief(field: &Heightfield, tile: UVec2) -> Relief {
    let heights = samples(field, tile * TILE_SQUARES, TILE_SQUARES, 1).map(|at| field.sample(at));
    heights.map(|height| Relief { heights: [height; 2], error: 0.0 }).fold(Relief::EMPTY, Relief::union)
}

/// The most by which a tile misses the corners of the next finer level. A hole in only one of them counts as a square's
/// width.
fn deviation(field: &Heightfield, level: u32, tile: UVec2) -> f32 {
    let stride = 1 << level;
    let square_metres = stride as f32 * field.cell_size().max_element() as f32;
    let miss = |at: UVec2| match (field.sample(at), coarse_height(field, stride, at)) {
        (fine, coarse) if fine.is_nan() != coarse.is_nan() => square_metres,
        (fine, coarse) => (fine - coarse).abs(),
    };
    let span = TILE_SQUARES * stride;
    samples(field, tile * span, span, stride / 2).map(miss).fold(0.0, f32::max)
}

/// At a sample, of the surface whose corners are every `stride`th one. It is NaN in a hole.
pub(super) fn coarse_height(field: &Heightfield, stride: u32, at: UVec2) -> f32 {
    let last = field.size() - 1;
    let low = at.min(last - 1) / stride * stride;
    let high = (low + stride).min(last);
    let within = (at - low).as_vec2() / (high - low).as_vec2();
    let middle = if within.x >= within.y { UVec2::new(high.x, low.y) } else { UVec2::new(low.x, high.y) };
    let weights = [1.0 - within.max_element(), within.max_element() - within.min_element(), within.min_element()];
    let corners = [low, middle, high].into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0);
    corners.map(|(corner, weight)| field.sample(corner) * weight).sum()
}
