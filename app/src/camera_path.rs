//! Where the camera goes while frames are measured: a built-in path, or one that the viewer recorded.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{DQuat, DVec3};
use gleaner::Camera;
use gleaner::measure::TIME_STEP;
use serde::{Deserialize, Serialize};

use crate::output;
use crate::stage::Stage;

const BUILT_IN_KEYS: u32 = 240;
const WALKED_METRES: f64 = 100.0;
const FLOWN_METRES: f64 = 2000.0;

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
    /// It has all that the keys lack.
    #[serde(skip)]
    model: Option<Camera>,
    #[serde(skip)]
    recorded: bool,
}

impl CameraPath {
    pub fn empty() -> Self {
        Self { schema: 1, keys: Vec::new(), model: None, recorded: false }
    }

    pub fn add(&mut self, time: f64, camera: &Camera) {
        self.keys.push(Key { time, eye: camera.eye, target: camera.target, fov: camera.fov_degrees });
    }

    /// A built-in path of this name through the stage's scene, from its camera; or else the file.
    pub fn choose(name: &Path, Stage { scene, camera, args, .. }: &Stage) -> Result<Self> {
        let [min, max] = scene.bounds();
        let mut collider = scene.collider();
        let middle = (min + max) / 2.0;
        let across = (max - min).with_y(0.0).length().max(1e-3);
        let heading = (camera.target - camera.eye).with_y(0.0).normalize_or(DVec3::NEG_Z);
        let mut view = |share: f64| -> Result<Option<[DVec3; 2]>> {
            Ok(Some(match name.to_str() {
                Some("still") => [camera.eye, camera.target],
                Some("orbit") => {
                    [camera.target + DQuat::from_rotation_y(TAU * share) * (camera.eye - camera.target), camera.target]
                }
                Some("fly-over") => {
                    let length = across.min(FLOWN_METRES);
                    let eye = (middle + heading * length * 0.7 * (share - 0.6)).with_y(max.y + 0.05 * length);
                    [eye, eye + (heading - 0.5 * DVec3::Y) * length]
                }
                Some("walk") => {
                    let length = (across * 0.5).min(WALKED_METRES);
                    let inside = camera.eye.clamp(min, max).with_y(0.0) == camera.eye.with_y(0.0);
                    let start = if inside { camera.eye } else { middle - heading * length / 2.0 };
                    let below = (start + heading * length * share).with_y(min.y - 1.0);
                    let ground =
                        collider.cast(below, DVec3::Y, max.y - below.y)?.map_or(min.y, |height| below.y + height);
                    let eye = below.with_y(ground + (across / 10.0).min(1.75));
                    [eye, eye + heading * length]
                }
                _ => return Ok(None),
            }))
        };
        let mut path = Self::empty();
        for share in (0..=BUILT_IN_KEYS).map(|key| f64::from(key) / f64::from(BUILT_IN_KEYS)) {
            let Some([eye, target]) = view(share)? else {
                path = Self { recorded: true, ..Self::read(name)? };
                path.keys.iter_mut().for_each(|key| key.fov = args.fov.unwrap_or(key.fov));
                break;
            };
            path.keys.push(Key { time: share, eye, target, fov: camera.fov_degrees });
        }
        Ok(Self { model: Some(*camera), ..path })
    }

    fn read(file: &Path) -> Result<Self> {
        let name = file.display();
        ensure!(file.exists(), "{name}: no such file, nor one of the paths still, orbit, walk and fly-over");
        let path: Self = output::read_json(file)?;
        ensure!(path.schema == 1, "{name}: a camera path of schema {} needs a newer Gleaner", path.schema);
        ensure!(
            !path.keys.is_empty() && path.keys.is_sorted_by_key(|key| key.time),
            "{name}: a camera path needs keys, in order of time"
        );
        for (index, key) in path.keys.iter().enumerate() {
            if let Some(fault) = path.camera_at(*key).fault() {
                bail!("{name}: key {index}: {fault}");
            }
        }
        Ok(path)
    }

    /// Whether it was read from a file.
    pub fn is_recorded(&self) -> bool {
        self.recorded
    }

    /// How many there are at the fixed time step.
    pub fn frames(&self) -> usize {
        (((self.keys[self.keys.len() - 1].time - self.keys[0].time) / TIME_STEP).round() as usize).clamp(1, 1_000_000)
    }

    /// Of one of `frames` frames that are spread evenly from the first key to the last.
    pub fn camera(&self, frame: usize, frames: usize) -> Camera {
        let first = self.keys[0].time;
        let last = self.keys[self.keys.len() - 1].time;
        let time = first + (last - first) * frame as f64 / (frames.max(2) - 1) as f64;
        let next = self.keys.partition_point(|key| key.time <= time).max(1);
        let (from, Some(to)) = (self.keys[next - 1], self.keys.get(next)) else {
            return self.camera_at(self.keys[next - 1]);
        };
        let share = (time - from.time) / (to.time - from.time);
        let [eye, target] = [(from.eye, to.eye), (from.target, to.target)].map(|(from, to)| from + (to - from) * share);
        let between = self.camera_at(Key { time, eye, target, fov: from.fov + (to.fov - from.fov) * share as f32 });
        // Half way through an about-turn, the target passes through the eye.
        if between.fault().is_none() { between } else { self.camera_at(from) }
    }

    fn camera_at(&self, key: Key) -> Camera {
        let mut camera = self.model.unwrap_or(Camera::look_at(key.eye, key.target));
        camera.eye = key.eye;
        camera.target = key.target;
        camera.fov_degrees = key.fov;
        camera
    }
}
