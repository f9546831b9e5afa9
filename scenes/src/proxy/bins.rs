//! Merges the clouds of each model in each cell of a square.

use glam::Vec3Swizzles;
use gleaner_world::morton;
use rustc_hash::FxHashMap;

use super::cloud::{Cloud, CloudSum};
use super::square::Square;

/// Neighbours of one model sort together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Bin {
    model: u32,
    cell: u32,
}

pub(crate) struct Bins {
    square: Square,
    sums: FxHashMap<Bin, CloudSum>,
}

impl Bins {
    pub fn new(square: Square) -> Self {
        Self { square, sums: FxHashMap::default() }
    }

    /// Adds a cloud to the cell that its mean lies in. Its model's cells need be no finer than `finest_level`.
    pub fn add(&mut self, cloud: &Cloud, finest_level: i32) {
        let cell_metres = 2f64.powi(self.square.level_for(finest_level));
        let cell = ((cloud.mean.xz() - self.square.area().min) / cell_metres).as_uvec2();
        let bin = Bin { model: cloud.model, cell: morton(cell) as u32 };
        self.sums.entry(bin).or_insert_with(|| CloudSum::near(cloud)).add(cloud);
    }

    /// By model, and then along a Z-order curve.
    pub fn into_clouds(self) -> Vec<Cloud> {
        let mut sums = Vec::from_iter(self.sums);
        sums.sort_unstable_by_key(|&(bin, _)| bin);
        sums.iter().filter_map(|(_, sum)| sum.merged()).collect()
    }
}
