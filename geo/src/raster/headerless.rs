//! Files that hold nothing but their samples: SRTM tiles, and the raw heightmaps of game engines.

use std::path::Path;

use glam::{DVec2, UVec2};
use gleaner_assets::Cause;

use super::grid::{Georeference, Raster, Values, check_size};
use crate::crs::Crs;
use crate::limits;

const SRTM_VOID: i16 = i16::MIN;
/// North of 50°, some tiles of one arc second have only every other column.
const SRTM_NARROW_SIZE: UVec2 = UVec2::new(1801, 3601);

/// A square degree of big-endian metres, whose outermost samples lie on its edges.
pub(super) fn read_srtm(path: &Path) -> Result<Values, Cause> {
    let is_narrow = path.metadata()?.len() == 2 * u64::from(SRTM_NARROW_SIZE.element_product());
    let decode = |bytes| match i16::from_be_bytes(bytes) {
        SRTM_VOID => f32::NAN,
        metres => metres.into(),
    };
    let mut raster = read_samples(path, is_narrow.then_some(SRTM_NARROW_SIZE), "it may be cut short", decode)?;
    let south_west = path.file_name().and_then(|name| south_west_corner(name.to_str()?));
    let south_west = south_west.ok_or("an SRTM tile's name must start with its position, as N44W072.hgt does")?;
    let step = DVec2::new(1.0, -1.0) / (raster.size - 1).max(UVec2::ONE).as_dvec2();
    raster.georeference = Some(Georeference { first: south_west + DVec2::Y, step, crs: Some(Crs::wgs84()) });
    Ok(Values::plain(raster))
}

fn south_west_corner(name: &str) -> Option<DVec2> {
    let name = name.to_ascii_uppercase();
    let degrees = |text: &str, positive: char, negative: char| match text.strip_prefix(positive) {
        Some(digits) => digits.parse::<u8>().ok().map(f64::from),
        None => text.strip_prefix(negative)?.parse::<u8>().ok().map(|degrees| -f64::from(degrees)),
    };
    let latitude = degrees(name.get(..3)?, 'N', 'S')?;
    let longitude = degrees(name.get(3..7)?, 'E', 'W')?;
    Some(DVec2::new(longitude, latitude))
}

const RAW_ADVICE: &str = "give its columns and rows as `terrain.size`";

/// Little-endian unsigned integers.
pub(super) fn read_raw16(path: &Path, size: Option<UVec2>) -> Result<Values, Cause> {
    let raster = read_samples(path, size, RAW_ADVICE, |bytes| u16::from_le_bytes(bytes).into())?;
    Ok(Values { white: Some(u16::MAX.into()), are_shades: true, ..Values::plain(raster) })
}

/// Little-endian floats, which are shades if all are between 0 and 1.
pub(super) fn read_raw32(path: &Path, size: Option<UVec2>) -> Result<Values, Cause> {
    let raster = read_samples(path, size, RAW_ADVICE, f32::from_le_bytes)?;
    let are_shades = raster.cells.iter().all(|value| value.is_nan() || (0.0..=1.0).contains(value));
    Ok(Values { are_shades, ..Values::plain(raster) })
}

/// Without a size, the file must be square. `advice` is for one that is not.
fn read_samples<const BYTES: usize>(
    path: &Path,
    size: Option<UVec2>,
    advice: &str,
    decode: impl Fn([u8; BYTES]) -> f32,
) -> Result<Raster<f32>, Cause> {
    let length = path.metadata()?.len();
    let side = (length / BYTES as u64).isqrt();
    let [columns, rows] = size.map_or([side; 2], |size| size.to_array().map(u64::from));
    let checked_size = check_size(columns, rows)?;
    let needed = columns * rows * BYTES as u64;
    if needed != length {
        return Err(Cause::malformed(match size {
            Some(_) => format!("it has {length} bytes, but {columns} × {rows} samples need {needed}"),
            None => format!("its {length} bytes are not a square of {BYTES}-byte samples; {advice}"),
        }));
    }
    let bytes = gleaner_assets::limits::read(path, limits::RASTER_BYTES)?;
    if bytes.len() as u64 != needed {
        return Err("it changed while it was read".into());
    }
    let cells = bytes.as_chunks().0.iter().map(|&sample| decode(sample)).collect();
    Ok(Raster { size: checked_size, cells, georeference: None })
}
