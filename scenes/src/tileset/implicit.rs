//! Implicit tiling: a quadtree or an octree whose tiles are named by their coordinates.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, U64Vec3};
use gleaner_assets::limits;
use serde::Deserialize;

use super::Result;
use super::files::{self, Files};
use super::subtree::{Subtree, SubtreeShape};
use super::volume::Volume;

/// Of a whole tree.
const MOST_LEVELS: u64 = 48;
/// Of a place along a subtree's Z-order curve.
const MOST_INDEX_BITS: u64 = 60;

/// A tile's `implicitTiling`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tiling {
    subdivision_scheme: Scheme,
    subtree_levels: u32,
    available_levels: u32,
    subtrees: Template,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Scheme {
    Quadtree,
    Octree,
}

#[derive(Debug, Deserialize)]
struct Template {
    uri: String,
}

impl Tiling {
    /// How many a tile is halved along.
    fn axes(&self) -> u32 {
        match self.subdivision_scheme {
            Scheme::Quadtree => 2,
            Scheme::Octree => 3,
        }
    }

    fn tiles_at(&self, level: u32) -> u64 {
        1 << (self.axes() * level)
    }

    fn tiles_above(&self, level: u32) -> u64 {
        (self.tiles_at(level) - 1) / (self.tiles_at(1) - 1)
    }
}

/// What the tiles of one tree share.
#[derive(Debug)]
pub(super) struct ImplicitTree {
    pub tiling: Arc<Tiling>,
    /// The tileset's file, which URIs are relative to.
    pub file: Arc<Path>,
    /// Templates for the URIs of a tile's contents.
    pub contents: Vec<String>,
    /// The root's.
    pub volume: Volume,
    /// The root's.
    pub error: f64,
}

impl ImplicitTree {
    /// Reads the first subtree.
    pub fn root(self, files: &Files) -> Result<ImplicitTile> {
        let Tiling { subtree_levels, available_levels, .. } = *self.tiling;
        if subtree_levels == 0 || available_levels == 0 {
            return Err("its implicit tiling has no levels".into());
        }
        if matches!(self.volume, Volume::Sphere { .. }) {
            return Err("its implicit tiling cannot divide a sphere".into());
        }
        limits::check(available_levels.into(), MOST_LEVELS, "levels of implicit tiles")?;
        limits::check(subtree_levels.into(), MOST_INDEX_BITS / u64::from(self.tiling.axes()), "levels in a subtree")?;
        let address = Address { level: 0, cell: U64Vec3::ZERO };
        Ok(ImplicitTile { subtree: self.read_subtree(address, files)?, tree: Arc::new(self), address, index: 0 })
    }

    fn read_subtree(&self, root: Address, files: &Files) -> Result<Arc<Subtree>> {
        let tiling = &self.tiling;
        let shape = SubtreeShape {
            tiles: tiling.tiles_above(tiling.subtree_levels),
            child_subtrees: tiling.tiles_at(tiling.subtree_levels),
            contents: self.contents.len(),
        };
        let path = files::locate(&self.file, &root.fill_in(&tiling.subtrees.uri))?;
        let read_buffer = |uri: &str| files.read(&files::locate(&path, uri)?).map_err(|cause| cause.within(uri));
        let subtree = files.read(&path).and_then(|bytes| Subtree::parse(&bytes, shape, read_buffer));
        subtree.map(Arc::new).map_err(|cause| cause.within(path.display()))
    }
}

/// A tile's place in the whole tree.
#[derive(Clone, Copy, Debug)]
struct Address {
    level: u32,
    cell: U64Vec3,
}

impl Address {
    fn fill_in(self, template: &str) -> String {
        let values = [("{level}", self.level.into()), ("{x}", self.cell.x), ("{y}", self.cell.y), ("{z}", self.cell.z)];
        values.iter().fold(template.into(), |uri: String, (name, value)| uri.replace(name, &value.to_string()))
    }
}

#[derive(Debug)]
pub(super) struct ImplicitTile {
    tree: Arc<ImplicitTree>,
    /// The one that it is in.
    subtree: Arc<Subtree>,
    address: Address,
    /// Its place along the Z-order curve of its level of that subtree.
    index: u64,
}

impl ImplicitTile {
    pub fn error(&self) -> f64 {
        self.tree.error / self.cells_along_an_axis()
    }

    pub fn volume(&self) -> Volume {
        let share = 1.0 / self.cells_along_an_axis();
        let size = DVec3::new(share, share, if self.tree.tiling.axes() == 3 { share } else { 1.0 });
        let from = self.address.cell.as_dvec3() * size;
        self.tree.volume.part(from, from + size)
    }

    /// Those of the contents that it has.
    pub fn uris(&self) -> Vec<String> {
        let bit = self.tree.tiling.tiles_above(self.level_in_subtree()) + self.index;
        let present = self.tree.contents.iter().zip(&self.subtree.contents).filter(|(_, row)| row.has(bit));
        present.map(|(template, _)| self.address.fill_in(template)).collect()
    }

    /// The corners at which it has a child. Bits 0, 1 and 2 of one say which half of x, y and z it is in.
    pub fn corners(&self) -> impl Iterator<Item = u64> {
        let tiling = &self.tree.tiling;
        let has_level_below = self.address.level + 1 < tiling.available_levels;
        (0..tiling.tiles_at(1)).filter(move |&corner| {
            let index = self.index_of_child(corner);
            has_level_below
                && match self.is_last_in_subtree() {
                    true => self.subtree.child_subtrees.has(index),
                    false => self.subtree.tiles.has(tiling.tiles_above(self.level_in_subtree() + 1) + index),
                }
        })
    }

    /// It reads the child's subtree if that is another.
    pub fn child(&self, corner: u64, files: &Files) -> Result<Self> {
        let half = U64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let address = Address { level: self.address.level + 1, cell: self.address.cell * 2 + half };
        let tree = self.tree.clone();
        Ok(match self.is_last_in_subtree() {
            true => Self { subtree: tree.read_subtree(address, files)?, tree, address, index: 0 },
            false => Self { subtree: self.subtree.clone(), tree, address, index: self.index_of_child(corner) },
        })
    }

    fn cells_along_an_axis(&self) -> f64 {
        (1u64 << self.address.level) as f64
    }

    fn level_in_subtree(&self) -> u32 {
        self.address.level % self.tree.tiling.subtree_levels
    }

    fn is_last_in_subtree(&self) -> bool {
        self.level_in_subtree() + 1 == self.tree.tiling.subtree_levels
    }

    fn index_of_child(&self, corner: u64) -> u64 {
        self.index << self.tree.tiling.axes() | corner
    }
}
