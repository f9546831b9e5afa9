//! Reads the values of options.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{DVec2, DVec3};
use gleaner::{Camera, Sun};

use crate::quality::FRAME_TIMES_MS;

pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name))
        .try_map(move |text| all.iter().copied().find(|&value| name(value) == text).ok_or("no such value"))
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = two_numbers(text, &['x', 'X', '×']);
    size.filter(|size| !size.contains(&0)).ok_or("expected a size such as 1920x1080")
}

pub fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    two_numbers(text, &[',']).ok_or("expected a pixel such as 960,540")
}

fn two_numbers<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn fov(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|degrees| (0.001..180.0).contains(degrees)).ok_or("expected degrees between 0 and 180")
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..f32::INFINITY).contains(value)).ok_or("expected a number, 0 or more")
}

pub fn fraction(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}

pub fn camera(text: &str) -> Result<Camera, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == 6).ok_or("expected six numbers")?;
    let camera = Camera::look_at(DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]));
    camera.fault().map_or(Ok(camera), Err)
}

pub fn render_scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.1..=2.0).contains(value)).ok_or("expected a number from 0.1 to 2")
}

pub fn frame_time(text: &str) -> Result<f32, &'static str> {
    let ms = text.parse().ok().filter(|ms| *ms == 0.0 || FRAME_TIMES_MS.contains(ms));
    ms.ok_or("expected milliseconds from 1 to 1000, or 0 for no target")
}

pub fn sun(text: &str) -> Result<Sun, &'static str> {
    two_numbers(text, &[','])
        .map(|[azimuth, elevation]| Sun::at(azimuth, elevation))
        .filter(|sun| sun.azimuth_degrees.is_finite() && sun.elevation_degrees.abs() <= 90.0)
        .ok_or("expected degrees such as 120,35, the second from -90 to 90")
}

/// The lowest and the highest corner.
pub fn area(text: &str) -> Result<[DVec2; 2], &'static str> {
    let number = |word: &str| word.trim().parse().ok().filter(|value: &f64| value.abs() <= 1e9);
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == 4).ok_or("expected four numbers")?;
    let corners = [DVec2::from_slice(&numbers), DVec2::from_slice(&numbers[2..])];
    Ok([corners[0].min(corners[1]), corners[0].max(corners[1])])
}

pub fn exposure(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|stops| (-30.0..=30.0).contains(stops)).ok_or("expected stops from -30 to 30")
}

pub fn haze(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|factor| (0.0..=1e6).contains(factor)).ok_or("expected a number from 0 to a million")
}
