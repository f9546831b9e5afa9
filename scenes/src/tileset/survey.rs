//! Measures a tileset when it is opened: all of a small one, and only the first tiles of a large one.

use std::collections::VecDeque;

use glam::DVec3;
use gleaner_assets::{Bounds, Cause};
use rayon::prelude::*;

use super::files;
use super::tree::Tileset;
use crate::hierarchy::{Hierarchy, Refinement, TileContent, TileFacts, TileMesh};

/// A tileset is small if it has no more than all of these.
const MOST_TILES: usize = 8192;
const MOST_CONTENTS: usize = 512;
const MOST_BYTES: u64 = 64 << 20;
const MOST_INSTANCES: u64 = 2_000_000;
/// Tiles whose content is read at one time. A large tileset has only the first so many read.
const BATCH: usize = 8;
/// After so many corners of triangles, a copy's box stands for it in the bounds.
const MOST_CORNERS: u64 = 100_000_000;

/// What a walk through a tileset has found.
#[derive(Default)]
pub(super) struct Survey {
    /// Of the tiles that count. These are those of full detail if the tileset is small, and else all that were read.
    pub bounds: Option<[DVec3; 2]>,
    pub instances: u64,
    pub triangles: u64,
    /// Whether each tile was read.
    pub is_whole: bool,
    /// Whether any that was read has a triangle.
    pub has_drawn: bool,
    /// Why tiles could not be read.
    pub faults: Vec<Cause>,
    pub warnings: Vec<String>,
}

/// A tile that has content.
struct Filled {
    facts: TileFacts,
    /// Whether it is drawn when every tile is refined.
    is_in_full_detail: bool,
}

impl Survey {
    pub fn of(tileset: &Tileset) -> Self {
        let mut survey = Self { is_whole: true, ..Self::default() };
        let mut filled = survey.walk(tileset);
        if !survey.is_whole {
            filled.truncate(BATCH);
            filled.iter_mut().for_each(|tile| tile.is_in_full_detail = true);
        }
        let mut corners_left = MOST_CORNERS;
        for batch in filled.chunks(BATCH) {
            // A glTF file can lead to further files, and to many copies, that the walk could not see.
            if tileset.files.recorded_bytes() > MOST_BYTES || survey.instances > MOST_INSTANCES {
                survey.is_whole = false;
                break;
            }
            let contents: Vec<_> = batch.par_iter().map(|tile| tileset.content(&tile.facts)).collect();
            for (tile, content) in batch.iter().zip(contents) {
                match content {
                    Ok(content) => survey.add(content, tile.is_in_full_detail, &mut corners_left),
                    Err(fault) => survey.add_fault(fault),
                }
            }
        }
        survey
    }

    /// The tiles that have content, breadth first, for as long as the tileset is small. It reads none of that content.
    fn walk(&mut self, tileset: &Tileset) -> Vec<Filled> {
        let mut queue = VecDeque::from([tileset.root()]);
        let mut filled = Vec::new();
        let mut tiles = 0;
        let mut contents = 0;
        let mut bytes = 0;
        while let Some(facts) = queue.pop_front() {
            let Ok(tile) = tileset.tile(&facts) else { continue };
            let size_of = |uris: &[String]| -> u64 {
                uris.iter().flat_map(|uri| tile.locate(uri)).map(|path| files::size_of_file(&path)).sum()
            };
            tiles += 1;
            contents += tile.contents.len();
            bytes += size_of(&tile.contents);
            let all_bytes = bytes + size_of(&tile.links) + tileset.files.recorded_bytes();
            if tiles + queue.len() > MOST_TILES || contents > MOST_CONTENTS || all_bytes > MOST_BYTES {
                self.is_whole = false;
                break;
            }
            let children = tileset.children(&facts).map_err(|fault| self.add_fault(fault)).unwrap_or_default();
            if facts.has_content {
                let is_in_full_detail = children.is_empty() || facts.refinement == Refinement::Add;
                filled.push(Filled { facts, is_in_full_detail });
            }
            queue.extend(children);
        }
        filled
    }

    fn add_fault(&mut self, fault: Cause) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn add(&mut self, TileContent { meshes, warnings }: TileContent, counts: bool, corners_left: &mut u64) {
        self.has_drawn |= !meshes.is_empty();
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        for mesh in meshes.iter().filter(|_| counts) {
            self.instances += mesh.copies.len() as u64;
            self.triangles += mesh.copies.len() as u64 * mesh.mesh.triangle_count();
            self.widen_bounds(mesh, corners_left);
        }
    }

    fn widen_bounds(&mut self, TileMesh { mesh, copies, .. }: &TileMesh, corners_left: &mut u64) {
        let own = Bounds::of(mesh.positions());
        let [mut min, mut max] = self.bounds.unwrap_or([DVec3::INFINITY, DVec3::NEG_INFINITY]);
        for copy in copies {
            let matrix = copy.transform.matrix();
            let center = matrix.transform_point3(own.center().as_dvec3());
            let reach = matrix.matrix3.abs() * own.half_size().as_dvec3();
            if (center - reach).cmpge(min).all() && (center + reach).cmple(max).all() {
                continue;
            }
            let mut include = |point: DVec3| {
                min = min.min(point);
                max = max.max(point);
            };
            if *corners_left == 0 {
                include(center - reach);
                include(center + reach);
            } else {
                mesh.positions().for_each(|position| include(matrix.transform_point3(position.as_dvec3())));
                *corners_left = corners_left.saturating_sub(3 * mesh.triangle_count());
            }
        }
        self.bounds = Some([min, max]);
    }
}
