//! From a scene's name to a world that can be drawn.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3Swizzles};
use gleaner_assets::{Cache, FileError, TextureOptions};
use gleaner_jobs::JobError;

use crate::stream::{Kitchen, Pace, Streamer};
use crate::{Camera, Catalog, Label, Streaming, World, WorldError};

/// How to load a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The folder of a map's models. By default, `models` beside the map.
    pub models: Option<PathBuf>,
    /// The scene's rules. By default, `gleaner.toml` beside a map, if there is one.
    pub config: Option<PathBuf>,
    /// The scene is repeated this many times along x and along z, as real, separate instances. By default, 1.
    pub tile: u32,
    /// Where cooked models are kept, if anywhere. By default, the folder that `GLEANER_CACHE` names, or else
    /// `gleaner/models` in the user's cache folder.
    pub cache: Option<PathBuf>,
    /// Folders that a glTF file's URIs may lead into, besides its own, its map's and the models folder.
    pub allow_files: Vec<PathBuf>,
    /// Whether textures are block-compressed, to a quarter of their size. By default, they are.
    pub compress_textures: bool,
    /// A texture is halved until neither side is longer than this.
    pub max_texture_size: Option<u32>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let named = std::env::var_os("GLEANER_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Self {
            models: None,
            config: None,
            tile: 1,
            allow_files: Vec::new(),
            compress_textures: true,
            max_texture_size: None,
            cache: named.or_else(|| Some(dirs::cache_dir()?.join("gleaner").join("models"))),
        }
    }
}

/// How far one stage of loading has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// A word for the stage, such as "cooking".
    pub stage: &'static str,
    /// Steps that have ended.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
}

/// Why a scene could not be loaded. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub(crate) String);

impl From<FileError> for LoadError {
    fn from(error: FileError) -> Self {
        Self(error.to_string())
    }
}

impl From<JobError> for LoadError {
    fn from(error: JobError) -> Self {
        Self(error.to_string())
    }
}

/// A scene, and the part of it that is loaded. Each instance's id is 1 plus its place in the file, tile after tile.
///
/// The world may be edited freely. A change to one of the scene's own instances lasts until that is unloaded.
#[non_exhaustive]
pub struct Scene {
    /// Every model's name, and the models and instances that are loaded.
    pub world: World,
    /// What is not drawn as authored, and why. Streaming may add more.
    pub warnings: Vec<String>,
    streamer: Streamer,
}

impl Scene {
    /// Loads all of a `.gltf`, `.glb` or `.gworld` file, a map (`.json`) or `demo:NAME`, on all cores.
    pub fn load(
        scene: impl AsRef<Path>,
        options: &LoadOptions,
        mut progress: impl FnMut(Progress),
    ) -> Result<Self, LoadError> {
        let mut scene = Self::open(scene, options, &mut progress)?;
        scene.settle(DVec3::ZERO, &Streaming { memory_bytes: u64::MAX, ..Streaming::default() }, progress)?;
        Ok(scene)
    }

    /// Opens a scene with nothing loaded, for [`stream`](Self::stream) or [`settle`](Self::settle) to fill.
    pub fn open(
        scene: impl AsRef<Path>,
        options: &LoadOptions,
        mut progress: impl FnMut(Progress),
    ) -> Result<Self, LoadError> {
        Self::of(Catalog::open(scene.as_ref(), options, &mut progress)?, options)
    }

    #[doc(hidden)]
    pub fn of(mut catalog: Catalog, options: &LoadOptions) -> Result<Self, LoadError> {
        let max_side = options.max_texture_size.unwrap_or(u32::MAX);
        let textures = TextureOptions { compress: options.compress_textures, max_side };
        catalog.manifest.image_bytes.iter_mut().for_each(|bytes| *bytes = textures.bytes(*bytes));
        let mut world = World::new();
        let warnings = catalog.manifest.warnings.clone();
        catalog.manifest.scenery.install(&mut world).map_err(|error| catalog.blame(error))?;
        let streamer =
            Streamer::new(catalog, Kitchen { cache: options.cache.clone().map(Cache::new), textures }, &mut world)?;
        Ok(Self { world, warnings, streamer })
    }

    /// One frame's loading and unloading around `eye`, nearest first. It never waits. Returns whether all is done.
    ///
    /// After an error it can go on, without the part that is damaged.
    pub fn stream(&mut self, eye: DVec3, streaming: &Streaming) -> Result<bool, LoadError> {
        self.streamer.step(&mut self.world, eye.xz(), streaming, Pace::Frame, &mut self.warnings)
    }

    /// Loads and unloads around `eye` until all is done, with no budget for a frame.
    pub fn settle(
        &mut self,
        eye: DVec3,
        streaming: &Streaming,
        mut progress: impl FnMut(Progress),
    ) -> Result<(), LoadError> {
        while !self.streamer.step(&mut self.world, eye.xz(), streaming, Pace::Rush, &mut self.warnings)? {
            progress(self.streamer.rest());
        }
        self.world.refit();
        Ok(())
    }

    /// Puts the instances that move by themselves, such as a demo's jets, where they are at this time.
    pub fn animate(&mut self, seconds: f64) -> Result<(), WorldError> {
        let live = self.streamer.movers.iter().filter(|mover| self.world.chunk_of(mover.handle).is_some());
        let moves: Vec<_> = live.map(|mover| (mover.handle, mover.motion.at(mover.home, mover.id, seconds))).collect();
        self.world.set_transforms(&moves)
    }

    /// The distance beyond which the memory budget has left things out, if it has.
    pub fn memory_horizon(&self) -> Option<f64> {
        self.streamer.cut
    }

    /// Loaded or not.
    pub fn instance_count(&self) -> u64 {
        self.catalog().manifest.instances()
    }

    /// Of all instances, loaded or not, as authored.
    pub fn triangle_count(&self) -> u64 {
        self.catalog().manifest.triangles()
    }

    /// The lowest and highest corner of a box that holds every triangle.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.catalog().manifest.bounds
    }

    /// What the node of the instance with this id is called.
    pub fn label(&self, id: u32) -> Result<Label, LoadError> {
        self.catalog().label(id)
    }

    /// Where the player starts, or else a view that frames the scene in a picture `aspect` times as wide as high.
    /// With no `fov_degrees` it has the scene's own, or 60°.
    pub fn camera(&self, fov_degrees: Option<f32>, aspect: f32) -> Camera {
        let [min, max] = self.bounds();
        match self.catalog().manifest.scenery.player {
            Some(player) => Camera { fov_degrees: fov_degrees.unwrap_or(player.0.fov_degrees), ..player.0 },
            None => Camera::framing(min, max, fov_degrees.unwrap_or(60.0), aspect),
        }
    }

    #[doc(hidden)]
    pub fn collider(&self) -> crate::Collider {
        self.streamer.collider()
    }

    #[doc(hidden)]
    pub fn catalog(&self) -> &Catalog {
        &self.streamer.catalog
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Scene({})", self.catalog().path.display())
    }
}
