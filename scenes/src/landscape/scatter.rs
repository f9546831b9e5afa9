//! Makes a rule's instances, cell by cell, from its seed.
//!
//! Each cell has the same number of *candidates*, at places that a hash of the seed, the cell and their number gives. The
//! ground then accepts or refuses each. Nothing lines them up, so no grid or seam can show. Only integers and
//! arithmetic that IEEE 754 defines exactly decide, so every machine gets the same instances.

use std::sync::Arc;

use glam::{DVec2, Quat, UVec2, Vec3, Vec3Swizzles};
use gleaner_geo::{GroundPoint, Heightfield};
use gleaner_layout::CELL_SIZE;
use gleaner_world::Transform;

use super::parts::{Landscape, ScatterRule};
use crate::area::Area;
use crate::proxy::{Cloud, CloudSum};

const SQUARE_METRES_IN_A_HECTARE: f64 = 10_000.0;
/// In a cell, which is loaded as one parcel.
const MOST_CANDIDATES: f64 = 1024.0;
/// The side of a cell is a power of two, and no more than this many metres.
const WIDEST_CELL: f64 = 1024.0;
/// Ids beyond this are the far field's.
const LAST_ID: u64 = 4_000_000_000;
/// The ground is sampled so many times along a side to estimate how many instances there are.
const CENSUS_SAMPLES: u32 = 384;
/// The same for one proxy, at most.
const MOST_PROXY_SAMPLES: f64 = 4.0;

/// One of a rule's instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scattered {
    pub id: u32,
    pub transform: Transform,
}

/// A rule, on its ground.
#[derive(Debug)]
pub(crate) struct Scatter {
    pub rule: ScatterRule,
    field: Arc<Heightfield>,
    /// The corner of the first cell. The cells' edges are also those of the world's cells.
    origin: DVec2,
    cell_metres: f64,
    /// Along x and z.
    pub cells: UVec2,
    /// In each cell.
    pub candidates: u32,
    /// The share of them that grows where nothing hinders them.
    fertility: f64,
    /// The squares of the least and the greatest gradient, if the rule limits the slope.
    steepness: Option<[f32; 2]>,
    /// A hash of the model's name, so that rules with one seed do not put two models in one place.
    model_salt: u64,
    /// Ids below this are those of the scene's other instances.
    least_id: u32,
    /// Of the rules before it.
    earlier_candidates: u64,
}

/// Random numbers that follow from a seed (Steele, Lea and Flood's SplitMix64).
struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Others, which follow from these and from `salt`.
    fn salted(mut self, salt: u64) -> Self {
        Self(self.next() ^ salt)
    }

    /// Two numbers from 0 to 1.
    fn pair(&mut self) -> DVec2 {
        let bits = self.next();
        DVec2::new((bits as u32).into(), ((bits >> 32) as u32).into()) / 4_294_967_296.0
    }
}

impl Scatter {
    /// Each of a landscape's rules. Their ids follow each other from `least_id` on.
    pub fn all(landscape: &Landscape, model_names: &[&str], least_id: u32) -> Vec<Self> {
        let mut earlier_candidates = 0;
        let next = |rule: &ScatterRule| {
            let model_salt = xxhash_rust::xxh3::xxh3_64(model_names[rule.model].as_bytes());
            let scatter = Self { model_salt, least_id, earlier_candidates, ..Self::new(rule, landscape) };
            earlier_candidates += scatter.cells.as_u64vec2().element_product() * u64::from(scatter.candidates);
            scatter
        };
        landscape.rules.iter().map(next).collect()
    }

    fn new(rule: &ScatterRule, landscape: &Landscape) -> Self {
        let in_cell = |side: f64| rule.per_hectare / SQUARE_METRES_IN_A_HECTARE * side * side;
        let mut cell_metres = WIDEST_CELL;
        while in_cell(cell_metres) > MOST_CANDIDATES {
            cell_metres /= 2.0;
        }
        let area = landscape.area();
        let edge = f64::from(CELL_SIZE) / 2.0;
        let origin = ((area.min - edge) / cell_metres).floor() * cell_metres + edge;
        let candidates = in_cell(cell_metres).ceil().max(1.0);
        // Rounded, so that no machine's tangent can differ from another's.
        let squared_gradient = |degrees: f32| f64::from(degrees).to_radians().tan().powi(2) as f32;
        let [least_slope, greatest_slope] = rule.slope_degrees;
        Self {
            rule: rule.clone(),
            field: landscape.heightfield.clone(),
            origin,
            cell_metres,
            cells: ((area.max - origin) / cell_metres).ceil().as_uvec2(),
            candidates: candidates as u32,
            fertility: in_cell(cell_metres) / candidates,
            steepness: (least_slope > 0.0 || greatest_slope < 90.0).then(|| rule.slope_degrees.map(squared_gradient)),
            model_salt: 0,
            least_id: 1,
            earlier_candidates: 0,
        }
    }

    /// Of so many cells along a side, from this one on.
    pub fn area_of(&self, first_cell: UVec2, side: u32) -> Area {
        let min = self.origin + first_cell.as_dvec2() * self.cell_metres;
        Area { min, max: min + f64::from(side) * self.cell_metres }
    }

    pub fn cell_at(&self, place: DVec2) -> UVec2 {
        ((place - self.origin) / self.cell_metres).as_uvec2()
    }

    /// The mean of the squares of its instances' scales.
    pub fn mean_squared_scale(&self) -> f64 {
        let [least, greatest] = self.rule.scale.map(f64::from);
        (least * least + least * greatest + greatest * greatest) / 3.0
    }

    /// Those of one cell.
    pub fn instances(&self, cell: UVec2) -> impl Iterator<Item = Scattered> {
        let corner = self.area_of(cell, 1).min;
        let [x, z] = corner.to_array().map(f64::to_bits);
        let cell_seed = Dice(self.rule.seed).salted(self.model_salt).salted(x).salted(z).next();
        let cell_number = u64::from(cell.y) * u64::from(self.cells.x) + u64::from(cell.x);
        let first_number = self.earlier_candidates + cell_number * u64::from(self.candidates);
        (0..u64::from(self.candidates)).filter_map(move |candidate| {
            let mut dice = Dice(Dice(cell_seed).salted(candidate).next());
            let place = corner + dice.pair() * self.cell_metres;
            let DVec2 { x: luck, y: size } = dice.pair();
            let (ground, _) = self.site(place).filter(|&(_, density)| luck < density * self.fertility)?;
            let [least, greatest] = self.rule.scale;
            let scale = least + (greatest - least) * size as f32;
            let height = f64::from(ground.height) - f64::from(self.rule.foot_height * scale);
            let position = place.extend(height).xzy();
            let ids = LAST_ID + 1 - u64::from(self.least_id);
            Some(Scattered {
                id: self.least_id + ((first_number + candidate) % ids) as u32,
                transform: Transform { position, rotation: heading(dice.pair().x), scale: Vec3::splat(scale) },
            })
        })
    }

    /// About how many instances there are. It is exact to a few parts in a thousand.
    pub fn estimated_count(&self) -> u64 {
        let extent = 2.0 * self.field.half_extent();
        let samples = CENSUS_SAMPLES * CENSUS_SAMPLES;
        let mut dice = Dice(0);
        let density = |index: u32| {
            let square = UVec2::new(index % CENSUS_SAMPLES, index / CENSUS_SAMPLES).as_dvec2();
            let place = ((square + dice.pair()) / f64::from(CENSUS_SAMPLES) - 0.5) * extent;
            self.site(place).map_or(0.0, |(_, density)| density)
        };
        let share = (0..samples).map(density).sum::<f64>() / f64::from(samples);
        (share * extent.element_product() * self.rule.per_hectare / SQUARE_METRES_IN_A_HECTARE).round() as u64
    }

    /// What the instances of a square add up to on average, without making any. Each counts as `weight`. The places
    /// that `is_left_out` names have none.
    pub fn expected_cloud(&self, square: Area, weight: f64, is_left_out: impl Fn(DVec2) -> bool) -> Option<Cloud> {
        let side = square.max.x - square.min.x;
        let least_samples = if self.rule.mask.is_some() { 2.0 } else { 1.0 };
        let samples =
            (2.0 * side / self.field.cell_size().min_element()).ceil().clamp(least_samples, MOST_PROXY_SAMPLES);
        let step = side / samples;
        let in_sample = self.rule.per_hectare / SQUARE_METRES_IN_A_HECTARE * step * step;
        let sunk = f64::from(self.rule.foot_height) * self.mean_squared_scale().sqrt();
        let mut sum: Option<CloudSum> = None;
        for index in 0..(samples * samples) as u32 {
            let within = UVec2::new(index % samples as u32, index / samples as u32).as_dvec2();
            let place = square.min + (within + 0.5) * step;
            let Some((ground, density)) = self.site(place).filter(|_| !is_left_out(place)) else { continue };
            let one =
                Cloud::single(self.rule.model as u32, place.extend(f64::from(ground.height) - sunk).xzy(), weight);
            let all =
                Cloud { weight: weight * density * in_sample, ..one }.spread_over(step, ground.gradient.as_dvec2());
            sum.get_or_insert_with(|| CloudSum::near(&all)).add(&all);
        }
        sum?.merged()
    }

    /// The ground at a place and the share of the full density that it has, if the rule lets anything grow there.
    #[inline]
    fn site(&self, place: DVec2) -> Option<(GroundPoint, f64)> {
        let ground = self.field.ground_at(place)?;
        let is_within = |[least, greatest]: [f32; 2], value: f32| (least..=greatest).contains(&value);
        let suits_slope = |range: [f32; 2]| is_within(range, self.field.smooth_gradient_at(place).length_squared());
        if !(is_within(self.rule.elevation, ground.height) && self.steepness.is_none_or(suits_slope)) {
            return None;
        }
        Some((ground, self.rule.mask.as_ref().map_or(1.0, |mask| mask.density_at(place).into())))
    }
}

/// A turn about the vertical by about so many whole turns, with no sine or cosine.
fn heading(turns: f64) -> Quat {
    let centred = 2.0 * turns - 1.0;
    // Nearly the tangent of a quarter of the angle.
    let tangent = centred * (0.785 + 0.215 * centred * centred);
    let length = 1.0 + tangent * tangent;
    Quat::from_xyzw(0.0, (2.0 * tangent / length) as f32, 0.0, ((1.0 - tangent * tangent) / length) as f32)
}
