//! Feeds bytes to each parser that is Gleaner's own. The fuzzer and the seeded tests both use this. A target may refuse
//! its input, but must not panic, hang or use memory without bound.
//!
//! Nothing can guess a checksum, so the targets `gworld` and `model` work theirs out after the input has been changed.

mod accessors;
mod geo;
pub mod gworld;
mod meshes;
pub mod model;
mod tiles;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gleaner_assets::LoadErrorKind;
use gleaner_scenes::{Catalog, LoadError, LoadOptions, Scene};

use model::UnpackedModel;

pub const NAMES: [&str; 11] =
    ["map", "config", "accessors", "gworld", "model", "geotiff", "ascii-grid", "table", "mesh", "tile", "subtree"];

/// A folder to work in, and the tests' stored files.
pub struct Bench {
    folder: tempfile::TempDir,
    stored: PathBuf,
    /// A packed world that uses all that the format can hold.
    pub packed: Vec<u8>,
    model: OnceLock<UnpackedModel>,
}

impl Bench {
    pub fn new(stored: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(stored.join("garden/green.glsl"), folder.path().join("green.glsl")).unwrap();
        let packed = std::fs::read(stored.join("garden-1.gworld")).unwrap();
        Self { folder, stored: stored.into(), packed, model: OnceLock::new() }
    }

    /// Inputs that the target accepts.
    pub fn seeds(&self, target: &str) -> Vec<Vec<u8>> {
        let read = |name: &str| std::fs::read(self.stored.join(name)).unwrap();
        match target {
            "map" => vec![read("garden/map.json")],
            "config" => vec![read("garden/gleaner.toml")],
            "accessors" => vec![accessors::seed()],
            "geotiff" => vec![geo::geotiff()],
            "ascii-grid" => vec![geo::ASCII_GRID.into()],
            "table" => geo::TABLES.map(Vec::from).into(),
            "mesh" => meshes::seeds(),
            "tile" => tiles::content_seeds(),
            "subtree" => vec![tiles::subtree_seed()],
            // The first byte says which piece the rest replaces.
            "gworld" => {
                let pieces = (0..).zip(gworld::pieces(&self.packed));
                pieces.map(|(index, piece)| [vec![index], piece.bytes].concat()).collect()
            }
            _ => vec![self.model().harmless_edits()],
        }
    }

    /// Fails with the reason if the input is refused.
    pub fn run(&self, target: &str, bytes: &[u8]) -> Result<(), String> {
        let mut options = plain_options();
        let garden = self.stored.join("garden");
        let scene = match target {
            "map" => {
                options.models = Some(garden.join("models"));
                options.config = Some(garden.join("gleaner.toml"));
                open(&self.write("map.json", bytes), &options)
            }
            "config" => {
                options.config = Some(self.write("rules.toml", bytes));
                open(&garden.join("map.json"), &options)
            }
            "accessors" => {
                let (head, data) = bytes.split_first_chunk().ok_or("too short")?;
                self.write("data.bin", data);
                load(&self.write("scene.gltf", accessors::gltf_of(head, data.len()).to_string().as_bytes()))
            }
            "geotiff" | "ascii-grid" | "table" => {
                let terrain = self.write("terrain.asc", geo::ASCII_GRID.as_bytes());
                let outcome = match target {
                    "geotiff" => geo::read_raster(&self.write("input.tif", bytes), &terrain),
                    "ascii-grid" => geo::read_raster(&self.write("input.asc", bytes), &terrain),
                    _ => geo::read_table(&self.write("input.csv", bytes), &terrain),
                };
                return outcome.map_err(|error| error.to_string());
            }
            "mesh" => load(&meshes::write(self, bytes)),
            "tile" => open(&tiles::write_with_content(self, bytes), &options),
            "subtree" => open(&tiles::write_with_subtree(self, bytes), &options),
            "gworld" => {
                let (&index, piece) = bytes.split_first().ok_or("too short")?;
                self.load_packed_with(index.into(), piece)
            }
            _ => {
                return self.model().load_with(&self.model().edited(bytes)).map(drop);
            }
        };
        scene.map(drop).map_err(|error| error.to_string())
    }

    /// Loads the packed world with one of its pieces replaced.
    pub fn load_packed_with(&self, index: usize, piece: &[u8]) -> Result<Scene, LoadError> {
        load(&self.write("world.gworld", &gworld::with_piece(&self.packed, index, piece)))
    }

    pub fn model(&self) -> &UnpackedModel {
        self.model.get_or_init(UnpackedModel::new)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

fn plain_options() -> LoadOptions {
    let mut options = LoadOptions::default();
    options.cache = None;
    options.compress_textures = false;
    options
}

/// A job turns a panic into an error, which must not pass for a refusal.
fn assert_no_panic(error: &LoadError) {
    assert_ne!(error.kind(), LoadErrorKind::Internal, "{error}");
}

/// Reads all of a scene, but cooks nothing.
fn open(path: &Path, options: &LoadOptions) -> Result<Scene, LoadError> {
    let catalog = Catalog::open(path, options, &mut |_| {}).inspect_err(assert_no_panic)?;
    catalog.check().inspect_err(assert_no_panic)?;
    Scene::of(catalog, options).inspect_err(assert_no_panic)
}

/// Also cooks the meshes and streams the instances, for an input that can shape those.
fn load(path: &Path) -> Result<Scene, LoadError> {
    let mut scene = open(path, &plain_options())?;
    let camera = scene.camera(None, 1.0);
    scene.settle(camera.eye, &Default::default(), |_| {}).inspect_err(assert_no_panic)?;
    Ok(scene)
}
