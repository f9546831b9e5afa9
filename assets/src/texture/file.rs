//! Image files: PNG, JPEG, WebP, and Basis Universal in KTX2.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageError, ImageReader};

use crate::error::Cause;
use crate::limits;

const PNG: &[u8] = b"\x89PNG";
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
        Self::decode_again(size, bytes)
    }

    /// Of a file that is known to have this size.
    pub(super) fn decode_again(size: [u32; 2], bytes: &[u8]) -> Result<Self, Cause> {
        let channels = if bytes.starts_with(KTX2) {
            let texture = Transcoder::new(bytes).map_err(not_basis)?;
            texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(not_basis)?
        } else {
            reader(bytes)?.decode().map_err(not_an_image)?.into_rgba8().into_raw()
        };
        let texels = bytemuck::try_cast_vec(channels).unwrap_or_else(|(_, channels)| channels.as_chunks().0.to_vec());
        Self::new(size, texels)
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

/// Whether a file is of a format that is far smaller than its texels can be made without loss.
pub(super) fn is_lossy(bytes: &[u8]) -> bool {
    !bytes.starts_with(PNG)
}
