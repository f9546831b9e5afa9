//! Measures how well foliage survives distance. The tests run small versions of what the suite runs.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DVec3, Quat, UVec2, Vec3};
use gleaner::{Camera, Instance, Mesh, Model, Picture, RenderError, Renderer, Settings, Transform, World};
use gleaner_assets::Bounds;

/// The focal length in pixels at 1920 × 1080 and 60°. Smaller pictures here are crops of that one.
const FOCAL: f64 = 935.307;
/// The camera looks down on groves by this slope, about 14°.
const SLOPE: f64 = 0.25;
/// With more, the full detail of far grass would not fit the lists.
const MOST_ROWS: f64 = 150.0;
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

impl Species {
    /// Scaled to `height` metres, or as it is.
    pub fn new(mesh: &Mesh, height: Option<f32>) -> Self {
        let Bounds { min, max } = Bounds::of(mesh.positions());
        let scale = height.map_or(1.0, |height| height / (max.y - min.y));
        Self { model: Arc::new(Model::cook(mesh)), scale, bounds: Bounds { min: min * scale, max: max * scale } }
    }

    /// `side` × `side` plants around the origin, two widths apart, each turned and shifted at random.
    fn grove(&self, side: u32) -> World {
        let mut world = World::new();
        let mut random = fastrand::Rng::with_seed(side.into());
        let model = world.add_model("plant", self.model.clone());
        let spacing = 4.0 * self.bounds.half_size().with_y(0.0).max_element();
        let plant = |i: u32| {
            let [x, z] = [i % side, i / side].map(|step| step as f32 - (side - 1) as f32 / 2.0);
            let shift = Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5) * if side > 1 { 0.6 } else { 0.0 };
            let rotation = Quat::from_rotation_y(random.f32() * TAU);
            let position = (Vec3::new(x, 0.0, z) + shift) * spacing - rotation * self.bounds.center();
            Instance::new(
                model,
                Transform { position: position.as_dvec3(), rotation, scale: Vec3::splat(self.scale) },
                i + 1,
            )
        };
        world.add_all(&(0..side * side).map(plant).collect::<Vec<_>>()).expect("the transforms are finite");
        world
    }

    /// Of a grove whose middle is `distance` away, and whose plants' boxes add up to about `area` pixels.
    pub fn fidelity(
        &self,
        renderer: &mut Renderer,
        distance: f64,
        area: f64,
        size: [u32; 2],
    ) -> Result<Fidelity, RenderError> {
        let extent = self.bounds.half_size().as_dvec3() * 2.0 * FOCAL / distance;
        let mut world = self.grove((area / (extent.x.max(extent.z) * extent.y)).sqrt().ceil().min(MOST_ROWS) as u32);
        let (camera, mut settings) = view(distance, size);
        // One frame has too few samples for a steady mean, so frames are drawn at each place of the reference's.
        let mut pixels = 0.0;
        let mut color = DVec3::ZERO;
        for sample in 0..SAMPLES * SAMPLES {
            let mut camera = camera;
            camera.shift_pixels =
                (UVec2::new(sample % SAMPLES, sample / SAMPLES).as_vec2() + 0.5) / SAMPLES as f32 - 0.5;
            let (covered, sum) = tally(&renderer.capture(&mut world, &camera, &settings)?);
            pixels = pixels + covered;
            color = color + sum;
        }
        let triangles =
            renderer.take_stats().pop().map_or(0.0, |stats| stats.triangles as f64 / stats.instances as f64);
        settings = full_detail(&settings);
        settings.size = size.map(|side| side * SAMPLES);
        settings.mipmaps = false;
        let (samples, true_color) = tally(&whole_capture(renderer, &mut world, &camera, &settings)?);
        let truth = true_color / samples;
        let error = color / pixels - true_color / samples;
        Ok(Fidelity {
            pixels: samples / f64::from(SAMPLES * SAMPLES),
            coverage: pixels / samples,
            color_error: error.length() / truth.length(),
            channel_error: (error / truth).abs().max_element(),
            triangles,
        })
    }

    /// Flies away from `side` × `side` plants, by `step` of the distance a frame, while a plant shrinks from `pixels[0]`
    /// across to `pixels[1]`. Returns the largest share of their coverage that one frame's changes of detail add or
    /// take. Each frame is drawn with its own detail and with the last frame's, so that nothing else differs.
    pub fn largest_pop(
        &self,
        renderer: &mut Renderer,
        side: u32,
        pixels: [f64; 2],
        step: f64,
    ) -> Result<f64, RenderError> {
        let mut world = self.grove(side);
        let mut across = pixels[0];
        let mut largest = 0.0f64;
        while across > pixels[1] {
            let distance = 2.0 * f64::from(self.bounds.half_size().length()) * FOCAL / across;
            let width = (across * f64::from(2 * side - 1) * 1.2) as u32;
            let (camera, mut settings) = view(distance, [width, (f64::from(width) * SLOPE + across) as u32]);
            let (now, _) = tally(&renderer.capture(&mut world, &camera, &settings)?);
            settings.lod_error_pixels /= 1.0 + step as f32;
            let (before, _) = tally(&renderer.capture(&mut world, &camera, &settings)?);
            largest = largest.max((now / before - 1.0).abs());
            across /= 1.0 + step;
        }
        Ok(largest)
    }
}

fn view(distance: f64, size: [u32; 2]) -> (Camera, Settings) {
    let mut camera = Camera::look_at(DVec3::new(0.3, SLOPE, 0.954).normalize() * distance, DVec3::ZERO);
    camera.fov_degrees = 2.0 * (f64::from(size[1]) / 2.0 / FOCAL).atan().to_degrees() as f32;
    let mut settings = Settings::default();
    settings.size = size;
    (camera, settings)
}

/// The picture of an error of 0, drawn faster: nothing is simplified, but what lies between pixel centres is culled.
pub fn full_detail(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.lod_error_pixels = gleaner::measure::FULL_DETAIL;
    settings
}

/// Fails if the frame was coarsened to fit.
pub fn whole_capture(
    renderer: &mut Renderer,
    world: &mut World,
    camera: &Camera,
    settings: &Settings,
) -> Result<Picture, RenderError> {
    let picture = renderer.capture(world, camera, settings)?;
    let overflow = renderer.take_stats().pop().is_some_and(|stats| stats.overflow);
    if overflow { Err(RenderError::Overflow("clusters".into())) } else { Ok(picture) }
}

/// The pixels that are not sky, and the sum of their linear colours.
fn tally(picture: &Picture) -> (f64, DVec3) {
    let linear: [f64; 256] = std::array::from_fn(|byte| match byte as f64 / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    let colors = picture.colors.iter().zip(&picture.ids).filter(|(_, id)| **id != 0);
    colors.fold((0.0, DVec3::ZERO), |(count, sum), (color, _)| {
        (count + 1.0, sum + DVec3::from([0, 1, 2].map(|i| linear[usize::from(color[i])])))
    })
}
