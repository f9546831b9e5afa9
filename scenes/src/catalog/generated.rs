//! The parts of a scene that no list holds: scattered instances, and content that comes in tiles.
//!
//! Each scatter rule has an index of its own, a tree of 4 × 4 squares of cells, whose entries are worked out when they
//! are asked for. An entry's offset says which square it is.

use std::sync::Arc;

use glam::{DVec3, UVec2};
use gleaner_assets::{Cause, limits};
use gleaner_layout::MOST_LOOKS;

use super::index::{Block, IndexEntry};
use super::manifest::ModelFacts;
use super::parcels::InstanceRecord;
use crate::blueprint::Blueprint;
use crate::hierarchy::Hierarchy;
use crate::landscape::{Landscape, Scatter, Scattered, TerrainTiles};
use crate::tileset::Opened;

/// No file is so long that an offset in it has this bit.
const SCATTERED_BIT: u64 = 1 << 63;
const COORDINATE_BITS: u32 = 24;
const POWER_BITS: u32 = 5;
/// A page has two to the power of this many entries along a side.
const PAGE_POWER: u32 = 2;

/// Content that comes in tiles, and counts as one model.
pub(crate) struct Tiled {
    pub hierarchy: Arc<dyn Hierarchy>,
    pub model: usize,
    pub bounds: [DVec3; 2],
    /// These two are at full detail. A terrain counts as one instance.
    pub instances: u64,
    pub triangles: u64,
    pub is_terrain: bool,
}

#[derive(Default)]
pub(crate) struct Generated {
    pub landscape: Option<Landscape>,
    pub scatters: Vec<Scatter>,
    pub tiled: Vec<Tiled>,
}

/// Cells of one rule.
#[derive(Clone, Copy)]
struct Patch {
    rule: usize,
    /// It has two to the power of this many along a side.
    power: u32,
    first_cell: UVec2,
}

impl Patch {
    fn offset(self) -> u64 {
        let kind = (self.rule as u64) << POWER_BITS | u64::from(self.power);
        let cell = u64::from(self.first_cell.x) << COORDINATE_BITS | u64::from(self.first_cell.y);
        SCATTERED_BIT | kind << (2 * COORDINATE_BITS) | cell
    }

    fn of(entry: &IndexEntry) -> Self {
        let offset = entry.block.offset & !SCATTERED_BIT;
        let field = |shift: u32, bits: u32| (offset >> shift) as u32 & ((1 << bits) - 1);
        Self {
            rule: (offset >> (2 * COORDINATE_BITS + POWER_BITS)) as usize,
            power: field(2 * COORDINATE_BITS, POWER_BITS),
            first_cell: UVec2::new(field(COORDINATE_BITS, COORDINATE_BITS), field(0, COORDINATE_BITS)),
        }
    }
}

pub(super) fn is_scattered(entry: &IndexEntry) -> bool {
    entry.block.offset & SCATTERED_BIT != 0
}

impl Generated {
    /// Its ids follow those of the blueprint's placements.
    pub fn of(blueprint: &Blueprint) -> Result<Self, Cause> {
        let mut generated = Self::default();
        if let Some(landscape) = &blueprint.landscape {
            generated.add_landscape(landscape, blueprint)?;
        }
        if let Some(Opened { hierarchy, model, bounds, instances, triangles, .. }) = blueprint.tileset.clone() {
            generated.tiled.push(Tiled { hierarchy, model, bounds, instances, triangles, is_terrain: false });
        }
        Ok(generated)
    }

    fn add_landscape(&mut self, landscape: &Landscape, blueprint: &Blueprint) -> Result<(), Cause> {
        limits::check(landscape.rules.len() as u64, MOST_LOOKS.into(), "scatter rules")?;
        let field = &landscape.heightfield;
        let terrain_id = blueprint.placements.len() as u32 + 1;
        if let Some(terrain) = &landscape.terrain {
            self.tiled.push(Tiled {
                hierarchy: Arc::new(TerrainTiles::new(field.clone(), terrain.clone(), terrain_id)),
                model: terrain.model,
                bounds: landscape.area().between(field.range().map(f64::from)),
                instances: 1,
                triangles: 2 * (field.size() - 1).as_u64vec2().element_product(),
                is_terrain: true,
            });
        }
        let names: Vec<&str> = blueprint.models.iter().map(|model| model.name.as_str()).collect();
        self.scatters = Scatter::all(landscape, &names, terrain_id + 1);
        for scatter in &self.scatters {
            let cells = scatter.cells.max_element().into();
            limits::check(cells, 1 << COORDINATE_BITS, "cells of scattered instances along a side")?;
        }
        self.landscape = Some(landscape.clone());
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.scatters.is_empty() && self.tiled.is_empty()
    }

    /// Together they hold it all, but for what leans over the ground's edge.
    pub(super) fn boxes(&self, models: &[ModelFacts]) -> Vec<[DVec3; 2]> {
        let mut boxes: Vec<[DVec3; 2]> = self.tiled.iter().map(|tiled| tiled.bounds).collect();
        let Some(landscape) = &self.landscape else { return boxes };
        let [lowest, highest] = landscape.heightfield.range();
        for rule in &landscape.rules {
            let model = &models[rule.model];
            let top = (model.center.y + model.half_size.y - rule.foot_height) * rule.scale[1];
            let heights = [lowest, highest.min(rule.elevation[1]).max(lowest) + top.max(0.0)];
            boxes.push(landscape.area().between(heights.map(f64::from)));
        }
        boxes
    }

    /// One for each rule.
    pub fn roots(&self) -> impl Iterator<Item = IndexEntry> {
        self.scatters.iter().enumerate().filter_map(|(rule, scatter)| {
            let power = scatter.cells.max_element().next_power_of_two().ilog2().next_multiple_of(PAGE_POWER);
            self.entry(Patch { rule, power, first_cell: UVec2::ZERO })
        })
    }

    pub(super) fn page(&self, entry: &IndexEntry) -> Vec<IndexEntry> {
        let Patch { rule, power, first_cell } = Patch::of(entry);
        let side = 1 << PAGE_POWER;
        let power = power - PAGE_POWER;
        let part = |index: u32| {
            self.entry(Patch {
                rule,
                power,
                first_cell: first_cell + (UVec2::new(index % side, index / side) << power),
            })
        };
        (0..side * side).filter_map(part).collect()
    }

    pub(super) fn parcel(&self, entry: &IndexEntry) -> Vec<InstanceRecord> {
        let Patch { rule, first_cell, .. } = Patch::of(entry);
        records(&self.scatters[rule], first_cell).collect()
    }

    /// Nothing if the rule is sure to put no instance there.
    fn entry(&self, patch: Patch) -> Option<IndexEntry> {
        let scatter = &self.scatters[patch.rule];
        let area = scatter.area_of(patch.first_cell, 1 << patch.power);
        let [low, high] = self.landscape.as_ref()?.heights_in(area)?;
        let [least, greatest] = scatter.rule.elevation.map(f64::from);
        let has_any = patch.first_cell.cmplt(scatter.cells).all() && low <= greatest && least <= high;
        has_any.then(|| IndexEntry {
            area,
            block: Block { offset: patch.offset(), ..Block::default() },
            instances: if patch.power == 0 { scatter.candidates } else { 0 },
            models: vec![scatter.rule.model as u32],
            heights: Some([low.max(least), high.min(greatest)]),
        })
    }
}

/// Those of one of a rule's cells.
pub(super) fn records(scatter: &Scatter, cell: UVec2) -> impl Iterator<Item = InstanceRecord> {
    let model = scatter.rule.model as u32;
    scatter.instances(cell).map(move |Scattered { id, transform }| InstanceRecord { model, id, transform })
}
