//! An image of all that surrounds a scene, made ready to light it.

mod panorama;

use std::io::Cursor;
use std::path::Path;

use glam::Vec3;
use gleaner_layout::{ENVIRONMENT_LEVELS, EnvironmentLevel};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use crate::error::{Cause, FileError};
use crate::limits;
use panorama::Panorama;

/// Of the blurred levels, from the smoothest.
const BLURRED_WIDTHS: [usize; ENVIRONMENT_LEVELS as usize - 1] = [128, 64, 32, 32, 32];
/// What is this many times as bright as the mean, near the brightest texel, is taken for the sun.
const SUN_CONTRAST: f32 = 30.0;
/// In radians: how near.
const SUN_REACH: f32 = 0.1;
/// In radians from the horizon: what colours the haze.
const HORIZON_BAND: f32 = 0.15;
/// Of a texel while it is decoded and packed.
const WORKING_BYTES: u64 = 32;

/// An equirectangular image that lights a world and is its background. Its middle lies towards +X, and +Z is to the
/// right of that. A value of 1 is as bright as an emissive colour of 1.
pub struct EnvironmentMap {
    /// Of all levels. Each is a byte of red, green and blue, and then their exponent, as in the file.
    #[doc(hidden)]
    pub texels: Vec<u32>,
    /// The image, and then its blurred copies, which lack the sun.
    #[doc(hidden)]
    pub levels: [EnvironmentLevel; ENVIRONMENT_LEVELS as usize],
    #[doc(hidden)]
    pub sun: BrightSpot,
    /// The mean around the horizon, without the sun.
    #[doc(hidden)]
    pub horizon: Vec3,
    /// What a surface that faces up receives, over pi, without the sun.
    #[doc(hidden)]
    pub skylight: Vec3,
}

/// The part of an environment that is lit as a sun is, so that it casts shadows.
#[derive(Clone, Copy, Debug)]
pub struct BrightSpot {
    /// Towards it.
    pub direction: Vec3,
    /// Zero if nothing stands out.
    pub irradiance: Vec3,
}

impl EnvironmentMap {
    /// Reads a Radiance `.hdr` file.
    #[doc(hidden)]
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = limits::read(path, limits::FILE_BYTES);
        bytes.and_then(|bytes| Self::decode(&bytes)).map_err(|cause| FileError::new(path, cause))
    }

    /// From the bytes of such a file.
    #[doc(hidden)]
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let malformed = |error: image::ImageError| Cause::malformed(format!("not a Radiance .hdr image: {error}"));
        let decoder = HdrDecoder::new(Cursor::new(bytes)).map_err(malformed)?;
        let (width, height) = decoder.dimensions();
        limits::check(width.max(height).into(), limits::TEXTURE_SIDE, "texels along a side")?;
        if height == 0 || width != 2 * height {
            let shape = format!("it is {width} × {height}, and an environment must be twice as wide as it is high");
            return Err(Cause::unsupported(shape));
        }
        limits::check_memory(u64::from(width * height) * WORKING_BYTES, "texels")?;
        let mut texels = vec![Vec3::ZERO; (width * height) as usize];
        decoder.read_image(bytemuck::cast_slice_mut(&mut texels)).map_err(malformed)?;
        Ok(Self::of(Panorama::new(width as usize, texels)))
    }

    fn of(mut image: Panorama) -> Self {
        let mut texels: Vec<u32> = image.packed().collect();
        let mut levels = [EnvironmentLevel { first_texel: 0, width: image.width as u32 }; _];
        let sun = take_sun(&mut image);
        let small = image.resized(BLURRED_WIDTHS[0]);
        for (index, width) in (1..).zip(BLURRED_WIDTHS) {
            levels[index] = EnvironmentLevel { first_texel: texels.len() as u32, width: width as u32 };
            texels.extend(small.blurred(width, index as f32 / BLURRED_WIDTHS.len() as f32).packed());
        }
        let horizon = small.mean(|direction| f32::from(direction.y.abs() < HORIZON_BAND));
        let skylight = small.mean(|direction| direction.y.max(0.0));
        Self { texels, levels, sun, horizon, skylight }
    }
}

impl std::fmt::Debug for EnvironmentMap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "EnvironmentMap({} texels wide)", self.levels[0].width)
    }
}

/// Dims the image's brightest spot, and returns the light that it has lost.
fn take_sun(image: &mut Panorama) -> BrightSpot {
    let most = SUN_CONTRAST * image.mean(|_| 1.0).max_element();
    let brightness = |&index: &usize| image.texels[index].max_element().to_bits();
    let brightest = image.direction((0..image.texels.len()).max_by_key(brightness).unwrap_or(0));
    let mut irradiance = Vec3::ZERO;
    let mut pull = Vec3::ZERO;
    for index in 0..image.texels.len() {
        let texel = image.texels[index];
        if texel.max_element() > most && image.direction(index).dot(brightest) > SUN_REACH.cos() {
            let kept = texel * (most / texel.max_element());
            let taken = (texel - kept) * image.solid_angle(index);
            irradiance += taken;
            pull += image.direction(index) * taken.element_sum();
            image.texels[index] = kept;
        }
    }
    BrightSpot { direction: pull.normalize_or(brightest), irradiance }
}
