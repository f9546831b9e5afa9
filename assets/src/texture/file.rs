//! Image files: PNG, JPEG, WebP, and Basis Universal in KTX2.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageEncoder, ImageError, ImageReader};

use super::image::{Encoding, Image};
use crate::error::Cause;
use crate::limits;

const KTX2: &[u8] = b"\xabKTX 20\xbb";
/// What a texel takes while it is decoded: it is there twice.
const DECODING_BYTES: u64 = 8;

/// RGBA texels without mipmaps, whose size has been checked.
pub(crate) struct Bitmap {
    pub size: [u32; 2],
    /// Row after row.
    pub texels: Vec<[u8; 4]>,
}

impl Bitmap {
    pub fn new(size: [u32; 2], texels: Vec<[u8; 4]>) -> Result<Self, Cause> {
        check_size(size)?;
        if texels.len() != size[0] as usize * size[1] as usize {
            return Err("its pixels do not match its size".into());
        }
        Ok(Self { size, texels })
    }

    /// The file's own mips are not used: they would not keep a cutout's coverage.
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let size = size_of_file(bytes)?;
        limits::check_memory(u64::from(size[0]) * u64::from(size[1]) * DECODING_BYTES, "texels")?;
        let channels = if bytes.starts_with(KTX2) {
            let texture = Transcoder::new(bytes).map_err(not_basis)?;
            texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(not_basis)?
        } else {
            reader(bytes)?.decode().map_err(not_an_image)?.into_rgba8().into_raw()
        };
        Self::new(size, channels.as_chunks().0.to_vec())
    }
}

/// From its header alone. It fails if that is beyond the limit.
pub(crate) fn size_of_file(bytes: &[u8]) -> Result<[u32; 2], Cause> {
    let (width, height) = if bytes.starts_with(KTX2) {
        Transcoder::new(bytes).map_err(not_basis)?.base_dimensions()
    } else {
        reader(bytes)?.into_dimensions().map_err(not_an_image)?
    };
    check_size([width, height])?;
    Ok([width, height])
}

fn check_size([width, height]: [u32; 2]) -> Result<(), Cause> {
    limits::check(width.max(height).into(), limits::TEXTURE_SIDE, "pixels along a side")?;
    if width.min(height) == 0 { Err("it has no pixels".into()) } else { Ok(()) }
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Cause> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::TEXTURE_SIDE.pow(2) * 4);
    reader.limits(allowed);
    Ok(reader)
}

fn not_an_image(error: ImageError) -> Cause {
    match error {
        ImageError::Unsupported(_) => Cause::unsupported(error),
        ImageError::Limits(_) => Cause::too_large(error),
        _ => Cause::malformed(error),
    }
}

fn not_basis(error: basisu::Error) -> Cause {
    format!("not a usable Basis Universal texture: {error:?}").into()
}

impl Image {
    /// Decodes the bytes of an image file.
    pub fn from_file(bytes: &[u8], encoding: Encoding) -> Result<Self, Cause> {
        let Bitmap { size, texels } = Bitmap::decode(bytes)?;
        Ok(Self::new(size, texels, encoding))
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
