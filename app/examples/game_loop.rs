//! A program with its own window and game loop. The player steers a gem over a scene that streams in around it.
//!
//!     cargo run --release --example game_loop [SCENE]
//!
//! The arrow keys move the gem, a click prints what is under the cursor, and Esc quits. It uses nothing of Gleaner's
//! own viewer, so it builds with `default-features = false`.

use std::collections::HashSet;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use gleaner::glam::{DVec3, Vec3};
use gleaner::{
    Camera, Instance, InstanceHandle, LoadOptions, Material, Mesh, Model, Renderer, RendererOptions, Scene, Settings,
    Streaming, Transform, Vertex,
};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const METRES_PER_SECOND: f64 = 10.0;
const VIEW_DISTANCE: f32 = 500.0;
/// From the player to the eye.
const CAMERA_OFFSET: DVec3 = DVec3::new(0.0, 2.0, 6.0);
/// A scene's own instances count from 1, so this is none of theirs.
const PLAYER_ID: u32 = u32::MAX;

struct Game {
    renderer: Renderer,
    window: Arc<Window>,
    scene: Scene,
    settings: Settings,
    player: InstanceHandle,
    position: DVec3,
    held_keys: HashSet<KeyCode>,
    cursor: [u32; 2],
    last_frame: Instant,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("Game loop").with_inner_size(PhysicalSize::new(640, 360));
        let window = Arc::new(events.create_window(attributes)?);
        let mut options = RendererOptions::default();
        options.validate = std::env::var_os("VALIDATE").is_some();
        let renderer = Renderer::for_window(window.clone(), &options)?;

        // Opening loads no instances. They arrive over the first frames.
        let name = std::env::args().nth(1).unwrap_or("demo:valley".into());
        let mut scene = Scene::open(name, &LoadOptions::default(), |_| {})?;
        let position = scene.camera(None, 16.0 / 9.0).eye - CAMERA_OFFSET;
        let model = scene.world.add_model("player", gem());
        let player = scene.world.add(Instance::new(model, Transform::at(position), PLAYER_ID))?;

        let mut settings = Settings::default();
        settings.view_distance = VIEW_DISTANCE;
        settings.wind = true;
        Ok(Self {
            renderer,
            window,
            scene,
            settings,
            player,
            position,
            held_keys: HashSet::new(),
            cursor: [0, 0],
            last_frame: Instant::now(),
        })
    }

    fn camera(&self) -> Camera {
        Camera::look_at(self.position + CAMERA_OFFSET, self.position)
    }

    /// One turn of the loop: move, stream, draw.
    fn frame(&mut self) -> Result<()> {
        let seconds = self.last_frame.elapsed().as_secs_f64();
        self.last_frame = Instant::now();
        self.settings.time += seconds;

        let held = |key: KeyCode| f64::from(self.held_keys.contains(&key));
        let east = held(KeyCode::ArrowRight) - held(KeyCode::ArrowLeft);
        let south = held(KeyCode::ArrowDown) - held(KeyCode::ArrowUp);
        self.position += DVec3::new(east, 0.0, south) * METRES_PER_SECOND * seconds;
        self.scene.world.set_transform(self.player, Transform::at(self.position))?;

        let camera = self.camera();
        self.scene.stream(camera.eye, &Streaming::within(VIEW_DISTANCE))?;
        self.scene.animate(self.settings.time)?;

        // The swapchain follows this size. While the window is minimised it is 0, and nothing is drawn.
        self.settings.size = self.window.inner_size().into();
        self.window.pre_present_notify();
        self.renderer.draw(&self.scene.world, &camera, &self.settings)?;
        self.window.request_redraw();
        Ok(())
    }

    fn pick(&mut self) -> Result<()> {
        let camera = self.camera();
        match self.renderer.pick(&self.scene.world, &camera, &self.settings, self.cursor)? {
            None => println!("sky"),
            Some(hit) => {
                let model = self.scene.world.get(hit.instance)?.model;
                println!("{} at {:.1}", self.scene.world.model_name(model)?, hit.position);
            }
        }
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::CursorMoved { position, .. } => self.cursor = position.into(),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => self.pick()?,
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. }, ..
            } => {
                if key == KeyCode::Escape {
                    events.exit();
                } else if state.is_pressed() {
                    self.held_keys.insert(key);
                } else {
                    self.held_keys.remove(&key);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// An octahedron, a metre across.
fn gem() -> Model {
    let corners = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Y, Vec3::NEG_Y];
    let vertices = corners.map(|corner| Vertex::new(corner * 0.5, corner));
    let triangles = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4], [1, 0, 5], [2, 1, 5], [3, 2, 5], [0, 3, 5]];
    let mut mesh = Mesh::default();
    mesh.add(&Material::colored(Vec3::new(0.8, 0.05, 0.05)), &vertices, &triangles);
    Model::cook(&mesh)
}

/// Winit makes windows only once its loop runs, and its handlers cannot return errors.
#[derive(Default)]
struct Application {
    game: Option<Game>,
    error: Option<Box<dyn Error>>,
}

impl Application {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.error.get_or_insert(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = Game::new(events).map(|game| self.game = Some(game));
        self.stop_on_error(events, result);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(game) = &mut self.game {
            let result = game.handle(events, event);
            self.stop_on_error(events, result);
        }
    }

    /// The renderer must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.game = None;
    }
}

fn main() -> Result<()> {
    let mut application = Application::default();
    EventLoop::new()?.run_app(&mut application)?;
    application.error.map_or(Ok(()), Err)
}
