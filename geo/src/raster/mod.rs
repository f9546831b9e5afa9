//! Reads grids of numbers and of colours, in each of their formats.

mod esri_ascii;
mod geokeys;
mod geotiff;
mod grid;
mod headerless;
mod mosaic;
mod picture;
mod relabelled;
mod tiff_samples;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::UVec2;
use gleaner_assets::Cause;

use geotiff::Tiff;
pub(crate) use grid::{Georeference, Raster, Values};
pub(crate) use mosaic::Mosaic;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Tiff,
    Picture,
    EsriAscii,
    Srtm,
    Raw16,
    Raw32,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Cause> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("tif" | "tiff") => Ok(Self::Tiff),
            Some("png" | "jpg" | "jpeg" | "webp") => Ok(Self::Picture),
            Some("asc") => Ok(Self::EsriAscii),
            Some("hgt") => Ok(Self::Srtm),
            Some("r16" | "raw") => Ok(Self::Raw16),
            Some("r32") => Ok(Self::Raw32),
            _ => Err(Cause::unsupported("not a raster: expected .tif, .png, .jpg, .webp, .asc, .hgt, .r16 or .r32")),
        }
    }
}

/// Whether the name is that of a file that can be read as a raster.
pub(crate) fn is_raster(path: &Path) -> bool {
    Format::of(path).is_ok()
}

/// One number for each cell, or NaN where there is no data. `raw_size` is for files that do not state theirs.
pub(crate) fn read_values(path: &Path, raw_size: Option<UVec2>) -> Result<Values, Cause> {
    match Format::of(path)? {
        Format::Tiff => Tiff::read(open(path)?)?.into_values(),
        Format::Picture => picture::read_values(open(path)?),
        Format::EsriAscii => esri_ascii::read(open(path)?),
        Format::Srtm => headerless::read_srtm(path),
        Format::Raw16 => headerless::read_raw16(path, raw_size),
        Format::Raw32 => headerless::read_raw32(path, raw_size),
    }
}

/// sRGB colours, which are transparent where there is no data.
pub(crate) fn read_colors(path: &Path) -> Result<Raster<[u8; 4]>, Cause> {
    match Format::of(path) {
        Ok(Format::Tiff) => Tiff::read(open(path)?)?.into_colors(),
        Ok(Format::Picture) => picture::read_colors(open(path)?),
        _ => Err(Cause::unsupported("not an image: expected a .tif, .png, .jpg or .webp file")),
    }
}

fn open(path: &Path) -> Result<BufReader<File>, Cause> {
    Ok(BufReader::new(File::open(path)?))
}
