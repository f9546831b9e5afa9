//! ESRI's ASCII grids: a few lines of keys, and then a number for each cell.

use std::collections::BTreeMap;
use std::io::Read;

use glam::DVec2;
use gleaner_assets::Cause;

use super::grid::{Georeference, Raster, Values, check_size};
use crate::limits;

/// The header ends within so many bytes.
const HEADER_BYTES: u64 = 4096;
const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

pub(super) fn read(mut file: impl Read) -> Result<Values, Cause> {
    let mut bytes = Vec::new();
    file.by_ref().take(HEADER_BYTES).read_to_end(&mut bytes)?;
    let header = Header::parse(&encoding_rs::UTF_8.decode(&bytes).0)?;
    let size = check_size(header.count("ncols")?, header.count("nrows")?)?;
    let georeference = Some(header.georeference(size.y)?);

    file.take(limits::RASTER_BYTES).read_to_end(&mut bytes)?;
    gleaner_assets::limits::check(bytes.len() as u64, limits::RASTER_BYTES, "bytes or more")?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let nodata = header.values.get("nodata_value").map(|&value| value as f32);
    let mut cells = Vec::new();
    for word in text.split_ascii_whitespace().skip(2 * header.values.len()) {
        let Some(value) = number(word).map(|value| value as f32) else {
            let row = 1 + cells.len() / size.x as usize;
            return Err(format!("row {row} has \"{word:.20}\", which is not a number").into());
        };
        cells.push(if Some(value) == nodata { f32::NAN } else { value });
    }
    if cells.len() != size.element_product() as usize {
        return Err(format!("it has {} values, but its header says {} × {}", cells.len(), size.x, size.y).into());
    }
    Ok(Values::plain(Raster { size, cells, georeference }.turned_north_up()?))
}

/// ArcGIS writes the decimal mark of the computer's language.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok()
}

struct Header {
    values: BTreeMap<&'static str, f64>,
}

impl Header {
    fn parse(text: &str) -> Result<Self, Cause> {
        let mut values = BTreeMap::new();
        let mut words = text.split_ascii_whitespace();
        while let Some(key) = words.next().and_then(|word| KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word)))
        {
            let value = words.next().and_then(number).ok_or_else(|| format!("its `{key}` is not a number"))?;
            if values.insert(key, value).is_some() {
                return Err(format!("its header has `{key}` twice").into());
            }
        }
        Ok(Self { values })
    }

    fn get(&self, key: &str) -> Result<f64, Cause> {
        self.values.get(key).copied().ok_or_else(|| format!("not an ESRI ASCII grid: its header has no `{key}`").into())
    }

    fn count(&self, key: &str) -> Result<u64, Cause> {
        let value = self.get(key)?;
        if value.fract() == 0.0 { Ok(value as u64) } else { Err(format!("its `{key}` is not a whole number").into()) }
    }

    fn georeference(&self, rows: u32) -> Result<Georeference, Cause> {
        let side = |key| self.get(key).or_else(|_| self.get("cellsize"));
        let cell = DVec2::new(side("dx")?, side("dy")?);
        if !cell.cmpgt(DVec2::ZERO).all() {
            return Err("its `cellsize` is not above 0".into());
        }
        let west = self.get("xllcenter").or_else(|_| self.get("xllcorner").map(|edge| edge + cell.x / 2.0))?;
        let south = self.get("yllcenter").or_else(|_| self.get("yllcorner").map(|edge| edge + cell.y / 2.0))?;
        let north = south + cell.y * f64::from(rows - 1);
        Ok(Georeference { first: DVec2::new(west, north), step: DVec2::new(cell.x, -cell.y), crs: None })
    }
}
