//! A tileset as a hierarchy, whose files are read when their tiles are asked for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::DAffine3;
use gleaner_assets::{AllowedFolders, Cause, LoadErrorKind, limits};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Result;
use super::content::{ContentReader, Frame, PlacedMesh, SharedModels};
use super::files::{Files, lock};
use super::format::Document;
use super::ids::Ids;
use super::tile::{Form, Heritage, Source, Tile};
use super::volume::Volume;
use crate::hierarchy::{Hierarchy, Refinement, TileContent, TileCopy, TileFacts, TileMesh};

const ROOT_KEY: u64 = 0;
/// That have been asked for since the tileset was opened.
const MOST_TILES: u64 = 4_000_000;

pub(super) struct Tileset {
    pub files: Files,
    /// The scene's model that all meshes count as.
    model: usize,
    to_world: DAffine3,
    root: TileFacts,
    /// Each that has been met, by its key.
    tiles: Mutex<FxHashMap<u64, Arc<Tile>>>,
    /// The external tilesets that have been read, by their real paths.
    documents: Mutex<FxHashMap<PathBuf, Arc<Document>>>,
    shared_models: SharedModels,
    ids: Mutex<Ids>,
}

impl Tileset {
    /// Reads its own file, and the first subtree if its root is implicit. An error does not name that file.
    pub fn open(path: &Path, allowed_folders: &[PathBuf], model: usize) -> Result<Self> {
        let Document { asset, root, .. } = Document::parse(&limits::read(path, limits::FILE_BYTES)?)?;
        let files = Files::new(AllowedFolders::around(path, allowed_folders));
        files.note(path);
        let to_world = Volume::of(&root.bounding_volume)?.tileset_to_world(root.transform());
        let source =
            Source { path: path.into(), real_path: path.canonicalize()?, up_axis: asset.gltf_up_axis, parent: None };
        let heritage = Heritage {
            source: Arc::new(source),
            transform: DAffine3::IDENTITY,
            refinement: Refinement::Replace,
            depth: 0,
            must_draw: true,
        };
        let root = Tile::written(ROOT_KEY, &root, heritage, to_world, &files)?;
        Ok(Self {
            files,
            model,
            to_world,
            root: root.facts,
            tiles: Mutex::new(FxHashMap::from_iter([(ROOT_KEY, Arc::new(root))])),
            documents: Mutex::default(),
            shared_models: SharedModels::default(),
            ids: Mutex::default(),
        })
    }

    pub fn tile(&self, facts: &TileFacts) -> Result<Arc<Tile>> {
        let unknown = || Cause::new(LoadErrorKind::Internal, "a tile was asked of a tileset that it is not in");
        lock(&self.tiles).get(&facts.key).cloned().ok_or_else(unknown)
    }

    /// The child at this place among its parent's. It is made from its key when it is first asked for.
    fn child(&self, parent: &Tile, place: u64, make: impl FnOnce(u64) -> Result<Tile>) -> Result<TileFacts> {
        let key = xxh3_64_with_seed(&place.to_le_bytes(), parent.facts.key);
        if let Some(known) = lock(&self.tiles).get(&key) {
            return Ok(known.facts);
        }
        let child = Arc::new(make(key)?);
        let mut tiles = lock(&self.tiles);
        let within_limit = limits::check(tiles.len() as u64 + 1, MOST_TILES, "tiles or more");
        within_limit.map_err(|cause| cause.within(parent.heritage.source.path.display()))?;
        Ok(tiles.entry(key).or_insert(child).facts)
    }

    /// The root of the tileset at `path`, which `parent` names.
    fn external_root(&self, key: u64, parent: &Tile, path: &Path) -> Result<Tile> {
        self.files.note(path);
        let real_path = self.files.allowed.resolve(path)?;
        let naming = &parent.heritage.source;
        let mut ancestors = std::iter::successors(Some(naming), |source| source.parent.as_ref());
        if ancestors.any(|source| source.real_path == real_path) {
            return Err("the tileset leads back to itself".into());
        }
        let known = lock(&self.documents).get(&real_path).cloned();
        let document = match known {
            Some(document) => document,
            None => Arc::new(Document::parse(&self.files.read(path)?)?),
        };
        lock(&self.documents).insert(real_path.clone(), document.clone());
        let up_axis = document.asset.gltf_up_axis;
        let source = Arc::new(Source { path: path.into(), real_path, up_axis, parent: Some(naming.clone()) });
        Tile::written(key, &document.root, Heritage { source, ..parent.heritage.clone() }, self.to_world, &self.files)
    }
}

impl Hierarchy for Tileset {
    fn root(&self) -> TileFacts {
        self.root
    }

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>> {
        let parent = self.tile(tile)?;
        let heritage = || parent.heritage.clone();
        let in_source = |cause: Cause| cause.within(parent.heritage.source.path.display());
        let mut children = Vec::new();
        match &parent.form {
            Form::Written(written) => {
                for (place, child) in (0..).zip(&written.children) {
                    let make =
                        |key| Tile::written(key, child, heritage(), self.to_world, &self.files).map_err(in_source);
                    children.push(self.child(&parent, place, make)?);
                }
            }
            Form::Implicit(implicit) => {
                for corner in implicit.corners() {
                    let make = |key| {
                        let form = Form::Implicit(implicit.child(corner, &self.files)?);
                        Tile::new(key, form, heritage(), self.to_world).map_err(in_source)
                    };
                    children.push(self.child(&parent, corner, make)?);
                }
            }
        }
        // Links take their places from the other end, so that they meet no child's.
        for (place, uri) in (0..u64::MAX).rev().zip(&parent.links) {
            let path = parent.locate(uri)?;
            let make = |key| self.external_root(key, &parent, &path).map_err(|cause| cause.within(path.display()));
            children.push(self.child(&parent, place, make)?);
        }
        Ok(children)
    }

    fn content(&self, tile: &TileFacts) -> Result<TileContent> {
        let tile = self.tile(tile)?;
        let Heritage { source, transform, .. } = &tile.heritage;
        let frame = Frame { up_axis: source.up_axis, tile_to_tileset: *transform, tileset_to_world: self.to_world };
        let mut reader = ContentReader::new(&self.files, &self.shared_models, frame);
        for uri in &tile.contents {
            reader.add_file(&tile.locate(uri)?)?;
        }
        let count: usize = reader.meshes.iter().map(|placed| placed.transforms.len()).sum();
        let mut ids = if count == 0 { 0..0 } else { lock(&self.ids).of(tile.facts.key, count as u32) };
        let numbered = |PlacedMesh { mesh, transforms }| {
            let copies = transforms.into_iter().zip(&mut ids).map(|(transform, id)| TileCopy { id, transform });
            TileMesh { model: self.model, mesh, copies: copies.collect() }
        };
        Ok(TileContent { meshes: reader.meshes.into_iter().map(numbered).collect(), warnings: reader.warnings })
    }
}

/// Without its tiles, of which there may be millions.
impl std::fmt::Debug for Tileset {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Tileset").field("root", &self.root).finish_non_exhaustive()
    }
}
