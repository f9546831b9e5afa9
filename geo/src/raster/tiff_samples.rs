//! The samples of a TIFF, gathered from its strips or tiles.

use std::io::{Read, Seek};

use glam::UVec2;
use gleaner_assets::Cause;
use gleaner_assets::limits::{check, check_memory};
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use crate::limits;

/// A tile may have so many cells more than its image.
const TILE_SURPLUS: u64 = 1 << 24;

pub(super) struct Samples {
    pub values: DecodingResult,
    /// Values from one cell to the next.
    cell_stride: usize,
    /// Values from one band to the next.
    band_stride: usize,
    columns: u32,
    chunk_size: UVec2,
    /// For each strip or tile, whether the file omits it. It is empty if the file omits none.
    omitted: Vec<bool>,
}

/// The decoder's own are too tight for large rasters.
pub(super) fn decoder_limits() -> Limits {
    let mut allowance = Limits::default();
    allowance.intermediate_buffer_size = limits::RASTER_BYTES as usize;
    allowance.decoding_buffer_size = limits::RASTER_BYTES as usize;
    allowance
}

impl Samples {
    /// One chunk at a time, since the decoder's reader of whole images fails on omitted tiles and on tiled planes.
    pub fn read(decoder: &mut Decoder<impl Read + Seek>, size: UVec2) -> Result<Self, Cause> {
        let layout = decoder.image_buffer_layout().map_err(cause_of)?;
        check(layout.complete_len as u64, limits::RASTER_BYTES, "bytes of samples")?;
        check_memory(layout.complete_len as u64, "samples")?;
        let cell_count = size.element_product() as usize;
        let mut chunk_size = UVec2::from(decoder.chunk_dimensions());
        let mut lengths_tag = Tag::TileByteCounts;
        if decoder.get_chunk_type() == ChunkType::Strip {
            chunk_size = chunk_size.min(size);
            lengths_tag = Tag::StripByteCounts;
        }
        check(chunk_size.as_u64vec2().element_product(), cell_count as u64 + TILE_SURPLUS, "cells in a tile")?;
        let lengths = decoder.get_tag_u64_vec(lengths_tag).map_err(cause_of)?;
        let mut values = DecodingResult::U8(Vec::new());
        values.resize_to(&layout, &decoder_limits()).map_err(cause_of)?;

        let corners = chunk_corners(size, chunk_size);
        let cell_bytes = layout.len / cell_count;
        let mut buffer = values.as_buffer(0);
        let planes = buffer.as_bytes_mut().chunks_exact_mut(layout.len);
        for (first_chunk, plane) in (0..).step_by(corners.clone().count()).zip(planes) {
            for (index, corner) in (first_chunk..).zip(corners.clone()) {
                if *lengths.get(index).ok_or("it has too few strips or tiles")? == 0 {
                    continue;
                }
                let mut chunk = decoder.read_chunk(index as u32).map_err(cause_of)?;
                let chunk = chunk.as_buffer(0);
                let chunk_rows =
                    chunk.as_bytes().chunks_exact(chunk_size.x.min(size.x - corner.x) as usize * cell_bytes);
                let rows = plane.chunks_exact_mut(size.x as usize * cell_bytes).skip(corner.y as usize);
                for (row, chunk_row) in rows.zip(chunk_rows) {
                    row[corner.x as usize * cell_bytes..][..chunk_row.len()].copy_from_slice(chunk_row);
                }
            }
        }

        let band_count = usize::from(decoder.colortype().map_err(cause_of)?.num_samples());
        let is_planar = layout.planes > 1;
        Ok(Self {
            values,
            cell_stride: if is_planar { 1 } else { band_count },
            band_stride: if is_planar { cell_count } else { 1 },
            columns: size.x,
            chunk_size,
            omitted: if lengths.contains(&0) {
                lengths.iter().map(|&length| length == 0).collect()
            } else {
                Vec::new()
            },
        })
    }

    /// A sparse file omits the tiles that have no data. Their samples read as 0.
    pub fn is_omitted(&self, cell: usize) -> bool {
        if self.omitted.is_empty() {
            return false;
        }
        let chunk = UVec2::new(cell as u32 % self.columns, cell as u32 / self.columns) / self.chunk_size;
        self.omitted[(chunk.y * self.columns.div_ceil(self.chunk_size.x) + chunk.x) as usize]
    }

    pub fn get(&self, cell: usize, band: usize) -> f64 {
        let index = cell * self.cell_stride + band * self.band_stride;
        let sample = match &self.values {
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

/// The first column and row of each strip or tile of one plane, in the file's order.
fn chunk_corners(size: UVec2, chunk_size: UVec2) -> impl Iterator<Item = UVec2> + Clone {
    let along_row = move |row| (0..size.x).step_by(chunk_size.x as usize).map(move |column| UVec2::new(column, row));
    (0..size.y).step_by(chunk_size.y as usize).flat_map(along_row)
}

pub(super) fn cause_of(error: TiffError) -> Cause {
    match error {
        TiffError::UnsupportedError(feature) => Cause::unsupported(format!("this kind of TIFF is not read: {feature}")),
        TiffError::LimitsExceeded => Cause::too_large("one of its tags, strips or tiles is too large"),
        _ => Cause::malformed(format!("it is not a TIFF, or is damaged or cut short: {error}")),
    }
}
