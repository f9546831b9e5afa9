//! A picture's colours, depths and ids as one small image, and how far two such images may differ.

use std::path::Path;

use gleaner::Picture;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};

/// Depths are stored as their logarithms, in 16 bits, so that one step is 0.024% of the depth.
const DEPTH_STEPS_PER_DOUBLING: f32 = 2880.0;
const NEAREST_DEPTH: f32 = 0.01;
/// An odd factor gives each id a colour of its own, and a large one makes neighbouring ids look different.
const ID_SCRAMBLE: u32 = 0x9e_3779;

/// Drivers and processors round differently, so a channel may be off by this much, of 255.
const COLOR_TOLERANCE: u8 = 1;
/// Rounding can also give a pixel on an edge to the other side. This share of the pixels may do that.
const STRAY_SHARE: f64 = 0.002;
/// Rounding is rare. An error in most pixels is a change, however small it is.
const MEAN_COLOR_TOLERANCE: f64 = 0.05;

/// Three panels, one below the other: the colours, the depths and the ids.
pub struct Plate(RgbImage);

/// How one plate differs from another. Each count is of pixels.
#[derive(Debug, Default)]
pub struct Deviation {
    pixels: u32,
    other_id: u32,
    other_depth: u32,
    other_color: u32,
    /// For each channel, of 255, over the pixels that are not counted above.
    mean_color_error: f64,
}

impl Deviation {
    pub fn is_rounding(&self) -> bool {
        let strays = self.other_id + self.other_depth + self.other_color;
        f64::from(strays) <= STRAY_SHARE * f64::from(self.pixels) && self.mean_color_error <= MEAN_COLOR_TOLERANCE
    }
}

impl Plate {
    pub fn of(picture: &Picture) -> Self {
        let [width, height] = picture.size;
        let colors = picture.colors.iter().map(|&[red, green, blue, _]| [red, green, blue]);
        let depths = picture.depths.iter().map(|&depth| depth_texel(depth));
        let ids = picture.ids.iter().map(|&id| id_texel(id));
        let bytes = colors.chain(depths).chain(ids).flatten().collect();
        Self(RgbImage::from_raw(width, 3 * height, bytes).unwrap())
    }

    pub fn read(path: &Path) -> image::ImageResult<Self> {
        Ok(Self(image::open(path)?.into_rgb8()))
    }

    pub fn write(&self, path: &Path) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = std::fs::File::create(path).unwrap();
        let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive);
        self.0.write_with_encoder(encoder).unwrap();
    }

    pub fn deviation_from(&self, other: &Self) -> Deviation {
        assert_eq!(self.0.dimensions(), other.0.dimensions());
        let width = self.0.width();
        let height = self.0.height() / 3;
        let mut deviation = Deviation { pixels: width * height, ..Deviation::default() };
        let mut color_error_sum = 0.0;
        for y in 0..height {
            for x in 0..width {
                let own = self.pixel(x, y);
                let other = other.pixel(x, y);
                let color_errors = [0, 1, 2].map(|channel| own.color[channel].abs_diff(other.color[channel]));
                if own.id != other.id {
                    deviation.other_id += 1;
                } else if own.depth_steps.abs_diff(other.depth_steps) > 1 {
                    deviation.other_depth += 1;
                } else if color_errors.iter().any(|&error| error > COLOR_TOLERANCE) {
                    deviation.other_color += 1;
                } else {
                    color_error_sum += color_errors.into_iter().map(f64::from).sum::<f64>();
                }
            }
        }
        deviation.mean_color_error = color_error_sum / f64::from(3 * deviation.pixels);
        deviation
    }

    fn pixel(&self, x: u32, y: u32) -> StoredPixel {
        let height = self.0.height() / 3;
        let Rgb([high, low, _]) = self.0[(x, y + height)];
        StoredPixel {
            color: self.0[(x, y)],
            depth_steps: u16::from_be_bytes([high, low]),
            id: self.0[(x, y + 2 * height)],
        }
    }
}

struct StoredPixel {
    color: Rgb<u8>,
    depth_steps: u16,
    id: Rgb<u8>,
}

/// The high byte is red and the low one green. The sky is the greatest value.
fn depth_texel(depth: f32) -> [u8; 3] {
    let steps = (depth / NEAREST_DEPTH).log2() * DEPTH_STEPS_PER_DOUBLING;
    let [high, low] = (steps.round() as u16).to_be_bytes();
    [high, low, 0]
}

fn id_texel(id: u32) -> [u8; 3] {
    assert!(id < 1 << 24, "id {id} does not fit a texel");
    let [_, red, green, blue] = id.wrapping_mul(ID_SCRAMBLE).to_be_bytes();
    [red, green, blue]
}
