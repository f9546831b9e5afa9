//! PNG, JPEG and WebP images, which have no position.

use std::io::{BufRead, Seek};

use glam::UVec2;
use gleaner_assets::Cause;
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageReader};

use super::grid::{Raster, Values, brightness, check_size};
use crate::limits;

/// Each pixel's brightness. A transparent one has no data.
pub(super) fn read_values(file: impl BufRead + Seek) -> Result<Values, Cause> {
    let image = decode(file)?;
    let size = UVec2::from(image.dimensions());
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    let mut are_from_colors = false;
    let mut value_of = |[red, green, blue, alpha]: [f32; 4]| {
        are_from_colors |= red != green || green != blue;
        if alpha == 0.0 { f32::NAN } else { brightness([red, green, blue]) }
    };
    let cells = match image {
        DynamicImage::ImageLuma8(grey) => grey.iter().map(|&value| value.into()).collect(),
        DynamicImage::ImageLuma16(grey) => grey.iter().map(|&value| value.into()).collect(),
        _ if is_deep => image.into_rgba16().pixels().map(|pixel| value_of(pixel.0.map(f32::from))).collect(),
        _ => image.into_rgba8().pixels().map(|pixel| value_of(pixel.0.map(f32::from))).collect(),
    };
    let white = Some(if is_deep { u16::MAX.into() } else { u8::MAX.into() });
    let raster = Raster { size, cells, georeference: None };
    Ok(Values { white, are_shades: true, are_from_colors, ..Values::plain(raster) })
}

pub(super) fn read_colors(file: impl BufRead + Seek) -> Result<Raster<[u8; 4]>, Cause> {
    let image = decode(file)?.into_rgba8();
    let cells = image.pixels().map(|pixel| pixel.0).collect();
    Ok(Raster { size: image.dimensions().into(), cells, georeference: None })
}

fn decode(file: impl BufRead + Seek) -> Result<DynamicImage, Cause> {
    let mut reader = ImageReader::new(file).with_guessed_format()?;
    let mut allowance = image::Limits::default();
    allowance.max_alloc = Some(limits::RASTER_BYTES);
    reader.limits(allowance);
    let decoder = reader.into_decoder().map_err(cause_of)?;
    let (columns, rows) = decoder.dimensions();
    check_size(columns.into(), rows.into())?;
    gleaner_assets::limits::check_memory(decoder.total_bytes(), "pixels")?;
    DynamicImage::from_decoder(decoder).map_err(cause_of)
}

fn cause_of(error: ImageError) -> Cause {
    match error {
        ImageError::Limits(_) => Cause::too_large(error),
        ImageError::Unsupported(_) => Cause::unsupported(error),
        _ => Cause::malformed(format!("it is damaged or cut short: {error}")),
    }
}
