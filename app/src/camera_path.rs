//! Where the camera goes while frames are measured: a built-in path, or one that the viewer recorded.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{DQuat, DVec3};
use gleaner::Camera;
use gleaner::measure::TIME_STEP;
use gleaner_scenes::Collider;
use serde::{Deserialize, Serialize};

use crate::input;
use crate::stage::Stage;

const BUILT_IN_KEYS: u32 = 240;
const WALKED_METRES: f64 = 100.0;
const FLOWN_METRES: f64 = 2000.0;
const EYE_HEIGHT: f64 = 1.75;
const MOST_FRAMES: usize = 1_000_000;

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Key {
    /// In seconds.
    time: f64,
    eye: DVec3,
    target: DVec3,
    fov: f32,
}

#[derive(Deserialize, Serialize)]
pub struct CameraPath {
    schema: u32,
    keys: Vec<Key>,
    /// It supplies what keys do not hold, such as the near plane.
    #[serde(skip)]
    base_camera: Option<Camera>,
    #[serde(skip)]
    is_recorded: bool,
}

impl CameraPath {
    pub fn empty() -> Self {
        Self { schema: 1, keys: Vec::new(), base_camera: None, is_recorded: false }
    }

    pub fn add(&mut self, time: f64, camera: &Camera) {
        self.keys.push(Key { time, eye: camera.eye, target: camera.target, fov: camera.fov_degrees });
    }

    /// The file that a value of `--path` names, unless it is the name of a built-in path.
    pub fn file(name: &Path) -> Option<&Path> {
        BuiltIn::named(name).is_none().then_some(name)
    }

    /// A built-in path of this name through the stage's scene, from its camera; or else the file.
    pub fn choose(name: &Path, stage: &Stage) -> Result<Self> {
        let mut path = match BuiltIn::named(name) {
            Some(built_in) => Self::built_in(built_in, stage)?,
            None => Self::read(name, stage.args.fov)?,
        };
        // A file's near plane and roll suit only its own viewpoint.
        let stays_there = matches!(BuiltIn::named(name), Some(BuiltIn::Still | BuiltIn::Orbit));
        let mut base = stage.camera;
        if !stays_there {
            base.near = base.near.min(Camera::look_at(path.keys[0].eye, path.keys[0].target).near);
            base.roll_degrees = 0.0;
        }
        path.base_camera = Some(base);
        Ok(path)
    }

    fn built_in(built_in: BuiltIn, stage: &Stage) -> Result<Self> {
        let mut site = Site::of(stage);
        let mut path = Self::empty();
        for key in 0..=BUILT_IN_KEYS {
            let share = f64::from(key) / f64::from(BUILT_IN_KEYS);
            let camera = match built_in {
                BuiltIn::Still => site.camera,
                BuiltIn::Orbit => site.orbit(share),
                BuiltIn::FlyOver => site.fly_over(share),
                BuiltIn::Walk => site.walk(share)?,
            };
            path.add(share, &camera);
        }
        Ok(path)
    }

    /// `fov` takes the place of the file's own.
    fn read(file: &Path, fov: Option<f32>) -> Result<Self> {
        let name = file.display();
        ensure!(file.exists(), "{name}: no such file, nor one of the paths still, orbit, walk and fly-over");
        let mut path: Self = input::read_json(file)?;
        ensure!(path.schema == 1, "{name}: a camera path of schema {} needs a newer Gleaner", path.schema);
        let is_in_order = path.keys.is_sorted_by_key(|key| key.time);
        ensure!(!path.keys.is_empty() && is_in_order, "{name}: a camera path needs keys, in order of time");
        for (index, key) in path.keys.iter().enumerate() {
            if let Some(fault) = path.camera_at(*key).fault() {
                bail!("{name}: key {index}: {fault}");
            }
        }
        for key in &mut path.keys {
            key.fov = fov.unwrap_or(key.fov);
        }
        path.is_recorded = true;
        Ok(path)
    }

    /// Whether it was read from a file.
    pub fn is_recorded(&self) -> bool {
        self.is_recorded
    }

    fn seconds(&self) -> f64 {
        self.keys[self.keys.len() - 1].time - self.keys[0].time
    }

    /// How many there are at the fixed time step.
    pub fn frames(&self) -> usize {
        ((self.seconds() / TIME_STEP).round() as usize).clamp(1, MOST_FRAMES)
    }

    /// Of one of `frames` frames that are spread evenly from the first key to the last.
    pub fn camera(&self, frame: usize, frames: usize) -> Camera {
        let time = self.keys[0].time + self.seconds() * frame as f64 / (frames.max(2) - 1) as f64;
        let next = self.keys.partition_point(|key| key.time <= time).max(1);
        let from = self.keys[next - 1];
        let Some(to) = self.keys.get(next) else { return self.camera_at(from) };
        let share = (time - from.time) / (to.time - from.time);
        let between = self.camera_at(Key {
            time,
            eye: from.eye + (to.eye - from.eye) * share,
            target: from.target + (to.target - from.target) * share,
            fov: from.fov + (to.fov - from.fov) * share as f32,
        });
        // Half way through an about-turn, the target passes through the eye.
        if between.fault().is_none() { between } else { self.camera_at(from) }
    }

    /// Puts the stage's camera and clock where they are in one of `frames` frames.
    pub fn go_to(&self, stage: &mut Stage, frame: usize, frames: usize) {
        stage.camera = self.camera(frame, frames);
        stage.settings.time = f64::from(stage.args.time) + frame as f64 * TIME_STEP;
    }

    fn camera_at(&self, key: Key) -> Camera {
        let mut camera = self.base_camera.unwrap_or(Camera::look_at(key.eye, key.target));
        camera.eye = key.eye;
        camera.target = key.target;
        camera.fov_degrees = key.fov;
        camera
    }
}

#[derive(Clone, Copy)]
enum BuiltIn {
    Still,
    Orbit,
    FlyOver,
    Walk,
}

impl BuiltIn {
    fn named(name: &Path) -> Option<Self> {
        match name.to_str()? {
            "still" => Some(Self::Still),
            "orbit" => Some(Self::Orbit),
            "fly-over" => Some(Self::FlyOver),
            "walk" => Some(Self::Walk),
            _ => None,
        }
    }
}

/// What the built-in paths are laid out by. Each method gives the camera at a `share` of its path, from 0 to 1.
struct Site {
    camera: Camera,
    /// The corners of the scene's bounds.
    min: DVec3,
    max: DVec3,
    /// The bounds' level diagonal, in metres.
    across: f64,
    /// The level direction that the camera looks in.
    heading: DVec3,
    collider: Collider,
}

impl Site {
    fn of(Stage { scene, camera, .. }: &Stage) -> Self {
        let [min, max] = scene.bounds();
        Self {
            camera: *camera,
            min,
            max,
            across: (max - min).with_y(0.0).length().max(1e-3),
            heading: (camera.target - camera.eye).with_y(0.0).normalize_or(DVec3::NEG_Z),
            collider: scene.collider(),
        }
    }

    fn middle(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    fn looking(&self, eye: DVec3, target: DVec3) -> Camera {
        let mut camera = self.camera;
        camera.eye = eye;
        camera.target = target;
        camera
    }

    fn orbit(&self, share: f64) -> Camera {
        let Camera { eye, target, .. } = self.camera;
        self.looking(target + DQuat::from_rotation_y(TAU * share) * (eye - target), target)
    }

    fn fly_over(&self, share: f64) -> Camera {
        let length = self.across.min(FLOWN_METRES);
        let over_ground = self.middle() + self.heading * length * 0.7 * (share - 0.6);
        let eye = over_ground.with_y(self.max.y + 0.05 * length);
        self.looking(eye, eye + (self.heading - 0.5 * DVec3::Y) * length)
    }

    fn walk(&mut self, share: f64) -> Result<Camera> {
        let length = (self.across * 0.5).min(WALKED_METRES);
        let first_eye = self.camera.eye;
        let starts_inside = first_eye.clamp(self.min, self.max).with_y(0.0) == first_eye.with_y(0.0);
        let start = if starts_inside { first_eye } else { self.middle() - self.heading * length / 2.0 };
        // The ground is the first surface from below, so that the walk does not climb onto roofs and trees.
        let below = (start + self.heading * length * share).with_y(self.min.y - 1.0);
        let rise = self.collider.cast(below, DVec3::Y, self.max.y - below.y)?;
        let ground = rise.map_or(self.min.y, |rise| below.y + rise);
        let eye = below.with_y(ground + (self.across / 10.0).min(EYE_HEIGHT));
        Ok(self.looking(eye, eye + self.heading * length))
    }
}
