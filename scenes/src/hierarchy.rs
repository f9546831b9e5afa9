//! Content that comes in tiles, each of which is refined by others: a terrain, or a tileset.

use std::sync::Arc;

use glam::DVec3;
use gleaner_assets::{Cause, Mesh};
use gleaner_world::Transform;

/// What a tile's children do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refinement {
    /// They are drawn in its place.
    Replace,
    /// They are drawn besides it.
    Add,
}

/// What is known of a tile without loading it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileFacts {
    /// No other tile of its hierarchy has this one.
    pub key: u64,
    /// The lowest and the highest corner of a box in the world that holds it and all below it.
    pub bounds: [DVec3; 2],
    /// In metres. Its children are needed wherever this would show. It is infinite if they always are.
    pub error: f64,
    pub refinement: Refinement,
    pub has_content: bool,
}

/// One of a tile's meshes, and where its copies stand.
#[derive(Clone, Debug)]
pub(crate) struct TileMesh {
    /// The index of the scene's model that it counts as, for its name, its families and hiding.
    pub model: usize,
    pub mesh: Arc<Mesh>,
    pub copies: Vec<TileCopy>,
}

/// One instance of a tile's mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileCopy {
    /// It is the same whenever the tile is loaded, and never 0.
    pub id: u32,
    /// In the world.
    pub transform: Transform,
}

/// What a tile draws.
#[derive(Clone, Debug, Default)]
pub(crate) struct TileContent {
    pub meshes: Vec<TileMesh>,
    /// What is not drawn as authored, and why. Each names its file.
    pub warnings: Vec<String>,
}

/// A tree of tiles. Only jobs call it, so it may read files. Each error names the file that it is about.
pub(crate) trait Hierarchy: std::fmt::Debug + Send + Sync {
    fn root(&self) -> TileFacts;

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>, Cause>;

    fn content(&self, tile: &TileFacts) -> Result<TileContent, Cause>;

    /// Whether its levels follow each other so closely, and its errors are so exact, that a tile is drawn just as it
    /// is. Any other's tiles are simplified like models.
    fn is_simplified(&self) -> bool {
        false
    }
}
