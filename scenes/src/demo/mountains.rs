//! Mountains that rivers seem to have carved.
//!
//! Land that rises as fast as it wears down slopes less where more water runs (the stream power law). So heights are
//! found by climbing from the map's rim, and then the water that each cell carries by running down again. Repeating both
//! on finer and finer grids makes the valleys branch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2, UVec2, Vec2};
use gleaner_geo::Heightfield;

const SIDE_METRES: f32 = 30_720.0;
/// For each grid, its cells along a side, and how often it is climbed.
const GRIDS: [(u32, u32); 5] = [(65, 6), (129, 4), (257, 3), (513, 2), (1025, 1)];
/// Of the map's rim.
const LOWEST_METRES: f32 = 600.0;
/// Ground that drains so many square metres is about half as steep as a crest.
const GULLY_AREA: f32 = 90_000.0;
/// The middle of the high summits, and how far they reach along x and z.
const MASSIF: Vec2 = Vec2::new(0.0, -3000.0);
const MASSIF_REACH: Vec2 = Vec2::new(13_000.0, 6500.0);
/// The gradient of a crest far from them, and among them.
const STEEPNESS: [f32; 2] = [0.42, 1.55];
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

struct Land {
    side: u32,
    heights: Vec<f32>,
    /// The square metres whose water passes through each cell.
    drained: Vec<f32>,
    /// The cell that each drains into. One on the rim names itself.
    outlets: Vec<u32>,
}

/// From 0 to 1.
fn random(cell: IVec2, salt: u32) -> f32 {
    (xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&cell), salt.into()) >> 40) as f32 / (1 << 24) as f32
}

/// Smooth, from 0 to 1.
fn noise(at: Vec2) -> f32 {
    let within = at - at.floor();
    let blend = within * within * (3.0 - 2.0 * within);
    let corner = |x: i32, z: i32| random(at.floor().as_ivec2() + IVec2::new(x, z), 0);
    let row = |z: i32| corner(0, z) + (corner(1, z) - corner(0, z)) * blend.x;
    row(0) + (row(1) - row(0)) * blend.y
}

impl Land {
    fn flat(side: u32) -> Self {
        let cells = (side * side) as usize;
        Self { side, heights: vec![0.0; cells], drained: vec![0.0; cells], outlets: (0..side * side).collect() }
    }

    fn cell_metres(&self) -> f32 {
        SIDE_METRES / (self.side - 1) as f32
    }

    fn cell(&self, index: u32) -> IVec2 {
        UVec2::new(index % self.side, index / self.side).as_ivec2()
    }

    fn index(&self, cell: IVec2) -> Option<u32> {
        let is_inside = cell.min_element() >= 0 && cell.max_element() < self.side as i32;
        is_inside.then(|| cell.y as u32 * self.side + cell.x as u32)
    }

    /// How steep the ground is in a cell.
    fn gradient(&self, index: u32) -> f32 {
        let cell = self.cell(index);
        let place = cell.as_vec2() * self.cell_metres() - SIDE_METRES / 2.0;
        let uplift = (-((place - MASSIF) / MASSIF_REACH).length_squared()).exp();
        let hardness = 0.45 + 0.6 * noise(place / 2100.0) + 0.5 * noise(place / 330.0);
        let crest = (STEEPNESS[0] + (STEEPNESS[1] - STEEPNESS[0]) * uplift) * hardness;
        let roughness = 0.5 + random(cell, self.side);
        crest * roughness * (1.0 + 3.0 * self.drained[index as usize] / GULLY_AREA).powf(-0.42)
    }

    /// Finds the least height that each cell can be climbed to from the rim, and then where the water runs.
    fn climb(&mut self) {
        let cells = self.side * self.side;
        let rises: Vec<f32> = (0..cells).map(|index| self.gradient(index) * self.cell_metres()).collect();
        let is_rim = |cell: IVec2| cell.min_element() == 0 || cell.max_element() == self.side as i32 - 1;
        let rim: Vec<u32> = (0..cells).filter(|&index| is_rim(self.cell(index))).collect();
        self.heights.fill(f32::INFINITY);
        rim.iter().for_each(|&index| self.heights[index as usize] = 0.0);
        // A height is not negative, so its bits sort as it does.
        let mut frontier: BinaryHeap<Reverse<(u32, u32)>> = rim.into_iter().map(|index| Reverse((0, index))).collect();
        let mut from_lowest = Vec::new();
        while let Some(Reverse((bits, index))) = frontier.pop() {
            if bits != self.heights[index as usize].to_bits() {
                continue;
            }
            from_lowest.push(index as usize);
            for step in NEIGHBOURS.map(IVec2::from) {
                let Some(next) = self.index(self.cell(index) + step) else { continue };
                let height = f32::from_bits(bits) + rises[next as usize] * step.as_vec2().length();
                if height < self.heights[next as usize] {
                    self.heights[next as usize] = height;
                    self.outlets[next as usize] = index;
                    frontier.push(Reverse((height.to_bits(), next)));
                }
            }
        }
        let own_area = self.cell_metres().powi(2);
        self.drained.fill(own_area);
        for index in from_lowest.into_iter().rev() {
            let outlet = self.outlets[index] as usize;
            self.drained[outlet] += if outlet == index { 0.0 } else { self.drained[index] };
        }
    }

    /// The same rivers on a grid that is twice as fine. Each runs through the cell between it and its outlet, or beside it.
    fn refined(&self) -> Self {
        let mut finer = Self::flat(2 * self.side - 1);
        for (index, (&outlet, &drained)) in (0..).zip(self.outlets.iter().zip(&self.drained)) {
            let source = 2 * self.cell(index);
            let flow = self.cell(outlet) - self.cell(index);
            let bends = flow.x * flow.y == 0 && random(source, 1) < 0.6;
            let aside = flow.perp() * if random(source, 2) < 0.5 { 1 } else { -1 };
            for cell in [source, source + flow + aside * i32::from(bends)] {
                if let Some(index) = finer.index(cell) {
                    let upstream = drained - 0.75 * self.cell_metres().powi(2);
                    finer.drained[index as usize] = finer.drained[index as usize].max(upstream);
                }
            }
        }
        finer
    }

    /// Blurred a little, which rounds the grid's eight directions off.
    fn smoothed_height(&self, index: u32) -> f32 {
        let own = self.heights[index as usize];
        let beside = |step: &[i32; 2]| {
            self.index(self.cell(index) + IVec2::from(*step)).map_or(own, |it| self.heights[it as usize])
        };
        (2.0 * own + NEIGHBOURS.iter().map(beside).sum::<f32>()) / 10.0
    }
}

/// 31 × 31 km, with a sample every 30 m.
pub(super) fn heightfield() -> Heightfield {
    let mut land = Land::flat(GRIDS[0].0);
    for (side, climbs) in GRIDS {
        if side > land.side {
            land = land.refined();
        }
        (0..climbs).for_each(|_| land.climb());
    }
    let heights = (0..land.side * land.side).map(|index| LOWEST_METRES + land.smoothed_height(index)).collect();
    Heightfield::new(UVec2::splat(land.side), DVec2::splat(land.cell_metres().into()), heights)
}
