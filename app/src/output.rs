//! The program's own files, and standard output.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gleaner::Picture;
use gleaner_assets::limits;
use image::{ImageEncoder, codecs::png::PngEncoder};

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| path.display().to_string())
}

/// Three bytes a pixel.
pub fn rgb(picture: &Picture) -> Vec<u8> {
    picture.colors.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
}

pub fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    let [width, height] = picture.size;
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(&rgb(picture), width, height, image::ExtendedColorType::Rgb8)?;
    write(path, &png)
}

/// NumPy's format 1.0. `kind` is `f` or `u`, and each value is four bytes, least significant first.
pub fn write_npy(
    path: &Path,
    [width, height]: [u32; 2],
    kind: char,
    values: impl Iterator<Item = [u8; 4]>,
) -> Result<()> {
    let header = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    // The ten bytes before the header say that it has 118, so that the values start at 128.
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    bytes.extend(values.flatten());
    write(path, &bytes)
}

pub fn write_json(path: &Path, value: &serde_json::Value) -> Result<()> {
    write(path, format!("{value:#}\n").as_bytes())
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("standard output"),
    }
}

/// 1234567 as "1,234,567".
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// JSON as an editor may have saved it.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = || limits::read_text(path, limits::FILE_BYTES).map_err(anyhow::Error::msg);
    let read = || anyhow::Ok(serde_json::from_str(&text()?)?);
    read().with_context(|| path.display().to_string())
}
