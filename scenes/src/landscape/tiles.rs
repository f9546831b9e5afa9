//! A terrain as a quadtree of tiles.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, Vec3};
use gleaner_assets::{Cause, Material, TextureMap, TextureRole, Wrap};
use gleaner_geo::{Drape, Heightfield};
use gleaner_world::Transform;

use super::errors::{Reliefs, TILE_SQUARES};
use super::parts::Terrain;
use super::tile_mesh::{self, Window};
use crate::area::Area;
use crate::hierarchy::{Hierarchy, Refinement, TileContent, TileCopy, TileFacts, TileMesh};

/// Along a side of a tile's part of the drape, at most.
const DRAPE_TEXELS: u32 = 256;
/// A texel of the drape counts as an error of this share of its side.
const TEXEL_ERROR: f64 = 0.6;
/// An error of more than this share of the terrain's height would show in a depth picture from above, however far that
/// is taken from. Such a tile is refined until its squares are one pixel wide.
const COARSEST_SHARE: f64 = 0.0075;
const COORDINATE_BITS: u32 = 28;

/// A tile. One that spans fewer than 32 squares has no more detail than its parent, but a sharper part of the drape.
#[derive(Clone, Copy)]
struct Tile {
    /// It spans two to the power of this many of the heightfield's squares.
    power: u32,
    place: UVec2,
}

#[derive(Debug)]
pub(crate) struct TerrainTiles {
    field: Arc<Heightfield>,
    terrain: Terrain,
    id: u32,
    reliefs: Reliefs,
}

impl Tile {
    fn key(self) -> u64 {
        u64::from(self.power) << (2 * COORDINATE_BITS)
            | u64::from(self.place.x) << COORDINATE_BITS
            | u64::from(self.place.y)
    }

    fn of_key(key: u64) -> Self {
        let coordinate = |bits: u64| bits as u32 & ((1 << COORDINATE_BITS) - 1);
        let place = UVec2::new(coordinate(key >> COORDINATE_BITS), coordinate(key));
        Self { power: (key >> (2 * COORDINATE_BITS)) as u32, place }
    }

    /// That of its triangles.
    fn level(self) -> u32 {
        self.power.saturating_sub(TILE_SQUARES.ilog2())
    }
}

impl TerrainTiles {
    /// Every tile has the `id`.
    pub fn new(field: Arc<Heightfield>, terrain: Terrain, id: u32) -> Self {
        Self { reliefs: Reliefs::of(&field), field, terrain, id }
    }

    fn window(&self, tile: Tile) -> Window {
        let first = tile.place << tile.power;
        Window { first, last: (first + (1 << tile.power)).min(self.field.size() - 1), stride: 1 << tile.level() }
    }

    fn area(&self, window: Window) -> Area {
        Area { min: self.field.place_of(window.first), max: self.field.place_of(window.last) }
    }

    /// Nothing if the tile has no ground.
    fn facts(&self, tile: Tile) -> Option<TileFacts> {
        let window = self.window(tile);
        let relief = self.reliefs.get(tile.level(), window.first / (TILE_SQUARES << tile.level()));
        if window.first.cmpge(window.last).any() || relief.heights[0] > relief.heights[1] {
            return None;
        }
        let area = self.area(window);
        let [lowest, highest] = self.field.range().map(f64::from);
        let mut error = f64::from(relief.error);
        if error > COARSEST_SHARE * (highest - lowest) {
            error = error.max(f64::from(window.stride) * self.field.cell_size().max_element());
        }
        let texel_metres = (area.max - area.min).max_element() / f64::from(DRAPE_TEXELS - 1);
        if tile.power > 0 && self.terrain.drape.as_ref().is_some_and(|drape| texel_metres > drape.texel_metres()) {
            error = error.max(TEXEL_ERROR * texel_metres);
        }
        let bounds = area.between(relief.heights.map(f64::from));
        Some(TileFacts { key: tile.key(), bounds, error, refinement: Refinement::Replace, has_content: true })
    }

    fn material(&self, area: Area) -> Result<Material, Cause> {
        let mut material = Material::colored(Vec3::ONE);
        material.roughness = 1.0;
        material.is_ground = true;
        if let Some(drape) = &self.terrain.drape {
            material.set_texture(TextureRole::BaseColor, &part_of(drape, area)?);
        }
        Ok(material)
    }
}

/// Its outermost texels lie on the area's edges, so that neighbours agree there.
fn part_of(drape: &Drape, area: Area) -> Result<TextureMap, Cause> {
    let own_texels = (area.max - area.min).max_element() / drape.texel_metres();
    let side = ((2.0 * own_texels).clamp(4.0, DRAPE_TEXELS.into()) as u32).next_power_of_two();
    let texels = drape.resample([area.min, area.max], side);
    let mut map = TextureMap::from_rgba(side, side, texels).map_err(Cause::malformed)?;
    let texel = Vec2::splat(1.0 / side as f32);
    map.transform = Affine2::from_scale_angle_translation(1.0 - texel, 0.0, texel / 2.0);
    map.wrap = [Wrap::Clamp; 2];
    Ok(map)
}

impl Hierarchy for TerrainTiles {
    fn root(&self) -> TileFacts {
        let tile = Tile { power: self.reliefs.top_level() + TILE_SQUARES.ilog2(), place: UVec2::ZERO };
        let nothing = TileFacts {
            key: tile.key(),
            bounds: Default::default(),
            error: 0.0,
            refinement: Refinement::Replace,
            has_content: false,
        };
        self.facts(tile).unwrap_or(nothing)
    }

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>, Cause> {
        if tile.error == 0.0 {
            return Ok(Vec::new());
        }
        let Tile { power, place } = Tile::of_key(tile.key);
        let quarter = |step: UVec2| self.facts(Tile { power: power - 1, place: place * 2 + step });
        Ok([UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].into_iter().filter_map(quarter).collect())
    }

    fn content(&self, tile: &TileFacts) -> Result<TileContent, Cause> {
        let window = self.window(Tile::of_key(tile.key));
        let origin = (tile.bounds[0] + tile.bounds[1]) / 2.0;
        let mesh = tile_mesh::build(&self.field, window, origin, &self.material(self.area(window))?);
        let copies = vec![TileCopy { id: self.id, transform: Transform::at(origin) }];
        let meshes = vec![TileMesh { model: self.terrain.model, mesh: mesh.into(), copies }];
        Ok(TileContent { meshes, warnings: Vec::new() })
    }

    fn is_simplified(&self) -> bool {
        true
    }
}
