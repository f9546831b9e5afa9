//! The tags that make a TIFF a GeoTIFF, and those that GDAL adds.

use std::io::{Read, Seek};

use glam::DVec2;
use gleaner_assets::Cause;
use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::grid::Georeference;
use crate::crs::Crs;

const GDAL_METADATA_TAG: u16 = 42112;

const MODEL_TYPE_KEY: u16 = 1024;
const RASTER_TYPE_KEY: u16 = 1025;
const GEOGRAPHIC_CRS_KEY: u16 = 2048;
const PROJECTED_CRS_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_CRS_KEY: u16 = 4096;
const VERTICAL_UNITS_KEY: u16 = 4099;

const MODEL_IS_PROJECTED: u16 = 1;
const MODEL_IS_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// Each is empty if the file lacks it.
pub(super) struct GeoTags {
    pixel_scale: Vec<f64>,
    tiepoints: Vec<f64>,
    transformation: Vec<f64>,
    key_directory: Vec<u16>,
    nodata: String,
    /// XML.
    gdal_metadata: String,
}

impl GeoTags {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Self> {
        let mut numbers = |tag| match decoder.find_tag(tag)? {
            Some(value) => value.into_f64_vec(),
            None => Ok(Vec::new()),
        };
        let pixel_scale = numbers(Tag::ModelPixelScaleTag)?;
        let tiepoints = numbers(Tag::ModelTiepointTag)?;
        let transformation = numbers(Tag::ModelTransformationTag)?;
        let key_directory = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        let nodata = decoder.find_tag(Tag::GdalNodata)?.map(Value::into_string).transpose()?.unwrap_or_default();
        // It is free text, which old programs wrote in any encoding.
        let metadata = decoder.get_tag_ascii_string(Tag::from_u16_exhaustive(GDAL_METADATA_TAG));
        let gdal_metadata = metadata.unwrap_or_default();
        Ok(Self { pixel_scale, tiepoints, transformation, key_directory, nodata, gdal_metadata })
    }

    /// The value of a key that holds one short number. The directory is a heading and then an entry for each key.
    fn key(&self, wanted: u16) -> Option<u16> {
        let mut entries = self.key_directory.as_chunks::<4>().0.iter().skip(1);
        entries.find_map(|&[key, location, _count, value]| (key == wanted && location == 0).then_some(value))
    }

    pub fn georeference(&self) -> Result<Option<Georeference>, Cause> {
        let advice = "resample it so that north is up, as gdalwarp does";
        let origin;
        let step;
        match (&self.pixel_scale[..], &self.tiepoints[..], &self.transformation[..]) {
            (&[width, height, ..], &[column, row, _, east, north, ..], _) => {
                step = DVec2::new(width, -height);
                origin = DVec2::new(east, north) - DVec2::new(column, row) * step;
            }
            (_, _, &[east_by_column, east_by_row, _, east, north_by_column, north_by_row, _, north, ..]) => {
                step = DVec2::new(east_by_column, north_by_row);
                origin = DVec2::new(east, north);
                if east_by_row.abs().max(north_by_column.abs()) > 1e-9 * step.length() {
                    return Err(Cause::unsupported(format!("its grid is rotated; {advice}")));
                }
            }
            (_, [_, ..], _) => return Err(Cause::unsupported(format!("it has only control points; {advice}"))),
            _ => return Ok(None),
        }
        let is_on_first_sample = self.key(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT);
        let first = if is_on_first_sample { origin } else { origin + step / 2.0 };
        Ok(Some(Georeference { first, step, crs: self.crs() }))
    }

    /// A system that the file defines by itself, or whose code is not known, keeps only its unit.
    fn crs(&self) -> Option<Crs> {
        let registered = |key| Crs::from_epsg(self.key(key)?.into()).ok();
        let unit = self.key(LINEAR_UNITS_KEY).and_then(metres_in_unit);
        let has_that_unit = |crs: &Crs| match (unit, crs.nominal_metres()) {
            (Some(stated), Some(nominal)) => (stated / nominal - 1.0).abs() < 1e-3,
            _ => true,
        };
        let projected = || registered(PROJECTED_CRS_KEY).filter(has_that_unit).or(unit.map(Crs::unnamed));
        match self.key(MODEL_TYPE_KEY) {
            Some(MODEL_IS_GEOGRAPHIC) => {
                Some(registered(GEOGRAPHIC_CRS_KEY).filter(Crs::is_in_degrees).unwrap_or_else(Crs::wgs84))
            }
            Some(MODEL_IS_PROJECTED) => Some(projected().unwrap_or(Crs::unnamed(1.0))),
            _ => projected(),
        }
    }

    /// The length of the heights' unit, if the file names it.
    pub fn vertical_metres(&self) -> Option<f64> {
        let of_crs = || match self.key(VERTICAL_CRS_KEY)? {
            // NAVD88 and NGVD29 in survey feet, NAVD88 in feet, and NAVD88 in metres.
            6360 | 5702 => Some(US_SURVEY_FOOT),
            8228 => Some(FOOT),
            5703 => Some(1.0),
            _ => None,
        };
        let of_gdal = || match self.gdal_item("unittype")?.to_ascii_lowercase().as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
            "ft" | "foot" | "feet" => Some(FOOT),
            "us survey foot" | "ftus" | "us-ft" => Some(US_SURVEY_FOOT),
            "cm" => Some(0.01),
            _ => None,
        };
        self.key(VERTICAL_UNITS_KEY).and_then(metres_in_unit).or_else(of_crs).or_else(of_gdal)
    }

    /// The stored value that marks a cell without data.
    pub fn nodata(&self) -> Option<f64> {
        self.nodata.trim().parse().ok()
    }

    /// What each stored value is multiplied by.
    pub fn scale(&self) -> f64 {
        self.gdal_item("scale").and_then(|text| text.parse().ok()).unwrap_or(1.0)
    }

    /// What is then added to it.
    pub fn offset(&self) -> f64 {
        self.gdal_item("offset").and_then(|text| text.parse().ok()).unwrap_or(0.0)
    }

    /// The text of the first element like `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
    fn gdal_item(&self, role: &str) -> Option<&str> {
        let (_, rest) = self.gdal_metadata.split_once(&format!("role=\"{role}\""))?;
        let (_, content) = rest.split_once('>')?;
        content.split('<').next().map(str::trim)
    }
}

/// By its EPSG code.
fn metres_in_unit(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(US_SURVEY_FOOT),
        9036 => Some(1000.0),
        _ => None,
    }
}
