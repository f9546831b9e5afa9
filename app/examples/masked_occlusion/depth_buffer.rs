//! The masked hierarchical depth buffer. Depth is held as nearness, which is one over the distance.

use gleaner::glam::{UVec2, Vec2};
use wide::f32x8;

use crate::triangle::Triangle;

/// In pixels. A row of a tile is one SIMD vector, and its pixels are the bits of one word.
const TILE: UVec2 = UVec2::new(8, 4);
/// Rows of tiles that one job rasterises.
const BAND_ROWS: u32 = 16;

/// Two layers of depth, and a bit for each pixel to say which it is in.
#[derive(Clone, Copy)]
struct Tile {
    /// Every pixel is at least this near.
    reference: f32,
    /// Those of the mask are at least this near.
    working: f32,
    mask: u32,
}

impl Tile {
    const EMPTY: Self = Self { reference: 0.0, working: f32::INFINITY, mask: 0 };

    /// The paper's merge. The working layer is dropped if the triangle is farther in front of it than it is of the
    /// reference, since that is most likely the edge of another object.
    fn add(&mut self, mask: u32, nearness: f32) {
        if mask == u32::MAX || nearness - self.working > self.working - self.reference {
            *self = Self { reference: self.reference, ..Self::EMPTY };
        }
        self.working = self.working.min(nearness);
        self.mask |= mask;
        if self.mask == u32::MAX {
            *self = Self { reference: self.working, ..Self::EMPTY };
        }
    }
}

/// Some rows of tiles.
pub struct Band {
    size: UVec2,
    first_row: u32,
    tiles: Vec<Tile>,
}

impl Band {
    /// Those of a picture, from the top.
    pub fn all(size: [u32; 2]) -> impl Iterator<Item = Self> {
        let tiles = vec![Tile::EMPTY; (size[0].div_ceil(TILE.x) * BAND_ROWS) as usize];
        let first_rows = (0..size[1].div_ceil(TILE.y)).step_by(BAND_ROWS as usize);
        first_rows.map(move |first_row| Self { size: size.into(), first_row, tiles: tiles.clone() })
    }

    pub fn draw(&mut self, triangle: &Triangle) {
        let columns = self.size.x.div_ceil(TILE.x);
        let first = triangle.first / TILE;
        let last = triangle.last / TILE;
        for row in first.y.max(self.first_row)..=last.y.min(self.first_row + BAND_ROWS - 1) {
            for column in first.x..=last.x {
                let corner = UVec2::new(column, row) * TILE;
                let offset = corner.as_vec2() - triangle.first.as_vec2();
                let [on_plane, _] = Triangle::range(triangle.nearness, offset, TILE.as_vec2());
                let nearness = on_plane.max(triangle.least_nearness);
                let tile = &mut self.tiles[((row - self.first_row) * columns + column) as usize];
                if nearness > tile.reference {
                    let mask = coverage(triangle, offset);
                    if mask != 0 {
                        tile.add(mask | beyond_picture(self.size - corner), nearness);
                    }
                }
            }
        }
    }
}

/// A bit for each pixel of a tile that the triangle covers.
fn coverage(triangle: &Triangle, offset: Vec2) -> u32 {
    let ranges = triangle.edges.map(|edge| Triangle::range(edge, offset, TILE.as_vec2()));
    if ranges.iter().any(|&[_, greatest]| greatest < 0.0) {
        return 0;
    }
    if ranges.iter().all(|&[least, _]| least >= 0.0) {
        return u32::MAX;
    }
    let xs = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + offset.x;
    let row_mask = |row: u32| {
        let [a, b, c] = triangle.edges.map(|edge| xs * edge.x + (edge.y * (offset.y + row as f32) + edge.z));
        a.fast_min(b).fast_min(c).simd_ge(f32x8::ZERO).to_bitmask() << (TILE.x * row)
    };
    (0..TILE.y).map(row_mask).sum()
}

/// The bits of a tile's pixels that lie outside the picture, which has so many columns and rows `left`.
fn beyond_picture(left: UVec2) -> u32 {
    !block_mask(UVec2::ZERO, left.min(TILE) - 1)
}

/// The bits of a tile's pixels from one to another.
fn block_mask(first: UVec2, last: UVec2) -> u32 {
    let in_a_row = (0xff << first.x & 0xff) & (0xff >> (TILE.x - 1 - last.x));
    let rows = (u32::MAX << (TILE.x * first.y)) & (u32::MAX >> (TILE.x * (TILE.y - 1 - last.y)));
    (in_a_row * 0x0101_0101) & rows
}

/// What a box may cover.
pub struct Rectangle {
    /// In pixels.
    pub min: Vec2,
    pub max: Vec2,
    /// That of its nearest point.
    pub nearness: f32,
}

pub struct DepthBuffer {
    size: UVec2,
    tiles: Vec<Tile>,
}

impl DepthBuffer {
    pub fn of(size: [u32; 2], bands: Vec<Band>) -> Self {
        Self { size: size.into(), tiles: bands.into_iter().flat_map(|band| band.tiles).collect() }
    }

    /// False only if occluders are nearer at every pixel that it touches.
    pub fn may_show(&self, Rectangle { min, max, nearness }: Rectangle) -> bool {
        let columns = self.size.x.div_ceil(TILE.x);
        let first = min.as_uvec2().min(self.size - 1);
        let last = max.as_uvec2().min(self.size - 1);
        let shows_in = |place: UVec2| {
            let tile = self.tiles[(place.y * columns + place.x) as usize];
            let corner = place * TILE;
            let touched = || block_mask(first.saturating_sub(corner), (last - corner).min(TILE - 1));
            nearness >= tile.reference && (nearness >= tile.working || touched() & !tile.mask != 0)
        };
        let columns_of = |row: u32| (first.x / TILE.x..=last.x / TILE.x).map(move |column| UVec2::new(column, row));
        (first.y / TILE.y..=last.y / TILE.y).flat_map(columns_of).any(shows_in)
    }
}
