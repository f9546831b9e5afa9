//! The first image of a TIFF, as numbers or as colours. The images after it are overviews.

use std::io::{Read, Seek};

use glam::UVec2;
use gleaner_assets::{Cause, limits::check, limits::check_memory};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::geokeys::GeoTags;
use super::grid::{Georeference, Raster, Values, brightness, check_size};
use crate::limits;

/// The values of the tag `ExtraSamples` that mean opacity. Others are bands such as near infrared.
const ALPHA_KINDS: [u16; 2] = [1, 2];
const PALETTE_PHOTOMETRIC: u16 = 3;
/// No compression that is read makes a file smaller than this share of its samples, unless they are all alike.
const MOST_COMPRESSION: u64 = 1 << 16;

pub(super) struct Tiff {
    size: UVec2,
    tags: GeoTags,
    georeference: Option<Georeference>,
    nodata: Option<f64>,
    samples: DecodingResult,
    bands: Bands,
}

struct Bands {
    /// Samples from one cell to the next.
    cell_stride: usize,
    /// Samples from one band to the next.
    band_stride: usize,
    colors: Colors,
    alpha: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colors {
    Grey,
    Rgb,
    YCbCr,
}

impl Tiff {
    pub fn read(mut file: impl Read + Seek) -> Result<Self, Cause> {
        let file_bytes = file.seek(std::io::SeekFrom::End(0))?;
        file.rewind()?;
        let mut allowance = Limits::default();
        allowance.intermediate_buffer_size = limits::RASTER_BYTES as usize;
        let mut decoder = Decoder::new(file).map_err(cause_of)?.with_limits(allowance.clone());
        let (columns, rows) = decoder.dimensions().map_err(cause_of)?;
        let size = check_size(columns.into(), rows.into())?;
        let tags = GeoTags::read(&mut decoder).map_err(cause_of)?;
        let georeference = tags.georeference()?;
        let bands = Bands::of(&mut decoder, size)?;

        let bytes = decoder.image_buffer_layout().map_err(cause_of)?.complete_len as u64;
        check(bytes, limits::RASTER_BYTES, "bytes of samples")?;
        if bytes / MOST_COMPRESSION > file_bytes {
            return Err(format!("it is cut short: {file_bytes} bytes cannot hold {columns} × {rows} cells").into());
        }
        check_memory(bytes, "samples")?;
        allowance.decoding_buffer_size = limits::RASTER_BYTES as usize;
        let mut samples = DecodingResult::U8(Vec::new());
        decoder.with_limits(allowance).read_image_to_buffer(&mut samples).map_err(cause_of)?;
        // The tag is text, which need not have a float's last digits.
        let is_single = matches!(samples, DecodingResult::F32(_));
        let nodata = tags.nodata().map(|value| if is_single { f64::from(value as f32) } else { value });
        Ok(Self { size, tags, georeference, nodata, samples, bands })
    }

    /// The first band, or the brightness of an image in colour.
    pub fn into_values(self) -> Result<Values, Cause> {
        let scale = self.tags.scale();
        let offset = self.tags.offset();
        let value_of = |cell| match self.bands.colors {
            _ if !self.has_data(cell) => f32::NAN,
            Colors::Rgb => brightness(self.rgb(cell)),
            Colors::Grey | Colors::YCbCr => (self.sample(cell, 0) * scale + offset) as f32,
        };
        let cells = (0..self.size.element_product() as usize).map(value_of).collect();
        Ok(Values {
            white: self.white().filter(|_| scale == 1.0 && offset == 0.0),
            are_shades: false,
            are_from_colors: self.bands.colors != Colors::Grey,
            metres_per_unit: self.tags.vertical_metres(),
            raster: Raster { size: self.size, cells, georeference: self.georeference }.turned_north_up()?,
        })
    }

    pub fn into_colors(self) -> Result<Raster<[u8; 4]>, Cause> {
        let all_cells = 0..self.size.element_product() as usize;
        // Satellites' images use a small part of their range, so any but bytes are scaled to their brightest value.
        let white = match self.samples {
            DecodingResult::U8(_) => u8::MAX.into(),
            _ => all_cells
                .clone()
                .filter(|&cell| self.has_data(cell))
                .flat_map(|cell| self.rgb(cell))
                .fold(0.0, f32::max),
        };
        let color_of = |cell| {
            let [red, green, blue] = self.rgb(cell).map(|channel| (channel / white * 255.0 + 0.5) as u8);
            [red, green, blue, if self.has_data(cell) { u8::MAX } else { 0 }]
        };
        let cells = all_cells.map(color_of).collect();
        Raster { size: self.size, cells, georeference: self.georeference }.turned_north_up()
    }

    fn white(&self) -> Option<f32> {
        match self.samples {
            DecodingResult::U8(_) => Some(u8::MAX.into()),
            DecodingResult::U16(_) => Some(u16::MAX.into()),
            _ => None,
        }
    }

    /// A colour has data unless all its bands lack it.
    fn has_data(&self, cell: usize) -> bool {
        let color_bands = if self.bands.colors == Colors::Grey { 1 } else { 3 };
        let is_data = |value: f64| !value.is_nan() && Some(value) != self.nodata;
        (0..color_bands).any(|band| is_data(self.sample(cell, band)))
            && self.bands.alpha.is_none_or(|band| self.sample(cell, band) != 0.0)
    }

    fn rgb(&self, cell: usize) -> [f32; 3] {
        let band = |band| self.sample(cell, band) as f32;
        match self.bands.colors {
            Colors::Grey => [band(0); 3],
            Colors::Rgb => [band(0), band(1), band(2)],
            // The conversion that JPEG defines.
            Colors::YCbCr => {
                let luma = band(0);
                let blue = band(1) - 128.0;
                let red = band(2) - 128.0;
                [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue]
            }
        }
    }

    fn sample(&self, cell: usize, band: usize) -> f64 {
        let index = cell * self.bands.cell_stride + band * self.bands.band_stride;
        let sample = match &self.samples {
            DecodingResult::U8(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::U16(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::U32(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::U64(samples) => samples.get(index).map(|&value| value as f64),
            DecodingResult::I8(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::I16(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::I32(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::I64(samples) => samples.get(index).map(|&value| value as f64),
            DecodingResult::F16(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::F32(samples) => samples.get(index).map(|&value| value.into()),
            DecodingResult::F64(samples) => samples.get(index).copied(),
        };
        sample.unwrap_or(f64::NAN)
    }
}

impl Bands {
    fn of(decoder: &mut Decoder<impl Read + Seek>, size: UVec2) -> Result<Self, Cause> {
        if decoder.find_tag_unsigned(Tag::PhotometricInterpretation).map_err(cause_of)? == Some(PALETTE_PHOTOMETRIC) {
            return Err(Cause::unsupported("it has a palette; save it as grey or RGB, as gdal_translate -expand does"));
        }
        let color_type = decoder.colortype().map_err(cause_of)?;
        let count = usize::from(color_type.num_samples());
        let colors = match color_type {
            _ if ![8, 16, 32, 64].contains(&color_type.bit_depth()) => None,
            ColorType::Gray(_) | ColorType::GrayA(_) => Some(Colors::Grey),
            ColorType::Multiband { .. } => Some(if count < 3 { Colors::Grey } else { Colors::Rgb }),
            ColorType::RGB(_) | ColorType::RGBA(_) => Some(Colors::Rgb),
            ColorType::YCbCr(8) => Some(Colors::YCbCr),
            _ => None,
        };
        let advice = "save it as grey or RGB, with 8 bits or more";
        let colors = colors.ok_or_else(|| Cause::unsupported(format!("its samples are {color_type:?}; {advice}")))?;
        let extras = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(cause_of)?.unwrap_or_default();
        let has_alpha = matches!(count, 2 | 4) && extras.last().is_some_and(|kind| ALPHA_KINDS.contains(kind));
        let alpha = has_alpha.then(|| count - 1);
        Ok(if decoder.image_buffer_layout().map_err(cause_of)?.planes > 1 {
            Self { cell_stride: 1, band_stride: size.element_product() as usize, colors, alpha }
        } else {
            Self { cell_stride: count, band_stride: 1, colors, alpha }
        })
    }
}

fn cause_of(error: TiffError) -> Cause {
    match error {
        TiffError::UnsupportedError(feature) => Cause::unsupported(format!("this kind of TIFF is not read: {feature}")),
        TiffError::LimitsExceeded => Cause::too_large("one of its tags, strips or tiles is too large"),
        _ => Cause::malformed(format!("it is not a TIFF, or is damaged or cut short: {error}")),
    }
}
