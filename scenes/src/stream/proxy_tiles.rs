//! The far field as a tree of tiles, each of which has the proxies of one square.

use std::sync::Arc;

use gleaner_assets::{Cause, Cooker, FarLook};
use gleaner_world::{ProxyBlock, ProxySet, World, WorldError};
use rayon::prelude::*;

use super::refiner::{Stage, TileKind};
use crate::area::Area;
use crate::catalog::{Catalog, PROXY_PIXELS};
use crate::error::LoadError;
use crate::hierarchy::{Refinement, TileFacts};
use crate::proxy::{FINEST_STORED_LEVEL, Square, into_blocks};

/// The root's. Its children are the squares that the origin may cut the scene into.
const ROOT_KEY: u64 = u64::MAX;
/// The coarsest squares are as wide as the scene, and so their cells are this many levels finer than that.
const LEVELS_IN_A_SQUARE: i32 = 5;

pub(super) struct ProxyTiles {
    catalog: Arc<Catalog>,
    /// Of the models that merge.
    pub looks: Vec<Arc<FarLook>>,
    finest_level: i32,
}

impl ProxyTiles {
    /// It bakes the looks and sums up the listed instances, and so belongs in a job.
    pub fn prepare(catalog: Arc<Catalog>, cooker: &Cooker) -> Result<Self, LoadError> {
        let merged = Vec::from_iter(catalog.merging.iter());
        let looks = merged.par_iter().map(|&(model, merged)| catalog.far_look(model, merged, cooker).map(Arc::new));
        let (looks, _) = rayon::join(|| looks.collect::<Result<_, _>>(), || catalog.pyramid());
        let finest_level = merged.iter().map(|(_, merged)| merged.finest_level).min().unwrap_or(FINEST_STORED_LEVEL);
        Ok(Self { looks: looks?, finest_level, catalog })
    }

    /// Nothing if the square lies outside the scene.
    fn facts(&self, square: Square) -> Option<TileFacts> {
        let whole = self.catalog.manifest.bounds;
        let area = Some(square.area()).filter(|area| area.touches(Area::under(whole)))?;
        let on_ground = self.catalog.generated.landscape.as_ref().and_then(|landscape| landscape.heights_in(area));
        Some(TileFacts {
            key: square.key(),
            bounds: area.between(on_ground.unwrap_or(whole.map(|corner| corner.y))),
            error: if square.level > self.finest_level { square.cell_metres() / PROXY_PIXELS } else { 0.0 },
            refinement: Refinement::Replace,
            has_content: true,
        })
    }
}

impl TileKind for ProxyTiles {
    type Loaded = Vec<ProxyBlock>;
    type Resident = ProxySet;

    const RIPENING_FRAMES: u32 = 0;

    fn root(&self) -> TileFacts {
        let bounds = self.catalog.manifest.bounds;
        TileFacts { key: ROOT_KEY, bounds, error: f64::INFINITY, refinement: Refinement::Replace, has_content: false }
    }

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>, Cause> {
        let whole = Area::under(self.catalog.manifest.bounds);
        let squares = match tile.key {
            ROOT_KEY => {
                let level = (Square::level_of_whole(whole) - LEVELS_IN_A_SQUARE).max(self.finest_level);
                Square::over(level, whole).collect()
            }
            key => Square::of_key(key).quarters().to_vec(),
        };
        Ok(squares.into_iter().filter_map(|square| self.facts(square)).collect())
    }

    fn load(&self, tile: &TileFacts) -> Result<Vec<ProxyBlock>, Cause> {
        let clouds = self.catalog.clouds(Square::of_key(tile.key));
        let clouds = clouds.map_err(|cause| cause.within(self.catalog.path.display()))?;
        let look_of = |model: u32| {
            let index = self.catalog.merging.get(model).expect("only models that merge have clouds").look;
            (index, &self.looks[index as usize].record)
        };
        Ok(into_blocks(&clouds, look_of))
    }

    fn bytes(blocks: &Vec<ProxyBlock>) -> u64 {
        size_of_val(&blocks[..]) as u64
    }

    fn add(blocks: Vec<ProxyBlock>, stage: &mut Stage) -> Result<ProxySet, WorldError> {
        Ok(stage.world.far_field_mut().add(&blocks))
    }

    fn show(set: &mut ProxySet, is_shown: bool, world: &mut World) -> Result<(), WorldError> {
        world.far_field_mut().show(set, is_shown);
        Ok(())
    }

    fn remove(set: ProxySet, world: &mut World) {
        world.far_field_mut().remove(set);
    }
}
