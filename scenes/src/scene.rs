//! From a scene's name to a world that can be drawn.

use std::path::Path;

use glam::DVec3;
use gleaner_world::{Camera, World, WorldError};

use crate::blueprint::Label;
use crate::catalog::Catalog;
use crate::config::Player;
use crate::error::LoadError;
use crate::landscape::{Landscape, ground_of};
use crate::options::{LoadOptions, Progress};
use crate::stream::{Collider, Pace, Streamer, Streaming};

/// The air of a vast scene is so clear that its far side can be made out, up to this distance.
const CLEAREST_AIR_METRES: f64 = 40_000.0;
/// Of the diagonal of its bounds, at most.
const LAND_HEIGHT_SHARE: f64 = 0.2;
/// The air around an object is at least this many times as deep as the object is large.
const OBJECT_AIR_SIZES: f64 = 100.0;

/// A scene, and the part of it that is loaded. Each instance's id is 1 plus its place in the file, tile after tile.
///
/// The world may be edited freely. A change to one of the scene's own instances lasts until that is unloaded. But an
/// instance that has a proxy in the [far field](Streaming::far_field) leaves that when it is moved, hidden or removed,
/// and then stays as it is for good.
#[non_exhaustive]
pub struct Scene {
    /// Every model's name, and the models and instances that are loaded.
    pub world: World,
    /// What is not drawn as authored, and why. Streaming may add more.
    pub warnings: Vec<String>,
    streamer: Streamer,
}

impl Scene {
    /// Loads all of a scene's file or of `demo:NAME`, on all cores. Of a terrain, a scatter rule or a tileset, which may
    /// have no end, it loads what the scene's own [`camera`](Self::camera) needs at 1920 × 1080.
    pub fn load(
        scene: impl AsRef<Path>,
        options: &LoadOptions,
        mut progress: impl FnMut(Progress),
    ) -> Result<Self, LoadError> {
        let mut scene = Self::open(scene, options, &mut progress)?;
        let eye = if scene.catalog().generated.is_empty() { DVec3::ZERO } else { scene.camera(None, 16.0 / 9.0).eye };
        scene.settle(
            eye,
            &Streaming { memory_bytes: u64::MAX, far_field: Some(false), ..Streaming::default() },
            progress,
        )?;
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
    pub fn of(catalog: Catalog, options: &LoadOptions) -> Result<Self, LoadError> {
        let mut world = World::new();
        let warnings = catalog.manifest.warnings.clone();
        catalog.manifest.environment.install(&mut world).map_err(|error| catalog.refused(error))?;
        if let Some(Landscape { heightfield, terrain: Some(terrain), .. }) = &catalog.generated.landscape {
            world.set_ground(ground_of(heightfield, terrain));
        }
        world.set_air_depth(air_depth(&catalog) as f32);
        let streamer = Streamer::new(catalog, options.cooker(), &mut world)?;
        Ok(Self { world, warnings, streamer })
    }

    /// One frame's loading and unloading around `eye`, nearest first. It never waits. Returns whether all is done.
    ///
    /// After an error it can go on, without the part that is damaged.
    pub fn stream(&mut self, eye: DVec3, streaming: &Streaming) -> Result<bool, LoadError> {
        self.streamer.step(&mut self.world, eye, streaming, Pace::Frame, &mut self.warnings)
    }

    /// Loads and unloads around `eye` until all is done, with no budget for a frame.
    pub fn settle(
        &mut self,
        eye: DVec3,
        streaming: &Streaming,
        mut progress: impl FnMut(Progress),
    ) -> Result<(), LoadError> {
        while !self.streamer.step(&mut self.world, eye, streaming, Pace::Blocking, &mut self.warnings)? {
            progress(self.streamer.rest());
        }
        self.world.fit_tree();
        Ok(())
    }

    /// Puts the instances that move by themselves, such as a demo's jets, where they are at this time.
    pub fn animate(&mut self, seconds: f64) -> Result<(), WorldError> {
        let moves = self.streamer.moves_at(&self.world, seconds);
        self.world.set_transforms(&moves)
    }

    /// The distance beyond which the memory budget has left things out, if it has.
    pub fn memory_horizon(&self) -> Option<f64> {
        self.streamer.memory_horizon()
    }

    /// How many parcels are wanted and not yet loaded, as far as that is known. Not part of the stable API.
    #[doc(hidden)]
    pub fn missing_parcels(&self) -> u64 {
        self.streamer.missing_parcels()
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
        match self.catalog().manifest.environment.player {
            Some(Player(mut camera)) => {
                camera.fov_degrees = fov_degrees.unwrap_or(camera.fov_degrees);
                camera
            }
            None => Camera::framing(min, max, fov_degrees.unwrap_or(60.0), aspect),
        }
    }

    #[doc(hidden)]
    pub fn collider(&self) -> Collider {
        self.streamer.collider()
    }

    #[doc(hidden)]
    pub fn catalog(&self) -> &Catalog {
        &self.streamer.catalog
    }
}

/// In metres, or 0 for the usual air.
fn air_depth(catalog: &Catalog) -> f64 {
    let [min, max] = catalog.manifest.bounds;
    let size = max - min;
    // Land is much wider than it is high. Any other scene is an object, and one that seems huge is in millimetres.
    if size.y > LAND_HEIGHT_SHARE * size.length() && catalog.generated.is_empty() {
        size.length() * OBJECT_AIR_SIZES
    } else if catalog.is_vast() {
        size.length().min(CLEAREST_AIR_METRES)
    } else {
        0.0
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Scene({})", self.catalog().path.display())
    }
}
