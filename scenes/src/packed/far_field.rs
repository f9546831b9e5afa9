//! A packed world's far field: the looks of the models that merge, and the coarse levels of their clouds.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DMat3, DVec3, Vec3, Vec3Swizzles};
use gleaner_assets::store::{Reader, put};
use gleaner_assets::{Cause, Cooker, FarLook};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Blocks, put_block, take_block};
use super::contents::StoredFarField;
use super::output::Output;
use crate::area::Area;
use crate::catalog::{Block, Catalog};
use crate::error::LoadError;
use crate::options::Progress;
use crate::proxy::{Cloud, FINEST_STORED_LEVEL, Pyramid, Square};

/// Squares that are summed up at a time, on all cores.
const BATCH: usize = 64;

/// `occupied` are the squares of the finest stored level in which something merges.
pub(super) fn write(
    catalog: &Catalog,
    cooker: &Cooker,
    occupied: FxHashSet<Square>,
    output: &mut Output,
    progress: &mut dyn FnMut(Progress),
) -> Result<StoredFarField, LoadError> {
    let mut looks = BTreeMap::new();
    for (model, merged) in catalog.merging.iter() {
        looks.insert(model, output.block(&catalog.far_look(model, merged, cooker)?.encode())?);
    }
    let top_level = Square::level_of_whole(Area::under(catalog.manifest.bounds)).max(FINEST_STORED_LEVEL);
    let mut squares = Vec::new();
    let mut level = occupied;
    for _ in FINEST_STORED_LEVEL..=top_level {
        squares.extend(&level);
        level = level.into_iter().map(Square::parent).collect();
    }
    squares.sort_unstable_by_key(|square: &Square| square.key());

    // It is made before the threads need it.
    catalog.pyramid();
    let mut list = Vec::new();
    for (index, batch) in squares.chunks(BATCH).enumerate() {
        let encoded = batch.par_iter().map(|&square| Ok(encode(square, &catalog.clouds(square)?)));
        let encoded: Vec<Vec<u8>> = encoded.collect::<Result<_, Cause>>().map_err(|cause| catalog.error(cause))?;
        for (square, bytes) in batch.iter().zip(encoded) {
            put(&mut list, square.key());
            put_block(&mut list, output.block(&bytes)?);
        }
        progress(Progress { stage: "merging", done: index * BATCH + batch.len(), total: squares.len() });
    }
    Ok(StoredFarField { looks, top_level, squares: output.block(&list)? })
}

fn corner_of(square: Square) -> DVec3 {
    square.area().min.extend(0.0).xzy()
}

fn encode(square: Square, clouds: &[Cloud]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &Cloud { model, weight, scale, mean, covariance: DMat3 { x_axis, y_axis, z_axis } } in clouds {
        put(&mut bytes, model);
        put(&mut bytes, [weight as f32, scale as f32]);
        put(&mut bytes, (mean - corner_of(square)).as_vec3());
        put(&mut bytes, [x_axis.x, y_axis.y, z_axis.z, x_axis.y, y_axis.z, z_axis.x].map(|value| value as f32));
    }
    bytes
}

fn decode(square: Square, bytes: &[u8], model_count: usize) -> Result<Vec<Cloud>, Cause> {
    let mut rest = Reader(bytes);
    let mut clouds = Vec::new();
    while !rest.0.is_empty() {
        let model: u32 = rest.take()?;
        let [weight, scale] = rest.take::<[f32; 2]>()?.map(f64::from);
        let mean = corner_of(square) + rest.take::<Vec3>()?.as_dvec3();
        let [xx, yy, zz, xy, yz, zx] = rest.take::<[f32; 6]>()?.map(f64::from);
        let covariance = DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
        let is_sound = [weight, scale].iter().all(|size| (0.0..1e30).contains(size)) && covariance.is_finite();
        if !(is_sound && mean.abs().cmplt(DVec3::splat(1e10)).all() && (model as usize) < model_count) {
            return Err("a cloud is out of range".into());
        }
        clouds.push(Cloud { model, weight, scale, mean, covariance });
    }
    Ok(clouds)
}

/// That of an open file.
pub(super) struct PackedFarField {
    blocks: Blocks,
    stored: StoredFarField,
    model_count: usize,
    /// By their keys. They are read when they are first needed.
    squares: OnceLock<Result<FxHashMap<u64, Block>, Cause>>,
}

impl PackedFarField {
    pub fn new(blocks: Blocks, stored: StoredFarField, model_count: usize) -> Self {
        Self { blocks, stored, model_count, squares: OnceLock::new() }
    }

    pub fn look(&self, model: usize) -> Result<Option<FarLook>, Cause> {
        let block = self.stored.looks.get(&(model as u32));
        block.map(|&block| self.blocks.decode("its far look", block, FarLook::decode)).transpose()
    }

    fn read_squares(&self) -> Result<FxHashMap<u64, Block>, Cause> {
        self.blocks.decode("the far field", self.stored.squares, |bytes| {
            let mut rest = Reader(bytes);
            let mut squares = FxHashMap::default();
            while !rest.0.is_empty() {
                squares.insert(rest.take()?, take_block(&mut rest)?);
            }
            Ok(squares)
        })
    }
}

impl Pyramid for PackedFarField {
    fn top_level(&self) -> i32 {
        self.stored.top_level
    }

    fn clouds(&self, square: Square) -> Result<Vec<Cloud>, Cause> {
        let squares = self.squares.get_or_init(|| self.read_squares()).as_ref().map_err(Cause::clone)?;
        let Some(&block) = squares.get(&square.key()) else { return Ok(Vec::new()) };
        self.blocks.decode("the far field", block, |bytes| decode(square, bytes, self.model_count))
    }
}
