//! Image files: PNG, JPEG, WebP, and Basis Universal in KTX2.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageEncoder, ImageReader};

use super::{Encoding, Image};
use crate::limits;

const KTX2: &[u8] = b"\xabKTX 20\xbb";

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::TEXTURE_SIDE.pow(2) * 4);
    reader.limits(allowed);
    Ok(reader)
}

fn not_basis(error: basisu::Error) -> String {
    format!("not a usable Basis Universal texture: {error:?}")
}

/// From its header alone. It fails if that is beyond the limit.
pub(crate) fn size_of_file(bytes: &[u8]) -> Result<[u32; 2], String> {
    let (width, height) = match bytes.starts_with(KTX2) {
        true => Transcoder::new(bytes).map_err(not_basis)?.base_dimensions(),
        false => reader(bytes)?.into_dimensions().map_err(|error| error.to_string())?,
    };
    limits::check(width.max(height).into(), limits::TEXTURE_SIDE, "pixels along a side")?;
    if width.min(height) == 0 { Err("it has no pixels".into()) } else { Ok([width, height]) }
}

impl Image {
    /// Decodes the bytes of an image file.
    pub fn from_file(bytes: &[u8], encoding: Encoding) -> Result<Self, String> {
        let size = size_of_file(bytes)?;
        // The file's own mips are not used: they would not keep a cutout's coverage.
        let pixels = match bytes.starts_with(KTX2) {
            true => Transcoder::new(bytes)
                .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
                .map_err(not_basis)?,
            false => reader(bytes)?.decode().map_err(|error| error.to_string())?.into_rgba8().into_raw(),
        };
        if pixels.len() != size[0] as usize * size[1] as usize * 4 {
            return Err("its pixels do not match its size".into());
        }
        Ok(Self::new(size, pixels.as_chunks().0.to_vec(), encoding))
    }

    /// The bytes of a PNG file of the full size.
    pub fn to_png(&self) -> Result<Vec<u8>, String> {
        let mut png = Vec::new();
        let [width, height] = self.size;
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(self.mips[0].as_flattened(), width, height, image::ExtendedColorType::Rgba8)
            .map_err(|error| error.to_string())?;
        Ok(png)
    }
}
