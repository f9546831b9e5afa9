//! The grids that proxies merge on. The cells of level n are 2ⁿ metres wide.

use glam::{DVec2, IVec2};

use crate::area::Area;

/// With this, the coordinates of squares fit their keys anywhere in a world.
pub(crate) const FINEST_LEVEL: i32 = -2;
/// A square of this level is wider than any world.
const COARSEST_LEVEL: i32 = 28;
/// A square is one cell of the level this much coarser.
pub(super) const SQUARE_LEVELS: i32 = 5;
const COORDINATE_BITS: u32 = 29;

/// 32 × 32 cells of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Square {
    pub level: i32,
    /// Counted in squares from the origin, along x and z.
    pub place: IVec2,
}

impl Square {
    pub fn holding(level: i32, point: DVec2) -> Self {
        Self { level, place: (point / side_at(level)).floor().as_ivec2() }
    }

    /// Those of a level that touch an area.
    pub fn over(level: i32, area: Area) -> impl Iterator<Item = Self> {
        let first = Self::holding(level, area.min).place;
        let last = Self::holding(level, area.max).place;
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| Self { level, place: IVec2::new(x, z) }))
    }

    /// The finest level whose cells are as wide as the area.
    pub fn level_of_whole(area: Area) -> i32 {
        ((area.max - area.min).max_element().log2().ceil() as i32).clamp(FINEST_LEVEL, COARSEST_LEVEL)
    }

    pub fn cell_metres(self) -> f64 {
        2f64.powi(self.level)
    }

    pub fn area(self) -> Area {
        let side = side_at(self.level);
        Area { min: self.place.as_dvec2() * side, max: (self.place + 1).as_dvec2() * side }
    }

    /// The level of the cells that a model's proxies have in it, if they need be no finer than `finest`.
    pub fn level_for(self, finest: i32) -> i32 {
        finest.clamp(self.level, self.level + SQUARE_LEVELS)
    }

    pub fn quarters(self) -> [Self; 4] {
        let quarter = |step: IVec2| Self { level: self.level - 1, place: self.place * 2 + step };
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(quarter)
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, place: self.place >> 1 }
    }

    /// It is never `u64::MAX`.
    pub fn key(self) -> u64 {
        let bits = |coordinate: i32| u64::from(coordinate as u32) & ((1 << COORDINATE_BITS) - 1);
        let level = (self.level - FINEST_LEVEL) as u64;
        level << (2 * COORDINATE_BITS) | bits(self.place.x) << COORDINATE_BITS | bits(self.place.y)
    }

    /// Undoes [`key`](Self::key).
    pub fn of_key(key: u64) -> Self {
        let spare_bits = u32::BITS - COORDINATE_BITS;
        let coordinate = |bits: u64| ((bits as i32) << spare_bits) >> spare_bits;
        let level = (key >> (2 * COORDINATE_BITS)) as i32 + FINEST_LEVEL;
        Self { level, place: IVec2::new(coordinate(key >> COORDINATE_BITS), coordinate(key)) }
    }
}

fn side_at(level: i32) -> f64 {
    2f64.powi(level + SQUARE_LEVELS)
}
