//! One tile, with all that it inherits from those above it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DAffine3;
use gleaner_assets::{Cause, limits};

use super::Result;
use super::files::{self, Files};
use super::format::{UpAxis, WrittenTile};
use super::implicit::{ImplicitTile, ImplicitTree};
use super::volume::Volume;
use crate::hierarchy::{Refinement, TileFacts};

/// Of tiles below the root, through all files.
const MOST_DEPTH: u64 = 256;

/// A tileset's file, as one tile has led to it.
#[derive(Debug)]
pub(super) struct Source {
    pub path: Arc<Path>,
    /// With links resolved.
    pub real_path: PathBuf,
    pub up_axis: UpAxis,
    /// The one that names it.
    pub parent: Option<Arc<Source>>,
}

/// What a tile takes from its parent.
#[derive(Clone, Debug)]
pub(super) struct Heritage {
    pub source: Arc<Source>,
    /// To the first tileset's axes.
    pub transform: DAffine3,
    pub refinement: Refinement,
    pub depth: u64,
    /// Whether there is a hole if it draws nothing: it is the root, or it takes the place of something.
    pub must_draw: bool,
}

/// How a tile is given, and so how its children are.
#[derive(Debug)]
pub(super) enum Form {
    Written(Arc<WrittenTile>),
    Implicit(ImplicitTile),
}

#[derive(Debug)]
pub(super) struct Tile {
    pub facts: TileFacts,
    pub form: Form,
    /// For its children. The source and the transform are its own too.
    pub heritage: Heritage,
    /// The URIs of what it draws.
    pub contents: Vec<String>,
    /// The URIs of the tilesets whose roots are its children.
    pub links: Vec<String>,
}

impl Tile {
    /// One with implicit tiling becomes the root of that, whose subtree is then read.
    pub fn written(
        key: u64,
        written: &Arc<WrittenTile>,
        mut heritage: Heritage,
        tileset_to_world: DAffine3,
        files: &Files,
    ) -> Result<Self> {
        heritage.transform *= written.transform();
        heritage.refinement = written.refinement().unwrap_or(heritage.refinement);
        let form = match &written.implicit_tiling {
            None => Form::Written(written.clone()),
            Some(tiling) => {
                let tree = ImplicitTree {
                    tiling: tiling.clone(),
                    file: heritage.source.path.clone(),
                    contents: written.uris().map(String::from).collect(),
                    volume: Volume::of(&written.bounding_volume)?,
                    error: written.geometric_error,
                };
                Form::Implicit(tree.root(files)?)
            }
        };
        Self::new(key, form, heritage, tileset_to_world)
    }

    /// `heritage` has the tile's own transform and refinement already.
    pub fn new(key: u64, form: Form, mut heritage: Heritage, tileset_to_world: DAffine3) -> Result<Self> {
        limits::check(heritage.depth, MOST_DEPTH, "levels of tiles or more")?;
        let bounds = form.volume()?.bounds(heritage.transform, tileset_to_world);
        if !bounds.iter().all(|corner| limits::is_within_reach(corner.as_vec3())) {
            return Err(Cause::too_large("a tile's volume reaches beyond a billion"));
        }
        let is_link = |uri: &String| files::without_query(uri).to_ascii_lowercase().ends_with(".json");
        let (links, contents): (Vec<String>, Vec<String>) = form.uris().into_iter().partition(is_link);
        let has_content = !contents.is_empty();

        let axes = heritage.transform.matrix3;
        let own_error = form.error() * [0, 1, 2].map(|axis| axes.col(axis).length()).into_iter().fold(0.0, f64::max);
        let error = if !links.is_empty() {
            f64::INFINITY
        } else if !form.has_children() {
            0.0
        } else if !has_content && (heritage.must_draw || own_error <= 0.0) {
            f64::INFINITY
        } else {
            own_error.max(0.0)
        };
        // A tileset among its contents is drawn with the others.
        let refinement = if has_content && !links.is_empty() { Refinement::Add } else { heritage.refinement };

        heritage.depth += 1;
        if has_content {
            heritage.must_draw = refinement == Refinement::Replace;
        }
        Ok(Self { facts: TileFacts { key, bounds, error, refinement, has_content }, form, heritage, contents, links })
    }

    /// The file that one of its URIs names.
    pub fn locate(&self, uri: &str) -> Result<PathBuf> {
        let source = &self.heritage.source.path;
        files::locate(source, uri).map_err(|cause| cause.within(source.display()))
    }
}

impl Form {
    fn volume(&self) -> Result<Volume> {
        match self {
            Self::Written(tile) => Volume::of(&tile.bounding_volume),
            Self::Implicit(tile) => Ok(tile.volume()),
        }
    }

    fn error(&self) -> f64 {
        match self {
            Self::Written(tile) => tile.geometric_error,
            Self::Implicit(tile) => tile.error(),
        }
    }

    fn uris(&self) -> Vec<String> {
        match self {
            Self::Written(tile) => tile.uris().map(String::from).collect(),
            Self::Implicit(tile) => tile.uris(),
        }
    }

    fn has_children(&self) -> bool {
        match self {
            Self::Written(tile) => !tile.children.is_empty(),
            Self::Implicit(tile) => tile.corners().next().is_some(),
        }
    }
}
