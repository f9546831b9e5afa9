//! Small scenes, and one renderer for the tests to share.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use fastrand::Rng;
use glam::{DVec3, Quat, Vec2, Vec3};
use gleaner::*;
use gleaner_assets::procedural::{self, Plant};
use gleaner_scenes::{Blueprint, Catalog};

pub fn options() -> RendererOptions {
    let mut options = RendererOptions::default();
    options.validate = true;
    options.poses_as_desktop = std::env::var_os("GLEANER_TEST_DESKTOP").is_some();
    options
}

/// Shared, because a software driver takes seconds to compile the shaders.
pub fn renderer() -> MutexGuard<'static, Renderer> {
    static RENDERER: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Mutex::new(Renderer::new(&options()).unwrap()));
    RENDERER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Those that the device has. Mesa 26 has mesh shaders, and Mesa 22.3 has none.
pub fn rasters() -> Vec<Raster> {
    Raster::available(renderer().device())
}

pub fn settings(size: [u32; 2], lod_error_pixels: f32) -> Settings {
    let mut settings = Settings::default();
    settings.size = size;
    settings.lod_error_pixels = lod_error_pixels;
    settings
}

pub fn with(settings: &Settings, change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = settings.clone();
    change(&mut settings);
    settings
}

pub fn look(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::look_at(eye.into(), target.into())
}

pub fn at(position: [f64; 3]) -> Transform {
    Transform::at(position.into())
}

pub fn scaled(position: [f64; 3], scale: [f32; 3]) -> Transform {
    Transform { scale: scale.into(), ..at(position) }
}

pub fn cube(center: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    procedural::add_box(&mut mesh, &Material::colored(Vec3::splat(0.6)), center, Vec3::ONE);
    mesh
}

/// A square of side 1 that faces +Z, with the texture's first row at the top.
pub fn quad(material: &Material) -> Mesh {
    let corner = |uv: Vec2| {
        let mut vertex = Vertex::new(Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z);
        vertex.uv[0] = uv;
        vertex
    };
    let mut mesh = Mesh::default();
    mesh.add(material, &[Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(corner), &[[0, 1, 2], [0, 2, 3]]);
    mesh
}

/// Closed, and nowhere nearer to its centre than 0.9.
pub fn boulder(rings: u32) -> Mesh {
    let mut mesh = Mesh::default();
    let radius = |d: Vec3| 1.0 + 0.1 * (d.x * 7.0).sin() * (d.y * 5.0 + d.z * 3.0).cos();
    procedural::add_sphere(&mut mesh, &Material::colored(Vec3::splat(0.5)), rings, radius);
    mesh
}

/// A world, and the same as plain triangles. Ids count from 1.
#[derive(Default)]
pub struct Set {
    pub world: World,
    pub groups: Vec<Group>,
    pub handles: Vec<InstanceHandle>,
}

/// The instances of one mesh.
pub struct Group {
    pub mesh: Mesh,
    pub model: ModelId,
    pub transforms: Vec<Transform>,
}

impl Set {
    pub fn of(mesh: Mesh, transforms: impl IntoIterator<Item = Transform>) -> Self {
        Self::default().and(mesh, transforms)
    }

    pub fn and(mut self, mesh: Mesh, transforms: impl IntoIterator<Item = Transform>) -> Self {
        let model = self.world.add_model("model", Model::cook(&mesh));
        let transforms = Vec::from_iter(transforms);
        let ids = self.handles.len() as u32 + 1..;
        let instances = transforms.iter().zip(ids).map(|(&transform, id)| Instance::new(model, transform, id));
        self.handles.extend(self.world.add_all(&instances.collect::<Vec<_>>()).unwrap());
        self.groups.push(Group { mesh, model, transforms });
        self
    }

    /// Walls, boulders, plants and open sheets, turned any way, stretched and mirrored, within 40 m of the origin.
    pub fn random(random: &mut Rng, count: usize) -> Self {
        let meshes = [cube(Vec3::X), boulder(14), Plant::Sunflower.mesh(), quad(&Material::colored(Vec3::Y))];
        meshes.into_iter().fold(Self::default(), |set, mesh| {
            let transform = |_| {
                let size = 0.2 * 25f32.powf(random.f32() * random.f32());
                let side =
                    |random: &mut Rng| size * (0.5 + random.f32()) * if random.u32(..5) == 0 { -1.0 } else { 1.0 };
                Transform {
                    position: random_point(random, 40.0),
                    rotation: Quat::from_array([(); 4].map(|()| random.f32() - 0.5)),
                    scale: Vec3::from([(); 3].map(|()| side(random))),
                }
            };
            set.and(mesh, (0..count / 4).map(transform))
        })
    }

    pub fn draw(&self, camera: &Camera, settings: &Settings) -> Picture {
        draw(&self.world, camera, settings)
    }

    pub fn count(&self, camera: &Camera, settings: &Settings) -> FrameStats {
        count(&self.world, camera, settings)
    }

    pub fn draw_counting(&self, camera: &Camera, settings: &Settings) -> (Picture, FrameStats) {
        draw_counting(&self.world, camera, settings)
    }

    /// Draws one frame from each camera in turn, and checks that each equals the reference strategy's.
    pub fn check_path(&self, cameras: &[Camera], settings: &Settings) -> Vec<Picture> {
        let mut renderer = renderer();
        let mut film = |settings: &Settings| -> Vec<Picture> {
            cameras.iter().map(|camera| renderer.capture(&self.world, camera, settings).unwrap()).collect()
        };
        let references = film(&with(settings, |settings| settings.strategy = Strategy::None));
        let pictures = film(settings);
        for (frame, (picture, reference)) in pictures.iter().zip(&references).enumerate() {
            assert_eq!(wrong_pixels(picture, reference), 0, "frame {frame}: {:?}, {settings:?}", cameras[frame]);
        }
        pictures
    }
}

pub fn random_point(random: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from([1.0, 0.25, 1.0].map(|side| (random.f64() * 2.0 - 1.0) * side * reach))
}

/// The pixels that `gleaner verify` would call wrong.
pub fn wrong_pixels(picture: &Picture, reference: &Picture) -> usize {
    gleaner::difference::Difference::between(picture, reference).count() as usize
}

pub fn covered(picture: &Picture) -> usize {
    picture.ids.iter().filter(|&&id| id != 0).count()
}

pub fn pixels_of(picture: &Picture, id: u32) -> usize {
    picture.ids.iter().filter(|&&other| other == id).count()
}

/// Real files that are not part of the project: under `GLEANER_TEST_DATA`, or `../shared/data` beside the checkout.
/// A test that reads them is marked `#[ignore]`, and `./dev test` runs it where they are.
pub fn real_data(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("GLEANER_TEST_DATA").map_or_else(beside, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; GLEANER_TEST_DATA names the folder of real files", path.display());
    path
}

pub fn model_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("models")
}

/// The program, to be run in `folder`.
pub fn program(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gleaner"));
    command.current_dir(folder).args(arguments.split(' ').filter(|word| !word.is_empty()));
    command.env("GLEANER_CACHE", model_cache());
    command.env("GLEANER_SETTINGS", folder.join("settings.json"));
    command
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success() && !stderr(&output).contains("error"), "{}", stderr(&output));
    output
}

pub fn read_json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// With nothing loaded yet.
pub fn scene_of(blueprint: Blueprint, tiles: u32) -> Scene {
    let mut options = LoadOptions::default();
    options.cache = Some(model_cache());
    Scene::of(Catalog::of(blueprint, "blueprint".as_ref(), tiles).unwrap(), &options).unwrap()
}

#[track_caller]
pub fn fails_with(command: &mut Command, parts: &[&str]) {
    let output = command.output().unwrap();
    let message = stderr(&output);
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

pub fn demo(name: &str) -> Scene {
    let mut scene = scene_of(Blueprint::read(name.as_ref(), &LoadOptions::default(), &mut |_| {}).unwrap(), 1);
    scene.settle(DVec3::ZERO, &Streaming::default(), |_| {}).unwrap();
    scene.animate(0.0).unwrap();
    scene
}

pub fn draw(world: &World, camera: &Camera, settings: &Settings) -> Picture {
    let (picture, _) = draw_counting(world, camera, settings);
    picture
}

/// The figures of a settled frame.
pub fn count(world: &World, camera: &Camera, settings: &Settings) -> FrameStats {
    let (_, stats) = draw_counting(world, camera, settings);
    stats
}

/// Of a frame that follows one like it, with no other test's frame in between. Occlusion culling needs that.
pub fn count_steadily(world: &World, camera: &Camera, settings: &Settings) -> FrameStats {
    let mut renderer = renderer();
    renderer.settle(world, camera, settings).unwrap();
    renderer.settle(world, camera, settings).unwrap();
    renderer.take_stats().pop().unwrap()
}

pub fn draw_counting(world: &World, camera: &Camera, settings: &Settings) -> (Picture, FrameStats) {
    let mut renderer = renderer();
    let picture = renderer.capture(world, camera, settings).unwrap();
    (picture, renderer.take_stats().pop().unwrap())
}

pub fn brightness(color: [u8; 4]) -> u32 {
    color[..3].iter().map(|&channel| u32::from(channel)).sum()
}

/// The columns and rows of the pixels in which a channel differs by more than `allowed`.
pub fn differing(a: &Picture, b: &Picture, allowed: u8) -> Vec<[u32; 2]> {
    let differs = |&i: &u32| {
        (0..3).any(|channel| a.colors[i as usize][channel].abs_diff(b.colors[i as usize][channel]) > allowed)
    };
    (0..a.colors.len() as u32).filter(differs).map(|i| [i % a.size[0], i / a.size[0]]).collect()
}
