//! Joins tiles that lie on one grid.

use glam::{DVec2, I64Vec2};
use gleaner_assets::Cause;

use super::grid::{Georeference, Raster, check_size};

/// How far a tile's cells may be from those of the grid, as a share of a cell.
const TOLERANCE: f64 = 0.05;

/// Tiles on the grid of the first of them.
pub(crate) struct Mosaic {
    tiles: Vec<Tile>,
    /// The least column and row of any tile.
    start: I64Vec2,
    /// One beyond the greatest.
    end: I64Vec2,
}

struct Tile {
    raster: Raster<f32>,
    /// The column and the row of its first cell.
    start: I64Vec2,
}

impl Mosaic {
    pub fn new(first: Raster<f32>) -> Self {
        let start = I64Vec2::ZERO;
        Self { start, end: first.size.as_i64vec2(), tiles: vec![Tile { raster: first, start }] }
    }

    pub fn add(&mut self, raster: Raster<f32>) -> Result<(), Cause> {
        let (Some(grid), Some(own)) = (&self.tiles[0].raster.georeference, &raster.georeference) else {
            return Err("tiles can be joined only if each says where it lies".into());
        };
        if let (Some(first), Some(own)) = (&grid.crs, &own.crs)
            && !first.agrees_with(own)
        {
            return Err(format!("it is in {own}, but the first tile is in {first}").into());
        }
        let drift = (own.step / grid.step - 1.0) * raster.size.as_dvec2();
        if drift.abs().max_element() > TOLERANCE {
            let sides = |tile: &Georeference| format!("{} × {}", tile.step.x, -tile.step.y);
            return Err(format!("its cells are {}, but the first tile's are {}", sides(own), sides(grid)).into());
        }
        let offset = (own.first - grid.first) / grid.step;
        let misfit = (offset - offset.round()).abs().max_element();
        if misfit > TOLERANCE {
            return Err(format!("its cells are shifted by {misfit:.2} of a cell from those of the first tile").into());
        }
        let far = DVec2::splat(u32::MAX.into());
        let start = offset.round().clamp(-far, far).as_i64vec2();
        self.start = self.start.min(start);
        self.end = self.end.max(start + raster.size.as_i64vec2());
        let size = (self.end - self.start).as_u64vec2();
        check_size(size.x, size.y).map_err(|cause| cause.within("with the tiles before it"))?;
        self.tiles.push(Tile { raster, start });
        Ok(())
    }

    /// Where tiles overlap, the first that has data counts. Where there is no tile, there is no data.
    pub fn join(mut self) -> Raster<f32> {
        if self.tiles.len() == 1 {
            return self.tiles.remove(0).raster;
        }
        let size = (self.end - self.start).as_uvec2();
        let mut georeference = self.tiles[0].raster.georeference.clone();
        if let Some(grid) = &mut georeference {
            grid.first += grid.step * self.start.as_dvec2();
        }
        let mut cells = vec![f32::NAN; size.element_product() as usize];
        for Tile { raster, start } in self.tiles {
            let corner = (start - self.start).as_uvec2();
            let rows = cells.chunks_exact_mut(size.x as usize).skip(corner.y as usize);
            for (row, tile_row) in rows.zip(raster.cells.chunks_exact(raster.size.x as usize)) {
                for (cell, &value) in row[corner.x as usize..].iter_mut().zip(tile_row) {
                    if cell.is_nan() {
                        *cell = value;
                    }
                }
            }
        }
        Raster { size, cells, georeference }
    }
}
