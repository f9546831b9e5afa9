//! Plants one kind of plant in groves, and sets them as they are drawn against full detail.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DVec3, Quat, UVec2, Vec3};
use gleaner::{Camera, Instance, Mesh, Model, RenderError, Renderer, Settings, Transform, World};
use gleaner_assets::Bounds;

use crate::capture::{Covered, full_detail, whole_capture};

/// The focal length at 1920 × 1080 and 60°. Smaller pictures here are crops of that one.
const FOCAL_PIXELS: f64 = 935.307;
/// The camera looks down on groves by this slope, about 14°.
const SLOPE: f64 = 0.25;
/// From a grove's middle. It lies along no row of plants.
const TOWARDS_EYE: DVec3 = DVec3::new(0.3, SLOPE, 0.954);
/// With more, the full detail of far grass would not fit the lists.
const MOST_ROWS: f64 = 150.0;
/// A plant stands anywhere in a square of this side around its place, as a share of the spacing.
const SCATTER: f32 = 0.6;
/// A fly-away's picture is this much wider than its grove.
const MARGIN: f64 = 1.2;
/// Along each side of a reference's pixel.
const SAMPLES: u32 = 4;

/// A cooked model at life size.
pub struct Species {
    model: Arc<Model>,
    scale: f32,
    /// At life size.
    bounds: Bounds,
}

/// A grove as it is drawn by default, against full detail at mip 0, supersampled.
#[derive(Debug)]
pub struct Fidelity {
    /// The pixels that the reference covers.
    pub pixels: f64,
    /// As a share of those.
    pub coverage: f64,
    /// How far the mean linear colour of what is covered lies from the reference's, as a share of that one's length.
    pub color_error: f64,
    /// The same for the one of red, green and blue that is farthest off, as a share of itself.
    pub channel_error: f64,
    /// What was drawn, for each plant.
    pub triangles: f64,
}

/// A camera that backs away from a square grove.
#[derive(Clone, Copy)]
pub struct FlyAway {
    /// Of plants, along each side of the grove.
    pub rows: u32,
    /// Across one plant, at the start.
    pub first_pixels: f64,
    /// The same at the end.
    pub last_pixels: f64,
    /// The share by which the distance grows in each frame.
    pub step: f64,
}

impl Species {
    /// Scaled to `height` metres, or as it is.
    pub fn new(mesh: &Mesh, height: Option<f32>) -> Self {
        let Bounds { min, max } = Bounds::of(mesh.positions());
        let scale = height.map_or(1.0, |height| height / (max.y - min.y));
        Self { model: Arc::new(Model::cook(mesh)), scale, bounds: Bounds { min: min * scale, max: max * scale } }
    }

    /// `rows` × `rows` plants around the origin, two widths apart, each turned and shifted at random.
    fn grove(&self, rows: u32) -> World {
        let mut world = World::new();
        let mut random = fastrand::Rng::with_seed(rows.into());
        let model = world.add_model("plant", self.model.clone());
        let spacing = 4.0 * self.bounds.half_size().with_y(0.0).max_element();
        let scatter = if rows > 1 { SCATTER } else { 0.0 };
        let from_middle = |row: u32| row as f32 - (rows - 1) as f32 / 2.0;
        let mut plants = Vec::new();
        for index in 0..rows * rows {
            let place = Vec3::new(from_middle(index % rows), 0.0, from_middle(index / rows));
            let shift = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * scatter;
            let rotation = Quat::from_rotation_y(random.f32() * TAU);
            let position = (place + shift) * spacing - rotation * self.bounds.center();
            let transform = Transform { position: position.as_dvec3(), rotation, scale: Vec3::splat(self.scale) };
            plants.push(Instance::new(model, transform, index + 1));
        }
        world.add_all(&plants).expect("the transforms are finite");
        world
    }

    /// Of a grove whose middle is `distance` away, and whose plants' boxes add up to about `area_pixels`.
    pub fn fidelity(
        &self,
        renderer: &mut Renderer,
        distance: f64,
        area_pixels: f64,
        size: [u32; 2],
    ) -> Result<Fidelity, RenderError> {
        let box_pixels = self.bounds.half_size().as_dvec3() * 2.0 * FOCAL_PIXELS / distance;
        let plants = area_pixels / (box_pixels.x.max(box_pixels.z) * box_pixels.y);
        let world = self.grove(plants.sqrt().ceil().min(MOST_ROWS) as u32);
        let camera = camera(distance, size);
        let settings = settings(size);

        // One frame has too few samples for a steady mean, so frames are drawn at each place of the reference's.
        let mut drawn = Covered::default();
        for sample in 0..SAMPLES * SAMPLES {
            let place = UVec2::new(sample % SAMPLES, sample / SAMPLES).as_vec2();
            let mut shifted = camera;
            shifted.shift_pixels = (place + 0.5) / SAMPLES as f32 - 0.5;
            drawn += Covered::of(&renderer.capture(&world, &shifted, &settings)?);
        }
        let stats = renderer.take_stats().pop();
        let triangles = stats.map_or(0.0, |stats| stats.triangles as f64 / stats.instances as f64);

        let mut supersampled = full_detail(&settings);
        supersampled.size = size.map(|side| side * SAMPLES);
        supersampled.mipmaps = false;
        let reference = Covered::of(&whole_capture(renderer, &world, &camera, &supersampled)?);

        let true_color = reference.mean_color();
        let error = drawn.mean_color() - true_color;
        Ok(Fidelity {
            pixels: reference.pixels / f64::from(SAMPLES * SAMPLES),
            coverage: drawn.pixels / reference.pixels,
            color_error: error.length() / true_color.length(),
            channel_error: (error / true_color).abs().max_element(),
            triangles,
        })
    }

    /// The largest share of a grove's coverage that one frame's changes of detail add or take. Each frame is drawn
    /// with its own detail and with the last frame's, so that nothing else differs.
    pub fn largest_pop(&self, renderer: &mut Renderer, flight: FlyAway) -> Result<f64, RenderError> {
        let world = self.grove(flight.rows);
        let plant_metres = 2.0 * f64::from(self.bounds.half_size().length());
        let mut plant_pixels = flight.first_pixels;
        let mut largest = 0.0f64;
        while plant_pixels > flight.last_pixels {
            let width = (plant_pixels * f64::from(2 * flight.rows - 1) * MARGIN) as u32;
            let height = (f64::from(width) * SLOPE + plant_pixels) as u32;
            let camera = camera(plant_metres * FOCAL_PIXELS / plant_pixels, [width, height]);
            let mut settings = settings([width, height]);
            let now = Covered::of(&renderer.capture(&world, &camera, &settings)?);
            settings.lod_error_pixels /= 1.0 + flight.step as f32;
            let before = Covered::of(&renderer.capture(&world, &camera, &settings)?);
            largest = largest.max((now.pixels / before.pixels - 1.0).abs());
            plant_pixels /= 1.0 + flight.step;
        }
        Ok(largest)
    }
}

fn camera(distance: f64, [_, height]: [u32; 2]) -> Camera {
    let mut camera = Camera::look_at(TOWARDS_EYE.normalize() * distance, DVec3::ZERO);
    camera.fov_degrees = 2.0 * (f64::from(height) / 2.0 / FOCAL_PIXELS).atan().to_degrees() as f32;
    camera
}

fn settings(size: [u32; 2]) -> Settings {
    let mut settings = Settings::default();
    settings.size = size;
    settings
}
