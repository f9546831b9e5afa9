//! Sums up all that a scene has in a square, for its proxies: listed instances, their tiles, and scatter rules.

use std::collections::hash_map::Entry;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use gleaner_assets::Cause;
use rustc_hash::{FxHashMap, FxHashSet};

use super::generated;
use super::index::IndexEntry;
use super::parcels::InstanceRecord;
use super::tiles::Tile;
use super::whole::Catalog;
use crate::area::Area;
use crate::landscape::Scatter;
use crate::proxy::{Bins, Cloud, FINEST_STORED_LEVEL, HeldPyramid, Pyramid, Square};

impl Catalog {
    /// A cloud for each model in each of the square's cells. Parcels that are damaged count as empty.
    pub(crate) fn clouds(&self, square: Square) -> Result<Vec<Cloud>, Cause> {
        let mut bins = Bins::new(square);
        let mut add = |cloud: Cloud| {
            if let Some(merged) = self.merging.get(cloud.model).filter(|_| square.area().holds(cloud.mean.xz())) {
                bins.add(&cloud, merged.finest_level);
            }
        };
        let is_stored = square.level >= FINEST_STORED_LEVEL;
        if is_stored {
            self.add_stored(square, &mut add)?;
        } else {
            self.add_listed(square.area(), &mut add)?;
        }
        for scatter in &self.generated.scatters {
            self.add_scattered(scatter, square, &mut add);
        }
        let mut clouds = bins.into_clouds();
        if is_stored {
            self.take_out_edits(square, &mut clouds);
        }
        Ok(clouds)
    }

    /// Of one tile. It takes a pass over all of that, unless the source has it.
    pub(crate) fn pyramid(&self) -> &dyn Pyramid {
        self.source.pyramid().unwrap_or_else(|| self.held_pyramid.get_or_init(|| self.build_pyramid()))
    }

    fn build_pyramid(&self) -> HeldPyramid {
        let mut pyramid = HeldPyramid::new(Square::level_of_whole(self.listed_area).max(FINEST_STORED_LEVEL));
        // Streaming warns of what is damaged.
        _ = self.walk(|entry| {
            let records = self.source.parcel(&entry).into_iter().flatten();
            records.filter_map(|record| self.cloud_of(&record)).for_each(|cloud| pyramid.add(&cloud));
            Ok(())
        });
        pyramid.finished()
    }

    /// Nothing if its model does not merge.
    pub(crate) fn cloud_of(&self, &InstanceRecord { model, transform, .. }: &InstanceRecord) -> Option<Cloud> {
        let scale = (transform.scale.abs() / self.merging.get(model)?.typical.scale).as_dvec3();
        let center = transform.rotation.normalize() * (self.manifest.models[model as usize].center * transform.scale);
        Some(Cloud::single(model, transform.position + center.with_y(0.0).as_dvec3(), scale.dot(scale.yzx()) / 3.0))
    }

    /// The first and the last of the tiles that may reach into an area.
    fn tiles_over(&self, area: Area) -> Option<[Tile; 2]> {
        let own = self.listed_area.shifted(self.tiling.offset(Tile::ZERO));
        let step = self.tiling.size.max(DVec2::splat(1e-9));
        let first = ((area.min - own.max) / step).ceil().max(DVec2::ZERO);
        let last = ((area.max - own.min) / step).floor().min(self.tiling.last().as_dvec2());
        first.cmple(last).all().then(|| [first.as_uvec2(), last.as_uvec2()])
    }

    /// From the instances themselves.
    fn add_listed(&self, area: Area, add: &mut dyn FnMut(Cloud)) -> Result<(), Cause> {
        let Some([first, last]) = self.tiles_over(area) else { return Ok(()) };
        let may_merge = |entry: &IndexEntry| entry.models.iter().any(|&model| self.merging.get(model).is_some());
        for tile in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| Tile::new(x, z))) {
            let within_tile = area.shifted(-self.tiling.offset(tile));
            let mut opened = FxHashSet::default();
            let mut stack = vec![self.source.root()];
            while let Some(entry) = stack.pop() {
                if !entry.area.touches(within_tile) || !opened.insert(entry.block.offset) {
                    continue;
                } else if entry.is_page() {
                    stack.extend(self.source.page(&entry)?);
                } else if may_merge(&entry) {
                    let records = self.unsorted_parcel(tile, &entry).into_iter().flatten();
                    records.filter_map(|record| self.cloud_of(&record)).for_each(&mut *add);
                }
            }
        }
        Ok(())
    }

    /// From the pyramid. Where a cell is wider than a tile, blocks of tiles are summed up at once.
    fn add_stored(&self, square: Square, add: &mut dyn FnMut(Cloud)) -> Result<(), Cause> {
        let pyramid = self.pyramid();
        let level = square.level.min(pyramid.top_level());
        let block_side = 1 << (square.level - level);
        let Some(range) = self.tiles_over(square.area()) else { return Ok(()) };
        let [first, last] = range.map(|tile| tile / block_side);
        let mut read: FxHashMap<Square, Vec<Cloud>> = FxHashMap::default();
        for corner in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| Tile::new(x, z) * block_side)) {
            let copies = (self.tiling.per_side - corner).min(UVec2::splat(block_side));
            let mut needed = self.listed_area;
            if block_side == 1 {
                let within_tile = square.area().shifted(-self.tiling.offset(corner));
                needed = Area { min: needed.min.max(within_tile.min), max: needed.max.min(within_tile.max) };
            }
            for stored in Square::over(level, needed) {
                let clouds = match read.entry(stored) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unread) => unread.insert(pyramid.clouds(stored)?),
                };
                for cloud in clouds.iter().map(|cloud| cloud.repeated(copies, self.tiling.size)) {
                    add(Cloud { mean: cloud.mean + self.tiling.translation(corner), ..cloud });
                }
            }
        }
        Ok(())
    }

    /// What the rule gives on average. In a cell of the rule's that has been edited, it is what is really there.
    fn add_scattered(&self, scatter: &Scatter, square: Square, add: &mut dyn FnMut(Cloud)) {
        let Some(merged) = self.merging.get(scatter.rule.model as u32) else { return };
        let area = square.area();
        let first_cell = scatter.area_of(scatter.cell_at(area.min), 1);
        let around = first_cell.union(scatter.area_of(scatter.cell_at(area.max), 1));
        let edits = self.edits.within(around).into_iter().filter(|old| old.model as usize == scatter.rule.model);
        let edited: FxHashSet<UVec2> = edits.map(|old| scatter.cell_at(old.transform.position.xz())).collect();
        for &cell in &edited {
            let mut records = generated::records(scatter, cell).collect();
            self.edits.apply(&mut records);
            records.iter().filter_map(|record| self.cloud_of(record)).for_each(&mut *add);
        }

        let scale = merged.typical.scale.as_dvec3();
        let weight = 3.0 * scatter.mean_squared_scale() / scale.dot(scale.yzx());
        let is_edited = |place: DVec2| !edited.is_empty() && edited.contains(&scatter.cell_at(place));
        let side = 2f64.powi(square.level_for(merged.finest_level));
        let count = ((area.max.x - area.min.x) / side) as u32;
        for index in 0..count * count {
            let min = area.min + UVec2::new(index % count, index / count).as_dvec2() * side;
            scatter.expected_cloud(Area { min, max: min + side }, weight, is_edited).map(&mut *add);
        }
    }

    /// The pyramid knows of no edit. So each listed instance that is gone thins the nearest cloud of its model.
    fn take_out_edits(&self, square: Square, clouds: &mut Vec<Cloud>) {
        let listed = self.edits.within(square.area()).into_iter().filter(|old| old.id <= self.listed_instances());
        for gone in listed.filter_map(|old| self.cloud_of(&old)) {
            let first = clouds.partition_point(|cloud| cloud.model < gone.model);
            let own = clouds[first..].iter_mut().take_while(|cloud| cloud.model == gone.model);
            let distance = |mean: DVec3| mean.distance_squared(gone.mean).to_bits();
            if let Some(nearest) = own.filter(|cloud| cloud.weight > 0.0).min_by_key(|cloud| distance(cloud.mean)) {
                nearest.weight -= gone.weight;
            }
        }
        clouds.retain(|cloud| cloud.weight > 1e-6);
    }
}
