//! The command line.

use std::path::PathBuf;

use bevy::math::{UVec2, Vec3};
use clap::{Parser, ValueEnum, value_parser};

/// Draws a map offscreen with Bevy and reports frame times as JSON.
#[derive(Parser)]
pub struct Args {
    /// The map, with its models at models/NAME/model.glb beside it
    pub map: PathBuf,
    /// Which of Bevy's renderers draws the map
    #[arg(long)]
    pub mode: Mode,
    /// An eye and the point it looks at; may be repeated
    #[arg(long = "camera", value_name = "EX,EY,EZ,TX,TY,TZ", required = true, allow_hyphen_values = true)]
    #[arg(value_parser = viewpoint)]
    pub cameras: Vec<Viewpoint>,
    /// The models whose pixels are counted
    #[arg(long, value_name = "NAME,...", required = true, value_delimiter = ',')]
    pub plants: Vec<String>,
    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    pub size: UVec2,
    /// Vertical field of view in degrees
    #[arg(long, default_value = "60", value_parser = fov)]
    pub fov: f32,
    /// Timed frames for each camera and variant
    #[arg(long, value_name = "N", default_value = "200", value_parser = value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Give up when one frame, or the wait for pipelines and assets, takes this long
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// Save each camera's pictures, with and without the plants, in this folder
    #[arg(long, value_name = "DIR")]
    pub pictures: Option<PathBuf>,
    /// Where to write the report
    #[arg(long, value_name = "FILE")]
    pub json: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// Ordinary meshes, always at full detail
    Standard,
    /// Virtual geometry, with automatic level of detail
    Meshlet,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Meshlet => "meshlet",
        }
    }
}

/// Eye, then target. Double precision, so that the report repeats the numbers as they were typed.
#[derive(Clone, Copy)]
pub struct Viewpoint(pub [f64; 6]);

impl Viewpoint {
    pub fn eye_and_target(self) -> (Vec3, Vec3) {
        let numbers = self.0.map(|number| number as f32);
        (Vec3::from_slice(&numbers[..3]), Vec3::from_slice(&numbers[3..]))
    }
}

fn viewpoint(text: &str) -> Result<Viewpoint, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let viewpoint = Viewpoint(numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("expected six numbers")?);
    let (eye, target) = viewpoint.eye_and_target();
    (target - eye).try_normalize().map(|_| viewpoint).ok_or("the eye and the target must be finite and distinct")
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    text.split_once('x')
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)))
        .filter(|size| size.min_element() > 0)
        .ok_or("expected a size such as 1920x1080")
}

fn fov(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&degrees| degrees > 0.0 && degrees < 180.0).ok_or("expected degrees between 0 and 180")
}
