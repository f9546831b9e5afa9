//! The grid in which a scene is repeated.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use gleaner_world::morton;

/// One copy of the scene, by its column along x and its row along z.
pub(crate) type Tile = UVec2;

/// A square of copies, of which the middle one is not moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    pub per_side: u32,
    /// Of one tile, along x and z.
    pub size: DVec2,
}

impl Tiling {
    pub fn last(&self) -> Tile {
        Tile::splat(self.per_side - 1)
    }

    /// Along x first.
    pub fn all(&self) -> impl Iterator<Item = Tile> {
        (0..self.per_side).flat_map(move |z| (0..self.per_side).map(move |x| Tile::new(x, z)))
    }

    /// A tile's place in [`all`](Self::all).
    pub fn number(&self, tile: Tile) -> u32 {
        tile.y * self.per_side + tile.x
    }

    /// How far a tile is moved along x and z.
    pub fn offset(&self, tile: Tile) -> DVec2 {
        self.size * (tile.as_dvec2() - f64::from(self.per_side / 2))
    }

    /// The same in three dimensions.
    pub fn translation(&self, tile: Tile) -> DVec3 {
        self.offset(tile).extend(0.0).xzy()
    }

    /// The root of a quadtree over the tiles.
    pub fn whole(&self) -> TileSquare {
        TileSquare { first: Tile::ZERO, side: self.per_side.next_power_of_two() }
    }

    /// The quarters of a square that hold a tile, along a Z-order curve.
    pub fn quarters(&self, square: TileSquare) -> impl DoubleEndedIterator<Item = TileSquare> {
        let side = square.side / 2;
        let steps = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
        let quarters = steps.map(|step| TileSquare { first: square.first + step * side, side });
        quarters.into_iter().filter(|quarter| quarter.first.max_element() < self.per_side)
    }

    /// Every tile, along a Z-order curve.
    pub fn in_z_order(&self) -> impl Iterator<Item = Tile> {
        let mut stack = vec![self.whole()];
        std::iter::from_fn(move || {
            loop {
                let square = stack.pop()?;
                if square.side == 1 {
                    return Some(square.first);
                }
                stack.extend(self.quarters(square).rev());
            }
        })
    }

    /// Sorts tiles as [`in_z_order`](Self::in_z_order) gives them, with neighbours together.
    pub fn sort_key(tile: Tile) -> u64 {
        morton(tile)
    }
}

/// A node of the quadtree. It may reach beyond the last tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileSquare {
    pub first: Tile,
    /// A power of two.
    pub side: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_z_order_visits_each_tile_once_and_agrees_with_the_sort_key() {
        for per_side in [1, 2, 5, 8] {
            let tiling = Tiling { per_side, size: DVec2::ONE };
            let mut sorted: Vec<Tile> = tiling.all().collect();
            sorted.sort_by_key(|&tile| Tiling::sort_key(tile));
            assert!(tiling.in_z_order().eq(sorted));
        }
    }
}
