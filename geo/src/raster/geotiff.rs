//! The first image of a TIFF, as numbers or as colours. The images after it are overviews.

use std::io::{Read, Seek};

use glam::UVec2;
use gleaner_assets::Cause;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;
use tiff::{ColorType, TiffResult};

use super::geokeys::GeoTags;
use super::grid::{Georeference, Raster, Values, brightness, check_size};
use super::relabelled::Relabelled;
use super::tiff_samples::{Samples, cause_of, decoder_limits};

/// The values of the tag `ExtraSamples` that mean opacity. Others are bands such as near infrared.
const ALPHA_KINDS: [u16; 2] = [1, 2];
const RGB_PHOTOMETRIC: u16 = 2;
const PALETTE_PHOTOMETRIC: u16 = 3;

pub(super) struct Tiff {
    size: UVec2,
    tags: GeoTags,
    georeference: Option<Georeference>,
    nodata: Option<f64>,
    samples: Samples,
    colors: Colors,
    /// The band that holds opacity.
    alpha: Option<usize>,
}

enum Colors {
    Grey,
    /// From 0 to 255.
    Palette(Vec<[f32; 3]>),
    Rgb,
    YCbCr,
}

impl Tiff {
    pub fn read(mut file: impl Read + Seek) -> Result<Self, Cause> {
        let mut first_look = Decoder::new(&mut file).map_err(cause_of)?;
        let (columns, rows) = first_look.dimensions().map_err(cause_of)?;
        let size = check_size(columns.into(), rows.into())?;
        let tags = GeoTags::read(&mut first_look).map_err(cause_of)?;
        let georeference = tags.georeference()?;
        let bands = Bands::read(&mut first_look).map_err(cause_of)?;

        let file = match first_look.ifd_pointer().filter(|_| bands.need_relabelling) {
            Some(directory) => Relabelled::as_grey(file, directory.0)?,
            None => Relabelled::unchanged(file)?,
        };
        let mut decoder = Decoder::new(file).map_err(cause_of)?.with_limits(decoder_limits());
        let colors = Colors::of(decoder.colortype().map_err(cause_of)?, bands.palette)?;
        let samples = Samples::read(&mut decoder, size)?;
        // The tag is text, which need not have a float's last digits.
        let is_single = matches!(samples.values, DecodingResult::F32(_));
        let nodata = tags.nodata().map(|value| if is_single { f64::from(value as f32) } else { value });
        Ok(Self { size, tags, georeference, nodata, samples, colors, alpha: bands.alpha })
    }

    /// The first band, or the brightness of an image in colour. A palette is ignored.
    pub fn into_values(self) -> Result<Values, Cause> {
        let scale = self.tags.scale();
        let offset = self.tags.offset();
        let value_of = |cell| match self.colors {
            _ if !self.has_data(cell) => f32::NAN,
            Colors::Rgb => brightness(self.rgb(cell)),
            Colors::Grey | Colors::Palette(_) | Colors::YCbCr => (self.samples.get(cell, 0) * scale + offset) as f32,
        };
        let cells = (0..self.size.element_product() as usize).map(value_of).collect();
        Ok(Values {
            white: self.white().filter(|_| scale == 1.0 && offset == 0.0),
            are_shades: false,
            are_from_colors: matches!(self.colors, Colors::Rgb | Colors::YCbCr),
            metres_per_unit: self.tags.vertical_metres(),
            raster: Raster { size: self.size, cells, georeference: self.georeference }.turned_north_up()?,
        })
    }

    pub fn into_colors(self) -> Result<Raster<[u8; 4]>, Cause> {
        let all_cells = 0..self.size.element_product() as usize;
        // Satellites' images use a small part of their range, so any but bytes are scaled to their brightest value.
        let white = match self.samples.values {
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
        match self.samples.values {
            DecodingResult::U8(_) => Some(u8::MAX.into()),
            DecodingResult::U16(_) => Some(u16::MAX.into()),
            _ => None,
        }
    }

    /// A colour has data unless all its bands lack it.
    fn has_data(&self, cell: usize) -> bool {
        let color_bands = if matches!(self.colors, Colors::Rgb | Colors::YCbCr) { 3 } else { 1 };
        let is_data = |value: f64| !value.is_nan() && Some(value) != self.nodata;
        let is_omitted = self.nodata.is_some() && self.samples.is_omitted(cell);
        !is_omitted
            && (0..color_bands).any(|band| is_data(self.samples.get(cell, band)))
            && self.alpha.is_none_or(|band| self.samples.get(cell, band) != 0.0)
    }

    fn rgb(&self, cell: usize) -> [f32; 3] {
        let band = |band| self.samples.get(cell, band) as f32;
        match &self.colors {
            Colors::Grey => [band(0); 3],
            Colors::Palette(colors) => colors.get(band(0) as usize).copied().unwrap_or_default(),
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
}

/// What the tags say about the bands.
struct Bands {
    palette: Option<Vec<[f32; 3]>>,
    alpha: Option<usize>,
    need_relabelling: bool,
}

impl Bands {
    fn read(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Self> {
        let photometric = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
        let count: usize = decoder.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1);
        let extras: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
        let has_alpha = count > 1 && extras.last().is_some_and(|kind| ALPHA_KINDS.contains(kind));
        let mut palette = None;
        if photometric == Some(PALETTE_PHOTOMETRIC) {
            // All the reds come first, then the greens and the blues, with 16 bits each.
            let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
            let length = map.len() / 3;
            let color = |index| [0, 1, 2].map(|channel| f32::from(map[channel * length + index] >> 8));
            palette = Some((0..length).map(color).collect());
        }
        let need_relabelling = palette.is_some() || (photometric == Some(RGB_PHOTOMETRIC) && count > 3);
        Ok(Self { palette, alpha: has_alpha.then(|| count - 1), need_relabelling })
    }
}

impl Colors {
    fn of(color_type: ColorType, palette: Option<Vec<[f32; 3]>>) -> Result<Self, Cause> {
        let colors = match color_type {
            _ if ![8, 16, 32, 64].contains(&color_type.bit_depth()) => None,
            ColorType::Gray(_) | ColorType::Multiband { num_samples: ..3, .. } => {
                Some(palette.map_or(Self::Grey, Self::Palette))
            }
            ColorType::RGB(_) | ColorType::Multiband { .. } => Some(Self::Rgb),
            ColorType::YCbCr(8) => Some(Self::YCbCr),
            _ => None,
        };
        let advice = "save it as grey or RGB, with 8, 16, 32 or 64 bits";
        colors.ok_or_else(|| Cause::unsupported(format!("its samples are {color_type:?}; {advice}")))
    }
}
