//! PNG, NumPy and JSON files.

use std::path::Path;

use anyhow::Result;
use gleaner::Picture;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::destination::write;

/// Three bytes a pixel.
pub fn rgb(picture: &Picture) -> Vec<u8> {
    picture.colors.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
}

pub fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    let [width, height] = picture.size;
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(&rgb(picture), width, height, ExtendedColorType::Rgb8)?;
    write(path, &png)
}

pub fn write_depths(path: &Path, picture: &Picture) -> Result<()> {
    let mut bytes = npy_header(picture, "<f4", "");
    bytes.extend(picture.depths.iter().flat_map(|depth| depth.to_le_bytes()));
    write(path, &bytes)
}

pub fn write_ids(path: &Path, picture: &Picture) -> Result<()> {
    let mut bytes = npy_header(picture, "<u4", "");
    bytes.extend(picture.ids.iter().flat_map(|id| id.to_le_bytes()));
    write(path, &bytes)
}

pub fn write_normals(path: &Path, picture: &Picture, normals: &[[f32; 3]]) -> Result<()> {
    let mut bytes = npy_header(picture, "<f4", ", 3");
    bytes.extend(normals.as_flattened().iter().flat_map(|part| part.to_le_bytes()));
    write(path, &bytes)
}

/// In NumPy's format 1.0, for an array of `value_type` whose shape is the picture's, and then `more_axes`.
fn npy_header(picture: &Picture, value_type: &str, more_axes: &str) -> Vec<u8> {
    let [width, height] = picture.size;
    let description =
        format!("{{'descr': '{value_type}', 'fortran_order': False, 'shape': ({height}, {width}{more_axes}), }}");
    // The ten bytes before the description say that it has 118, so that the values start at 128.
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:117}\n").as_bytes()].concat()
}

pub fn write_json(path: &Path, value: &serde_json::Value) -> Result<()> {
    write(path, format!("{value:#}\n").as_bytes())
}
